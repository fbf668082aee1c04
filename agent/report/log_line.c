#include "base/figure.h"
#include "base/units.h"
#include "report/phrase.h"
#include "report/report.h"

void report_log_line(const struct thread_wait *wait, struct buffer *out) {
    buffer_format(out, "%s\t%s ms\t", figure_time(wait->start_unix_ms, TIME_ISO).text,
                  figure_ratio(wait->blocked_ns, MILLISECOND, 3).text);
    phrase_name(out, wait->thread);
    buffer_char(out, '\t');
    phrase_monitor(out, &wait->site);
    buffer_char(out, '\t');
    phrase_frame(out, wait->site.frame, FRAME_FULL);
    buffer_char(out, '\t');
    const struct frame *caller = stack_caller(wait->stack);
    if (caller != NULL)
        phrase_frame(out, caller, FRAME_FULL);
    buffer_text(out, caller != NULL ? "\n" : "-\n");
}
