#include "record/wait_graph.h"

#include "base/hash.h"
#include "base/units.h"
#include "record/site_stats.h"

/* Where it is not certain who holds what, or that a thread has not moved, all must stand still for this long. */
#define DOUBT_NS SECOND

struct cycle {
    struct cycle *next;
    uint64_t hash, seen_ns, stuck_threads;
    bool confirmed, probable, timed;
    atomic_bool exported;
    size_t length;
    struct site_key *sites;
    struct sited_wait members[];
};

/* A wait for a lock that will time out is part of no deadlock. A pool's nearly always has a time-out, and a long one. */
static bool is_stuck(const struct seen_thread *thread, uint64_t now_ns) {
    return thread->resource != NULL && thread->resource->stuck && thread->unmoved &&
           (!thread->timed || thread->kind == KIND_POOL) &&
           ((thread->clocked && !thread->resource->shared) || now_ns >= thread->since_ns + DOUBT_NS);
}

/* NULL if the resource may yet be let go. */
static const struct seen_holder *stuck_holder(const struct resource *resource, uint64_t now_ns) {
    const struct seen_holder *found = NULL;
    for (const struct seen_holder *holder = resource->holders; holder != NULL; holder = holder->next) {
        bool stuck = is_stuck(holder->thread, now_ns);
        if (!stuck && resource->shared)
            return NULL;
        /* One that waits for something else explains more. */
        if (stuck && (found == NULL || found->thread->resource == resource))
            found = holder;
    }
    return found;
}

static void mark_stuck(struct snapshot *snapshot) {
    struct resource *all = snapshot->resources.items, *end = all + snapshot->resources.count;
    for (struct resource *resource = all; resource < end; resource++)
        resource->stuck = snapshot->whole || !resource->shared || resource->waiters->kind == KIND_PINNING;
    for (bool changed = true; changed;) {
        changed = false;
        for (struct resource *resource = all; resource < end; resource++) {
            bool freed = resource->stuck && stuck_holder(resource, snapshot->now_ns) == NULL;
            resource->stuck &= !freed;
            changed |= freed;
        }
    }
}

static struct seen_thread *next_member(const struct snapshot *snapshot, const struct resource *resource) {
    return stuck_holder(resource, snapshot->now_ns)->thread;
}

/* NULL if the sampler finds it too, or memory is short. */
static struct cycle *make_cycle(const struct snapshot *snapshot, const struct resource *start, struct census_names *names) {
    const struct seen_thread *first = next_member(snapshot, start), *member = first;
    struct cycle header = {.seen_ns = snapshot->now_ns};
    bool searched = true;
    do {
        header.length++;
        header.hash += hash_mix(member->id, member->since_ns);
        header.probable |= stuck_holder(member->resource, snapshot->now_ns)->certainty == PROBABLE;
        header.timed |= member->timed;
        searched &= member->resource->searched;
    } while ((member = next_member(snapshot, member->resource)) != first);
    size_t member_bytes = sizeof(struct sited_wait) + sizeof(struct site_key);
    struct cycle *cycle = searched ? NULL
                                   : memory_take(recorder_names(names->recorder)->memory,
                                                 sizeof *cycle + header.length * member_bytes, MEMORY_STATISTICS);
    if (cycle == NULL)
        return NULL;
    *cycle = header;
    cycle->sites = (struct site_key *)(cycle->members + header.length);
    for (size_t i = 0; i < header.length; i++, member = next_member(snapshot, member->resource)) {
        cycle->members[i].site = &cycle->sites[i];
        cycle->members[i].wait = census_keep_wait(names, member, snapshot->now_ns);
        if (!census_keep_site(names, member, &cycle->sites[i])) {
            memory_give(cycle);
            return NULL;
        }
    }
    return cycle;
}

static const struct cycle *find_cycle(const struct cycle *cycles, uint64_t hash) {
    while (cycles != NULL && cycles->hash != hash)
        cycles = cycles->next;
    return cycles;
}

struct cycle *wait_graph_find_cycles(struct snapshot *snapshot, const struct cycle *before, struct census_names *names,
                                     deadlock_listener *listener, void *context) {
    struct arena arena = {0};
    struct cycle *cycles = NULL, **ends = arena_take(&arena, snapshot->resources.count + 1, sizeof(struct cycle *));
    mark_stuck(snapshot);
    for (size_t walk = 1; ends != NULL && walk <= snapshot->resources.count; walk++) {
        struct resource *origin = &snapshot->resources.items[walk - 1], *resource = origin;
        if (!origin->stuck)
            continue;
        for (; resource->walk == 0; resource = next_member(snapshot, resource)->resource)
            resource->walk = walk;
        struct cycle *cycle = ends[walk] = resource->walk == walk ? make_cycle(snapshot, resource, names) : ends[resource->walk];
        for (const struct seen_thread *waiter = origin->waiters; cycle != NULL && waiter != NULL; waiter = waiter->next_waiter)
            cycle->stuck_threads += max_u64(waiter->weight_ns / snapshot->weight_ns, 1);
        if (cycle == NULL || resource->walk != walk)
            continue;
        const struct cycle *old = find_cycle(before, cycle->hash);
        cycle->confirmed = old != NULL;
        cycle->seen_ns = old != NULL ? old->seen_ns : cycle->seen_ns;
        cycle->exported = old != NULL && old->exported;
        if (old != NULL && !old->confirmed && !cycle->probable)
            listener(context, cycle->members, cycle->length);
        cycle->next = cycles;
        cycles = cycle;
    }
    arena_free(&arena);
    return cycles;
}

void wait_graph_free(struct cycle *cycles) {
    for (struct cycle *next; cycles != NULL; cycles = next) {
        next = cycles->next;
        memory_give(cycles);
    }
}

void wait_graph_export(struct cycle *cycles, struct calendar calendar, bool forget, struct profile *profile) {
    size_t count = profile->deadlocks.count;
    for (const struct cycle *cycle = cycles; cycle != NULL; cycle = cycle->next)
        count++;
    struct deadlock *all = cycles != NULL ? arena_take(&profile->arena, count, sizeof *all) : NULL;
    if (all == NULL)
        return;
    for (size_t i = 0; i < profile->deadlocks.count; i++)
        all[i] = profile->deadlocks.items[i];
    profile->deadlocks.items = all;
    for (struct cycle *cycle = cycles; cycle != NULL; cycle = cycle->next) {
        if (!cycle->confirmed || cycle->exported)
            continue;
        cycle->exported = forget;
        struct deadlock *deadlock = &all[profile->deadlocks.count++];
        *deadlock = (struct deadlock){.seen_unix_ms = calendar_unix_ms(calendar, cycle->seen_ns),
                                      .stuck_threads = cycle->stuck_threads,
                                      .probable = cycle->probable,
                                      .timed = cycle->timed};
        ARRAY_TAKE(&profile->arena, deadlock->threads, cycle->length);
        for (size_t i = 0; i < deadlock->threads.count; i++)
            deadlock->threads.items[i] =
                site_stats_export_wait(&cycle->members[i].wait, &cycle->sites[i], calendar, &profile->arena);
    }
}
