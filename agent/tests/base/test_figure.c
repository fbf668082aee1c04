#include "base/figure.h"
#include "tests/support.h"

#define assert_figure(figure, expected) assert_string_equal((figure).text, expected)

static void counts_have_separators(void **state) {
    (void)state;
    assert_figure(figure_count(0), "0");
    assert_figure(figure_count(999), "999");
    assert_figure(figure_count(1000007), "1,000,007");
    assert_figure(figure_count(UINT64_MAX), "18,446,744,073,709,551,615");
}

static void ratios_are_rounded(void **state) {
    (void)state;
    assert_figure(figure_ratio(618, 60, 1), "10.3");
    assert_figure(figure_ratio(1999, 1000, 2), "2.00");
    assert_figure(figure_ratio(5, 0, 1), "0.0");
    assert_figure(figure_ratio(UINT64_MAX, UINT64_MAX / 2, 3), "2.000");
}

static void a_part_never_shows_as_all_or_nothing(void **state) {
    (void)state;
    assert_figure(figure_percent(0, 0), "0%");
    assert_figure(figure_percent(1, 1000000), "<0.1%");
    assert_figure(figure_percent(996, 1000), "99.6%");
    assert_figure(figure_percent(UINT64_MAX - 1, UINT64_MAX), "99.9%");
    assert_figure(figure_percent(7, 7), "100%");
}

static void durations_round_into_the_next_unit(void **state) {
    (void)state;
    assert_figure(figure_duration(0), "0");
    assert_figure(figure_duration(999), "999 ns");
    assert_figure(figure_duration(999499), "999 us");
    assert_figure(figure_duration(999500), "1.0 ms");
    assert_figure(figure_duration(1300 * MICROSECOND), "1.3 ms");
    assert_figure(figure_duration(9950 * MICROSECOND), "10 ms");
    assert_figure(figure_duration(615 * SECOND), "615 s");
    assert_figure(figure_duration(UINT64_MAX), "5124096 h");
    assert_figure(figure_long_duration(40 * MICROSECOND), "40 us");
    assert_figure(figure_long_duration(MINUTE), "60.0 s");
    assert_figure(figure_long_duration(618 * SECOND), "10 min 18 s");
    assert_figure(figure_long_duration(61 * MINUTE), "1 h 1 min");
    assert_figure(figure_long_duration(76 * HOUR), "3 d 4 h");
}

static void sizes(void **state) {
    (void)state;
    assert_figure(figure_bytes(512), "0.5 KiB");
    assert_figure(figure_bytes(1229 * KIB), "1.2 MiB");
    assert_figure(figure_bytes(64 * GIB), "64 GiB");
}

static void times_are_utc(void **state) {
    (void)state;
    const uint64_t unix_ms = 1798190042207;
    assert_figure(figure_time(unix_ms, TIME_ISO), "2026-12-25T09:14:02.207Z");
    assert_figure(figure_time(unix_ms, TIME_DATE), "2026-12-25 09:14:02");
    assert_figure(figure_time(unix_ms, TIME_OF_DAY), "09:14:02");
    assert_figure(figure_time(unix_ms, TIME_OF_DAY_MS), "09:14:02.207");
    assert_figure(figure_time(0, TIME_FILE_NAME), "19700101-000000");
}

static void leap_years(void **state) {
    (void)state;
    assert_figure(figure_time(951782400000, TIME_DATE), "2000-02-29 00:00:00");
    assert_figure(figure_time(1735689599999, TIME_DATE), "2024-12-31 23:59:59");
    assert_figure(figure_time(4107542400000, TIME_DATE), "2100-03-01 00:00:00");
    assert_figure(figure_time(UINT64_MAX, TIME_DATE), "9999-12-31 23:59:59");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_have_separators),
        cmocka_unit_test(ratios_are_rounded),
        cmocka_unit_test(a_part_never_shows_as_all_or_nothing),
        cmocka_unit_test(durations_round_into_the_next_unit),
        cmocka_unit_test(sizes),
        cmocka_unit_test(times_are_utc),
        cmocka_unit_test(leap_years),
    };
    return cmocka_run_group_tests_name("figure", tests, NULL, NULL);
}
