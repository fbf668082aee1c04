/* What each part of the recorder refers to, for a sweep. The sampler and the census must be out. */
#ifndef JLOCKPROF_RECORD_MARKS_H
#define JLOCKPROF_RECORD_MARKS_H

#include "record/stall_record.h"

struct holds;
struct census_stats;
struct cycle;
struct log_queue;
struct table;

static inline void mark_key(struct symbols *symbols, const struct site_key *key) {
    symbols_mark_text(symbols, key->monitor_class);
    symbols_mark_frame(symbols, key->frame);
}

static inline void mark_wait(struct symbols *symbols, const struct wait_record *wait) {
    symbols_mark_stack(symbols, wait->stack);
    symbols_mark_text(symbols, wait->thread_group);
}

static inline void mark_stall(struct symbols *symbols, const struct stall_record *record) {
    mark_key(symbols, &record->stall.first.site);
    mark_wait(symbols, &record->first);
    symbols_mark_holder(symbols, record->stall.holder);
    for (size_t i = 0; i < STALL_VICTIMS; i++)
        symbols_mark_text(symbols, record->stall.victims[i]);
}

/* These two mark the keys of live sites as well. */
void holds_mark(const struct holds *holds, const struct table *sites, struct symbols *symbols);
void log_queue_mark(const struct log_queue *queue, const struct table *sites, struct symbols *symbols);

void site_stats_mark(const struct site_stats *stats, struct symbols *symbols);
/* Its figures must have just been exported and forgotten. It forgets the stacks that it has kept, too. */
void census_stats_mark(struct census_stats *stats, struct symbols *symbols);
void sampled_stalls_mark(const struct vector *followed, struct symbols *symbols);
void wait_graph_mark(const struct cycle *cycles, struct symbols *symbols);

#endif
