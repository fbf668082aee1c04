#include "profile/carry.h"

#include "base/text.h"
#include "base/units.h"
#include "profile/combine.h"

enum { MOST_PLACES = 16, GAP_MS = 1000 };

static void carried_free(struct carried *carried) {
    profile_free(&carried->profile);
    symbols_destroy(carried->symbols);
    carried->symbols = NULL;
}

static bool carried_open(struct carried *carried, const struct profile *interval) {
    *carried = (struct carried){.symbols = symbols_create(NULL)};
    carried->profile.arena.failed =
        carried->symbols == NULL || symbols_set_rules(carried->symbols, &interval->recordings.items->rules) == NULL;
    return !carried->profile.arena.failed;
}

static const char *copy_text(struct carried *to, const char *text) {
    const char *copy = symbols_text(to->symbols, text, MEMORY_ESSENTIAL);
    to->profile.arena.failed |= copy == NULL;
    return copy;
}

static const struct frame *copy_frame(struct carried *to, const struct frame *frame) {
    const struct frame *copy = symbols_frame(to->symbols, frame, MEMORY_ESSENTIAL);
    to->profile.arena.failed |= copy == NULL;
    return copy;
}

static const struct stack *copy_stack(struct carried *to, const struct stack *stack) {
    struct stack *draft = stack != NULL ? arena_take(&to->profile.arena, 1, STACK_BYTES(stack->depth)) : NULL;
    if (draft == NULL)
        return NULL;
    for (; draft->depth < stack->depth; draft->depth++)
        draft->frames[draft->depth] = copy_frame(to, stack->frames[draft->depth]);
    const struct stack *copy = to->profile.arena.failed ? NULL : symbols_stack(to->symbols, draft, MEMORY_ESSENTIAL);
    to->profile.arena.failed |= copy == NULL;
    return copy;
}

bool carry_is_quiet(const struct profile *interval) {
    return interval->sites.count + interval->unfinished.count + interval->deadlocks.count + interval->stalls.count +
               interval->sampled.count + interval->recordings.items->lost_waits ==
           0;
}

static double average_threads(const struct profile *profile, size_t activity) {
    uint64_t time_ns = 0;
    for (size_t i = 0; i < profile->groups.count; i++)
        time_ns += profile->groups.items[i].time_ns[activity];
    return (double)time_ns / (double)max_u64(profile->recordings.items->census_ns, 1);
}

bool carry_continues(const struct carry *carry, const struct profile *interval) {
    const struct profile *row = &carry->quiet.profile;
    if (row->recordings.count == 0)
        return false;
    const struct recording *before = row->recordings.items, *run = interval->recordings.items;
    bool alike =
        max_u64(before->written_unix_ms, run->start_unix_ms) - min_u64(before->written_unix_ms, run->start_unix_ms) <=
        GAP_MS;
    for (size_t i = ACTIVITY_IDLE + 1; i < ACTIVITY_COUNT && before->census_ns > 0 && run->census_ns > 0; i++) {
        double a = average_threads(row, i), b = average_threads(interval, i);
        alike &= a <= 1.5 * b + 1 && b <= 1.5 * a + 1;
    }
    return alike;
}

/* Into part, whose arrays are in the arena of `to`. */
static void copy_quiet(struct carried *to, const struct profile *from, struct profile *part) {
    struct arena *arena = &to->profile.arena;
    ARRAY_COPY(arena, part->recordings, from->recordings.items, from->recordings.count);
    ARRAY_COPY(arena, part->groups, from->groups.items, from->groups.count);
    for (size_t i = 0; i < part->groups.count; i++) {
        struct thread_group *group = &part->groups.items[i];
        group->name = copy_text(to, group->name);
        size_t count = (size_t)min_u64(group->places.count, MOST_PLACES);
        ARRAY_COPY(arena, group->places, from->groups.items[i].places.items, count);
        for (size_t j = 0; j < group->places.count; j++)
            group->places.items[j].stack = copy_stack(to, group->places.items[j].stack);
    }
}

/* Of the row's recording, only the numbers outlive the interval; the next one brings the names again. */
bool carry_quiet(struct carry *carry, const struct profile *interval, struct profile *row) {
    struct carried next;
    struct profile parts[2] = {0};
    size_t count = 0;
    *row = (struct profile){0};
    if (carried_open(&next, interval)) {
        if (carry->quiet.profile.recordings.count > 0)
            copy_quiet(&next, &carry->quiet.profile, &parts[count++]);
        copy_quiet(&next, interval, &parts[count++]);
    }
    bool made = !next.profile.arena.failed && combine_profiles(parts, count, MERGE_INTERVALS, row) == NULL &&
                !row->arena.failed;
    if (made)
        copy_quiet(&next, row, &next.profile);
    carried_free(&carry->quiet);
    carry->quiet = next;
    return made && !next.profile.arena.failed;
}

void carry_end_quiet(struct carry *carry) {
    carried_free(&carry->quiet);
}

/* A wait that is not timed is only among the sampled ones. */
static bool is_still_waiting(const struct thread_wait *wait, const struct profile *interval) {
    for (size_t i = 0; i < interval->unfinished.count; i++) {
        const struct thread_wait *open = &interval->unfinished.items[i];
        if (text_compare(open->thread, wait->thread) == 0 && open->blocked_ns >= wait->blocked_ns &&
            text_compare(open->site.monitor_class, wait->site.monitor_class) == 0)
            return true;
    }
    for (size_t i = 0; i < interval->sampled.count; i++) {
        const struct sampled_wait *row = &interval->sampled.items[i];
        if (row->still_waiting > 0 && site_key_compare(&row->site.key, &wait->site) == 0)
            return true;
    }
    return false;
}

static bool goes_on(const struct deadlock *deadlock, const struct profile *interval) {
    for (size_t i = 0; i < deadlock->threads.count; i++)
        if (!is_still_waiting(&deadlock->threads.items[i], interval))
            return false;
    return true;
}

static void copy_deadlock(struct carried *to, const struct deadlock *from) {
    struct deadlock *deadlock = &to->profile.deadlocks.items[to->profile.deadlocks.count++];
    *deadlock = *from;
    ARRAY_COPY(&to->profile.arena, deadlock->threads, from->threads.items, from->threads.count);
    for (size_t i = 0; i < deadlock->threads.count; i++) {
        struct thread_wait *wait = &deadlock->threads.items[i];
        wait->thread = copy_text(to, wait->thread);
        wait->site.monitor_class = copy_text(to, wait->site.monitor_class);
        wait->site.frame = copy_frame(to, wait->site.frame);
        wait->stack = copy_stack(to, wait->stack);
    }
}

struct profile carry_deadlocks(struct carry *carry, const struct profile *interval) {
    const struct profile *old = &carry->deadlocks.profile;
    size_t most = old->deadlocks.count + interval->deadlocks.count;
    struct profile whole = *interval;
    whole.arena = (struct arena){0};
    if (most == 0)
        return whole;
    struct carried next;
    if (carried_open(&next, interval))
        next.profile.deadlocks.items = arena_take(&next.profile.arena, most, sizeof(struct deadlock));
    for (size_t i = 0; i < old->deadlocks.count && !next.profile.arena.failed; i++)
        if (goes_on(&old->deadlocks.items[i], interval))
            copy_deadlock(&next, &old->deadlocks.items[i]);
    for (size_t i = 0; i < interval->deadlocks.count && !next.profile.arena.failed; i++)
        copy_deadlock(&next, &interval->deadlocks.items[i]);
    if (next.profile.arena.failed) {
        carried_free(&next);
        return whole; /* The interval is still good, with its own. */
    }
    carried_free(&carry->deadlocks);
    carry->deadlocks = next;
    whole.deadlocks = next.profile.deadlocks;
    return whole;
}

void carry_free(struct carry *carry) {
    carried_free(&carry->quiet);
    carried_free(&carry->deadlocks);
}
