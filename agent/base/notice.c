#include "base/notice.h"

#include "base/output.h"
#include "base/text.h"

#include <errno.h>

static void say_out_of_memory(void) {
    static const char line[] = "jlockprof: out of memory\n";
    struct os_file file;
    if (os_append(OUTPUT_STDERR, &file) == 0)
        os_write(&file, line, sizeof line - 1);
    os_close(&file);
}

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
    if (output_close(&output) == ENOMEM)
        say_out_of_memory();
    buffer_finish(&message);
}
