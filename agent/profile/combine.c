#include "profile/combine.h"

#include "base/text.h"
#include "base/units.h"
#include "profile/bounds.h"
#include "profile/merge.h"

/* Sets an array of sum to the items of that array in every part. */
#define GATHER(array)                                                                 \
    do {                                                                              \
        size_t wanted = 0;                                                            \
        for (size_t i = 0; i < count; i++)                                            \
            wanted += parts[i].array.count;                                           \
        sum->array.items = arena_take(&sum->arena, wanted, sizeof *sum->array.items); \
        for (size_t i = 0; i < count && sum->array.items != NULL; i++)                \
            for (size_t j = 0; j < parts[i].array.count; j++)                         \
                sum->array.items[sum->array.count++] = parts[i].array.items[j];       \
    } while (0)

static int compare_runs(const struct recording *a, const struct recording *b) {
    int order = compare_u64(a->start_unix_ms, b->start_unix_ms);
    if (order == 0)
        order = text_compare(a->host, b->host);
    return order != 0 ? order : compare_u64(a->pid, b->pid);
}

bool combine_same_run(const struct recording *a, const struct recording *b) {
    return a->start_unix_ms != 0 && compare_runs(a, b) == 0;
}

static int earlier_first(const void *left, const void *right) {
    const struct recording *a = left, *b = right;
    int order = compare_runs(a, b);
    for (const struct number_field *field = recording_numbers; order == 0 && field->name != NULL; field++)
        order = compare_u64(NUMBER_FIELD(a, field), NUMBER_FIELD(b, field));
    if (order == 0)
        order = text_compare(a->application, b->application);
    if (order == 0)
        order = text_compare(a->jvm, b->jvm);
    if (order == 0)
        order = compare_u64(a->reason, b->reason);
    if (order == 0)
        order = compare_u64(a->locks, b->locks);
    return order != 0 ? order : compare_u64(a->holders, b->holders);
}

static int by_key(const void *a, const void *b) {
    return site_key_compare(&((const struct site *)a)->key, &((const struct site *)b)->key);
}

/* All of a key's sites are merged at once: a timeline is rounded, so two at a time would depend on the order. */
void combine_repeats(struct profile *profile) {
    struct site *sites = profile->sites.items;
    size_t count = profile->sites.count;
    const struct site **group = arena_take(&profile->arena, count, sizeof(struct site *));
    if (group == NULL)
        return;
    ARRAY_SORT(profile->sites, by_key);
    profile->sites.count = 0;
    for (size_t first = 0, size; first < count; first += size) {
        for (size = 0; first + size < count && by_key(&sites[first], &sites[first + size]) == 0; size++)
            group[size] = &sites[first + size];
        sites[profile->sites.count++] = merge_sites(group, size, MERGE_RECORDINGS, &profile->arena);
    }
    profile_rank(profile);
}

const char *combine_profiles(const struct profile *parts, size_t count, struct profile *sum) {
    *sum = (struct profile){0};
    GATHER(recordings);
    GATHER(sites);
    GATHER(unfinished);
    GATHER(deadlocks);
    if (sum->arena.failed)
        return NULL;
    const char *exceeded = bounds_exceeded(sum);
    if (exceeded == NULL) {
        ARRAY_SORT(sum->recordings, earlier_first);
        combine_repeats(sum);
    }
    return exceeded;
}
