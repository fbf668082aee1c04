#include "tests/fuzz/properties.h"

#include <jansson.h>
#include <stdio.h>

void fuzz_fail(const char *condition, const char *file, int line) {
    fprintf(stderr, "%s:%d: not true: %s\n", file, line, condition);
    abort();
}

char *fuzz_string(const uint8_t *data, size_t size) {
    const uint8_t *end = memchr(data, '\0', size);
    size_t length = end != NULL ? (size_t)(end - data) : size;
    char *text = calloc(length + 1, 1);
    require(text != NULL);
    return memcpy(text, data, length);
}

bool fuzz_is_utf8(const char *text) {
    json_t *string = json_string(text);
    bool valid = string != NULL;
    json_decref(string);
    return valid;
}

/* Coverage of this loop would only slow the search. */
__attribute__((no_sanitize("coverage"))) bool fuzz_is_printable(const char *text, const char *allowed) {
    for (; *text != '\0'; text++)
        if (((unsigned char)*text < ' ' || *text == 0x7F) && strchr(allowed, *text) == NULL)
            return false;
    return true;
}
