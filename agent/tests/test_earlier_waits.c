#include "tests/rig.h"

/* Opens a wait as the sampler does, at a site that has had one ordinary wait of a second. */
static uint64_t begin_earlier(struct rig *rig) {
    rig_wait(rig, .thread = "ordinary", .blocked_ns = SECOND);
    return rig_open(rig, .thread = "stuck", .earlier = true);
}

static void an_open_wait_counts_until_it_was_last_seen(void **state) {
    struct rig *rig = rig_start(state, "");
    uint64_t token = begin_earlier(rig);
    recorder_extend(rig->recorder, token, rig_now_ns + 3 * SECOND, false);
    rig_now_ns += HOUR;
    const struct profile *profile = rig_snapshot(rig);
    assert_int_equal(profile->unfinished.count, 1);
    assert_true(profile->unfinished.items[0].at_least);
    assert_amount(profile_total(profile), 2, 4 * SECOND);
    assert_int_equal(profile_summary(profile).earlier_waits, 1);
    assert_contains(rig_report(rig, report_text, (struct report_settings){0}), "at least");
}

static void a_wait_ends_when_it_was_last_seen(void **state) {
    struct rig *rig = rig_start(state, "");
    uint64_t token = begin_earlier(rig);
    recorder_extend(rig->recorder, token, rig_now_ns + 3 * SECOND, true);
    rig_now_ns += HOUR;
    recorder_sweep(rig->recorder);
    assert_amount(profile_total(rig_snapshot(rig)), 2, 4 * SECOND);
    assert_int_equal(rig->profile.unfinished.count, 0);

    rig_begin(rig, token, &(struct staged_wait){.thread = "next in that slot"});
    rig_now_ns += SECOND;
    assert_false(rig_snapshot(rig)->unfinished.items[0].at_least);
}

static void tokens_of_an_earlier_recording_mean_nothing(void **state) {
    struct rig *rig = rig_start(state, "");
    const uint64_t stale[] = {0, rig_open(rig, .thread = "old"), rig_open_slotless(rig)};
    recorder_destroy(rig->recorder);
    os_sleep_ms(1); /* A coarse clock must not give both recordings the same start. */
    rig_start(state, "");
    assert_true(recorder_knows(rig->recorder, rig_open(rig, .thread = "new"), rig_now_ns));
    for (size_t i = 0; i < COUNT_OF(stale); i++) {
        assert_false(recorder_knows(rig->recorder, stale[i], rig_now_ns));
        recorder_end(rig->recorder, stale[i], rig_now_ns + HOUR);
    }
    rig_now_ns += SECOND;
    assert_amount(profile_total(rig_snapshot(rig)), 1, SECOND);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        rig_test(an_open_wait_counts_until_it_was_last_seen),
        rig_test(a_wait_ends_when_it_was_last_seen),
        rig_test(tokens_of_an_earlier_recording_mean_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
