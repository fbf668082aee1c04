/* Which JVM each part of a merged profile came from. A JVM is known by its host and pid, so its intervals and its
 * repeated recordings are one origin, and a profile of one JVM has none at all. */
#ifndef JLOCKPROF_PROFILE_ORIGINS_H
#define JLOCKPROF_PROFILE_ORIGINS_H

#include "profile/profile.h"

int origin_compare(const struct origin *a, const struct origin *b);

/* sum has the parts' items, one part after another. If they are of several JVMs, this gives the sites, sampled waits
 * and single waits their origins. A part that is itself of several keeps those that it has. */
void origins_record(const struct profile *parts, size_t count, struct profile *sum);

/* Gives sum the origins of all parts, largest first. */
void origins_merge(struct site *sum, const struct site *const *parts, size_t count, struct arena *arena);

#endif
