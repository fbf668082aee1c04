#include "report/phrase.h"

#include "base/figure.h"
#include "base/text.h"

#include <string.h>

void phrase_name(struct buffer *out, const char *name) {
    text_add_visible(out, name, "");
}

void phrase_frame(struct buffer *out, const struct frame *frame, enum frame_style style) {
    const char *dot = strrchr(frame->class_name, '.');
    if (frame->class_name[0] != '\0') {
        phrase_name(out, style != FRAME_FULL && dot != NULL ? dot + 1 : frame->class_name);
        buffer_char(out, '.');
    }
    phrase_name(out, frame->method);
    if (style == FRAME_METHOD || frame->class_name[0] == '\0')
        return;
    buffer_char(out, '(');
    phrase_name(out, frame->native ? "Native Method" : frame->file != NULL ? frame->file : "Unknown Source");
    if (frame->line != LINE_UNKNOWN)
        buffer_format(out, ":%d", (int)frame->line);
    buffer_char(out, ')');
}

void phrase_monitor(struct buffer *out, const struct site_key *key) {
    static const char *const labels[LABEL_COUNT] = {
        [LABEL_NONE] = "",
        [LABEL_CLASS_INIT] = " (class initialisation lock)",
        [LABEL_WAIT_REENTRY] = " (re-entry after wait)",
        [LABEL_OVERFLOW] = " sites that did not fit in memory",
    };
    phrase_name(out, key->monitor_class);
    buffer_text(out, labels[key->label]);
}

void phrase_count(struct buffer *out, uint64_t count, const char *noun) {
    buffer_format(out, "%s %s%s", figure_count(count).text, noun, count == 1 ? "" : "s");
}
