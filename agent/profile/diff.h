/* What changed between two profiles, and whether that is a regression. docs/compare.md gives the rules. */
#ifndef JLOCKPROF_PROFILE_DIFF_H
#define JLOCKPROF_PROFILE_DIFF_H

#include "profile/pairing.h"

/* Rates, in nanoseconds per second. A smaller change in the total is noise, whatever its percentage. */
#define DIFF_TOTAL_NOISE 1e6
/* The same for one site. There are many, and they vary more than their sum. */
#define DIFF_SITE_NOISE 10e6
/* A tenth of a thread: a site that gains this much, and doubles, matters however large the others are. */
#define DIFF_BOTTLENECK 100e6

struct diff_row {
    struct site_pair pair;
    bool regressed;
};

/* It borrows from both profiles. */
struct diff {
    const struct profile *before, *after;
    double limit_percent;
    double before_rate, after_rate;
    bool total_regressed, total_improved;
    size_t regressed_sites;
    ARRAY(struct diff_row) rows; /* those that regressed first, then by the size of the change */
};

/* Both profiles have a duration above 0. */
struct diff diff_profiles(const struct profile *before, const struct profile *after, double limit_percent,
                          struct arena *arena);

static inline bool diff_regressed(const struct diff *diff) {
    return diff->total_regressed || diff->regressed_sites > 0;
}

#endif
