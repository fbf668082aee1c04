#include "options/pattern.h"

#include "base/figure.h"
#include "base/text.h"

#include <inttypes.h>

bool pattern_expand(struct buffer *out, const char *pattern, const struct pattern_values *values) {
    for (; *pattern != '\0'; pattern++) {
        if (*pattern != '%') {
            buffer_char(out, *pattern);
            continue;
        }
        switch (text_lower(*++pattern)) {
        case 'p':
            buffer_format(out, "%" PRIu64, values->pid);
            break;
        case 't':
            buffer_text(out, figure_time(values->start_unix_ms, TIME_FILE_NAME).text);
            break;
        case 'h':
            buffer_text(out, values->host);
            break;
        case '%':
            buffer_char(out, '%');
            break;
        case '2':
            if (text_lower(*++pattern) != 'c')
                return false;
            buffer_char(out, ',');
            break;
        default:
            return false;
        }
    }
    return true;
}
