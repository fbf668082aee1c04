/* The census's part of a profile: sampled waits, and groups of threads. */
#ifndef JLOCKPROF_PROFILE_SAMPLED_H
#define JLOCKPROF_PROFILE_SAMPLED_H

#include "profile/merge.h"

enum { PLACES_PER_ACTIVITY = 8 };

/* Adds up the waits that have one key, and the groups that have one name. */
void sampled_combine(struct profile *profile, enum merge_kind kind);
/* For profile_rank. */
void sampled_rank(struct profile *profile);

uint64_t group_busy_ns(const struct thread_group *group);
/* The census's view of a lock that was timed exactly, or NULL. */
const struct sampled_wait *sampled_find(const struct profile *profile, const struct lock *lock);

#endif
