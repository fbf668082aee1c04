#include "report/verdict.h"

#include "base/figure.h"
#include "base/units.h"
#include "profile/callers.h"
#include "profile/culprits.h"
#include "profile/locks.h"
#include "profile/merge.h"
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
        buffer_format(out, "No contention: no thread had to wait for a %s in %s.\n",
                      run.parks_blind_ns > 0               ? "measured lock"
                      : run.locks == LOCKS_ALL             ? "lock"
                      : run.locks == LOCKS_ALL_BUT_VIRTUAL ? "measured lock"
                                                           : "monitor",
                      figure_long_duration(run.duration_ns).text);
}

static void say_deadlocks(const struct profile *profile, struct buffer *out) {
    if (profile->deadlocks.count == 0)
        return;
    const struct deadlock *first = &profile->deadlocks.items[0];
    buffer_text(out, "Deadlock: ");
    for (size_t i = 0; i < first->threads.count; i++) {
        buffer_text(out, i == 0 ? "" : i + 1 < first->threads.count ? ", " : " and ");
        phrase_name(out, first->threads.items[i].thread);
    }
    buffer_text(out, " each hold a lock that another of them needs. Take these locks in one order.");
    if (profile->deadlocks.count > 1)
        buffer_format(out, " There are %zu deadlocks in all.", profile->deadlocks.count);
    buffer_char(out, '\n');
}

static void say_top_lock(const struct profile *profile, const struct lock *lock, struct arena *arena,
                         struct buffer *out) {
    const struct site *sum = &lock->sum;
    buffer_format(out, "%s of blocked time is on ",
                  figure_percent(sum->total.blocked_ns, profile_total(profile).blocked_ns).text);
    if (sum->key.label == LABEL_OVERFLOW) {
        buffer_text(out, "sites that did not fit in memory. Raise memory= to see them.\n");
        return;
    }
    if (sum->instance_count > 1)
        buffer_format(out, "%s instances of ", figure_count(sum->instance_count).text);
    buffer_text(out, sum->instance_count == 1 ? "one " : "");
    phrase_lock(out, sum);
    if (lock->sites.count > 1)
        buffer_format(out, ", at %s sites, most of all", figure_count(lock->sites.count).text);
    buffer_text(out, sum->field != NULL && lock->sites.count == 1 ? ", at " : " at ");
    phrase_frame(out, sum->key.frame, FRAME_FULL);
    /* With the holder known, who else was waiting is beside the point. */
    const struct frame *caller = culprits_known(sum) ? NULL : callers_main(lock->sites.items[0], arena);
    if (caller != NULL) {
        buffer_text(out, ", called from ");
        phrase_frame(out, caller, FRAME_FULL);
    }
    buffer_text(out, ".\n");
}

/* "sleeping in A, called from B, under the lock taken in C, called from D", as far as the group's samples agree. */
static void add_activity(struct buffer *out, const struct culprit *culprit, const struct link *link) {
    const struct frame *const *frames = link->stack->frames;
    struct frame_range range = culprit_range(culprit, link);
    if (range.from == 0 && link->state != STATE_NATIVE)
        buffer_format(out, "%s ", phrase_state(link->state));
    buffer_text(out, "in ");
    phrase_frame(out, frames[range.from], FRAME_FULL);
    size_t application = stack_find_application(link->stack, range.from);
    for (size_t i = range.from + 1; i < range.to; i++) {
        bool took_lock = (int64_t)i == link->lock_frame;
        bool called_back = frames[i]->application && (int64_t)i < link->lock_frame &&
                           stack_find_application(link->stack, i + 1) > (size_t)link->lock_frame;
        if (took_lock || i == application || called_back || (i + 1 == range.to && frames[i]->application)) {
            buffer_text(out, took_lock ? ", under the lock taken in " : ", called from ");
            phrase_frame(out, frames[i], FRAME_FULL);
        }
    }
}

static bool is_deadlocked(const struct profile *profile, const struct site *sum) {
    for (size_t i = 0; i < profile->deadlocks.count && sum->instances.count > 0; i++)
        for (size_t j = 0; j < profile->deadlocks.items[i].threads.count; j++)
            if (profile->deadlocks.items[i].threads.items[j].instance == sum->instances.items[0].id)
                return true;
    return false;
}

static void say_holder(const struct site *sum, struct arena *arena, struct buffer *out) {
    culprits found = culprits_of(sum, 1, 50, arena);
    uint64_t attributed_ns = culprits_attributed_ns(sum);
    if (found.count > 0 && found.items[0].blocked_ns < attributed_ns / 2)
        found = culprits_of(sum, CULPRITS_SHOWN, CULPRITS_PERCENT, arena);
    if (found.count == 0 || sum->key.label == LABEL_OVERFLOW)
        return;
    const struct culprit *top = &found.items[0];
    const struct holder *holder = top->example;
    if (top->blocked_ns > sum->total.blocked_ns / 2)
        buffer_text(out, "Its holder was mostly ");
    else
        buffer_format(out, "For about %s%% of that time, its holder was ",
                      figure_ratio(scale_u64(top->blocked_ns, 1000, sum->total.blocked_ns), 10, 0).text);
    add_activity(out, top, &holder->links[0]);
    if (holder->length > 1) {
        const struct link *end = &holder->links[holder->length - 1];
        buffer_text(out, ". At the end of that chain, ");
        phrase_name(out, end->thread);
        buffer_text(out, " held a ");
        phrase_name(out, end->monitor_class);
        buffer_text(out, " and was ");
        add_activity(out, top, end);
    }
    buffer_text(out, ".\n");
}

/* Only a stretch that is well above the average, in a run long enough to get lost in. */
static void say_when(const struct profile *profile, locks ranked, struct arena *arena, struct buffer *out) {
    uint64_t run_ms = profile_span_ms(profile), most_ns = 0;
    struct span worst = timeline_busiest(merge_timeline(profile, arena), run_ms);
    uint64_t usual_ns = scale_u64(profile_total(profile).blocked_ns, worst.end_unix_ms - worst.start_unix_ms, run_ms);
    if (run_ms < 10000 || worst.blocked_ns < SECOND || worst.blocked_ns / 4 < usual_ns)
        return;
    const struct lock *chief = ranked.items;
    for (const struct lock *lock = ranked.items; lock < ranked.items + ranked.count; lock++) {
        uint64_t blocked_ns = timeline_between(lock->sum.timeline, worst.start_unix_ms, worst.end_unix_ms);
        chief = blocked_ns > most_ns ? lock : chief;
        most_ns = max_u64(most_ns, blocked_ns);
    }
    buffer_text(out, "Over all locks, it was worst ");
    phrase_span(out, profile, worst);
    if (chief != ranked.items) {
        buffer_text(out, ", then mainly on ");
        add_place(out, &chief->sum.key);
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
    const struct thread_wait *longest = &profile->unfinished.items[0];
    phrase_count(out, profile->unfinished.count, "thread");
    buffer_format(out, " still blocked, the longest for %s%s on ", longest->at_least ? "at least " : "",
                  figure_long_duration(longest->blocked_ns).text);
    add_place(out, &longest->site);
    buffer_text(out, ".\n");
}

static void say_unseen(const struct profile *profile, struct buffer *out) {
    struct recording run = profile_summary(profile);
    if (run.unlisted_waits > 0) {
        phrase_count(out, run.unlisted_waits, "more thread");
        buffer_text(out, " still blocked, too many to list; their time counts once they go on.\n");
    }
    if (run.parks_blind_since_unix_ms > 0)
        buffer_format(out, "Another agent has had Unsafe.park since %s UTC",
                      figure_time(run.parks_blind_since_unix_ms, TIME_DATE).text);
    else if (run.parks_blind_ns > 0)
        buffer_format(out, "Another agent had Unsafe.park for %s", figure_long_duration(run.parks_blind_ns).text);
    if (run.parks_blind_ns > 0)
        buffer_text(out, ": waits for java.util.concurrent locks in that time may be missing.\n");
}

void verdict_write(const struct profile *profile, struct buffer *out) {
    struct arena arena = {0};
    locks ranked = locks_of(profile, &arena);
    say_deadlocks(profile, out);
    if (ranked.count == 0) {
        say_nothing_ranked(profile, out);
    } else {
        say_top_lock(profile, &ranked.items[0], &arena, out);
        if (!is_deadlocked(profile, &ranked.items[0].sum))
            say_holder(&ranked.items[0].sum, &arena, out);
        say_when(profile, ranked, &arena, out);
        say_if_slight(profile, out);
    }
    say_hidden_by_threshold(profile, out);
    say_unfinished(profile, out);
    say_unseen(profile, out);
    buffer_fail(out, arena.failed ? ENOMEM : 0);
    arena_free(&arena);
}
