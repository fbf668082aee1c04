#include "base/figure.h"
#include "base/text.h"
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

static void note_holders(const struct recording *run, struct buffer *out) {
    static const char *const modes[HOLDERS_MODE_COUNT] = {
        [HOLDERS_ON] = "",
        [HOLDERS_OFF] = "Holders and deadlocks were not looked for (holders=off).\n",
        [HOLDERS_NO_MANAGEMENT] =
            "Holders and deadlocks are missing: on this JDK they need the java.management module.\n",
        [HOLDERS_DENIED] = "Holders and deadlocks are missing: the security manager denied the use of ThreadMXBean.\n",
        [HOLDERS_UNAVAILABLE] =
            "Holders and deadlocks are missing: this JVM has no safe way to name a monitor's owner.\n",
    };
    buffer_text(out, modes[run->holders]);
    if (run->virtual_owner_samples > 0) {
        buffer_text(out, "No holder was named in ");
        phrase_count(out, run->virtual_owner_samples, "sample");
        buffer_text(out, ": this JDK does not reveal an owner that is a virtual thread.\n");
    }
    if (run->full_heap_samples > 0) {
        phrase_count(out, run->full_heap_samples, "holder sample");
        buffer_text(out, " skipped, because the Java heap was nearly full.\n");
    }
}

static void note_unknown_locks(const struct profile *profile, struct buffer *out) {
    for (size_t i = 0; i < profile->sites.count; i++) {
        if (text_compare(profile->sites.items[i].key.monitor_class, UNKNOWN_MONITOR) == 0) {
            buffer_text(out, "This JVM cannot safely name the lock or the holder of such a wait: see a thread dump.\n");
            return;
        }
    }
}

static void note_coverage(const struct profile *profile, const struct recording *run, struct buffer *out) {
    static const char *const gaps[LOCKS_MODE_COUNT] = {
        [LOCKS_MONITORS] = "java.util.concurrent locks (add locks=all), ",
        [LOCKS_ALL] = "conditions, ",
        [LOCKS_ALL_BUT_VIRTUAL] = "virtual threads' waits for java.util.concurrent locks, conditions, ",
        [LOCKS_UNAVAILABLE] = "java.util.concurrent locks (locks=all could not be set up), ",
    };
    bool parked = false;
    for (size_t i = 0; i < profile->sites.count; i++)
        parked |= profile->sites.items[i].key.kind != KIND_MONITOR;
    if (parked)
        buffer_text(out, "For java.util.concurrent locks a wait is one park: a thread that is woken but loses the lock "
                         "parks again, and counts again. The time is exact.\n");
    buffer_format(out, "Not measured: %sObject.wait(), contention won by spinning.\n", gaps[run->locks]);
}

void notes_write(const struct profile *profile, struct buffer *out) {
    struct recording run = profile_summary(profile);
    note_memory(profile, &run, out);
    note_holders(&run, out);
    if (run.earlier_waits > 0) {
        phrase_count(out, run.earlier_waits, "wait");
        buffer_text(out, " began before the recording did; only the part that was seen is counted.\n");
    }
    note_unknown_locks(profile, out);
    if (run.lost_waits > 0) {
        phrase_count(out, run.lost_waits, "wait");
        buffer_text(out, " began but could not be timed, so the totals lack that much.\n");
    }
    if (run.log_dropped > 0) {
        buffer_text(out, "The wait log dropped ");
        phrase_count(out, run.log_dropped, "line");
        buffer_text(out, ": it could not be written, or not that fast (raise threshold=).\n");
    }
    note_coverage(profile, &run, out);
}
