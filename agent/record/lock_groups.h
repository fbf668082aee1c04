/* Which sites are one lock: those of which some object has a tenth of the time each. That is settled only when a
 * profile is built, since a site's first waits may be strays. */
#ifndef JLOCKPROF_RECORD_LOCK_GROUPS_H
#define JLOCKPROF_RECORD_LOCK_GROUPS_H

#include "record/lock_stats.h"

/* Makes the profile's locks from the stats that were recorded at each of its sites. It joins them in place. */
void lock_groups_make(struct profile *profile, struct lock_stats *stats, struct memory *memory);

#endif
