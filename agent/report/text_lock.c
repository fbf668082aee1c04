/* The text report's section on one lock. */
#include "base/figure.h"
#include "base/units.h"
#include "profile/callers.h"
#include "report/phrase.h"
#include "report/text_page.h"

#include <inttypes.h>

enum { CALLERS_SHOWN = 5, THREAD_NAMES_SHOWN = 3, LONGEST_SHOWN = 3, SITES_SHOWN = 8, CHART_COLUMNS = 50 };

void text_share(struct buffer *out, uint64_t part, uint64_t whole) {
    uint64_t percent = (scale_u64(part, 200, whole) + 1) / 2;
    if (percent == 0)
        buffer_text(out, "     <1%  ");
    else
        buffer_format(out, "    %3" PRIu64 "%%  ", percent);
}

/* The application's frame, what it called, and the method that waited. */
static void add_path(struct buffer *out, const struct caller *caller) {
    if (caller->frame == NULL) {
        buffer_text(out, "(stack not kept)");
        return;
    }
    phrase_frame(out, caller->frame, FRAME_FULL);
    if (caller->index > 1) {
        buffer_text(out, " > ");
        phrase_frame(out, caller->example->frames[caller->index - 1], FRAME_METHOD);
    }
    if (caller->index > 0) {
        buffer_text(out, " > ");
        phrase_name(out, caller->example->frames[0]->method);
    }
}

static void add_waiters(struct text_page *page, const struct site *site) {
    struct buffer *out = page->out;
    buffer_text(out, "   Waiting   ");
    phrase_count(out, site->thread_count, "thread");
    for (size_t i = 0; i < site->threads.count && i < THREAD_NAMES_SHOWN; i++) {
        buffer_text(out, ", ");
        phrase_name(out, site->threads.items[i].name);
    }
    buffer_text(out, site->threads.count > THREAD_NAMES_SHOWN ? ", ..." : "");
    if (site->skipped_stacks > 0) {
        buffer_text(out, " (estimated from ");
        phrase_count(out, excess_u64(site->total.waits, site->skipped_stacks), "stack");
        buffer_char(out, ')');
    }
    buffer_char(out, '\n');

    callers all = callers_of(site, &page->arena);
    uint64_t rest_ns = site->total.blocked_ns;
    for (size_t i = 0; i < all.count && i < CALLERS_SHOWN; i++) {
        text_share(out, all.items[i].blocked_ns, site->total.blocked_ns);
        add_path(out, &all.items[i]);
        buffer_char(out, '\n');
        rest_ns -= all.items[i].blocked_ns;
    }
    if (all.count > CALLERS_SHOWN) {
        text_share(out, rest_ns, site->total.blocked_ns);
        phrase_count(out, all.count - CALLERS_SHOWN, "other caller");
        buffer_char(out, '\n');
    }
}

static void add_longest(struct text_page *page, const struct site *site) {
    for (size_t i = 0; i < site->longest.count && i < LONGEST_SHOWN; i++) {
        const struct thread_wait *wait = &site->longest.items[i];
        const struct frame *caller = stack_caller(wait->stack);
        buffer_format(page->out, "   %-10s%s%s at %s, ", i == 0 ? "Longest" : "", wait->at_least ? "at least " : "",
                      figure_duration(wait->blocked_ns).text, phrase_moment(page->profile, wait->start_unix_ms).text);
        phrase_name(page->out, wait->thread);
        if (caller != NULL) {
            buffer_text(page->out, ", from ");
            phrase_frame(page->out, caller, FRAME_SHORT);
        }
        buffer_char(page->out, '\n');
    }
}

static void add_instances(struct buffer *out, const struct site *sum) {
    enum { COUNTED_EXACTLY = 256 };
    buffer_text(out, sum->instance_count > COUNTED_EXACTLY ? "about " : "");
    phrase_count(out, sum->instance_count, "instance");
    if (sum->instance_count > 1 && sum->instances.count > 0) {
        const struct instance *top = &sum->instances.items[0];
        if (top->amount.blocked_ns >= sum->total.blocked_ns / 4)
            buffer_format(out, ", the hottest with %s",
                          figure_percent(top->amount.blocked_ns, sum->total.blocked_ns).text);
        else
            buffer_text(out, ", none of them hot");
    }
    buffer_text(out, ", up to ");
    phrase_count(out, sum->peak_queue, "thread");
    buffer_text(out, " queued");
}

static void add_chart(struct text_page *page, const struct site *sum) {
    static const char heights[] = " .:=#";
    uint64_t start_ms = profile_summary(page->profile).start_unix_ms, span_ms = profile_span_ms(page->profile) + 1;
    uint64_t columns[CHART_COLUMNS], most = 1;
    for (size_t i = 0; i < CHART_COLUMNS; i++) {
        uint64_t from_ms = start_ms + scale_u64(span_ms, i, CHART_COLUMNS);
        uint64_t to_ms = max_u64(start_ms + scale_u64(span_ms, i + 1, CHART_COLUMNS), from_ms + 1);
        columns[i] = timeline_between(sum->timeline, from_ms, to_ms) / (to_ms - from_ms);
        most = max_u64(most, columns[i]);
    }
    buffer_format(page->out, "   When      %s |", phrase_second(page->profile, start_ms).text);
    for (size_t i = 0; i < CHART_COLUMNS; i++)
        buffer_char(page->out, heights[columns[i] == 0 ? 0 : 1 + scale_u64(columns[i] - 1, sizeof heights - 2, most)]);
    buffer_format(page->out, "| %s\n             worst ", phrase_second(page->profile, start_ms + span_ms).text);
    phrase_span(page->out, page->profile, timeline_busiest(sum->timeline, span_ms));
    buffer_char(page->out, '\n');
}

static void add_sites(struct buffer *out, const struct lock *lock) {
    for (size_t i = 0; i < lock->sites.count && i < SITES_SHOWN; i++) {
        buffer_text(out, i == 0 ? "   At        " : "             ");
        phrase_frame(out, lock->sites.items[i]->key.frame, FRAME_FULL);
        buffer_char(out, '\n');
    }
    if (lock->sites.count > SITES_SHOWN)
        buffer_format(out, "             and %zu more\n", lock->sites.count - SITES_SHOWN);
}

void text_lock(struct text_page *page, size_t rank, const struct lock *lock) {
    const struct site *sum = &lock->sum;
    if (sum->key.label == LABEL_OVERFLOW) /* Its waits have nothing in common. */
        return;
    buffer_format(page->out, "\n#%zu ", rank);
    phrase_lock(page->out, sum);
    if (sum->instance_count > 0) { /* A profile from another tool may have totals alone. */
        buffer_text(page->out, ": ");
        add_instances(page->out, sum);
    }
    buffer_char(page->out, '\n');
    add_sites(page->out, lock);
    if (sum->timeline.count > 0)
        add_chart(page, sum);
    text_holders(page, sum);
    if (sum->thread_count > 0)
        add_waiters(page, sum);
    add_longest(page, sum);
}
