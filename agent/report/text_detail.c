#include "report/text_detail.h"

#include "base/figure.h"
#include "base/units.h"
#include "profile/callers.h"
#include "report/phrase.h"

#include <inttypes.h>

enum { CALLERS_SHOWN = 5, THREAD_NAMES_SHOWN = 3, LONGEST_SHOWN = 3, FRAMES_SHOWN = 8, INDENT = 10 };

static void add_share(struct buffer *out, uint64_t part, uint64_t whole) {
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
    buffer_text(out, site->threads.count > THREAD_NAMES_SHOWN ? ", ...\n" : "\n");

    callers all = callers_of(site, &page->arena);
    uint64_t rest_ns = site->total.blocked_ns;
    for (size_t i = 0; i < all.count && i < CALLERS_SHOWN; i++) {
        add_share(out, all.items[i].blocked_ns, site->total.blocked_ns);
        add_path(out, &all.items[i]);
        buffer_char(out, '\n');
        rest_ns -= all.items[i].blocked_ns;
    }
    if (all.count > CALLERS_SHOWN) {
        add_share(out, rest_ns, site->total.blocked_ns);
        phrase_count(out, all.count - CALLERS_SHOWN, "other caller");
        buffer_char(out, '\n');
    }
}

/* With the date, once the time of day alone could mean two days. */
static struct figure moment(const struct text_page *page, uint64_t unix_ms) {
    struct recording run = profile_summary(page->profile);
    bool days = excess_u64(run.written_unix_ms, run.start_unix_ms) >= 24 * HOUR / MILLISECOND;
    return figure_time(unix_ms, days ? TIME_DATE : TIME_OF_DAY_MS);
}

static void add_longest(struct text_page *page, const struct site *site) {
    for (size_t i = 0; i < site->longest.count && i < LONGEST_SHOWN; i++) {
        const struct wait *wait = &site->longest.items[i];
        const struct frame *caller = stack_caller(wait->stack);
        buffer_format(page->out, "   %-10s%s at %s, ", i == 0 ? "Longest" : "", figure_duration(wait->blocked_ns).text,
                      moment(page, wait->start_unix_ms).text);
        phrase_name(page->out, wait->thread);
        if (caller != NULL) {
            buffer_text(page->out, ", from ");
            phrase_frame(page->out, caller, FRAME_SHORT);
        }
        buffer_char(page->out, '\n');
    }
}

void text_detail_site(struct text_page *page, size_t rank, const struct site *site) {
    buffer_format(page->out, "\n#%zu ", rank);
    phrase_monitor(page->out, &site->key);
    buffer_text(page->out, "\n   At        ");
    phrase_frame(page->out, site->key.frame, FRAME_FULL);
    buffer_char(page->out, '\n');
    add_waiters(page, site);
    add_longest(page, site);
}

/* The top frames, and the first of the application's however deep it is. */
static void add_stack(struct buffer *out, const struct stack *stack) {
    size_t application = stack_find_application(stack, 0);
    for (size_t i = 0; i < stack->depth; i++) {
        bool shown = i < FRAMES_SHOWN || i == application;
        if (!shown && i != FRAMES_SHOWN)
            continue;
        buffer_repeat(out, ' ', INDENT);
        if (shown)
            phrase_frame(out, stack->frames[i], FRAME_FULL);
        buffer_text(out, shown ? "\n" : "...\n");
    }
}

static bool waits_alike(const struct wait *a, const struct wait *b) {
    return a->stack == b->stack && site_key_compare(&a->site, &b->site) == 0;
}

/* Lists the wait at first, and those like it, which it marks as listed. Returns how many that makes. */
static size_t add_unfinished_group(struct text_page *page, size_t first, bool *listed) {
    enum { THREADS_SHOWN = 10 };
    struct buffer *out = page->out;
    const struct wait *waits = page->profile->unfinished.items;
    size_t count = 0;
    buffer_text(out, "   On ");
    phrase_monitor(out, &waits[first].site);
    buffer_char(out, '\n');
    for (size_t i = first; i < page->profile->unfinished.count; i++) {
        if (!waits_alike(&waits[first], &waits[i]))
            continue;
        listed[i] = true;
        if (++count > THREADS_SHOWN)
            continue;
        buffer_text(out, "      ");
        phrase_name(out, waits[i].thread);
        buffer_format(out, ", for %s, since %s\n", figure_long_duration(waits[i].blocked_ns).text,
                      moment(page, waits[i].start_unix_ms).text);
    }
    if (count > THREADS_SHOWN)
        buffer_format(out, "      and %s more\n", figure_count(count - THREADS_SHOWN).text);
    if (waits[first].stack != NULL) {
        add_stack(out, waits[first].stack);
    } else {
        buffer_repeat(out, ' ', INDENT);
        phrase_frame(out, waits[first].site.frame, FRAME_FULL);
        buffer_char(out, '\n');
    }
    return count;
}

void text_detail_unfinished(struct text_page *page) {
    size_t count = page->profile->unfinished.count, left = count, groups = 0;
    bool *listed = arena_take(&page->arena, count, sizeof *listed);
    if (count == 0 || listed == NULL)
        return;
    buffer_text(page->out, "\nStill blocked: ");
    phrase_count(page->out, count, "thread");
    buffer_char(page->out, '\n');
    for (size_t i = 0; i < count && groups < page->settings->top; i++) {
        if (!listed[i]) {
            left -= add_unfinished_group(page, i, listed);
            groups++;
        }
    }
    if (left > 0)
        buffer_format(page->out, "   and %s more (raise top=, or see the JSON)\n", figure_count(left).text);
}
