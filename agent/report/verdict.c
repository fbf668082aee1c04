/* The sentences that open a report, and say what to look at. */
#include "base/units.h"
#include "profile/callers.h"
#include "profile/holder_groups.h"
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
    if (view->profile->deadlocks.count == 0)
        return;
    const struct deadlock *first = &view->profile->deadlocks.items[0];
    for (size_t i = 0; i < first->threads.count; i++)
        view_thread(view,
                    i == 0                         ? "Deadlock: "
                    : i + 1 < first->threads.count ? ", "
                                                   : " and ",
                    first->threads.items[i].thread);
    buffer_text(&view->text, " each hold a lock that another of them needs. Take these locks in one order.");
    if (view->profile->deadlocks.count > 1)
        buffer_format(&view->text, " There are %zu deadlocks in all.", view->profile->deadlocks.count);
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
    const struct frame *caller = holder_groups_known(lock) ? NULL : callers_main(lock->sites.items[0], &view->arena);
    if (caller != NULL)
        view_frame(view, ", called from ", caller, FRAME_FULL);
    view_say(view, verdict, VIEW_FINDING, ".");
}

/* "sleeping in A, called from B, under the lock taken in C, called from D", as far as the group's samples agree. */
static void add_activity(struct view *view, const struct holder_group *group, const struct owner *owner) {
    const struct frame *const *frames = owner->stack->frames;
    struct frame_range range = holder_group_range(group, owner);
    if (holder_group_has_state(group, owner) && owner->state != STATE_NATIVE)
        buffer_format(&view->text, "%s ", phrase_state(owner->state));
    view_frame(view, "in ", frames[range.from], FRAME_FULL);
    size_t application = stack_find_application(owner->stack, range.from);
    for (size_t i = range.from + 1; i < range.to; i++) {
        bool took_lock = (int64_t)i == owner->lock_frame;
        bool called_back = frames[i]->application && (int64_t)i < owner->lock_frame &&
                           stack_find_application(owner->stack, i + 1) > (size_t)owner->lock_frame;
        if (took_lock || i == application || called_back || (i + 1 == range.to && frames[i]->application))
            view_frame(view, took_lock ? ", under the lock taken in " : ", called from ", frames[i], FRAME_FULL);
    }
}

static bool is_deadlocked(const struct profile *profile, const struct site *sum) {
    for (size_t i = 0; i < profile->deadlocks.count && sum->instances.count > 0; i++)
        for (size_t j = 0; j < profile->deadlocks.items[i].threads.count; j++)
            if (profile->deadlocks.items[i].threads.items[j].instance == sum->instances.items[0].id)
                return true;
    return false;
}

static void say_holder(struct view *view, struct view_item *verdict, const struct lock *lock) {
    holder_groups found = holder_groups_of(lock, 1, 50, &view->arena);
    uint64_t attributed_ns = site_attributed_ns(&lock->sum);
    if (found.count > 0 && found.items[0].blocked_ns < attributed_ns / 2)
        found = holder_groups_of(lock, HOLDER_GROUPS_SHOWN, HOLDER_GROUPS_PERCENT, &view->arena);
    if (found.count == 0 || lock->sum.key.label == LABEL_OVERFLOW)
        return;
    const struct holder_group *top = &found.items[0];
    const struct holder *holder = top->example;
    if (top->blocked_ns > lock->sum.total.blocked_ns / 2)
        buffer_text(&view->text, "Its holder was mostly ");
    else
        buffer_format(&view->text, "For about %s%% of that time, its holder was ",
                      figure_ratio(scale_u64(top->blocked_ns, 1000, lock->sum.total.blocked_ns), 10, 0).text);
    add_activity(view, top, &holder->owners[0]);
    if (holder->length > 1) {
        const struct owner *end = &holder->owners[holder->length - 1];
        view_thread(view, ". At the end of that chain, ", end->thread);
        view_class(view, " held a ", end->monitor_class);
        buffer_text(&view->text, " and was ");
        add_activity(view, top, end);
    }
    view_say(view, verdict, VIEW_FINDING, ".");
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

/* A top row is not a problem just because it is on top. */
static void say_if_slight(struct view *view, struct view_item *verdict) {
    uint64_t blocked_ns = view->total.blocked_ns + profile_below(view->profile).blocked_ns;
    uint64_t duration_ns = view->run.duration_ns;
    if (blocked_ns >= duration_ns / 100 || view->profile->unfinished.count > 0)
        return;
    for (size_t i = 0; i < view->profile->sites.count; i++)
        if (view->profile->sites.items[i].max_ns >= 100 * MILLISECOND)
            return;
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
    } else {
        say_top_lock(view, verdict, view->profile->locks.items);
        if (!is_deadlocked(view->profile, &view->profile->locks.items->sum))
            say_holder(view, verdict, view->profile->locks.items);
        say_when(view, verdict);
        say_if_slight(view, verdict);
    }
    say_hidden_by_threshold(view, verdict);
    say_unfinished(view, verdict);
    say_unseen(view, verdict);
    return verdict;
}
