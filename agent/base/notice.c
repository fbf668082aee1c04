#include "base/notice.h"

#include "base/output.h"
#include "base/text.h"

void notice(const char *format, ...) {
    struct buffer message = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_format_list(&message, format, arguments);
    va_end(arguments);

    struct output output;
    struct buffer *out = output_open(&output, OUTPUT_STDERR, false);
    buffer_text(out, "jlockprof: ");
    text_add_visible(out, message.error == 0 ? buffer_string(&message) : "out of memory", "");
    buffer_char(out, '\n');
    output_close(&output);
    buffer_finish(&message);
}
