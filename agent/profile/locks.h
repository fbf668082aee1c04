/* Sites grouped by the lock objects that they share, so that one lock taken at five lines reads as one problem. */
#ifndef JLOCKPROF_PROFILE_LOCKS_H
#define JLOCKPROF_PROFILE_LOCKS_H

#include "profile/profile.h"

struct lock {
    struct site sum;                  /* its key is the largest site's, with no label or side unless all agree */
    ARRAY(const struct site *) sites; /* ranked */
};

typedef ARRAY(struct lock) locks;

/* Every ranked site is in one lock. Two sites are in the same if some instance has a tenth of the time of each,
 * per recording.
 * Ranked by blocked time. */
locks locks_of(const struct profile *profile, struct arena *arena);

#endif
