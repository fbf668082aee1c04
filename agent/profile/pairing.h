/* Finding a site again in a profile of another build, where lines have moved and lambdas have other numbers. */
#ifndef JLOCKPROF_PROFILE_PAIRING_H
#define JLOCKPROF_PROFILE_PAIRING_H

#include "profile/profile.h"

/* A rate is nanoseconds blocked per second recorded. It counts the waits below the threshold too, so that it does not
 * depend on the threshold. */
struct rated_site {
    const struct site *site; /* NULL, with a rate of 0, if the profile does not have it */
    double rate;
};

struct site_pair {
    struct rated_site before, after;
};

typedef ARRAY(struct site_pair) site_pairs;

/* Every site is in one pair. Both profiles have a duration above 0. */
site_pairs pairing_of(const struct profile *before, const struct profile *after, struct arena *arena);

/* The site as it is now, or as it last was. */
static inline const struct site *pairing_site(const struct site_pair *pair) {
    return pair->after.site != NULL ? pair->after.site : pair->before.site;
}

#endif
