/* What changed between two profiles, and whether that is a regression. docs/compare.md gives the rules. */
#ifndef JLOCKPROF_PROFILE_DIFF_H
#define JLOCKPROF_PROFILE_DIFF_H

#include "profile/profile.h"

/* Rates, in nanoseconds per second. A smaller change in the total is noise, whatever its percentage. */
#define DIFF_TOTAL_NOISE 1e6
/* The same for one site. There are many, and they vary more than their sum. */
#define DIFF_SITE_NOISE 10e6
/* A tenth of a thread: a site that gains this much, and doubles, matters however large the others are. */
#define DIFF_BOTTLENECK 100e6

/* A rate is nanoseconds blocked per second recorded. It counts the waits below the threshold too, so that it does not
 * depend on the threshold. */
struct rated_site {
    const struct site *site; /* NULL, with a rate of 0, if the profile does not have it */
    double rate;
};

struct site_pair {
    struct rated_site before, after;
    bool regressed; /* set by diff_profiles */
};

typedef ARRAY(struct site_pair) site_pairs;

/* pairing.c. Every site is in one pair. Both profiles have a duration above 0. */
site_pairs pairing_of(const struct profile *before, const struct profile *after, struct arena *arena);

/* The site as it is now, or as it last was. */
static inline const struct site *pairing_site(const struct site_pair *pair) {
    return pair->after.site != NULL ? pair->after.site : pair->before.site;
}

/* It borrows from both profiles. */
struct diff {
    const struct profile *before, *after;
    double limit_percent;
    double before_rate, after_rate;
    bool total_regressed, total_improved;
    size_t regressed_sites;
    site_pairs rows; /* those that regressed first, then by the size of the change */
};

/* Both profiles have a duration above 0. */
struct diff diff_profiles(const struct profile *before, const struct profile *after, double limit_percent,
                          struct arena *arena);

static inline bool diff_regressed(const struct diff *diff) {
    return diff->total_regressed || diff->regressed_sites > 0;
}

#endif
