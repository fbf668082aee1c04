/* Deadlocks among the waits of a snapshot, of whatever kinds. For the census's thread alone, unless noted. */
#ifndef JLOCKPROF_RECORD_WAIT_GRAPH_H
#define JLOCKPROF_RECORD_WAIT_GRAPH_H

#include "record/census_names.h"
#include "record/deadlocks.h"

struct cycle;

/* The cycles that the sampler's own search cannot find. One counts from the second snapshot in a row that has it, and
 * for as long as it lasts. before is the last call's list, and stays. The listener hears of those that are certain. */
struct cycle *wait_graph_find_cycles(struct snapshot *snapshot, const struct cycle *before, struct census_names *names,
                                     deadlock_listener *listener, void *context);
void wait_graph_free(struct cycle *cycles);
/* For any thread that keeps the list from being freed: adds them to the profile's. With forget, each does so once. */
void wait_graph_export(struct cycle *cycles, struct calendar calendar, bool forget, struct profile *profile);

#endif
