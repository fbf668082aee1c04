/* Comparing profiles, and the report and diff commands from their arguments to their exit status. */
#include "base/os.h"
#include "cli/command.h"
#include "report/diff_text.h"
#include "tests/store.h"

#include <stdio.h>

struct spot {
    const char *method;
    int line;
    int blocked_ms;
    int below_ms;
    const char *field;
};

static const char *json_of(struct store *store, int seconds, int threshold_ms, const struct spot *places) {
    struct buffer sites = {0};
    int count = 0, blocked_ms = 0;
    for (const struct spot *place = places; place->method != NULL; place++, count++) {
        buffer_format(&sites,
                      "%s{'monitor_class': 'Lock', 'class': 'Shop', 'method': '%s', 'file': 'Shop.java', 'line': %d,"
                      "'waits': 1, 'blocked_ns': %de6, 'below_threshold': {'waits': 1, 'blocked_ns': %de6}",
                      count > 0 ? "," : "", place->method, place->line, place->blocked_ms, place->below_ms);
        if (place->field != NULL)
            buffer_format(&sites, ", 'field': '%s'", place->field);
        buffer_char(&sites, '}');
        blocked_ms += place->blocked_ms;
    }
    return store_json(store,
                      "{'format': 'jlockprof', 'version': 1, 'totals': {'waits': %d, 'blocked_ns': %de6}, 'recordings':"
                      "[{'start_unix_ms': 1, 'duration_ns': %de9, 'threshold_ns': %de6}], 'sites': [%s]}",
                      count, blocked_ms, seconds, threshold_ms, store_keep(store, &sites));
}

#define RUN(seconds, threshold_ms, ...) json_of(*state, seconds, threshold_ms, (struct spot[]){__VA_ARGS__, {0}})
#define SECOND_OF(...) RUN(1, 0, __VA_ARGS__)
#define AT(method_, line_, ms, ...) \
    { .method = (method_), .line = (line_), .blocked_ms = (ms), __VA_ARGS__ }

/* With a limit of 10%. The verdict must agree with the exit status. */
static const char *compared(struct store *store, const char *before, const char *after) {
    struct buffer out = {0};
    struct diff diff = diff_profiles(store_read(store, before), store_read(store, after), 10, &store->arena);
    diff_text_write(&diff, &(struct diff_text_settings){"a.json", "b.json", 4, false}, &out);
    const char *text = store_keep(store, &out);
    assert_int_equal(strstr(text, "\nRegression: ") != NULL, diff_regressed(&diff));
    return text;
}

static void rates_are_compared_not_totals(void **state) {
    const char *text = compared(*state, RUN(10, 0, AT("buy", 10, 1000)), RUN(60, 0, AT("buy", 10, 6000)));
    assert_line(text, "No regression: blocked time went from 100 ms/s to 100 ms/s (0%).");
    text = compared(*state, RUN(60, 0, AT("buy", 10, 6000)), RUN(10, 0, AT("buy", 10, 1500)));
    assert_line(text, "Regression: blocked time went from 100 ms/s to 150 ms/s (+50%), above the limit of 10%.");
    assert_line(text, "!", "100 ms/s", "150 ms/s", "+50%", "Lock");
    assert_line(compared(*state, SECOND_OF(AT("buy", 10, 900)), SECOND_OF(AT("buy", 10, 90))), "Improvement", "-90%");
}

static void exactly_the_limit_passes(void **state) {
    const char *before = RUN(7, 0, AT("buy", 10, 3000));
    assert_line(compared(*state, before, RUN(7, 0, AT("buy", 10, 3300))), "No regression", "within the limit");
    assert_line(compared(*state, before, RUN(7, 0, AT("buy", 10, 3301))), "Regression");
}

static void microscopic_changes_pass(void **state) {
    assert_line(compared(*state, RUN(60, 0, AT("buy", 10, 1)), RUN(60, 0, AT("buy", 10, 20), AT("pay", 5, 20))),
                "No regression", "too little to count");
    assert_line(compared(*state, SECOND_OF(AT("buy", 10, 2000), AT("pay", 5, 2)),
                         SECOND_OF(AT("buy", 10, 2000), AT("pay", 5, 40), AT("log", 7, 20))),
                "No regression");
    assert_line(compared(*state, SECOND_OF(AT("buy", 10, 2000)), SECOND_OF(AT("pay", 5, 9))), "Improvement");
    assert_line(compared(*state, SECOND_OF({0}), SECOND_OF({0})), "No regression", "from 0 to 0.");
}

static void a_new_bottleneck_fails_whatever_the_total_does(void **state) {
    const char *text = compared(*state, SECOND_OF(AT("buy", 10, 9000)), SECOND_OF(AT("pay", 5, 50)));
    assert_line(text, "Regression: 1 site grew above the limit of 10%.");
    assert_line(text, "!", "-", "50 ms/s", "new");
    assert_line(text, "9 s/s", "-", "gone");
    assert_line(compared(*state, SECOND_OF(AT("buy", 10, 9000)), SECOND_OF(AT("buy", 10, 9000), AT("pay", 5, 200))),
                "Regression: 1 site");
    assert_line(compared(*state, SECOND_OF({0}), SECOND_OF(AT("pay", 5, 50))), "Regression", "from 0 to 50 ms/s,");
}

static void a_fix_passes_although_the_next_lock_gets_busier(void **state) {
    assert_line(compared(*state, SECOND_OF(AT("log", 10, 5700), AT("price", 5, 295)),
                         SECOND_OF(AT("log", 10, 96), AT("price", 5, 406))),
                "Improvement");
}

static void moved_lines_and_renumbered_lambdas_match(void **state) {
    const char *text = compared(*state, SECOND_OF(AT("buy", 10, 500), AT("buy", 20, 100), AT("lambda$pay$0", 30, 300)),
                                SECOND_OF(AT("buy", 20, 510), AT("buy", 30, 95), AT("lambda$pay$12", 44, 300)));
    assert_line(text, "No regression");
    assert_line(text, "Shop.buy(Shop.java:20), was line 10");
    assert_line(text, "Shop.buy(Shop.java:30), was line 20");
    assert_line(text, "was Shop.lambda$pay$0(Shop.java:30)");
    assert_lacks(text, "new");
}

static void sites_that_stayed_are_not_taken_for_moved(void **state) {
    const char *text = compared(*state, SECOND_OF(AT("buy", 10, 1), AT("buy", 20, 500)),
                                SECOND_OF(AT("buy", 20, 500), AT("buy", 30, 1)));
    assert_line(text, "No regression");
    assert_lacks(text, "was line");
    text = compared(*state, SECOND_OF(AT("buy", 10, 500), AT("buy", 20, 1)),
                    SECOND_OF(AT("buy", 10, 1), AT("buy", 20, 500)));
    assert_line(text, "Regression: 1 site");
    text = compared(*state, SECOND_OF(AT("buy", 10, 500, .field = "Shop.stock")),
                    SECOND_OF(AT("buy", 12, 500, .field = "Shop.till")));
    assert_line(text, "!", "new", "Shop.till");
}

static void a_method_with_hundreds_of_sites_is_matched_by_line(void **state) {
    struct spot places[301] = {0};
    for (int i = 0; i < 300; i++)
        places[i] = (struct spot)AT("buy", i + 1, 10);
    const char *text = compared(*state, json_of(*state, 1, 0, places), json_of(*state, 1, 0, places + 1));
    assert_int_equal(count_occurrences(text, "gone"), 1);
    assert_line(text, "0%", "296 more sites");
}

static void a_threshold_changes_no_rate(void **state) {
    const char *text = compared(*state, RUN(1, 10, AT("buy", 10, 100, .below_ms = 400)), SECOND_OF(AT("buy", 10, 500)));
    assert_line(text, "No regression", "(0%)");
    assert_line(text, "Warning: the thresholds differ (10 ms, then 0)");
}

static void names_cannot_steer_the_terminal(void **state) {
    const char *text = compared(*state, SECOND_OF(AT("\\u001b[2J\\n", 10, 1)), SECOND_OF({0}));
    assert_contains(text, "Shop.\\u001b[2J\\n(");
}

static int enter_with_files(void **state) {
    if (store_create(state) != 0 || scratch_enter(NULL) != 0)
        return -1;
    const char *files[][2] = {
        {"a.json", SECOND_OF(AT("buy", 10, 100), AT("pay", 5, 100))},
        {"b.json", RUN(1, 1, AT("buy", 10, 150), AT("pay", 5, 100))},
        {"unbegun.json", RUN(0, 0, {0})},
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        FILE *file = fopen(files[i][0], "wb");
        if (file == NULL || (fputs(files[i][1], file) < 0) + fclose(file) != 0)
            return -1;
    }
    return 0;
}

static int leave_files(void **state) {
    return store_destroy(state) + scratch_leave(NULL);
}

/* Runs a command with -o out.txt, checks its status, and returns its stderr. */
static struct short_text run(command *chosen, char *first, char *second, struct arguments arguments, int status) {
    char *operands[] = {first, second, NULL};
    const char *output = "out.txt";
    arguments.operands.items = operands;
    arguments.operands.count = second != NULL ? 2 : 1;
    arguments.outputs.items = &output;
    arguments.outputs.count = 1;
    options_init(&arguments.options);
    capture_begin();
    int actual = chosen(&arguments);
    struct short_text errors = capture_end();
    options_free(&arguments.options);
    assert_int_equal(actual, status);
    return errors;
}

#define WITH(...) ((struct arguments){__VA_ARGS__})

static void diff_exits_1_only_above_a_given_limit(void **state) {
    (void)state;
    run(command_diff, "a.json", "b.json", WITH(.fail_above = NULL), STATUS_OK);
    run(command_diff, "a.json", "b.json", WITH(.fail_above = "25"), STATUS_OK);
    run(command_diff, "b.json", "a.json", WITH(.fail_above = "0%"), STATUS_OK);
    run(command_diff, "a.json", "b.json", WITH(.fail_above = "10%", .filter = "pay"), STATUS_OK);
    run(command_diff, "a.json", "b.json", WITH(.fail_above = "24.5 %"), STATUS_REGRESSION);
    assert_line(read_path("out.txt").text, "Regression", "above the limit of 24.5%");
}

static void diff_exits_2_on_an_error(void **state) {
    (void)state;
    static const char *const limits[] = {"", "%", "-5%", "nan", "1e3", "2,5%", "10%%", "1.2.3", "10ms"};
    for (size_t i = 0; i < COUNT_OF(limits); i++)
        assert_contains(run(command_diff, "a.json", "b.json", WITH(.fail_above = limits[i]), STATUS_ERROR).text,
                        "must be a percentage");
    struct arguments none = {0};
    assert_contains(run(command_diff, "a.json", NULL, none, STATUS_ERROR).text, "needs two");
    assert_contains(run(command_diff, "a.json", "c.json", none, STATUS_ERROR).text, "cannot read c.json");
    assert_line(run(command_diff, "unbegun.json", "a.json", none, STATUS_ERROR).text, "unbegun.json", "no recorded");
    assert_contains(run(command_diff, "a.json", "b.json", WITH(.filter = "typo"), STATUS_ERROR).text, "no site");
}

static void report_merges_filters_and_warns(void **state) {
    (void)state;
    assert_contains(run(command_report, "a.json", "c.json", WITH(.filter = NULL), STATUS_ERROR).text, "c.json");
    assert_contains(run(command_report, "a.json", NULL, WITH(.filter = "typo"), STATUS_ERROR).text, "no site");
    assert_int_equal(os_path_kind("out.txt"), OS_MISSING);

    assert_non_null(freopen("b.json", "rb", stdin));
    struct short_text errors = run(command_report, "a.json", "-", WITH(.filter = "buy"), STATUS_OK);
    assert_contains(errors.text, "the thresholds differ, from 0 to 1 ms");
    assert_contains(errors.text, "more than once");
    assert_contains(errors.text, "keeps 1 of 2 sites, with 55.6% of the blocked time");
    assert_contains(read_path("out.txt").text, "Blocked 250 ms in 2 waits");
}

#define files_test(test) cmocka_unit_test_setup_teardown(test, enter_with_files, leave_files)

int main(void) {
    const struct CMUnitTest tests[] = {
        store_test(rates_are_compared_not_totals),
        store_test(exactly_the_limit_passes),
        store_test(microscopic_changes_pass),
        store_test(a_new_bottleneck_fails_whatever_the_total_does),
        store_test(a_fix_passes_although_the_next_lock_gets_busier),
        store_test(moved_lines_and_renumbered_lambdas_match),
        store_test(sites_that_stayed_are_not_taken_for_moved),
        store_test(a_method_with_hundreds_of_sites_is_matched_by_line),
        store_test(a_threshold_changes_no_rate),
        store_test(names_cannot_steer_the_terminal),
        files_test(diff_exits_1_only_above_a_given_limit),
        files_test(diff_exits_2_on_an_error),
        files_test(report_merges_filters_and_warns),
    };
    return cmocka_run_group_tests_name("diff", tests, NULL, NULL);
}
