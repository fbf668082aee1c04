#include "report/diff_text.h"

#include "base/text.h"
#include "base/units.h"
#include "report/phrase.h"

#define ROW_FORMAT "%c %11s %11s %8s  "
enum { NAME_COLUMN = 36 };

static uint64_t rounded(double value) {
    return value < 0x1p63 ? (uint64_t)(value + 0.5) : INT64_MAX;
}

static struct figure rate_figure(double rate) {
    return figure_print("%s%s", figure_duration(rounded(rate)).text, rounded(rate) > 0 ? "/s" : "");
}

/* +4.2%, -37%, 12x. */
static struct figure change_figure(double before, double after) {
    if (before <= 0)
        return figure_print(after > 0 ? "new" : "0%%");
    if (after >= 10 * before)
        return after < 1000 * before ? figure_print("%sx", figure_count(rounded(after / before)).text)
                                     : figure_print(">999x");
    uint64_t tenths = rounded((after > before ? after - before : before - after) / before * 1000);
    if (tenths == 0)
        return figure_print("0%%");
    if (after < before && after > 0)
        tenths = min_u64(tenths, 999);
    return figure_print("%c%s%%", after > before ? '+' : '-',
                        figure_ratio(tenths, 10, tenths % 10 != 0 && tenths < 1000).text);
}

static void add_side(struct buffer *out, const char *title, const char *name, const struct profile *profile) {
    struct recording run = profile_summary(profile);
    struct amount all = profile_total(profile);
    amount_add(&all, profile_below(profile));
    buffer_format(out, "%-8s", title);
    phrase_name(out, name);
    buffer_format(out, ": blocked %s in ", all.blocked_ns > 0 ? figure_long_duration(all.blocked_ns).text : "0 s");
    phrase_count(out, "", all.waits, "wait");
    buffer_format(out, ", over %s", figure_long_duration(run.duration_ns).text);
    if (profile->recordings.count > 1)
        buffer_format(out, " of %zu recordings", profile->recordings.count);
    if (profile->source != NULL) {
        buffer_format(out, "\n%8s", "");
        text_add_visible(out, profile->source, "");
    }
    buffer_char(out, '\n');
}

static void add_total(struct buffer *out, const struct diff *diff) {
    buffer_format(out, "blocked time went from %s to %s", rate_figure(diff->before_rate).text,
                  rate_figure(diff->after_rate).text);
    if (diff->before_rate > 0)
        buffer_format(out, " (%s)", change_figure(diff->before_rate, diff->after_rate).text);
}

static void add_limit(struct buffer *out, const char *relation, const struct diff *diff) {
    uint64_t millionths = rounded(diff->limit_percent * 1e6);
    int places = 6;
    for (uint64_t rest = millionths; places > 0 && rest % 10 == 0; rest /= 10)
        places--;
    buffer_format(out, "%s the limit of %s%%", relation, figure_ratio(millionths, 1000000, places).text);
}

static void add_verdict(struct buffer *out, const struct diff *diff, bool coloured) {
    coloured &= diff_regressed(diff);
    buffer_text(out, coloured ? COLOUR_RED : "");
    if (diff->total_regressed) {
        buffer_text(out, "Regression: ");
        add_total(out, diff);
        add_limit(out, ", above", diff);
    } else if (diff->regressed_sites > 0) {
        phrase_count(out, "Regression: ", diff->regressed_sites, "site");
        add_limit(out, " grew above", diff);
        buffer_text(out, ".\nIn all, ");
        add_total(out, diff);
    } else {
        buffer_text(out, diff->total_improved ? "Improvement: " : "No regression: ");
        add_total(out, diff);
        if (diff->after_rate > diff->before_rate && diff->after_rate - diff->before_rate < DIFF_TOTAL_NOISE)
            buffer_text(out, ", too little to count");
        else if (diff->after_rate > diff->before_rate)
            add_limit(out, ", within", diff);
    }
    buffer_text(out, coloured ? "." COLOUR_END "\n" : ".\n");
}

static void add_move(struct buffer *out, const struct frame *from, const struct frame *to) {
    if (text_compare(from->class_name, to->class_name) != 0 || text_compare(from->method, to->method) != 0) {
        buffer_format(out, "\n%*swas ", NAME_COLUMN, "");
        phrase_frame(out, from, FRAME_SHORT);
    } else if (from->line != to->line && from->line != LINE_UNKNOWN) {
        buffer_format(out, ", was line %d", (int)from->line);
    }
}

static void add_row(struct buffer *out, const struct site_pair *row) {
    struct rated_site before = row->before, after = row->after;
    const struct site *site = pairing_site(row);
    if (site == NULL)
        return;
    struct figure change = change_figure(before.rate, after.rate);
    if (before.site == NULL || after.site == NULL)
        change = figure_print(before.site == NULL ? "new" : "gone");
    buffer_format(out, ROW_FORMAT, row->regressed ? '!' : ' ',
                  before.site != NULL ? rate_figure(before.rate).text : "-",
                  after.site != NULL ? rate_figure(after.rate).text : "-", change.text);
    phrase_lock(out, site);
    buffer_format(out, "\n%*s", NAME_COLUMN, "");
    phrase_frame(out, site->key.frame, FRAME_SHORT);
    if (before.site != NULL && after.site != NULL)
        add_move(out, before.site->key.frame, after.site->key.frame);
    buffer_char(out, '\n');
}

static void add_table(struct buffer *out, const struct diff *diff, size_t top) {
    size_t shown = (size_t)min_u64(diff->rows.count, max_u64(top, diff->regressed_sites));
    if (shown == 0)
        return;
    buffer_format(out, "\n" ROW_FORMAT "monitor, and where threads waited\n", ' ', "before", "after", "change");
    for (size_t i = 0; i < shown; i++)
        add_row(out, &diff->rows.items[i]);
    if (shown < diff->rows.count) {
        double before = 0, after = 0;
        for (size_t i = shown; i < diff->rows.count; i++) {
            before += diff->rows.items[i].before.rate;
            after += diff->rows.items[i].after.rate;
        }
        buffer_format(out, ROW_FORMAT, ' ', rate_figure(before).text, rate_figure(after).text,
                      change_figure(before, after).text);
        phrase_count(out, "", diff->rows.count - shown, "more site");
        buffer_text(out, " (raise --top)\n");
    }
    buffer_text(out, "\nFigures are blocked time per second recorded: 1 s/s is one thread stuck all the time.\n");
    if (diff->regressed_sites > 0)
        buffer_text(out, "A ! marks a site that regressed.\n");
}

static bool has_overflow(const struct diff *diff) {
    for (size_t i = 0; i < diff->rows.count; i++)
        if (pairing_site(&diff->rows.items[i])->key.label == LABEL_OVERFLOW)
            return true;
    return false;
}

static void add_warnings(struct buffer *out, const struct diff *diff) {
    struct recording before = profile_summary(diff->before), after = profile_summary(diff->after);
    if (before.threshold_ns != after.threshold_ns)
        buffer_format(out, "Warning: the thresholds differ (%s, then %s). Waits below them are counted too.\n",
                      figure_duration(before.threshold_ns).text, figure_duration(after.threshold_ns).text);
    else if (before.threshold_ns > 0)
        buffer_format(out, "Waits below the threshold of %s are counted too.\n",
                      figure_duration(before.threshold_ns).text);
    if (lock_mode_covers_parks(before.locks) != lock_mode_covers_parks(after.locks))
        buffer_text(out,
                    "Warning: only one of them was recorded with locks=all, so they do not measure the same locks.\n");
    if (before.lost_waits > 0 || after.lost_waits > 0)
        buffer_format(out, "Warning: some waits could not be timed (%s, then %s), and are not counted.\n",
                      figure_count(before.lost_waits).text, figure_count(after.lost_waits).text);
    if (has_overflow(diff))
        buffer_text(out, "Warning: some sites did not fit in memory, so a site may only seem new or gone.\n");
    if (diff->before->deadlocks.count > 0 || diff->after->deadlocks.count > 0)
        buffer_format(out, "Deadlocks: %zu before, %zu after.\n", diff->before->deadlocks.count,
                      diff->after->deadlocks.count);
}

void diff_text_write(const struct diff *diff, const struct diff_text_settings *settings, struct buffer *out) {
    add_side(out, "Before", settings->before_name, diff->before);
    add_side(out, "After", settings->after_name, diff->after);
    buffer_char(out, '\n');
    add_verdict(out, diff, settings->coloured);
    add_warnings(out, diff);
    add_table(out, diff, settings->top);
}
