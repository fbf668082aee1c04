#include "record/lock_groups.h"

#include "base/units.h"
#include "profile/locks.h"

struct use {
    const char *monitor_class;
    uint64_t instance;
    size_t site;
};

static int by_object(const void *left, const void *right) {
    const struct use *a = left, *b = right;
    int order = compare_u64(a->instance, b->instance);
    return order != 0 ? order : compare_u64((uintptr_t)a->monitor_class, (uintptr_t)b->monitor_class);
}

static void join_sites(struct profile *profile, size_t *parents) {
    size_t most = 0;
    for (size_t i = 0; i < profile->sites.count; i++) {
        parents[i] = i;
        most += profile->sites.items[i].instances.count;
    }
    ARRAY(struct use) uses = {arena_take(&profile->arena, most, sizeof(struct use)), 0};
    for (size_t i = 0; i < profile->sites.count && uses.items != NULL; i++) {
        const struct site *site = &profile->sites.items[i];
        for (size_t j = 0; j < site->instances.count && site->key.label != LABEL_OVERFLOW; j++)
            if (site->instances.items[j].amount.blocked_ns >= site->total.blocked_ns / 10)
                uses.items[uses.count++] = (struct use){site->key.monitor_class, site->instances.items[j].id, i};
    }
    ARRAY_SORT(uses, by_object);
    for (size_t i = 1; i < uses.count; i++)
        if (by_object(&uses.items[i - 1], &uses.items[i]) == 0)
            locks_join(parents, uses.items[i - 1].site, uses.items[i].site);
}

void lock_groups_make(struct profile *profile, struct lock_stats *stats, struct memory *memory) {
    size_t count = profile->sites.count, *parents = arena_take(&profile->arena, count, sizeof *parents);
    ARRAY_TAKE(&profile->arena, profile->locks, count);
    if (profile->arena.failed)
        return;
    join_sites(profile, parents);
    for (size_t i = count; i-- > 0;) { /* Backwards, so that a root comes after the rest of its lock. */
        size_t root = profile->sites.items[i].lock = locks_root(parents, i);
        if (root != i)
            lock_stats_join(&stats[root], &stats[i], memory);
        else
            lock_stats_export(&stats[i], &profile->locks.items[i], &profile->arena);
    }
}
