/* The sentences that open a report, and say what to look at. */
#include "base/units.h"
#include "profile/callers.h"
#include "profile/merge.h"
#include "report/view.h"

static void say_nothing_ranked(struct view *view, struct view_item *verdict) {
    if (view->run.duration_ns == 0)
        view_say(view, verdict, VIEW_FINDING, "Nothing was recorded: recording had not begun (see delay=).");
    else if (profile_below(view->profile).waits > 0)
        view_say(view, verdict, VIEW_FINDING, "No wait was longer than the threshold of %s.",
                 figure_duration(view->run.threshold_ns).text);
    else
        view_say(view, verdict, VIEW_FINDING, "No contention: no thread had to wait for a %s in %s.",
                 !lock_mode_covers_parks(view->run.locks)                        ? "monitor"
                 : view->run.locks == LOCKS_ALL && view->run.parks_blind_ns == 0 ? "lock"
                                                                                 : "measured lock",
                 figure_long_duration(view->run.duration_ns).text);
}

static void say_deadlocks(struct view *view, struct view_item *verdict) {
    enum { MOST_NAMED = 6 };
    if (view->profile->deadlocks.count == 0)
        return;
    const struct deadlock *first = &view->profile->deadlocks.items[0];
    size_t named = first->threads.count > MOST_NAMED ? MOST_NAMED - 1 : first->threads.count;
    for (size_t i = 0; i < named; i++)
        view_thread(view,
                    i == 0                         ? "Deadlock: "
                    : i + 1 < first->threads.count ? ", "
                                                   : " and ",
                    first->threads.items[i].thread);
    if (named < first->threads.count)
        phrase_count(&view->text, " and ", first->threads.count - named, "more thread");
    buffer_text(&view->text, " each hold a lock that another of them needs. Take these locks in one order.");
    if (view->profile->deadlocks.count > 1)
        buffer_format(&view->text,
                      view_checked_all(view) ? " There are %s deadlocks in all." : " There are at least %s deadlocks.",
                      figure_count(view->profile->deadlocks.count).text);
    view_add(view, verdict, VIEW_ALARM);
}

static void say_top_lock(struct view *view, struct view_item *verdict, const struct lock *lock) {
    const struct site *sum = &lock->sum;
    buffer_format(&view->text, "%s of blocked time is on ",
                  figure_percent(sum->total.blocked_ns, view->total.blocked_ns).text);
    if (sum->key.label == LABEL_OVERFLOW) {
        view_say(view, verdict, VIEW_FINDING, "sites that did not fit in memory. Raise memory= to see them.");
        return;
    }
    if (sum->instance_count > 1)
        buffer_format(&view->text, "%s instances of ", figure_count(sum->instance_count).text);
    view_monitor(view, sum->instance_count == 1 ? "one " : "", &sum->key);
    phrase_field(&view->text, sum);
    if (lock->sites.count > 1)
        buffer_format(&view->text, ", at %s sites, most of all", figure_count(lock->sites.count).text);
    view_frame(view, sum->field != NULL && lock->sites.count == 1 ? ", at " : " at ", sum->key.frame, FRAME_FULL);
    /* With the holder known, who else was waiting is beside the point. */
    const struct frame *caller = lock->sum.holders.count > 0 ? NULL : callers_main(lock->sites.items[0], &view->arena);
    if (caller != NULL)
        view_frame(view, ", called from ", caller, FRAME_FULL);
    view_say(view, verdict, VIEW_FINDING, ".");
}

static bool is_deadlocked(const struct profile *profile, const struct site *sum) {
    for (size_t i = 0; i < profile->deadlocks.count && sum->instances.count > 0; i++)
        for (size_t j = 0; j < profile->deadlocks.items[i].threads.count; j++)
            if (profile->deadlocks.items[i].threads.items[j].instance == sum->instances.items[0].id)
                return true;
    return false;
}

static void say_gc(struct view *view, struct view_item *verdict, const struct site *sum) {
    if (sum->gc_ns >= sum->total.blocked_ns / 10 && sum->gc_ns > 0)
        view_say(view, verdict, VIEW_FINDING,
                 "For %s of that time (%s) the whole JVM stood still for garbage collection%s.",
                 figure_percent(sum->gc_ns, sum->total.blocked_ns).text, figure_long_duration(sum->gc_ns).text,
                 sum->gc_ns > sum->total.blocked_ns / 2 ? ", so look there first" : "");
}

/* A long wait need not mean a slow holder. */
static void say_if_queue(struct view *view, struct view_item *verdict, const struct lock *lock) {
    enum { ENOUGH_HOLDS = 3 };
    uint64_t stalls = 0;
    for (size_t i = 0; i < view->profile->stalls.count; i++)
        for (size_t j = 0; j < lock->sites.count; j++)
            if (site_key_compare(&view->profile->stalls.items[i].first.site, &lock->sites.items[j]->key) == 0)
                stalls += 1 + view->profile->stalls.items[i].repeats;
    if (lock->sum.short_holds >= ENOUGH_HOLDS && lock->sum.short_holds > 4 * stalls)
        view_say(view, verdict, VIEW_FINDING,
                 "Its long waits were %sa queue behind many holds of under %s, not stalls.",
                 stalls > 0 ? "mostly " : "", figure_duration(view->run.stall_ns).text);
}

/* Only a stretch that is well above the average, in a run long enough to get lost in. */
static void say_when(struct view *view, struct view_item *verdict) {
    uint64_t run_ms = profile_span_ms(view->profile), most_ns = 0;
    struct span worst = profile_busiest(view->profile, merge_timeline(view->profile, &view->arena));
    uint64_t usual_ns = scale_u64(view->total.blocked_ns, worst.end_unix_ms - worst.start_unix_ms, run_ms);
    if (run_ms < 10000 || worst.blocked_ns < SECOND || worst.blocked_ns / 4 < usual_ns)
        return;
    const struct lock *chief = view->profile->locks.items;
    for (const struct lock *lock = view->profile->locks.items;
         lock < view->profile->locks.items + view->profile->locks.count; lock++) {
        uint64_t blocked_ns = timeline_between(lock->sum.timeline, worst.start_unix_ms, worst.end_unix_ms);
        chief = blocked_ns > most_ns ? lock : chief;
        most_ns = max_u64(most_ns, blocked_ns);
    }
    buffer_text(&view->text, "Over all locks, it was worst ");
    phrase_span(&view->text, view->profile, worst);
    if (chief != view->profile->locks.items)
        view_place(view, ", then mainly on ", &chief->sum.key);
    view_say(view, verdict, VIEW_FINDING, ".");
}

/* A top row is not a problem just because it is on top. But one stall can be, however small the totals. */
static void say_how_much(struct view *view, struct view_item *verdict) {
    uint64_t blocked_ns = view->total.blocked_ns + profile_below(view->profile).blocked_ns;
    uint64_t duration_ns = view->run.duration_ns;
    bool slight = blocked_ns < duration_ns / 100 && view->profile->unfinished.count == 0;
    view_say_stalls(view, verdict, slight ? "Locks cost little overall, but there " : "There ");
    for (size_t i = 0; i < view->profile->sites.count; i++)
        slight &= view->profile->sites.items[i].max_ns < 100 * MILLISECOND;
    if (slight && view->profile->stalls.count == 0)
        view_say(view, verdict, VIEW_FINDING,
                 "That is little: all waits together took %s in %s, so these locks are not a bottleneck.",
                 figure_duration(blocked_ns).text, figure_long_duration(duration_ns).text);
}

static void say_hidden_by_threshold(struct view *view, struct view_item *verdict) {
    const struct site *worst = NULL;
    for (size_t i = 0; i < view->profile->sites.count; i++)
        if (worst == NULL || view->profile->sites.items[i].below.blocked_ns > worst->below.blocked_ns)
            worst = &view->profile->sites.items[i];
    if (worst == NULL || worst->below.blocked_ns <= view->profile->sites.items[0].total.blocked_ns)
        return;
    phrase_count(&view->text,
                 profile_ranked_count(view->profile) > 0 ? "Short waits outweigh the top ranked site: " : "",
                 worst->below.waits, "wait");
    buffer_format(&view->text, " below the threshold took %s on ", figure_duration(worst->below.blocked_ns).text);
    view_place(view, "", &worst->key);
    view_say(view, verdict, VIEW_FINDING, ". Lower the threshold to rank them.");
}

static void say_unfinished(struct view *view, struct view_item *verdict) {
    if (view->profile->unfinished.count == 0 || view->profile->unfinished.items[0].blocked_ns < SECOND)
        return;
    const struct thread_wait *longest = &view->profile->unfinished.items[0];
    phrase_count(&view->text, "", view->profile->unfinished.count, "thread");
    buffer_format(&view->text, " still blocked, the longest for %s%s on ", longest->at_least ? "at least " : "",
                  figure_long_duration(longest->blocked_ns).text);
    view_place(view, "", &longest->site);
    view_say(view, verdict, VIEW_FINDING, ".");
}

static void say_unseen(struct view *view, struct view_item *verdict) {
    const struct recording *run = &view->run;
    if (run->unlisted_waits > 0) {
        phrase_count(&view->text, "", run->unlisted_waits, "more thread");
        view_say(view, verdict, VIEW_FINDING, " still blocked, too many to list; their time counts once they go on.");
    }
    if (run->parks_blind_ns == 0)
        return;
    if (run->parks_blind_since_unix_ms > 0)
        buffer_format(&view->text, "Another agent has had Unsafe.park since %s UTC",
                      figure_time(run->parks_blind_since_unix_ms, TIME_DATE).text);
    else
        buffer_format(&view->text, "Another agent had Unsafe.park for %s",
                      figure_long_duration(run->parks_blind_ns).text);
    view_say(view, verdict, VIEW_FINDING, ": waits for java.util.concurrent locks in that time may be missing.");
}

struct view_item *view_verdict(struct view *view) {
    struct view_item *verdict = view_add(view, NULL, VIEW_LINE);
    say_deadlocks(view, verdict);
    if (view->profile->locks.count == 0) {
        say_nothing_ranked(view, verdict);
        view_say_stalls(view, verdict, "But there ");
    } else {
        say_top_lock(view, verdict, view->profile->locks.items);
        const struct site *sum = &view->profile->locks.items->sum;
        say_gc(view, verdict, sum);
        /* If collections made the waits long, then no holder did. */
        if (!is_deadlocked(view->profile, sum) && sum->gc_ns <= sum->total.blocked_ns / 2)
            view_say_holder(view, verdict, view->profile->locks.items);
        say_if_queue(view, verdict, view->profile->locks.items);
        say_when(view, verdict);
        say_how_much(view, verdict);
    }
    say_hidden_by_threshold(view, verdict);
    say_unfinished(view, verdict);
    say_unseen(view, verdict);
    return verdict;
}
