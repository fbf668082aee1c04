#include "base/buffer.h"

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 256, FLUSH_BYTES = 60000 };

void buffer_fail(struct buffer *buffer, int error) {
    if (buffer->error == 0)
        buffer->error = error;
}

static void flush(struct buffer *buffer) {
    if (buffer->sink != NULL && buffer->error == 0 && buffer->size > 0) {
        buffer->error = buffer->sink(buffer->context, buffer->data, buffer->size);
        buffer_clear(buffer);
    }
}

/* Room for size more bytes and a terminator, or NULL. The bytes already count. */
static char *extend(struct buffer *buffer, size_t size) {
    if (buffer->size >= FLUSH_BYTES)
        flush(buffer);
    if (buffer->error != 0)
        return NULL;
    if (buffer->capacity - buffer->size <= size) {
        size_t capacity = 2 * buffer->capacity + size + FIRST_CAPACITY;
        char *data = realloc(buffer->data, capacity);
        if (data == NULL) {
            buffer->error = ENOMEM;
            return NULL;
        }
        buffer->data = data;
        buffer->capacity = capacity;
    }
    char *room = buffer->data + buffer->size;
    buffer->size += size;
    room[size] = '\0';
    return room;
}

void buffer_add(struct buffer *buffer, const void *data, size_t size) {
    char *room = size > 0 ? extend(buffer, size) : NULL;
    if (room != NULL)
        memcpy(room, data, size);
}

void buffer_text(struct buffer *buffer, const char *text) {
    buffer_add(buffer, text, strlen(text));
}

void buffer_char(struct buffer *buffer, char character) {
    buffer_add(buffer, &character, 1);
}

void buffer_repeat(struct buffer *buffer, char character, size_t count) {
    char *room = extend(buffer, count);
    if (room != NULL)
        memset(room, character, count);
}

void buffer_format_list(struct buffer *buffer, const char *format, va_list arguments) {
    char brief[128];
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(brief, sizeof brief, format, arguments);
    char *room = NULL;
    if (length < 0)
        buffer_fail(buffer, EINVAL);
    else if ((size_t)length < sizeof brief)
        buffer_add(buffer, brief, (size_t)length);
    else
        room = extend(buffer, (size_t)length);
    if (room != NULL)
        vsnprintf(room, (size_t)length + 1, format, again);
    va_end(again);
}

void buffer_format(struct buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    buffer_format_list(buffer, format, arguments);
    va_end(arguments);
}

const char *buffer_string(const struct buffer *buffer) {
    return buffer->data != NULL ? buffer->data : "";
}

void buffer_clear(struct buffer *buffer) {
    buffer->size = 0;
    if (buffer->data != NULL)
        buffer->data[0] = '\0';
}

int buffer_finish(struct buffer *buffer) {
    flush(buffer);
    int error = buffer->error;
    free(buffer->data);
    *buffer = (struct buffer){0};
    return error;
}
