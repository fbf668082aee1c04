#include "cli/load.h"

#include "base/figure.h"
#include "base/os.h"
#include "cli/load_parts.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static void say_too_large(struct buffer *cause) {
    buffer_format(cause, "it is too large: the limit is %s", figure_bytes(LOAD_LIMIT_BYTES).text);
}

static bool refuse(const char *name, struct buffer *cause, struct buffer *error) {
    buffer_format(error, "cannot read %s: %s", name, cause->error == 0 ? buffer_string(cause) : "out of memory");
    buffer_finish(cause);
    return false;
}

bool load_bytes(const char *name, const void *bytes, size_t size, struct symbols *symbols, struct profile *profile,
                struct buffer *error) {
    *profile = (struct profile){0};
    struct buffer cause = {0};
    if (size > LOAD_LIMIT_BYTES) {
        say_too_large(&cause);
        return refuse(name, &cause, error);
    }
    json_t *document = load_json(bytes, size, &cause);
    if (document == NULL)
        return refuse(name, &cause, error);
    struct reader reader = {.symbols = symbols, .arena = &profile->arena, .cause = &cause};
    struct node root = {.reader = &reader, .json = document};
    load_profile(&root, profile);
    json_decref(document);
    buffer_fail(&cause, profile->arena.failed ? ENOMEM : 0);
    return node_sound(root) || refuse(name, &cause, error);
}

/* Leaves the position as it is. A pipe cannot tell. */
static bool known_too_large(FILE *file) {
    long position = ftell(file);
    if (position < 0 || fseek(file, 0, SEEK_END) != 0)
        return false;
    long end = ftell(file);
    fseek(file, position, SEEK_SET);
    return end > (long)LOAD_LIMIT_BYTES;
}

static bool read_all(FILE *file, struct buffer *bytes, struct buffer *cause) {
    char block[65536];
    for (size_t size = sizeof block; size == sizeof block && bytes->error == 0;) {
        size = fread(block, 1, sizeof block, file);
        if (ferror(file)) {
            buffer_text(cause, strerror(errno));
            return false;
        }
        /* Only after a read has worked: a folder claims a huge size. */
        if (bytes->size + size > LOAD_LIMIT_BYTES || (bytes->size == 0 && !feof(file) && known_too_large(file))) {
            say_too_large(cause);
            return false;
        }
        buffer_add(bytes, block, size);
    }
    buffer_fail(cause, bytes->error);
    return bytes->error == 0;
}

bool load_file(const char *path, struct symbols *symbols, struct profile *profile, struct buffer *error) {
    *profile = (struct profile){0};
    bool piped = strcmp(path, "-") == 0;
    const char *name = piped ? "standard input" : path;
    struct buffer bytes = {0}, cause = {0};
    FILE *file = os_open_input(path);
    if (file == NULL) {
        buffer_text(&cause, strerror(errno));
        return refuse(name, &cause, error);
    }
    bool loaded = read_all(file, &bytes, &cause)
                      ? load_bytes(name, buffer_string(&bytes), bytes.size, symbols, profile, error)
                      : refuse(name, &cause, error);
    if (!piped)
        fclose(file);
    buffer_finish(&bytes);
    return loaded;
}
