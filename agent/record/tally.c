#include "record/tally.h"

#include "base/units.h"
#include "record/distinct.h"

#include <string.h>

enum { MOST_THREAD_GROUPS = 64 };

/* The part of a site's waits that has one stack, or one thread name. */
struct share {
    union {
        uint64_t key;
        const void *subject;
    };
    struct amount amount;
};

_Static_assert(sizeof(void *) == sizeof(uint64_t), "the agent is for 64-bit JVMs");

uint64_t calendar_unix_ms(struct calendar calendar, uint64_t time_ns) {
    return calendar.origin_unix_ms + excess_u64(time_ns, calendar.origin_ns) / MILLISECOND;
}

static void add_to_histogram(struct vector *histogram, uint64_t blocked_ns, struct memory *memory) {
    struct bucket *bucket =
        vector_at_key(histogram, sizeof *bucket, histogram_low(blocked_ns), memory, MEMORY_STATISTICS);
    if (bucket == NULL && histogram->count > 0) { /* A neighbour keeps the ranks right. */
        size_t next = vector_search(histogram, sizeof *bucket, blocked_ns);
        bucket = (struct bucket *)histogram->items + min_u64(next, histogram->count - 1);
    }
    if (bucket != NULL)
        bucket->count++;
}

static void add_share(struct vector *shares, const void *subject, size_t most, struct amount amount,
                      struct memory *memory) {
    if (subject == NULL)
        return;
    size_t index = vector_search(shares, sizeof(struct share), (uintptr_t)subject);
    struct share *share = index < shares->count ? (struct share *)shares->items + index : NULL;
    if (share == NULL || share->subject != subject)
        share = shares->count < most ? vector_insert(shares, sizeof *share, index, memory, MEMORY_DETAIL) : NULL;
    if (share != NULL) {
        share->subject = subject;
        amount_add(&share->amount, amount);
    }
}

static void add_to_longest(struct tally *tally, const struct wait_record *wait) {
    size_t place = tally->longest_count;
    while (place > 0 && tally->longest[place - 1].blocked_ns < wait->blocked_ns)
        place--;
    if (place == LONGEST_WAITS)
        return;
    if (tally->longest_count < LONGEST_WAITS)
        tally->longest_count++;
    memmove(tally->longest + place + 1, tally->longest + place, (tally->longest_count - place - 1) * sizeof *wait);
    tally->longest[place] = *wait;
}

void tally_add(struct tally *tally, const struct wait_record *wait, uint64_t threshold_ns, struct memory *memory) {
    struct amount amount = {1, wait->blocked_ns};
    if (!tally_ranks(wait->blocked_ns, threshold_ns)) {
        amount_add(&tally->below, amount);
        return;
    }
    amount_add(&tally->total, amount);
    tally->max_ns = max_u64(tally->max_ns, wait->blocked_ns);
    add_to_histogram(&tally->histogram, wait->blocked_ns, memory);
    add_share(&tally->stacks, wait->stack, SIZE_MAX, amount, memory);
    add_share(&tally->threads, wait->thread_group, MOST_THREAD_GROUPS, amount, memory);
    distinct_add(&tally->thread_ids, wait->thread_id, memory);
    add_to_longest(tally, wait);
}

static const struct {
    size_t offset;
    size_t item_size;
} vectors[] = {
    {offsetof(struct tally, histogram), sizeof(struct bucket)},
    {offsetof(struct tally, stacks), sizeof(struct share)},
    {offsetof(struct tally, threads), sizeof(struct share)},
    {offsetof(struct tally, thread_ids), sizeof(uint64_t)},
};

static struct vector *vector_of(struct tally *tally, size_t index) {
    return (struct vector *)((char *)tally + vectors[index].offset);
}

bool tally_copy(struct tally *copy, const struct tally *tally) {
    bool whole = true;
    *copy = *tally;
    for (size_t i = 0; i < COUNT_OF(vectors); i++)
        whole &= vector_detach(vector_of(copy, i), vectors[i].item_size);
    return whole;
}

void tally_free(struct tally *tally) {
    for (size_t i = 0; i < COUNT_OF(vectors); i++)
        vector_free(vector_of(tally, i));
}

/* What is left of total once every share has had its part. */
static struct amount remainder_of(const struct vector *shares, struct amount total) {
    const struct share *items = shares->items;
    for (size_t i = 0; i < shares->count; i++) {
        total.waits -= items[i].amount.waits;
        total.blocked_ns -= items[i].amount.blocked_ns;
    }
    return total;
}

static void export_stacks(const struct tally *tally, struct site *site, struct arena *arena) {
    const struct share *shares = tally->stacks.items;
    struct amount rest = remainder_of(&tally->stacks, tally->total);
    ARRAY_TAKE(arena, site->stacks, tally->stacks.count + (rest.waits > 0));
    for (size_t i = 0; i < site->stacks.count; i++)
        site->stacks.items[i] = i < tally->stacks.count ? (struct stack_share){shares[i].subject, shares[i].amount}
                                                        : (struct stack_share){NULL, rest};
}

static void export_threads(const struct tally *tally, struct site *site, struct arena *arena) {
    const struct share *shares = tally->threads.items;
    struct amount rest = remainder_of(&tally->threads, tally->total);
    ARRAY_TAKE(arena, site->threads, tally->threads.count + (rest.waits > 0));
    for (size_t i = 0; i < site->threads.count; i++)
        site->threads.items[i] = i < tally->threads.count ? (struct thread_share){shares[i].subject, shares[i].amount}
                                                          : (struct thread_share){"(other threads)", rest};
}

struct wait tally_export_wait(const struct wait_record *wait, const struct site_key *key, struct calendar calendar,
                              struct arena *arena) {
    size_t size = strlen(wait->thread) + 1;
    char *thread = arena_take(arena, size, 1);
    return (struct wait){
        .site = *key,
        .thread = thread != NULL ? memcpy(thread, wait->thread, size) : "",
        .start_unix_ms = calendar_unix_ms(calendar, wait->start_ns),
        .blocked_ns = wait->blocked_ns,
        .stack = wait->stack,
    };
}

void tally_export(const struct tally *tally, struct site *site, struct calendar calendar, struct arena *arena) {
    site->total = tally->total;
    site->below = tally->below;
    site->max_ns = tally->max_ns;
    site->thread_count = distinct_count(&tally->thread_ids);
    ARRAY_TAKE(arena, site->histogram, tally->histogram.count);
    for (size_t i = 0; i < site->histogram.count; i++)
        site->histogram.items[i] = ((const struct bucket *)tally->histogram.items)[i];
    export_stacks(tally, site, arena);
    export_threads(tally, site, arena);
    ARRAY_TAKE(arena, site->longest, tally->longest_count);
    for (size_t i = 0; i < site->longest.count; i++)
        site->longest.items[i] = tally_export_wait(&tally->longest[i], &site->key, calendar, arena);
}
