#include "report/verdict.h"

#include "base/figure.h"
#include "base/units.h"
#include "profile/callers.h"
#include "report/phrase.h"

#include <errno.h>

static void add_place(struct buffer *out, const struct site_key *key) {
    phrase_monitor(out, key);
    buffer_text(out, " at ");
    phrase_frame(out, key->frame, FRAME_FULL);
}

static void say_nothing_ranked(const struct profile *profile, struct buffer *out) {
    struct recording run = profile_summary(profile);
    if (run.duration_ns == 0)
        buffer_text(out, "Nothing was recorded: recording had not begun (see delay=).\n");
    else if (profile_below(profile).waits > 0)
        buffer_format(out, "No wait was longer than the threshold of %s.\n", figure_duration(run.threshold_ns).text);
    else
        buffer_format(out, "No contention: no thread had to wait for a monitor in %s.\n",
                      figure_long_duration(run.duration_ns).text);
}

static void say_top_site(const struct profile *profile, struct arena *arena, struct buffer *out) {
    const struct site *site = &profile->sites.items[0];
    const struct frame *caller = callers_main(site, arena);
    buffer_format(out, "%s of blocked time is on ",
                  figure_percent(site->total.blocked_ns, profile_total(profile).blocked_ns).text);
    add_place(out, &site->key);
    if (caller != NULL) {
        buffer_text(out, ", called from ");
        phrase_frame(out, caller, FRAME_FULL);
    }
    buffer_text(out, ".\n");
}

/* A top row is not a problem just because it is on top. */
static void say_if_slight(const struct profile *profile, struct buffer *out) {
    uint64_t blocked_ns = profile_total(profile).blocked_ns + profile_below(profile).blocked_ns;
    uint64_t duration_ns = profile_summary(profile).duration_ns;
    if (blocked_ns >= duration_ns / 100 || profile->unfinished.count > 0)
        return;
    for (size_t i = 0; i < profile->sites.count; i++)
        if (profile->sites.items[i].max_ns >= 100 * MILLISECOND)
            return;
    buffer_format(out, "That is little: all waits together took %s in %s, so these locks are not a bottleneck.\n",
                  figure_duration(blocked_ns).text, figure_long_duration(duration_ns).text);
}

static void say_hidden_by_threshold(const struct profile *profile, struct buffer *out) {
    const struct site *worst = NULL;
    for (size_t i = 0; i < profile->sites.count; i++)
        if (worst == NULL || profile->sites.items[i].below.blocked_ns > worst->below.blocked_ns)
            worst = &profile->sites.items[i];
    if (worst == NULL || worst->below.blocked_ns <= profile->sites.items[0].total.blocked_ns)
        return;
    buffer_text(out, profile_ranked_count(profile) > 0 ? "Short waits outweigh the top ranked site: " : "");
    phrase_count(out, worst->below.waits, "wait");
    buffer_format(out, " below the threshold took %s on ", figure_duration(worst->below.blocked_ns).text);
    add_place(out, &worst->key);
    buffer_text(out, ". Lower the threshold to rank them.\n");
}

static void say_unfinished(const struct profile *profile, struct buffer *out) {
    if (profile->unfinished.count == 0 || profile->unfinished.items[0].blocked_ns < SECOND)
        return;
    const struct wait *longest = &profile->unfinished.items[0];
    phrase_count(out, profile->unfinished.count, "thread");
    buffer_format(out, " still blocked, the longest for %s on ", figure_long_duration(longest->blocked_ns).text);
    add_place(out, &longest->site);
    buffer_text(out, ".\n");
}

void verdict_write(const struct profile *profile, struct buffer *out) {
    struct arena arena = {0};
    if (profile_ranked_count(profile) == 0) {
        say_nothing_ranked(profile, out);
    } else {
        say_top_site(profile, &arena, out);
        say_if_slight(profile, out);
    }
    say_hidden_by_threshold(profile, out);
    say_unfinished(profile, out);
    buffer_fail(out, arena.failed ? ENOMEM : 0);
    arena_free(&arena);
}
