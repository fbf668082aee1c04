#include "profile/origins.h"

#include "base/text.h"
#include "base/units.h"

int origin_compare(const struct origin *a, const struct origin *b) {
    int order = text_compare(a->host, b->host);
    return order != 0 ? order : compare_u64(a->pid, b->pid);
}

/* The one JVM of all its recordings; or none. */
static struct origin sole_origin(const struct profile *profile) {
    const struct recording *runs = profile->recordings.items;
    for (size_t i = 1; i < profile->recordings.count; i++)
        if (runs[i].pid != runs->pid || text_compare(runs[i].host, runs->host) != 0)
            return (struct origin){0};
    return (struct origin){runs->host, runs->pid};
}

/* Returns copies, because the waits are a part's own. */
static struct thread_wait *stamp_waits(struct thread_wait *waits, size_t count, struct origin origin,
                                       struct arena *arena) {
    ARRAY(struct thread_wait) copies;
    ARRAY_COPY(arena, copies, waits, count);
    for (size_t i = 0; i < copies.count; i++)
        copies.items[i].origin = origin;
    return copies.count > 0 ? copies.items : waits;
}

static void stamp_site(struct site *site, struct origin origin, struct arena *arena) {
    site->longest.items = stamp_waits(site->longest.items, site->longest.count, origin, arena);
    if (site->total.blocked_ns > 0 && ARRAY_TAKE(arena, site->origins, 1) > 0)
        site->origins.items[0] = (struct origin_share){origin, site->total.blocked_ns};
}

void origins_record(const struct profile *parts, size_t count, struct profile *sum) {
    if (sole_origin(sum).host != NULL)
        return;
    size_t sites = 0, sampled = 0, stalls = 0, deadlocks = 0, unfinished = 0;
    for (const struct profile *part = parts; part < parts + count; part++) {
        struct origin origin = sole_origin(part);
        if (origin.host != NULL) {
            for (size_t i = 0; i < part->sites.count; i++)
                stamp_site(&sum->sites.items[sites + i], origin, &sum->arena);
            for (size_t i = 0; i < part->sampled.count; i++)
                stamp_site(&sum->sampled.items[sampled + i].site, origin, &sum->arena);
            for (size_t i = 0; i < part->stalls.count; i++)
                sum->stalls.items[stalls + i].first.origin = origin;
            for (size_t i = 0; i < part->unfinished.count; i++)
                sum->unfinished.items[unfinished + i].origin = origin;
            for (size_t i = 0; i < part->deadlocks.count; i++) {
                struct deadlock *cycle = &sum->deadlocks.items[deadlocks + i];
                cycle->threads.items = stamp_waits(cycle->threads.items, cycle->threads.count, origin, &sum->arena);
            }
        }
        sites += part->sites.count;
        sampled += part->sampled.count;
        stalls += part->stalls.count;
        deadlocks += part->deadlocks.count;
        unfinished += part->unfinished.count;
    }
}

static int by_origin(const void *a, const void *b) {
    return origin_compare(&((const struct origin_share *)a)->origin, &((const struct origin_share *)b)->origin);
}

static void add_share(void *sum, const void *more) {
    ((struct origin_share *)sum)->blocked_ns += ((const struct origin_share *)more)->blocked_ns;
}

static int larger_first(const void *a, const void *b) {
    int order = compare_u64(((const struct origin_share *)b)->blocked_ns, ((const struct origin_share *)a)->blocked_ns);
    return order != 0 ? order : by_origin(a, b);
}

void origins_merge(struct site *sum, const struct site *const *parts, size_t count, struct arena *arena) {
    size_t first = 0;
    while (first < count && parts[first]->origins.count == 0)
        first++;
    if (first == count)
        return;
    ARRAY_GATHER(arena, sum->origins, count, parts[i]->origins);
    ARRAY_FOLD(sum->origins, by_origin, add_share);
    ARRAY_SORT(sum->origins, larger_first);
}
