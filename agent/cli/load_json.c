/* From bytes to a JSON document: encodings, and the refusals that need no parsing. */
#include "base/figure.h"
#include "base/text.h"
#include "cli/load_parts.h"

#include <string.h>

struct slice {
    const char *data;
    size_t size;
};

struct encoding {
    size_t unit_bytes;
    bool big_endian;
};

static uint32_t unit_at(struct slice bytes, size_t offset, struct encoding encoding) {
    uint32_t unit = 0;
    for (size_t i = 0; i < encoding.unit_bytes; i++)
        unit = unit << 8 | (unsigned char)bytes.data[offset + (encoding.big_endian ? i : encoding.unit_bytes - 1 - i)];
    return unit;
}

/* JSON begins with a byte order mark or with ASCII, and only the right encoding reads it so. */
static struct encoding encoding_of(struct slice bytes) {
    static const struct encoding wide[] = {{4, false}, {4, true}, {2, false}, {2, true}};
    for (size_t i = 0; i < COUNT_OF(wide); i++) {
        uint32_t first = bytes.size >= wide[i].unit_bytes ? unit_at(bytes, 0, wide[i]) : 0;
        if (first == 0xFEFF || (first > 0 && first < 0x80))
            return wide[i];
    }
    return (struct encoding){1, false};
}

static void add_as_utf8(struct buffer *out, struct slice bytes, struct encoding encoding) {
    size_t step = encoding.unit_bytes;
    for (size_t offset = 0; offset + step <= bytes.size; offset += step) {
        uint32_t character = unit_at(bytes, offset, encoding);
        uint32_t next = offset + 2 * step <= bytes.size ? unit_at(bytes, offset + step, encoding) : 0;
        if (character >> 10 == 0xD800 >> 10 && next >> 10 == 0xDC00 >> 10) {
            character = 0x10000 + ((character - 0xD800) << 10) + (next - 0xDC00);
            offset += step;
        } else if ((character >= 0xD800 && character <= 0xDFFF) || character > 0x10FFFF) {
            character = TEXT_REPLACEMENT;
        }
        char encoded[4];
        buffer_add(out, encoded, text_encode(character, encoded));
    }
}

static bool begins(struct slice text, const char *prefix) {
    return text.size >= strlen(prefix) && memcmp(text.data, prefix, strlen(prefix)) == 0;
}

static struct slice after(struct slice text, size_t count) {
    return (struct slice){text.data + count, text.size - count};
}

/* What is wrong with how the text begins, or NULL. */
static const char *judge_beginning(struct slice text) {
    while (begins(text, " ") || begins(text, "\n") || begins(text, "\r") || begins(text, "\t"))
        text = after(text, 1);
    if (text.size == 0)
        return "it is empty";
    if (begins(text, "\x1F\x8B"))
        return "it is compressed, not a JSON profile; if it is one inside, unpack it first";
    if (begins(text, "jlockprof ") || begins(text, "<") || begins(text, "# HELP"))
        return "it is not a JSON profile, the only format that can be read back; record with file=NAME.json";
    return begins(text, "{") ? NULL : "it is not a jlockprof profile, which is a JSON object";
}

struct outline {
    uint64_t values; /* or a few more */
    bool named;      /* it has the string "jlockprof" */
    bool unclosed;
};

/* Many times faster than parsing. It stops at a broken string, which the parser describes better. */
static struct outline outline_of(struct slice text) {
    struct outline outline = {0};
    int64_t depth = 0;
    bool quoted = false;
    for (size_t i = 0; i < text.size; i++) {
        char character = text.data[i];
        if (character == '"') {
            quoted = !quoted;
            outline.named |= quoted && begins(after(text, i), "\"jlockprof\"");
        } else if (quoted) {
            if (character == '\n' && i + 1 < text.size)
                return (struct outline){.values = outline.values, .named = true};
            i += character == '\\';
        } else {
            bool opens = character == '{' || character == '[';
            outline.values += opens || character == ',';
            depth += opens - (character == '}' || character == ']');
        }
    }
    outline.unclosed = depth > 0;
    return outline;
}

static void explain(const json_error_t *error, struct buffer *cause) {
    if (json_error_code(error) == json_error_invalid_utf8)
        buffer_format(cause, "line %d is not valid UTF-8; save the file as UTF-8 or UTF-16", error->line);
    else if (json_error_code(error) == json_error_end_of_input_expected)
        buffer_format(cause, "more follows the profile's end, on line %d; keep each profile in a file of its own",
                      error->line);
    else if (error->text[0] == '\0')
        buffer_text(cause, "out of memory");
    else
        buffer_format(cause, "it is not valid JSON: line %d, column %d: %s", error->line, error->column, error->text);
}

static json_t *parse(struct slice text, struct buffer *cause) {
    const char *problem = judge_beginning(text);
    if (problem != NULL) {
        buffer_text(cause, problem);
        return NULL;
    }
    struct outline outline = outline_of(text);
    if (outline.unclosed) {
        buffer_text(cause, "it is truncated: the JSON ends before all its brackets are closed");
        return NULL;
    }
    if (!outline.named) {
        buffer_text(cause, "it is not a jlockprof profile: it lacks \"format\": \"jlockprof\"");
        return NULL;
    }
    if (outline.values > LOAD_LIMIT_VALUES) {
        buffer_format(cause, "it is too large: the limit is %s JSON values", figure_count(LOAD_LIMIT_VALUES).text);
        return NULL;
    }
    const size_t flags = JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL;
    json_error_t error;
    json_t *document = json_loadb(text.data, text.size, flags, &error);
    /* An integer beyond 64 bits does no harm in an unknown field, and in a known one is refused by name. */
    if (document == NULL && json_error_code(&error) == json_error_numeric_overflow)
        document = json_loadb(text.data, text.size, flags | JSON_DECODE_INT_AS_REAL, &error);
    if (document == NULL)
        explain(&error, cause);
    return document;
}

json_t *load_json(const void *bytes, size_t size, struct buffer *cause) {
    static const char mark[] = "\xEF\xBB\xBF";
    struct slice text = {bytes, size};
    struct buffer converted = {0};
    struct encoding encoding = encoding_of(text);
    if (encoding.unit_bytes > 1) {
        add_as_utf8(&converted, text, encoding);
        text = (struct slice){buffer_string(&converted), converted.size};
    }
    while (begins(text, mark))
        text = after(text, strlen(mark));
    json_t *document = converted.error == 0 ? parse(text, cause) : NULL;
    buffer_fail(cause, buffer_finish(&converted));
    return document;
}
