#include "profile/locks.h"

#include "base/text.h"
#include "base/units.h"
#include "profile/merge.h"

struct use {
    const char *monitor_class;
    uint64_t instance;
    size_t site;
};

static int by_instance(const void *left, const void *right) {
    const struct use *a = left, *b = right;
    int order = compare_u64(a->instance, b->instance);
    return order != 0 ? order : text_compare(a->monitor_class, b->monitor_class);
}

/* leaders is a union-find forest whose roots are each group's best ranked site. */
static size_t leader_of(size_t *leaders, size_t site) {
    while (leaders[site] != site)
        site = leaders[site] = leaders[leaders[site]];
    return site;
}

static void join_sites(const struct profile *profile, size_t *leaders, size_t count, struct arena *arena) {
    size_t most = 0;
    for (size_t i = 0; i < count; i++) {
        leaders[i] = i;
        most += profile->sites.items[i].instances.count;
    }
    ARRAY(struct use) uses = {arena_take(arena, most, sizeof(struct use)), 0};
    for (size_t i = 0; i < count && uses.items != NULL; i++) {
        const struct site *site = &profile->sites.items[i];
        for (size_t j = 0; j < site->instances.count && site->key.label != LABEL_OVERFLOW; j++)
            if (site->instances.items[j].amount.blocked_ns >= site->total.blocked_ns / 10 / profile->recordings.count)
                uses.items[uses.count++] = (struct use){site->key.monitor_class, site->instances.items[j].id, i};
    }
    ARRAY_SORT(uses, by_instance);
    for (size_t i = 1; i < uses.count; i++) {
        if (by_instance(&uses.items[i - 1], &uses.items[i]) == 0) {
            size_t a = leader_of(leaders, uses.items[i - 1].site), b = leader_of(leaders, uses.items[i].site);
            leaders[max_u64(a, b)] = (size_t)min_u64(a, b);
        }
    }
}

static int larger_first(const void *left, const void *right) {
    const struct lock *a = left, *b = right;
    int order = compare_u64(b->sum.total.blocked_ns, a->sum.total.blocked_ns);
    return order != 0 ? order : compare_u64((uintptr_t)a->sites.items[0], (uintptr_t)b->sites.items[0]);
}

locks locks_of(const struct profile *profile, struct arena *arena) {
    size_t count = profile_ranked_count(profile);
    size_t *leaders = arena_take(arena, count, sizeof *leaders), *sizes = arena_take(arena, count, sizeof *sizes);
    const struct site **members = arena_take(arena, count, sizeof(struct site *));
    locks all = {arena_take(arena, count, sizeof *all.items), 0};
    if (leaders == NULL || sizes == NULL || members == NULL || all.items == NULL)
        return all;
    join_sites(profile, leaders, count, arena);
    for (size_t i = 0; i < count; i++)
        sizes[leader_of(leaders, i)]++;
    for (size_t i = 0; i < count; i++) {
        all.items[i].sites.items = members;
        members += sizes[i];
        struct lock *lock = &all.items[leader_of(leaders, i)];
        lock->sites.items[lock->sites.count++] = &profile->sites.items[i];
    }
    for (size_t i = 0; i < count; i++) {
        struct lock lock = all.items[i];
        if (lock.sites.count == 0)
            continue;
        lock.sum = merge_sites(lock.sites.items, lock.sites.count, MERGE_ONE_LOCK, arena);
        for (size_t j = 1; j < lock.sites.count; j++) {
            const struct site_key *key = &lock.sites.items[j]->key;
            lock.sum.key.label = key->label == lock.sum.key.label ? key->label : LABEL_NONE;
            lock.sum.key.kind = key->kind == lock.sum.key.kind ? key->kind : KIND_REENTRANT_LOCK;
        }
        all.items[all.count++] = lock;
    }
    ARRAY_SORT(all, larger_first);
    return all;
}
