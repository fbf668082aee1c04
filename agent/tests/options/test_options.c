#include "base/sort_order.h"
#include "options/options.h"
#include "options/pattern.h"
#include "options/quantity.h"
#include "tests/support.h"

static struct options parse(const char *text) {
    struct options options;
    struct buffer error = {0};
    options_init(&options);
    bool valid = options_parse(&options, text, &error);
    assert_string_equal(buffer_string(&error), "");
    assert_true(valid);
    buffer_finish(&error);
    return options;
}

static void expect_refusal(const char *text, const char *message) {
    struct options options;
    struct buffer error = {0};
    options_init(&options);
    bool valid = options_parse(&options, text, &error);
    assert_contains(buffer_string(&error), message);
    assert_lacks(buffer_string(&error), "\n");
    assert_false(valid);
    buffer_finish(&error);
    options_free(&options);
}

static void no_options_give_the_defaults(void **state) {
    (void)state;
    const char *const texts[] = {NULL, "", " ", ",", " , ,"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        struct options options = parse(texts[i]);
        assert_int_equal(options.file_count, 0);
        assert_null(options.log);
        assert_null(options.stalls);
        assert_int_equal(options.budget_ppm, 10000);
        assert_int_equal(options.threshold_ns, 0);
        assert_int_equal(options.every_ns, MINUTE);
        assert_int_equal(options.delay_ns, 0);
        assert_int_equal(options.duration_ns, 0);
        assert_int_equal(options.depth, 128);
        assert_int_equal(options.top, 20);
        assert_int_equal(options.sort, SORT_TOTAL);
        assert_int_equal(options.memory_bytes, 32 * MIB);
        assert_false(options.quiet || options.help || options_given(&options, "every"));
        options_free(&options);
    }
}

static void each_option_sets_its_own_field(void **state) {
    (void)state;
    struct options options = parse("file=a.txt,file=b.json,log=w.log,threshold=1,every=2,delay=3,duration=4,depth=5,"
                                   "top=6,sort=P99,memory=7m,budget=8,stalls=s.log,quiet,help");
    assert_int_equal(options.file_count, 2);
    assert_string_equal(options.files[0], "a.txt");
    assert_string_equal(options.files[1], "b.json");
    assert_string_equal(options.log, "w.log");
    assert_int_equal(options.threshold_ns, 1 * MILLISECOND);
    assert_int_equal(options.every_ns, 2 * MILLISECOND);
    assert_int_equal(options.delay_ns, 3 * MILLISECOND);
    assert_int_equal(options.duration_ns, 4 * MILLISECOND);
    assert_int_equal(options.depth, 5);
    assert_int_equal(options.top, 6);
    assert_int_equal(options.sort, SORT_P99);
    assert_int_equal(options.memory_bytes, 7 * MIB);
    assert_int_equal(options.budget_ppm, 80000);
    assert_string_equal(options.stalls, "s.log");
    assert_true(options.quiet && options.help && options_given(&options, "every"));
    options_free(&options);
}

static void ways_of_typing_mean_the_same(void **state) {
    (void)state;
    const char *const texts[] = {
        "threshold=100",
        "threshold=100ms",
        "threshold=0.1s",
        "threshold=.1s",
        "THRESHOLD=100MS",
        "Threshold = 100 Ms",
        "threshold=100,",
        " threshold=100 , quiet , ",
        "threshold=100000us",
        "threshold=0100",
        "threshold=100.0",
        "\tthreshold=100\r\n",
        "threshold=5,threshold=100",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        struct options options = parse(texts[i]);
        assert_int_equal(options.threshold_ns, 100 * MILLISECOND);
        options_free(&options);
    }
}

static void a_budget_is_a_percentage_however_it_is_typed(void **state) {
    (void)state;
    static const struct {
        const char *text;
        uint64_t ppm;
    } cases[] = {{"budget=2", 20000},    {"budget=2%", 20000},  {" BUDGET = 2 % ,", 20000}, {"budget=.5%", 5000},
                 {"budget=2.50", 25000}, {"budget=0.1%", 1000}, {"budget=100%", 1000000}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct options options = parse(cases[i].text);
        assert_int_equal(options.budget_ppm, cases[i].ppm);
        assert_true(options_given(&options, "budget"));
        options_free(&options);
    }
}

static void a_bad_budget_is_refused_with_its_cause(void **state) {
    (void)state;
    expect_refusal("budget", "option \"budget\" needs a value, as in budget=2%");
    expect_refusal("budget=5ms", "it must be a percentage (for example budget=2%)");
    expect_refusal("budget=2%%", "it must be a percentage");
    expect_refusal("budget=-1%", "it cannot be negative");
    expect_refusal("budget=%", "it is not a number");
    expect_refusal("budget=0", "from 0.1% to 100%");
    expect_refusal("budget=0.05", "from 0.1% to 100%");
    expect_refusal("budget=101%", "from 0.1% to 100%");
    expect_refusal("bugdet=2", "did you mean \"budget\"?");
}

static void the_stall_log_takes_a_path_as_the_wait_log_does(void **state) {
    (void)state;
    struct options options = parse("Stalls = My Logs/stalls-%p.LOG ,log=waits.log");
    assert_string_equal(options.stalls, "My Logs/stalls-%p.LOG");
    assert_string_equal(options.log, "waits.log");
    options_free(&options);
    expect_refusal("stalls", "option \"stalls\" needs a value, as in stalls=stalls.log");
    expect_refusal("stalls=a-%x.log", "unknown placeholder");
    expect_refusal("stall=a.log", "did you mean \"stalls\"?");
}

static void paths_keep_spaces_equals_signs_and_case(void **state) {
    (void)state;
    struct options options = parse("FILE = My Reports/a=b.TXT ,file=größe/锁.json,file=2026,log=a%2Cb.log");
    assert_string_equal(options.files[0], "My Reports/a=b.TXT");
    assert_string_equal(options.files[1], "größe/锁.json");
    assert_string_equal(options.files[2], "2026");
    assert_string_equal(options.log, "a%2Cb.log");
    options_free(&options);
}

static void a_prefix_is_the_same_however_it_is_typed(void **state) {
    (void)state;
    struct options options = parse("app=com.acme,app=com.acme.,APP = com.acme.* ,app=com/acme,app=com/acme/**,"
                                   "app=com\\acme\\,library=caf\xc3\xa9.A$1,library=Main");
    assert_string_equal(options.app, "com.acme");
    assert_string_equal(options.library, "caf\xc3\xa9.A$1 Main");
    options_free(&options);
}

static void a_bad_prefix_is_refused_with_its_cause(void **state) {
    (void)state;
    expect_refusal("app=", "needs a value, as in app=com.acme");
    expect_refusal("app=*", "names no package");
    expect_refusal("app=com.acme*", "a * can only follow the last dot");
    expect_refusal("app=com.*.web", "a * can only follow the last dot");
    expect_refusal("app=com..acme", "a name is missing");
    expect_refusal("app=/opt/shop", "a name is missing");
    expect_refusal("app=com.acme:org.acme", "repeat the option");
    expect_refusal("app=com.acme,org.acme", "repeat app= or library=");
    expect_refusal("app='com.acme'", "leave out the quotes");
    expect_refusal("library=guava-31.jar", "not of a file");
    expect_refusal("library=caf\xe9", "not valid UTF-8");
    expect_refusal("app=com.acme,library=com/acme", "both app and library");
    struct buffer many = {0};
    for (int i = 0; i <= OPTIONS_MAX_PREFIXES; i++)
        buffer_format(&many, "app=p%d,", i);
    expect_refusal(buffer_string(&many), "too many");
    buffer_finish(&many);
}

static void a_typo_gets_a_suggestion(void **state) {
    (void)state;
    expect_refusal("treshold=10", "unknown option \"treshold\" (did you mean \"threshold\"?)");
    expect_refusal("quiet,FLIE=a.txt", "unknown option \"FLIE\" (did you mean \"file\"?)");
    expect_refusal("frobnicate", "unknown option \"frobnicate\" (\"help\" lists the options");
    expect_refusal("=5", "unknown option \"\" (\"help\" lists the options");
    expect_refusal("file=locks,old.txt", "a comma in a path is %2C");
}

static void a_missing_or_unwanted_value_is_refused(void **state) {
    (void)state;
    expect_refusal("threshold", "option \"threshold\" needs a value, as in threshold=10ms");
    expect_refusal("threshold=", "option \"threshold\" needs a value");
    expect_refusal("file= ,quiet", "option \"file\" needs a value, as in file=locks.txt");
    expect_refusal("quiet=false", "option \"quiet\" takes no value; write just \"quiet\"");
}

static void a_bad_number_is_refused_with_its_cause(void **state) {
    (void)state;
    expect_refusal("threshold=-1",
                   "bad value \"-1\" for threshold: it cannot be negative (for example threshold=10ms)");
    expect_refusal("threshold=ten", "it is not a number");
    expect_refusal("threshold=.", "it is not a number");
    expect_refusal("history=a,history=b", "given twice");
    expect_refusal("threshold=10w", "unknown unit; use ns, us, ms, s, m, h or d");
    expect_refusal("threshold=1e3", "unknown unit");
    expect_refusal("threshold=0x10", "unknown unit");
    expect_refusal("threshold=1.2.3", "bad value \"1.2.3\"");
    expect_refusal("threshold=10 20", "bad value \"10 20\"");
    expect_refusal("threshold=0.1ns", "too small to tell from 0");
    expect_refusal("memory=1t", "unknown unit; use k, m or g");
    expect_refusal("depth=1.5", "it must be a whole number");
    expect_refusal("sort=tot", "use one of total|max|count|p99");
}

static void overflow_is_refused(void **state) {
    (void)state;
    expect_refusal("threshold=18446744073709551616ns", "it is too large");
    expect_refusal("threshold=18446744073710", "it is too large");
    expect_refusal("duration=5124096h", "it is too large");
    expect_refusal("memory=17179869185g", "it is too large");
    expect_refusal("top=99999999999999999999999999999999", "it is too large");
}

static void values_out_of_range_are_refused(void **state) {
    (void)state;
    expect_refusal("depth=0", "it must be from 1 to 16,384");
    expect_refusal("depth=4294967297", "it must be from 1 to 16,384");
    expect_refusal("top=0", "it must be from 1 to");
    expect_refusal("memory=64", "it must be from 1 MiB to 64 GiB (for example memory=64m)");
}

static void a_decimal_comma_is_named(void **state) {
    (void)state;
    expect_refusal("threshold=0,5", "bad value \"0,5\" for threshold: write decimals with a point");
    expect_refusal("threshold = 1,5 s,quiet", "bad value \"1,5 s\" for threshold: write decimals with a point");
    expect_refusal("top=1,000", "no separator for thousands");
}

static void bad_paths_are_refused(void **state) {
    (void)state;
    expect_refusal("file=%x.txt", "unknown placeholder");
    expect_refusal("log=100%", "%% for a percent sign");
    struct buffer text = {0};
    for (int i = 0; i <= OPTIONS_MAX_FILES; i++)
        buffer_format(&text, "file=%d.txt,", i);
    expect_refusal(buffer_string(&text), "there can be at most 16 reports");
    buffer_finish(&text);
}

static void help_lists_every_option(void **state) {
    (void)state;
    const char *const names[] = {
        "file=", "threshold=", "log=", "every=", "delay=", "duration=", "depth=", "top=", "sort=", "quiet", "help"};
    struct buffer help = {0};
    options_help(&help);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_line(buffer_string(&help), "  ", names[i], "  ");
    assert_line(buffer_string(&help), "memory=SIZE", "Default: 32m");
    assert_line(buffer_string(&help), "%2C", "comma");
    buffer_finish(&help);
}

static uint64_t quantity(const char *text, enum quantity_kind kind) {
    uint64_t value = UINT64_MAX;
    assert_null(quantity_parse(text, kind, &value));
    return value;
}

static void quantities_are_exact(void **state) {
    (void)state;
    assert_int_equal(quantity("0.000", QUANTITY_DURATION), 0);
    assert_int_equal(quantity("7ns", QUANTITY_DURATION), 7);
    assert_int_equal(quantity("1.5 µs", QUANTITY_DURATION), 1500);
    assert_int_equal(quantity("0.29s", QUANTITY_DURATION), 290 * MILLISECOND);
    assert_int_equal(quantity("1.5M", QUANTITY_DURATION), 90 * SECOND);
    assert_int_equal(quantity("2 min", QUANTITY_DURATION), 2 * MINUTE);
    assert_int_equal(quantity("0.99999999999999999999999999h", QUANTITY_DURATION), HOUR - 1);
    assert_int_equal(quantity("512", QUANTITY_SIZE), 512);
    assert_int_equal(quantity("4 KB", QUANTITY_SIZE), 4 * KIB);
    assert_int_equal(quantity("1.5M", QUANTITY_SIZE), 1536 * KIB);
    assert_int_equal(quantity("8GiB", QUANTITY_SIZE), 8 * GIB);
    assert_int_equal(quantity("4611686018427387903", QUANTITY_COUNT), (UINT64_C(1) << 62) - 1);
    assert_string_equal(quantity_parse("4611686018427387904", QUANTITY_COUNT, &(uint64_t){0}), "it is too large");
}

static void patterns_expand_once(void **state) {
    (void)state;
    const struct pattern_values values = {.pid = 4182, .start_unix_ms = 1798190042207, .host = "shop%p"};
    struct buffer path = {0};
    assert_true(pattern_expand(&path, "%h/%p-%t%2C%2c%%p-%P.txt", &values));
    assert_string_equal(buffer_string(&path), "shop%p/4182-20261225-091402,,%p-4182.txt");
    const char *const bad[] = {"%", "a%2", "%20", "%d"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(pattern_expand(&path, bad[i], &values));
    buffer_finish(&path);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_options_give_the_defaults),
        cmocka_unit_test(each_option_sets_its_own_field),
        cmocka_unit_test(ways_of_typing_mean_the_same),
        cmocka_unit_test(a_budget_is_a_percentage_however_it_is_typed),
        cmocka_unit_test(a_bad_budget_is_refused_with_its_cause),
        cmocka_unit_test(the_stall_log_takes_a_path_as_the_wait_log_does),
        cmocka_unit_test(paths_keep_spaces_equals_signs_and_case),
        cmocka_unit_test(a_prefix_is_the_same_however_it_is_typed),
        cmocka_unit_test(a_bad_prefix_is_refused_with_its_cause),
        cmocka_unit_test(a_typo_gets_a_suggestion),
        cmocka_unit_test(a_missing_or_unwanted_value_is_refused),
        cmocka_unit_test(a_bad_number_is_refused_with_its_cause),
        cmocka_unit_test(overflow_is_refused),
        cmocka_unit_test(values_out_of_range_are_refused),
        cmocka_unit_test(a_decimal_comma_is_named),
        cmocka_unit_test(bad_paths_are_refused),
        cmocka_unit_test(help_lists_every_option),
        cmocka_unit_test(quantities_are_exact),
        cmocka_unit_test(patterns_expand_once),
    };
    return cmocka_run_group_tests_name("options", tests, NULL, NULL);
}
