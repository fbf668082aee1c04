/* Narrowing a profile to the sites that a pattern names. Sites stay whole, so their figures stay exact. */
#ifndef JLOCKPROF_PROFILE_FILTER_H
#define JLOCKPROF_PROFILE_FILTER_H

#include "profile/profile.h"

/* Whether pattern is part of text, ignoring the case of ASCII letters. A * in it stands for any text. */
bool filter_matches(const char *pattern, const char *text);

/* Keeps the sites whose lock's class, field, or any frame of whose waiters matches, with their open waits and the
 * deadlocks that they are part of. A frame reads com.acme.Cache.get(Cache.java:12). The caller checks the arena. */
void filter_profile(struct profile *profile, const char *pattern);

#endif
