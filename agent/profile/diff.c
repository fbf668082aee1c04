#include "profile/diff.h"

/* The margin keeps rounding from failing a change of exactly the limit. */
static bool above_limit(const struct diff *diff, double change, double base) {
    return change > base * (diff->limit_percent / 100 + 1e-9);
}

static bool site_regressed(const struct diff *diff, const struct site_pair *pair) {
    double growth = pair->after.rate - pair->before.rate;
    /* Which sites end up in the overflow row is chance. */
    if (growth < DIFF_SITE_NOISE || pairing_site(pair)->key.label == LABEL_OVERFLOW)
        return false;
    /* Fixing a large lock must not hide a new one, so that is held against the smaller total. But the fix lets more
     * work through, and it is no regression that the locks behind it then get somewhat busier. */
    bool is_new = growth >= 10 * pair->before.rate;
    if (above_limit(diff, growth,
                    is_new && diff->after_rate < diff->before_rate ? diff->after_rate : diff->before_rate))
        return true;
    return growth >= DIFF_BOTTLENECK && growth >= pair->before.rate && above_limit(diff, growth, pair->before.rate);
}

static double size_of_change(const struct site_pair *pair) {
    double change = pair->after.rate - pair->before.rate;
    return change < 0 ? -change : change;
}

static int larger_first(double a, double b) {
    return (a < b) - (a > b);
}

static int by_importance(const void *left, const void *right) {
    const struct site_pair *a = left, *b = right;
    int order = b->regressed - a->regressed;
    if (order == 0)
        order = larger_first(size_of_change(a), size_of_change(b));
    if (order == 0)
        order = larger_first(a->after.rate, b->after.rate);
    return order != 0 ? order : site_key_compare(&pairing_site(a)->key, &pairing_site(b)->key);
}

struct diff diff_profiles(const struct profile *before, const struct profile *after, double limit_percent,
                          struct arena *arena) {
    struct diff diff = {.before = before, .after = after, .limit_percent = limit_percent};
    diff.rows = pairing_of(before, after, arena);
    for (size_t i = 0; i < diff.rows.count; i++) {
        diff.before_rate += diff.rows.items[i].before.rate;
        diff.after_rate += diff.rows.items[i].after.rate;
    }
    double growth = diff.after_rate - diff.before_rate;
    diff.total_regressed = growth >= DIFF_TOTAL_NOISE && above_limit(&diff, growth, diff.before_rate);
    diff.total_improved = -growth >= DIFF_TOTAL_NOISE && above_limit(&diff, -growth, diff.after_rate);

    for (size_t i = 0; i < diff.rows.count; i++) {
        diff.rows.items[i].regressed = site_regressed(&diff, &diff.rows.items[i]);
        diff.regressed_sites += diff.rows.items[i].regressed;
    }
    ARRAY_SORT(diff.rows, by_importance);
    return diff;
}
