/* What the view says of a lock's holders: its part of the lock's section, and its sentences of the verdict. */
#include "base/units.h"
#include "profile/callers.h"
#include "profile/holder_groups.h"
#include "report/view.h"

#include <inttypes.h>
#include <stdio.h>

#define SLOW_WAKING_NS (500 * MICROSECOND)

/* With fewer effective samples than this, a count says more than a percentage. */
enum { ENOUGH_FOR_SHARES = 10, FRAMES_AT_TOP = 4, HOT_SPOTS_SHOWN = 3 };

static uint64_t samples_of(const struct lock *lock) {
    return lock->sum.holder_samples + lock->sum.discarded_samples + lock->free_samples;
}

static bool has_shares(const struct lock *lock) {
    return lock_effective_samples(lock) >= ENOUGH_FOR_SHARES;
}

static struct view_item *add_portion(struct view *view, struct view_item *part, const struct lock *lock,
                                     uint64_t blocked_ns, uint64_t samples) {
    struct view_item *share = view_share(view, part, blocked_ns, lock->sum.total.blocked_ns);
    if (!has_shares(lock))
        snprintf(share->label.text, sizeof share->label.text, "%" PRIu64 "/%" PRIu64, samples, samples_of(lock));
    return share;
}

static void add_owner_stack(struct view *view, struct view_item *item, const struct holder_group *group, size_t index) {
    const struct owner *owner = &group->example->owners[index];
    struct frame_range range = holder_group_range(group, owner);
    view_stack(view, item, owner->stack->frames + range.from, range.to - range.from, FRAMES_AT_TOP,
               owner->lock_frame - (int64_t)range.from);
    if (item->stack.count > 0 && holder_group_has_state(group, owner))
        item->stack.items[0].remark = phrase_state(owner->state);
}

/* "running in Sorter.compare", or "sleeping in Thread.sleep under Network.roundTrip". */
static void write_hot_spot(struct view *view, const struct hot_spot *spot) {
    if (spot->state != STATE_NATIVE)
        buffer_format(&view->text, "%s ", phrase_state(spot->state));
    if (spot->callee != NULL)
        view_frame(view, "in ", spot->callee, FRAME_METHOD);
    view_frame(view, spot->callee != NULL ? " under " : "in ", spot->frame, FRAME_METHOD);
}

static void add_group(struct view *view, struct view_item *share, const struct lock *lock,
                      const struct holder_group *group) {
    const struct owner *owners = group->example->owners;
    add_owner_stack(view, share, group, 0);
    view_thread(view, "in thread ", owners[0].thread);
    view_say(view, share, VIEW_CHAIN, "%s", group->several_threads ? " and others" : "");
    for (size_t i = 1; i < group->example->length; i++) {
        view_class(view, "waiting for a ", owners[i].monitor_class);
        view_thread(view, " held by ", owners[i].thread);
        add_owner_stack(view, view_add(view, share, VIEW_CHAIN), group, i);
    }
    hot_spots spots = holder_group_hot_spots(lock, group, &view->arena);
    for (size_t i = 0; i < spots.count && i < HOT_SPOTS_SHOWN; i++) {
        if (has_shares(lock))
            buffer_format(&view->text, "%s%% of that ",
                          figure_ratio(scale_u64(spots.items[i].blocked_ns, 1000, group->blocked_ns), 10, 0).text);
        else
            buffer_text(&view->text, "seen ");
        write_hot_spot(view, &spots.items[i]);
        view_add(view, share, VIEW_CHAIN);
    }
}

/* Twice the standard error of a share of one half, which is the largest, in points: 100 / sqrt(n). */
static uint64_t margin_of(uint64_t samples) {
    uint64_t points = 1;
    while (points * points * samples < 10000)
        points++;
    return points;
}

static void write_basis(struct view *view, const struct lock *lock) {
    struct buffer *out = &view->text;
    bool none = lock->sum.holder_samples + lock->free_samples == 0;
    if (none && view->run.holders != HOLDERS_ON)
        buffer_text(out, "unknown: holders were not sampled (see the notes)");
    else if (none && lock->sum.key.kind != KIND_MONITOR && lock->changed_weight_ns < lock->sampled_ns / 2)
        buffer_text(out, "unknown: readers, permits and stamps have no owner on record");
    else if (samples_of(lock) == 0)
        buffer_text(out, "unknown: no sample fell in these waits");
    else if (has_shares(lock))
        buffer_format(out, "(estimated from %s samples, to within about %" PRIu64 " points)",
                      figure_count(samples_of(lock)).text, margin_of(lock_effective_samples(lock)));
    else
        buffer_format(out, "(as seen in %s sample%s, too few for shares)", figure_count(samples_of(lock)).text,
                      samples_of(lock) == 1 ? "" : "s");
}

void view_holders(struct view *view, struct view_item *section, const struct lock *lock) {
    uint64_t whole_ns = lock->sum.total.blocked_ns, free_ns = lock_free_ns(lock);
    uint64_t rest_ns = site_attributed_ns(&lock->sum), unseen_ns = excess_u64(whole_ns, rest_ns + free_ns);
    uint64_t rest_samples = lock->sum.holder_samples;
    write_basis(view, lock);
    struct view_item *part = view_part(view, section, VIEW_HOLDERS, "Held by");
    holder_groups found = holder_groups_of(lock, HOLDER_GROUPS_SHOWN, HOLDER_GROUPS_PERCENT, &view->arena);
    for (size_t i = 0; i < found.count; i++) {
        const struct holder_group *group = &found.items[i];
        if (i == HOLDER_GROUPS_SHOWN || (i > 0 && has_shares(lock) && group->blocked_ns < whole_ns / 50)) {
            buffer_text(&view->text, "other code");
            add_portion(view, part, lock, rest_ns, rest_samples);
            break;
        }
        add_group(view, add_portion(view, part, lock, group->blocked_ns, group->samples), lock, group);
        rest_ns -= group->blocked_ns;
        rest_samples = excess_u64(rest_samples, group->samples);
    }
    if (lock->free_samples > 0) {
        buffer_text(&view->text, "nobody: the lock was free while the next thread woke");
        add_portion(view, part, lock, free_ns, lock->free_samples);
    }
    bool changed =
        lock->changed_weight_ns > 0 && scale_u64(whole_ns, lock->changed_weight_ns, lock->sampled_ns) >= unseen_ns / 2;
    if (lock->sum.discarded_samples > 0 && (changed || found.count + lock->free_samples > 0)) {
        buffer_text(&view->text, changed ? "unattributed: the lock changed hands during the look" : "unattributed");
        add_portion(view, part, lock, unseen_ns, lock->sum.discarded_samples);
    }
}

/* "sleeping in A, called from B, under the lock taken in C, called from D", as far as the group's samples agree. */
static void write_activity(struct view *view, const struct holder_group *group, const struct owner *owner) {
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

/* If the lock is mostly free or changing hands, by more than a standard error, no holder is slow. */
static bool say_short_holds(struct view *view, struct view_item *verdict, const struct lock *lock) {
    enum { TAKERS_NAMED = 2 };
    uint64_t permille = scale_u64(lock->free_weight_ns + lock->changed_weight_ns, 1000, lock->sampled_ns);
    if (!has_shares(lock) || permille <= 500 + 5 * margin_of(lock_effective_samples(lock)))
        return false;
    /* All who are queued wait through each wake-up, so this is the least that one can have taken. */
    uint64_t waking_ns = lock_free_ns(lock) / max_u64(lock->sum.total.waits, 1) / max_u64(lock->sum.peak_queue, 1);
    if (waking_ns > SLOW_WAKING_NS) {
        view_say(view, verdict, VIEW_FINDING,
                 "For %s%% of that time it was free, or changing hands, while the next thread took %s or more to wake. "
                 "See whether the CPUs are saturated.",
                 figure_ratio(permille, 10, 0).text, figure_duration(waking_ns).text);
        return true;
    }
    buffer_format(
        &view->text,
        "Its holds are short: for %s%% of that time it was free while the next thread woke, or changing hands. The "
        "trouble is how often it is taken (%s waits a second)",
        figure_ratio(permille, 10, 0).text,
        figure_count(scale_u64(lock->sum.total.waits, SECOND, view->run.duration_ns)).text);
    for (size_t i = 0; i < lock->sites.count && i < TAKERS_NAMED; i++) {
        const struct site *site = lock->sites.items[i];
        const struct frame *caller = site->key.frame->application ? NULL : callers_main(site, &view->arena);
        view_frame(view, i == 0 ? ", most of all by " : " and ", caller != NULL ? caller : site->key.frame, FRAME_FULL);
    }
    view_say(view, verdict, VIEW_FINDING, ".");
    return true;
}

void view_say_holder(struct view *view, struct view_item *verdict, const struct lock *lock) {
    if (lock->sum.key.label == LABEL_OVERFLOW || say_short_holds(view, verdict, lock))
        return;
    holder_groups found = holder_groups_of(lock, 1, 50, &view->arena);
    if (found.count > 0 && found.items[0].blocked_ns < site_attributed_ns(&lock->sum) / 2)
        found = holder_groups_of(lock, HOLDER_GROUPS_SHOWN, HOLDER_GROUPS_PERCENT, &view->arena);
    if (found.count == 0)
        return;
    const struct holder_group *top = &found.items[0];
    const struct holder *holder = top->example;
    if (!has_shares(lock))
        buffer_format(&view->text, "In %" PRIu64 " of %" PRIu64 " samples, its holder was ", top->samples,
                      samples_of(lock));
    else if (top->blocked_ns > lock->sum.total.blocked_ns / 2)
        buffer_text(&view->text, "Its holder was mostly ");
    else
        buffer_format(&view->text, "For about %s%% of that time, its holder was ",
                      figure_ratio(scale_u64(top->blocked_ns, 1000, lock->sum.total.blocked_ns), 10, 0).text);
    write_activity(view, top, &holder->owners[0]);
    if (holder->length > 1) {
        const struct owner *end = &holder->owners[holder->length - 1];
        view_thread(view, ". At the end of that chain, ", end->thread);
        view_class(view, " held a ", end->monitor_class);
        buffer_text(&view->text, " and was ");
        write_activity(view, top, end);
    }
    hot_spots spots = holder_group_hot_spots(lock, top, &view->arena);
    const struct owner *last = &holder->owners[holder->length - 1];
    if (spots.count > 0 &&
        (spots.items->callee != NULL ||
         !frame_same_method(spots.items->frame, last->stack->frames[holder_group_range(top, last).from]))) {
        buffer_text(&view->text, ". There it was most often ");
        write_hot_spot(view, spots.items);
    }
    view_say(view, verdict, VIEW_FINDING, ".");
}
