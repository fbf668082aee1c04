#include "base/prefixes.h"

#include "base/text.h"

#include <string.h>

bool prefixes_next(const char **list, struct prefix *prefix) {
    if (*list == NULL)
        return false;
    prefix->text = *list + strspn(*list, " ");
    prefix->length = strcspn(prefix->text, " ");
    *list = prefix->text + prefix->length;
    return prefix->length > 0;
}

bool prefix_covers(struct prefix prefix, const char *class_name) {
    if (strncmp(class_name, prefix.text, prefix.length) != 0)
        return false;
    char next = class_name[prefix.length];
    return next == '.' || next == '$' || next == '\0';
}

size_t prefixes_match(const char *list, const char *class_name) {
    size_t longest = 0;
    for (struct prefix prefix; prefixes_next(&list, &prefix);)
        if (prefix.length > longest && prefix_covers(prefix, class_name))
            longest = prefix.length;
    return longest;
}

bool prefixes_have(const char *list, struct prefix prefix) {
    for (struct prefix other; prefixes_next(&list, &other);)
        if (other.length == prefix.length && memcmp(other.text, prefix.text, prefix.length) == 0)
            return true;
    return false;
}

void prefixes_add(struct buffer *list, struct prefix prefix) {
    if (prefix.length == 0 || prefixes_have(buffer_string(list), prefix))
        return;
    buffer_text(list, list->size > 0 ? " " : "");
    buffer_add(list, prefix.text, prefix.length);
}

void prefixes_add_all(struct buffer *list, const char *more, const char *except) {
    for (struct prefix prefix; prefixes_next(&more, &prefix);)
        if (!prefixes_have(except, prefix))
            prefixes_add(list, prefix);
}

static bool is_separator(char character) {
    return character == '.' || character == '/' || character == '\\';
}

static const char *check_character(const char **next) {
    bool first_byte_is_ascii = (unsigned char)**next < 0x80;
    char ascii = text_lower(**next);
    if (text_decode(next) == TEXT_REPLACEMENT)
        return "it is not valid UTF-8";
    if (!first_byte_is_ascii || (ascii >= 'a' && ascii <= 'z') || text_is_digit(ascii) || ascii == '_' || ascii == '$')
        return NULL;
    return ascii == '*'                      ? "a * can only follow the last dot"
           : strchr(",;:|+ ", ascii) != NULL ? "give one package or class, and repeat the option for more"
           : ascii == '"' || ascii == '\''   ? "leave out the quotes"
                                           : "it must be the name of a package or a class, not of a file or a pattern";
}

const char *prefix_parse(struct buffer *name, const char *typed) {
    typed += strspn(typed, " \t");
    const char *end = typed + strlen(typed);
    while (end > typed && strchr(" \t\r\n", end[-1]) != NULL)
        end--;
    while (end > typed && end[-1] == '*')
        end--;
    /* com.acme* could mean com.acmecorp too. */
    if (end > typed && *end == '*' && !is_separator(end[-1]))
        return "a * can only follow the last dot";
    end -= end > typed && is_separator(end[-1]);
    if (end == typed)
        return "it names no package";
    for (const char *next = typed; next < end;) {
        const char *start = next, *problem = NULL;
        if (!is_separator(*next))
            problem = check_character(&next);
        else if (++next == end || start == typed || is_separator(*next))
            problem = "a name is missing beside a dot or a slash";
        if (problem != NULL)
            return problem;
        buffer_add(name, is_separator(*start) ? "." : start, (size_t)(next - start));
    }
    return NULL;
}
