/* Allocations fail from the options to the snapshot: totals stay exact, and what is lost is counted. */
#include "jvm/class_name.h"
#include "jvm/constant_pool.h"
#include "tests/faults/faults.h"
#include "tests/rig.h"

/* Enough open waits for a second chunk of slots. */
enum { FINISHED = 24, OPEN = 70 };

#define WAIT_NS (300 * MILLISECOND)
#define OPTIONS "threshold=1ms,log=waits.log,memory=1m"

static void options_are_whole_or_refused(void **state) {
    (void)state;
    for (struct trial trial = {.kind = FAULT_ALLOCATION}; trial_next(&trial);) {
        struct options options;
        struct buffer error = {0};
        faults_begin(&trial);
        options_init(&options);
        bool parsed = options_parse(&options, "file=a-%p.json,file=b.txt,log=c.log,depth=7", &error);
        bool failed = faults_end(&trial);
        if (parsed) {
            assert_string_equal(options.files[0], "a-%p.json");
            assert_string_equal(options.files[1], "b.txt");
            assert_string_equal(options.log, "c.log");
            assert_int_equal(options.depth, 7);
        } else {
            assert_true(failed);
            assert_true(error.error != 0 || strstr(buffer_string(&error), "out of memory") != NULL);
        }
        options_free(&options);
        buffer_finish(&error);
    }
}

static void a_bad_option_is_never_accepted(void **state) {
    (void)state;
    for (struct trial trial = {.kind = FAULT_ALLOCATION}; trial_next(&trial);) {
        struct options options;
        struct buffer error = {0};
        options_init(&options);
        faults_begin(&trial);
        bool parsed = options_parse(&options, "file=a-%x.json", &error);
        faults_end(&trial);
        assert_false(parsed);
        if (error.error == 0 && strstr(buffer_string(&error), "out of memory") == NULL)
            assert_contains(buffer_string(&error), "unknown placeholder");
        options_free(&options);
        buffer_finish(&error);
    }
}

static void names_are_whole_or_flagged(void **state) {
    (void)state;
    static const unsigned char pool[] = "\11\0\2\0\3\7\0\4\14\0\5\0\5\1\0\3a/B\1\0\4lock";
    for (struct trial trial = {.kind = FAULT_ALLOCATION}; trial_next(&trial);) {
        struct buffer name = {0};
        faults_begin(&trial);
        class_name_from_signature(&name, "[La/C;");
        constant_pool_add_field(&name, (struct bytecode){pool, sizeof pool - 1}, 1);
        faults_end(&trial);
        if (name.error == 0)
            assert_string_equal(buffer_string(&name), "a.C[]a.B.lock");
        buffer_finish(&name);
    }
}

static void a_recorder_is_whole_or_not_made(void **state) {
    (void)state;
    struct options options;
    options_init(&options);
    options.log = "waits.log";
    options.memory_bytes = MIB;
    for (struct trial trial = {.kind = FAULT_ALLOCATION}; trial_next(&trial);) {
        faults_begin(&trial);
        struct recorder *recorder = recorder_create(&options);
        assert_int_equal(faults_end(&trial), recorder == NULL);
        recorder_destroy(recorder);
    }
    options_free(&options);
}

static uint64_t begin(struct rig *rig, uint64_t token, int32_t number) {
    struct staged_wait wait = {
        .frames = {{"com.acme.Shop", "buy", "Shop.java", 1 + number % 3, false},
                   {"com.acme.Web", "serve", "Web.java", 1 + number % 7, false}},
        .thread = number % 2 == 0 ? "exec-1" : "timer",
        .thread_id = 1 + (uint64_t)number,
        .instance = (uint32_t)number % 5,
    };
    return rig_begin(rig, token, &wait);
}

/* Returns how many of the open waits got no slot. */
static uint64_t stage(struct rig *rig) {
    struct recorder *recorder = rig->recorder;
    for (int32_t i = 0; i < FINISHED; i++) {
        rig->token = begin(rig, rig->token, i);
        rig_now_ns += WAIT_NS;
        if (slots_find(recorder->slots, rig->token) != NULL) {
            struct open_wait open = rig_listed(rig, rig->token);
            const struct holder *holder = rig_holder(rig, .state = (enum thread_state)(i % 2));
            open_waits_add_sample(recorder, &open, 1, holder, WAIT_NS, rig_now_ns);
        }
        if (recorder_end(recorder, rig->token, rig_now_ns))
            rig->token = 0;
    }
    struct open_wait open[OPEN];
    size_t count = 0;
    for (int32_t i = 0; i < OPEN; i++) {
        uint64_t token = begin(rig, 0, i);
        if (slots_find(recorder->slots, token) != NULL)
            open[count++] = rig_listed(rig, token);
    }
    rig_now_ns += WAIT_NS;
    if (count >= 2)
        open_waits_add_deadlock(recorder, open, 2, rig_now_ns);
    recorder_sweep(recorder);
    return OPEN - count;
}

/* Returns how many waits came out whole. */
static uint64_t drain_log(struct recorder *recorder) {
    struct arena arena = {0};
    struct thread_wait wait;
    uint64_t count = 0;
    while (builder_next_logged(recorder, &wait, &arena))
        count += wait.blocked_ns == WAIT_NS && wait.thread[0] != '\0';
    arena_free(&arena);
    return count;
}

static void restart(void **state) {
    rig_destroy(state);
    assert_int_equal(rig_create(state), 0);
    rig_start(state, OPTIONS);
}

static void recording_keeps_totals_and_counts_losses(void **state) {
    for (struct trial trial = {.kind = FAULT_ALLOCATION}; trial_next(&trial);) {
        restart(state);
        struct rig *rig = *state;
        faults_begin(&trial);
        uint64_t lost = stage(rig);
        faults_end(&trial);
        const struct profile *profile = rig_snapshot(rig);
        const struct recording *recording = &profile->recordings.items[0];
        assert_amount(profile_total(profile), FINISHED + OPEN - lost, (FINISHED + OPEN - lost) * WAIT_NS);
        assert_int_equal(recording->lost_waits, lost);
        assert_int_equal(recording->folded_details, trial.failures);
        assert_int_equal(drain_log(rig->recorder) + recording->log_dropped, FINISHED);
        assert_contains(rig_report(rig, report_text, (struct report_settings){0}), "Blocked");
        assert_contains(rig_report(rig, report_json, (struct report_settings){0}), "\"totals\"");
    }
}

static void a_logged_wait_is_whole_or_counted(void **state) {
    struct rig *rig = rig_start(state, OPTIONS);
    for (struct trial trial = {.kind = FAULT_ALLOCATION}; trial_next(&trial);) {
        rig_wait(rig, .blocked_ns = WAIT_NS, .times = FINISHED);
        recorder_sweep(rig->recorder);
        rig->recorder->counters.log_dropped = 0;
        faults_begin(&trial);
        uint64_t logged = drain_log(rig->recorder);
        faults_end(&trial);
        assert_int_equal(logged + rig->recorder->counters.log_dropped, FINISHED);
    }
}

static void a_snapshot_is_whole_or_refused(void **state) {
    struct rig *rig = rig_start(state, OPTIONS);
    struct buffer whole = {0};
    stage(rig);
    struct recording identity = rig_snapshot(rig)->recordings.items[0];
    buffer_text(&whole, rig_report(rig, report_json, (struct report_settings){0}));
    for (struct trial trial = {.kind = FAULT_ALLOCATION}; trial_next(&trial);) {
        profile_free(&rig->profile);
        faults_begin(&trial);
        bool taken = builder_build(rig->recorder, &identity, rig_now_ns, BUILDER_SO_FAR, &rig->profile);
        assert_true(faults_end(&trial) || taken);
        if (taken)
            assert_string_equal(rig_report(rig, report_json, (struct report_settings){0}), buffer_string(&whole));
    }
    buffer_finish(&whole);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(options_are_whole_or_refused),     cmocka_unit_test(a_bad_option_is_never_accepted),
        cmocka_unit_test(names_are_whole_or_flagged),       cmocka_unit_test(a_recorder_is_whole_or_not_made),
        rig_test(recording_keeps_totals_and_counts_losses), rig_test(a_logged_wait_is_whole_or_counted),
        rig_test(a_snapshot_is_whole_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
