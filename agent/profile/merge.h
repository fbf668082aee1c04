/* Adding sites together. The result does not depend on their order. It borrows names from the parts, whose symbols
 * must be in one store. */
#ifndef JLOCKPROF_PROFILE_MERGE_H
#define JLOCKPROF_PROFILE_MERGE_H

#include "profile/profile.h"

/* Sites of one lock have threads, instances and samples in common, so for those counts the largest is taken: a lower
 * bound. One site in separate recordings does not, so they are added. */
enum merge_kind { MERGE_ONE_LOCK, MERGE_RECORDINGS };

/* count is at least 1. The key is the first part's. */
struct site merge_sites(const struct site *const *parts, size_t count, enum merge_kind kind, struct arena *arena);

/* The timeline of all sites together. */
timeline merge_timeline(const struct profile *profile, struct arena *arena);

#endif
