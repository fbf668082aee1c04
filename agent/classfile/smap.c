#include "classfile/smap.h"

#include "base/text.h"

#include <string.h>

/* A line of the map, or what is left of one. */
struct text {
    const char *next, *end;
};

static size_t length_of(struct text text) {
    return (size_t)(text.end - text.next);
}

static void skip_blanks(struct text *text) {
    while (text->next < text->end && (*text->next == ' ' || *text->next == '\t'))
        text->next++;
}

/* Lines end in CR, LF or both. Empty ones are passed over. */
static bool take_line(const char **rest, struct text *line) {
    line->next = *rest + strspn(*rest, "\r\n \t");
    *rest = line->end = line->next + strcspn(line->next, "\r\n");
    while (line->end > line->next && (line->end[-1] == ' ' || line->end[-1] == '\t'))
        line->end--;
    return line->next < line->end;
}

static bool take_bytes(struct text *text, const char *bytes, size_t length) {
    if (length_of(*text) < length || memcmp(text->next, bytes, length) != 0)
        return false;
    text->next += length;
    skip_blanks(text);
    return true;
}

static bool take(struct text *text, const char *word) {
    return take_bytes(text, word, strlen(word));
}

static bool is(struct text text, const char *word) {
    return take(&text, word) && length_of(text) == 0;
}

static bool take_number(struct text *text, int64_t *number) {
    const char *start = text->next;
    for (*number = 0; text->next < text->end && text_is_digit(*text->next) && *number <= INT32_MAX; text->next++)
        *number = *number * 10 + (*text->next - '0');
    bool taken = text->next > start && *number <= INT32_MAX;
    skip_blanks(text);
    return taken;
}

/* These two give what follows the heading, or NULL. */
static const char *find_stratum(const char *rest, struct text name, const char *suffix) {
    for (struct text line; take_line(&rest, &line);)
        if (take(&line, "*S") && take_bytes(&line, name.next, length_of(name)) && is(line, suffix))
            return rest;
    return NULL;
}

static const char *find_section(const char *rest, const char *heading) {
    for (struct text line; rest != NULL && take_line(&rest, &line) && !take(&line, "*S");)
        if (is(line, heading))
            return rest;
    return NULL;
}

static bool take_entry(const char **rest, struct text *line) {
    return *rest != NULL && take_line(rest, line) && *line->next != '*';
}

/* An entry is "ID NAME", or "+ ID NAME" with a path on the next line. */
static struct smap_place find_file(const char *stratum, int64_t wanted, int64_t line) {
    const char *rest = find_section(stratum, "*F");
    for (struct text entry, path; take_entry(&rest, &entry);) {
        int64_t id;
        bool has_path = take(&entry, "+") && take_entry(&rest, &path);
        if (!take_number(&entry, &id) || id != wanted)
            continue;
        /* Kotlin's stand-in for code with no line. */
        if (length_of(entry) > 0 && !(has_path && is(path, "kotlin/jvm/internal/FakeKt")))
            return (struct smap_place){entry.next, length_of(entry), (int32_t)line};
        break;
    }
    return (struct smap_place){0};
}

/* An entry is INPUT[#FILE][,REPEATS]:OUTPUT[,INCREMENT], and the first that fits counts. A call is one line, though
 * older Kotlin compilers wrote it as if it were repeated. */
static struct smap_place find_place(const char *stratum, int32_t line, bool is_call) {
    const char *rest = find_section(stratum, "*L");
    int64_t file = 0;
    for (struct text entry; take_entry(&rest, &entry);) {
        int64_t input, repeats = 1, output, increment = 1;
        if (!take_number(&entry, &input) || (take(&entry, "#") && !take_number(&entry, &file)) ||
            (take(&entry, ",") && !take_number(&entry, &repeats)) || !take(&entry, ":") ||
            !take_number(&entry, &output) || (take(&entry, ",") && !take_number(&entry, &increment)) ||
            length_of(entry) > 0)
            break;
        if (line < output || line - output >= repeats * increment)
            continue;
        input += is_call ? 0 : (line - output) / increment;
        return input > 0 && input <= INT32_MAX ? find_file(stratum, file, input) : (struct smap_place){0};
    }
    return (struct smap_place){0};
}

bool smap_find(const char *smap, int32_t line, struct smap_line *found) {
    struct text magic, output, name;
    if (!take_line(&smap, &magic) || !is(magic, "SMAP") || !take_line(&smap, &output) || !take_line(&smap, &name))
        return false;
    const char *stratum = find_stratum(smap, name, "");
    size_t ending = strlen(".java");
    if (stratum == NULL || (length_of(output) >= ending && is((struct text){output.end - ending, output.end}, ".java")))
        return false;
    found->source = find_place(stratum, line, false);
    found->call = find_place(find_stratum(smap, name, "Debug"), line, true);
    if (found->source.file == NULL) { /* The call is then the nearest line that exists. */
        found->source = found->call;
        found->call = (struct smap_place){0};
    }
    return true;
}
