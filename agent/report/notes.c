#include "base/figure.h"
#include "report/phrase.h"
#include "report/verdict.h"

static void note_memory(const struct profile *profile, const struct recording *run, struct buffer *out) {
    if (run->folded_details == 0)
        return;
    buffer_text(out, "Memory was full: details such as stacks and thread names were left out");
    for (size_t i = 0; i < profile->sites.count; i++) {
        const struct site *site = &profile->sites.items[i];
        if (site->key.label == LABEL_OVERFLOW) {
            buffer_text(out, ", and ");
            phrase_count(out, site->total.waits + site->below.waits, "wait");
            buffer_text(out, " folded into the overflow row");
        }
    }
    buffer_text(out, ". Totals are exact. Raise memory= to keep more.\n");
}

void notes_write(const struct profile *profile, struct buffer *out) {
    struct recording run = profile_summary(profile);
    note_memory(profile, &run, out);
    if (run.lost_waits > 0) {
        phrase_count(out, run.lost_waits, "wait");
        buffer_text(out, " began but could not be timed, so the totals lack that much.\n");
    }
    if (run.log_dropped > 0) {
        buffer_text(out, "The wait log dropped ");
        phrase_count(out, run.log_dropped, "line");
        buffer_text(out, ": it could not be written, or not that fast (raise threshold=).\n");
    }
    buffer_text(out, "Not measured: java.util.concurrent locks, Object.wait(), contention won by spinning.\n");
}
