#include "base/hash.h"
#include "record/pace.h"
#include "tests/support.h"

#define ALLOWANCE_NS (20 * MILLISECOND)
#define FRESH_PACE ((struct pace){.divisor = 400, .allowance_ns = ALLOWANCE_NS})

struct outcome {
    uint64_t spent_ns, longest_gap_ns;
};

/* Ten minutes of the watcher's loop, with the budget checked after every cost. One in a hundred costs spike_ns more. */
static struct outcome simulate(uint64_t seed, uint64_t most_ns, uint64_t spike_ns) {
    struct pace pace = FRESH_PACE;
    struct outcome outcome = {0};
    const uint64_t start_ns = HOUR;
    for (uint64_t now_ns = start_ns, last_ns = start_ns; now_ns < start_ns + 10 * MINUTE;) {
        uint64_t rest_ns = min_u64(max_u64(pace_rest_ns(&pace, now_ns), 10 * MILLISECOND), 5 * SECOND);
        now_ns += rest_ns / 2 + hash_random(&seed) % rest_ns;
        outcome.longest_gap_ns = max_u64(outcome.longest_gap_ns, now_ns - last_ns);
        for (uint64_t locks = 1 + hash_random(&seed) % 4; locks > 0 && pace_allows(&pace, now_ns); locks--) {
            uint64_t cost_ns = hash_random(&seed) % most_ns;
            cost_ns += hash_random(&seed) % 100 == 0 ? spike_ns : 0;
            last_ns = now_ns += cost_ns;
            pace_spend(&pace, now_ns, cost_ns);
            outcome.spent_ns += cost_ns;
            assert_true(outcome.spent_ns <= (now_ns - start_ns) / 400 + ALLOWANCE_NS);
        }
    }
    return outcome;
}

static void the_budget_is_kept_and_mostly_used(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 5; seed++) {
        for (uint64_t most_ns = 100 * MICROSECOND; most_ns <= 10 * MILLISECOND; most_ns *= 10) {
            struct outcome outcome = simulate(seed, most_ns, 0);
            assert_true(outcome.spent_ns > 10 * MINUTE / 400 * 3 / 4);
            assert_true(outcome.longest_gap_ns < min_u64(5000 * most_ns, 15 * SECOND));
        }
    }
}

static void sampling_goes_on_between_costly_pauses(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 5; seed++) {
        struct outcome outcome = simulate(seed, 200 * MICROSECOND, 9 * MILLISECOND);
        assert_true(outcome.spent_ns > 10 * MINUTE / 400 * 3 / 4);
        assert_true(outcome.longest_gap_ns < 10 * SECOND);
    }
}

static void an_overdraft_is_paid_back_first(void **state) {
    (void)state;
    struct pace pace = FRESH_PACE;
    assert_int_equal(pace_rest_ns(&pace, HOUR), 0);
    pace_spend(&pace, HOUR, 110 * MILLISECOND);
    assert_false(pace_allows(&pace, HOUR + 40 * SECOND - 1));
    assert_true(pace_allows(&pace, HOUR + 40 * SECOND));
    assert_true(pace_rest_ns(&pace, HOUR) >= 40 * SECOND);
}

static void a_quiet_day_saves_up_nothing(void **state) {
    (void)state;
    struct pace pace = FRESH_PACE;
    uint64_t spent_ns = 0;
    pace_spend(&pace, HOUR, MILLISECOND);
    for (; pace_allows(&pace, 25 * HOUR); spent_ns += MILLISECOND)
        pace_spend(&pace, 25 * HOUR, MILLISECOND);
    assert_in_range(spent_ns, ALLOWANCE_NS / 2, ALLOWANCE_NS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_budget_is_kept_and_mostly_used),
        cmocka_unit_test(sampling_goes_on_between_costly_pauses),
        cmocka_unit_test(an_overdraft_is_paid_back_first),
        cmocka_unit_test(a_quiet_day_saves_up_nothing),
    };
    return cmocka_run_group_tests_name("pace", tests, NULL, NULL);
}
