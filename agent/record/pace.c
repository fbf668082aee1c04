#include "record/pace.h"

#include "base/units.h"

/* What is left of the allowance is spread over this long. */
#define HORIZON_NS (2 * SECOND)

void pace_spend(struct pace *pace, uint64_t now_ns, uint64_t cost_ns) {
    pace->paid_until_ns = max_u64(pace->paid_until_ns, now_ns) + cost_ns * pace->divisor;
    pace->round_ns += cost_ns;
}

/* The time from which spending is allowed. */
static uint64_t solvent_ns(const struct pace *pace) {
    return excess_u64(pace->paid_until_ns, pace->allowance_ns / 2 * pace->divisor);
}

bool pace_allows(const struct pace *pace, uint64_t now_ns) {
    return now_ns >= solvent_ns(pace);
}

bool pace_allows_finishing(const struct pace *pace, uint64_t now_ns) {
    return pace_allows(pace, now_ns + pace->allowance_ns / 4 * pace->divisor);
}

uint64_t pace_rest_ns(struct pace *pace, uint64_t now_ns) {
    /* An outlier, such as a first round that loads classes, is paid for but does not set the pace. */
    if (pace->round_ns > 0)
        pace->typical_ns =
            (3 * pace->typical_ns + min_u64(pace->round_ns, 4 * pace->typical_ns + 200 * MICROSECOND)) / 4;
    pace->round_ns = 0;
    if (!pace_allows(pace, now_ns))
        return solvent_ns(pace) - now_ns + pace->typical_ns * pace->divisor;
    uint64_t credit_ns = min_u64(now_ns - solvent_ns(pace), pace->allowance_ns / 2 * pace->divisor);
    return scale_u64(pace->typical_ns * pace->divisor, HORIZON_NS, HORIZON_NS + credit_ns);
}
