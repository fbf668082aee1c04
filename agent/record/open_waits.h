/* The recorder as the sampler thread sees it: the waits that are open, and what was learned of their holders. For that
 * thread alone. */
#ifndef JLOCKPROF_RECORD_OPEN_WAITS_H
#define JLOCKPROF_RECORD_OPEN_WAITS_H

#include "record/recorder.h"
#include "record/wait_record.h"

/* A wait that was open when listed. Its slot may have moved on since. */
struct open_wait {
    struct slot *slot;
    struct live_site *site;
    const struct site_key *key;
    uint64_t start_ns;
    uint64_t thread_id;
    uint32_t instance;
    bool timed;
    bool stack_skipped;
};

/* Fills a vector of struct open_wait, with each lock's waits together and the oldest of them first. */
void open_waits_list(struct recorder *recorder, struct vector *waits);
bool open_waits_same_lock(const struct open_wait *a, const struct open_wait *b);

/* NULL if the wait is over. Otherwise its slot is locked, and the handles stay valid, until open_wait_unlock. */
const struct wait_handles *open_wait_lock(const struct open_wait *wait);
void open_wait_unlock(const struct open_wait *wait);
bool open_wait_still_open(const struct open_wait *wait);

/* Whether some open wait may lack a stack of its own. */
bool open_waits_lacks_stacks(const struct recorder *recorder);
/* Finds up to `most` waits, oldest first, that have grown long enough to deserve a stack of their own. Waits that were
 * drawn at random and have one already are among them: leaving those out would bias the others' weights. */
size_t open_waits_list_long(struct recorder *recorder, struct open_wait *waits, size_t most, uint64_t now_ns);
/* Makes a wait's stack stand for that wait alone. stack is used if it has none. */
void open_wait_keep_stack(const struct open_wait *wait, const struct stack *stack);

/* Records one look at a lock, once. waits are its waits, oldest first, and weight_ns is the sample's for each. */
void open_waits_add_sample(struct recorder *recorder, const struct open_wait *waits, size_t count,
                           const struct holder *holder, uint64_t weight_ns, uint64_t now_ns);

/* Records a confirmed cycle, in which each wait is for a lock that the next one's thread holds. Returns its waits, or
 * NULL if one of them has a time-out, or it is known already or cannot be kept. */
const struct sited_wait *open_waits_add_deadlock(struct recorder *recorder, const struct open_wait *cycle,
                                                 size_t length, uint64_t now_ns);

#endif
