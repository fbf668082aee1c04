/* Bytes being put together, for one thread. A buffer remembers its first error and ignores what follows, so callers
 * check once, at the end. All zero is an empty buffer that grows; one with a sink passes its bytes on instead. */
#ifndef JLOCKPROF_BASE_BUFFER_H
#define JLOCKPROF_BASE_BUFFER_H

#include <stdarg.h>
#include <stddef.h>

#ifdef __MINGW32__
#define PRINTF_LIKE(position) __attribute__((format(gnu_printf, position, (position) + 1)))
#else
#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))
#endif

/* Returns 0 or an errno value. */
typedef int buffer_sink(void *context, const void *data, size_t size);

struct buffer {
    char *data;
    size_t size;
    size_t capacity;
    int error; /* an errno value */
    buffer_sink *sink;
    void *context;
};

void buffer_add(struct buffer *buffer, const void *data, size_t size);
void buffer_text(struct buffer *buffer, const char *text);
void buffer_char(struct buffer *buffer, char character);
void buffer_repeat(struct buffer *buffer, char character, size_t count);
void buffer_format(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2);
void buffer_format_list(struct buffer *buffer, const char *format, va_list arguments);
/* Records an error, unless it is 0 or there is one already. */
void buffer_fail(struct buffer *buffer, int error);

/* The contents as a C string, valid until the next call. */
const char *buffer_string(const struct buffer *buffer);
/* Empties the buffer. Its error stays. */
void buffer_clear(struct buffer *buffer);
/* Passes what is left to the sink, if any, and frees the buffer. Returns its error. */
int buffer_finish(struct buffer *buffer);

#endif
