/* A profile: plain data that says all there is to say about one or more recordings. docs/json.md describes the fields.
 *
 * Its arrays are in its arena. Its names, frames and stacks are borrowed from a store of symbols, which must outlive
 * it. One thread uses it at a time. */
#ifndef JLOCKPROF_PROFILE_PROFILE_H
#define JLOCKPROF_PROFILE_PROFILE_H

#include "base/memory.h"
#include "base/sort_order.h"
#include "profile/histogram.h"
#include "profile/symbols.h"

enum { PROFILE_VERSION = 1, LONGEST_WAITS = 5 };

enum lock_kind { KIND_MONITOR, KIND_COUNT };
enum site_label { LABEL_NONE, LABEL_CLASS_INIT, LABEL_WAIT_REENTRY, LABEL_OVERFLOW, LABEL_COUNT };
enum reason { REASON_EXIT, REASON_PERIODIC, REASON_DUMP, REASON_DURATION, REASON_COUNT };

/* The names that JSON gives these. LABEL_NONE has NULL. */
extern const char *const lock_kind_names[KIND_COUNT];
extern const char *const site_label_names[LABEL_COUNT];
extern const char *const reason_names[REASON_COUNT];

struct amount {
    uint64_t waits;
    uint64_t blocked_ns;
};

/* What makes two waits the same row. It has no padding, so it can be a table's key. */
struct site_key {
    const char *monitor_class;
    const struct frame *frame;
    enum lock_kind kind;
    enum site_label label;
};

struct wait {
    struct site_key site;
    const char *thread;
    uint64_t start_unix_ms;
    uint64_t blocked_ns;
    const struct stack *stack; /* NULL if not kept */
};

struct stack_share {
    const struct stack *stack; /* NULL: the waits whose stack was not kept */
    struct amount amount;
};

struct thread_share {
    const char *name;
    struct amount amount;
};

struct site {
    struct site_key key;
    struct amount total; /* waits longer than the threshold; everything below is about these */
    struct amount below;
    uint64_t max_ns;
    uint64_t thread_count;
    ARRAY(struct bucket) histogram;
    ARRAY(struct stack_share) stacks;
    ARRAY(struct thread_share) threads;
    ARRAY(struct wait) longest;
};

struct recording {
    const char *application;
    const char *host;
    const char *jvm;
    uint64_t pid;
    uint64_t start_unix_ms;
    uint64_t duration_ns;
    uint64_t written_unix_ms;
    enum reason reason;
    uint64_t threshold_ns;
    uint64_t memory_bytes;
    uint64_t memory_limit_bytes;
    uint64_t lost_waits;
    uint64_t folded_details;
    uint64_t log_dropped;
};

/* The numbers in a recording, by their names in JSON. */
struct recording_number {
    const char *name;
    size_t offset;
    enum { COMBINE_SUM, COMBINE_LEAST, COMBINE_MOST } combine;
};

/* Ends with a NULL name. */
extern const struct recording_number recording_numbers[];

#define RECORDING_NUMBER(recording, number) (*(uint64_t *)((char *)(recording) + (number)->offset))

struct profile {
    struct arena arena;
    ARRAY(struct recording) recordings; /* at least one */
    ARRAY(struct site) sites;           /* ranked; those with short waits only come last */
    ARRAY(struct wait) unfinished;
};

static inline void amount_add(struct amount *sum, struct amount more) {
    sum->waits += more.waits;
    sum->blocked_ns += more.blocked_ns;
}

void profile_free(struct profile *profile);

/* Puts every array in its documented order. Ties are broken by contents, so equal profiles come out equal. */
void profile_rank(struct profile *profile);
void site_rank(struct site *site);
int site_key_compare(const struct site_key *a, const struct site_key *b);

struct amount profile_total(const struct profile *profile);
struct amount profile_below(const struct profile *profile);
/* How many sites have a wait longer than the threshold. */
size_t profile_ranked_count(const struct profile *profile);
/* The recordings as one: counters and durations added, the earliest start, the largest threshold. */
struct recording profile_summary(const struct profile *profile);

uint64_t site_percentile(const struct site *site, unsigned percent);
uint64_t site_sort_value(const struct site *site, enum sort_order order);

#endif
