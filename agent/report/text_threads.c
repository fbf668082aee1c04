/* The parts of the text report that list threads: deadlocks and open waits. */
#include "base/figure.h"
#include "report/phrase.h"
#include "report/text_page.h"

#include <inttypes.h>

enum { FRAMES_SHOWN = 8 };

/* The top frames, and the first of the application's however deep it is. */
static void add_stack(struct buffer *out, const struct thread_wait *wait) {
    const struct stack *stack = wait->stack;
    if (stack == NULL) {
        buffer_repeat(out, ' ', TEXT_FRAME_INDENT);
        phrase_frame(out, wait->site.frame, FRAME_FULL);
        buffer_char(out, '\n');
        return;
    }
    size_t application = stack_find_application(stack, 0);
    for (size_t i = 0; i < stack->depth; i++) {
        bool shown = i < FRAMES_SHOWN || i == application;
        if (!shown && i != FRAMES_SHOWN)
            continue;
        buffer_repeat(out, ' ', TEXT_FRAME_INDENT);
        if (shown)
            phrase_frame(out, stack->frames[i], FRAME_FULL);
        buffer_text(out, shown ? "\n" : "...\n");
    }
}

static void add_awaited(struct buffer *out, const struct thread_wait *wait) {
    phrase_monitor(out, &wait->site);
    buffer_format(out, " @%" PRIx64, wait->instance);
}

void text_deadlocks(struct text_page *page) {
    struct buffer *out = page->out;
    for (size_t i = 0; i < page->profile->deadlocks.count; i++) {
        const struct deadlock *deadlock = &page->profile->deadlocks.items[i];
        const struct thread_wait *waits = deadlock->threads.items;
        buffer_format(out, "\nDEADLOCK of %zu threads, seen at %s\n", deadlock->threads.count,
                      phrase_moment(page->profile, deadlock->seen_unix_ms).text);
        for (size_t j = 0; j < deadlock->threads.count; j++) {
            buffer_text(out, "   ");
            phrase_name(out, waits[j].thread);
            buffer_text(out, " waits for ");
            add_awaited(out, &waits[j]);
            buffer_text(out, ", held by ");
            phrase_name(out, waits[(j + 1) % deadlock->threads.count].thread);
            buffer_char(out, '\n');
            add_stack(out, &waits[j]);
        }
    }
}

static bool waits_alike(const struct thread_wait *a, const struct thread_wait *b) {
    return a->stack == b->stack && a->instance == b->instance && site_key_compare(&a->site, &b->site) == 0;
}

/* Lists the wait at first, and those like it, which it marks as listed. Returns how many that makes. */
static size_t add_unfinished_group(struct text_page *page, size_t first, bool *listed) {
    enum { THREADS_SHOWN = 10 };
    struct buffer *out = page->out;
    const struct thread_wait *waits = page->profile->unfinished.items;
    size_t count = 0;
    buffer_text(out, "   On ");
    add_awaited(out, &waits[first]);
    buffer_char(out, '\n');
    for (size_t i = first; i < page->profile->unfinished.count; i++) {
        if (!waits_alike(&waits[first], &waits[i]))
            continue;
        listed[i] = true;
        if (++count > THREADS_SHOWN)
            continue;
        buffer_text(out, "      ");
        phrase_name(out, waits[i].thread);
        buffer_format(out, ", for %s%s, since %s%s\n", waits[i].at_least ? "at least " : "",
                      figure_long_duration(waits[i].blocked_ns).text, waits[i].at_least ? "before " : "",
                      phrase_moment(page->profile, waits[i].start_unix_ms).text);
    }
    if (count > THREADS_SHOWN)
        buffer_format(out, "      and %s more\n", figure_count(count - THREADS_SHOWN).text);
    add_stack(out, &waits[first]);
    return count;
}

void text_unfinished(struct text_page *page) {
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
