/* A comparison of two profiles, as text. Errors end up in the buffer. */
#ifndef JLOCKPROF_REPORT_DIFF_TEXT_H
#define JLOCKPROF_REPORT_DIFF_TEXT_H

#include "base/buffer.h"
#include "profile/diff.h"

struct diff_text_settings {
    const char *before_name, *after_name;
    size_t top;
    bool coloured;
};

void diff_text_write(const struct diff *diff, const struct diff_text_settings *settings, struct buffer *out);

#endif
