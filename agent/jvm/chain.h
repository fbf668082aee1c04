/* Follows a wait to its lock's owner and, while that thread waits too, onwards. For the sampler thread alone, inside
 * a local frame. */
#ifndef JLOCKPROF_JVM_CHAIN_H
#define JLOCKPROF_JVM_CHAIN_H

#include "jvm/inspector.h"

enum { CHAIN_STEPS = 256 };

struct step {
    struct waiter waiter;
    jthread owner; /* the next step's waiter, if there is one */
};

struct chain {
    struct step steps[CHAIN_STEPS];
    size_t length;
    size_t cycle_start; /* the step whose waiter is the last owner; length if there is no cycle */

    struct open_wait cycle[CHAIN_STEPS]; /* room for chain_find_deadlock, too large for a stack */
};

/* waits is the list from open_waits_list. The chain is empty if first's lock has no owner. */
void chain_follow(struct inspector *inspector, const struct vector *waits, const struct open_wait *first,
                  struct chain *chain);

/* Confirms and records the chain's cycle, and returns its waits. NULL if it has none, or none that is new. */
const struct sited_wait *chain_find_deadlock(struct inspector *inspector, struct chain *chain);

/* What the owners are doing. NULL if a lock changed hands meanwhile. */
const struct holder *chain_describe(struct inspector *inspector, const struct chain *chain);

#endif
