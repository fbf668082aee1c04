/* The text report: its first screen, and the order of the rest. */
#include "base/figure.h"
#include "base/units.h"
#include "profile/callers.h"
#include "report/phrase.h"
#include "report/text_page.h"
#include "report/verdict.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

enum { ALWAYS_DETAILED = 5 };

struct row {
    const struct lock *lock;
    uint64_t sort_value;
};

typedef ARRAY(struct row) rows;

static void add_subject(const struct profile *profile, struct buffer *out) {
    const struct recording *first = &profile->recordings.items[0];
    bool one_application = true;
    for (size_t i = 1; i < profile->recordings.count; i++)
        one_application &= strcmp(profile->recordings.items[i].application, first->application) == 0;
    buffer_text(out, "jlockprof  ");
    phrase_name(out, one_application ? first->application : "several applications");
    if (profile->recordings.count > 1) {
        buffer_format(out, "  %zu recordings added up", profile->recordings.count);
        return;
    }
    if (first->pid > 0)
        buffer_format(out, "  pid %" PRIu64, first->pid);
    buffer_text(out, "  ");
    phrase_name(out, first->jvm);
}

static void add_heading(struct text_page *page) {
    struct buffer *out = page->out;
    struct recording run = profile_summary(page->profile);
    struct amount total = profile_total(page->profile), below = profile_below(page->profile);
    add_subject(page->profile, out);
    if (run.start_unix_ms > 0)
        buffer_format(out, "  %s UTC + %s", figure_time(run.start_unix_ms, TIME_DATE).text,
                      figure_long_duration(run.duration_ns).text);
    buffer_format(out, "  threshold %s\n", figure_duration(run.threshold_ns).text);

    buffer_format(out, "Blocked %s in ", total.waits > 0 ? figure_long_duration(total.blocked_ns).text : "0 s");
    phrase_count(out, total.waits, "wait");
    if (run.duration_ns > 0)
        buffer_format(out, ": %s threads stuck on average",
                      figure_ratio(total.blocked_ns, run.duration_ns, total.blocked_ns < run.duration_ns ? 2 : 1).text);
    buffer_format(out, ". Still blocked: %s. Deadlocks: %s.\n",
                  figure_count(page->profile->unfinished.count + run.unlisted_waits).text,
                  run.holders == HOLDERS_ON ? figure_count(page->profile->deadlocks.count).text : "unknown");
    if (below.waits > 0) {
        buffer_format(out, "Not ranked: %s in ", figure_long_duration(below.blocked_ns).text);
        phrase_count(out, below.waits, "shorter wait");
        buffer_text(out, ".\n");
    }
}

/* Breaks lines between words. A frame such as Foo.bar(Native Method) counts as one. */
static void add_wrapped(struct buffer *out, const char *text) {
    for (size_t column = 0; *text != '\0';) {
        size_t length = strcspn(text, " \n");
        if (strncmp(text + length, " Method)", 8) == 0 || strncmp(text + length, " Source", 7) == 0)
            length += 1 + strcspn(text + length + 1, " \n");
        if (column > 0) {
            bool fits = column + 1 + length <= TEXT_COLUMNS;
            buffer_char(out, fits ? ' ' : '\n');
            column = fits ? column + 1 : 0;
        }
        buffer_add(out, text, length);
        column += length;
        text += length;
        if (*text == '\n') {
            buffer_char(out, '\n');
            column = 0;
        }
        text += *text != '\0';
    }
}

static void add_sentences(struct text_page *page, sentence_writer *write) {
    struct buffer sentences = {0};
    write(page->profile, &sentences);
    buffer_char(page->out, '\n');
    add_wrapped(page->out, buffer_string(&sentences));
    buffer_fail(page->out, buffer_finish(&sentences));
}

static int by_sort_value(const void *left, const void *right) {
    const struct row *a = left, *b = right;
    int order = compare_u64(b->sort_value, a->sort_value);
    return order != 0 ? order : (a->lock > b->lock) - (a->lock < b->lock);
}

static rows sorted_rows(struct text_page *page) {
    rows all;
    locks ranked = locks_of(page->profile, &page->arena);
    ARRAY_TAKE(&page->arena, all, ranked.count);
    for (size_t i = 0; i < all.count; i++)
        all.items[i] = (struct row){&ranked.items[i], site_sort_value(&ranked.items[i].sum, page->settings->sort)};
    ARRAY_SORT(all, by_sort_value);
    return all;
}

#define ROW_FORMAT "%2s %9s %7s %7s %7s %7s %7s  "
enum { NAME_COLUMN = 54 };

static void add_figures(struct buffer *out, const char *rank, const struct site *site, uint64_t all_ns) {
    buffer_format(out, ROW_FORMAT, rank, figure_duration(site->total.blocked_ns).text,
                  figure_percent(site->total.blocked_ns, all_ns).text, figure_count(site->total.waits).text,
                  figure_duration(site_percentile(site, 50)).text, figure_duration(site_percentile(site, 99)).text,
                  figure_duration(site->max_ns).text);
}

static void add_place(struct text_page *page, const struct site *site) {
    phrase_frame(page->out, site->key.frame, FRAME_SHORT);
    const struct frame *caller = site->key.frame->application ? NULL : callers_main(site, &page->arena);
    if (caller != NULL) {
        buffer_format(page->out, "\n%*sfrom ", NAME_COLUMN, "");
        phrase_frame(page->out, caller, FRAME_SHORT);
    }
}

/* A lock that is taken at several lines gets a line of figures for each, below its own. */
static void add_row(struct text_page *page, size_t rank, const struct lock *lock, uint64_t all_ns) {
    struct buffer *out = page->out;
    add_figures(out, figure_count(rank).text, &lock->sum, all_ns);
    phrase_lock(out, &lock->sum);
    if (lock->sites.count == 1) {
        buffer_format(out, "\n%*s", NAME_COLUMN, "");
        add_place(page, &lock->sum);
        buffer_char(out, '\n');
        return;
    }
    buffer_format(out, ", at %s sites:\n", figure_count(lock->sites.count).text);
    for (size_t i = 0; i < lock->sites.count && i < page->settings->top; i++) {
        const struct site *site = lock->sites.items[i];
        add_figures(out, "", site, all_ns);
        add_place(page, site);
        buffer_text(out, phrase_label(&site->key));
        buffer_char(out, '\n');
    }
    if (lock->sites.count > page->settings->top)
        buffer_format(out, "%*sand %zu more (raise top=)\n", NAME_COLUMN, "", lock->sites.count - page->settings->top);
}

static void add_ranking(struct text_page *page) {
    rows all = sorted_rows(page);
    size_t shown = (size_t)min_u64(all.count, page->settings->top);
    uint64_t all_ns = profile_total(page->profile).blocked_ns, rest_ns = all_ns;
    if (shown == 0)
        return;
    buffer_format(page->out, "\n" ROW_FORMAT "monitor, and where threads waited\n", "#", "blocked", "share", "waits",
                  "p50", "p99", "max");
    for (size_t i = 0; i < shown; i++) {
        add_row(page, i + 1, all.items[i].lock, all_ns);
        rest_ns -= all.items[i].lock->sum.total.blocked_ns;
    }
    if (shown < all.count) {
        buffer_format(page->out, ROW_FORMAT, "", figure_duration(rest_ns).text, figure_percent(rest_ns, all_ns).text,
                      "", "", "", "");
        phrase_count(page->out, all.count - shown, "more row");
        buffer_text(page->out, " (raise top=)\n");
    }
    for (size_t i = 0; i < shown; i++)
        if (i < ALWAYS_DETAILED || all.items[i].lock->sum.total.blocked_ns >= all_ns / 100)
            text_lock(page, i + 1, all.items[i].lock);
}

static void add_footer(struct text_page *page) {
    static const char *const occasions[REASON_COUNT] = {
        [REASON_EXIT] = "at exit",
        [REASON_PERIODIC] = "while the JVM ran (periodic report)",
        [REASON_DUMP] = "on request",
        [REASON_DURATION] = "at the end of duration=",
        [REASON_STOP] = "when recording was stopped",
    };
    struct recording run = profile_summary(page->profile);
    if (run.written_unix_ms == 0) /* A profile from another tool may have totals alone. */
        return;
    buffer_format(page->out, "Agent: %s of %s, %s in pauses (%s%% of wall time), ", figure_bytes(run.memory_bytes).text,
                  figure_bytes(run.memory_limit_bytes).text,
                  run.pause_ns > 0 ? figure_duration(run.pause_ns).text : "0 s",
                  figure_ratio(run.pause_ns * 100, run.duration_ns, 2).text);
    phrase_count(page->out, run.lost_waits, "wait");
    buffer_format(page->out, " lost.\nWritten %s UTC, %s.\n", figure_time(run.written_unix_ms, TIME_DATE).text,
                  occasions[run.reason]);
}

void report_text(const struct profile *profile, const struct report_settings *settings, struct buffer *out) {
    struct text_page page = {.profile = profile, .settings = settings, .out = out};
    add_heading(&page);
    add_sentences(&page, verdict_write);
    text_deadlocks(&page);
    add_ranking(&page);
    text_unfinished(&page);
    add_sentences(&page, notes_write);
    add_footer(&page);
    buffer_fail(out, page.arena.failed ? ENOMEM : 0);
    arena_free(&page.arena);
}
