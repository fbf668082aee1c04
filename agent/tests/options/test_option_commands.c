#include "options/options.h"
#include "tests/support.h"

/* An empty message means that the options are accepted. */
static enum agent_command check(const char *text, const char *message) {
    struct options options;
    struct buffer error = {0};
    options_init(&options);
    bool valid = options_parse(&options, text, &error) &&
                 (options.command == COMMAND_START || options_check_command(&options, &error));
    assert_contains(buffer_string(&error), message);
    assert_int_equal(valid, *message == '\0');
    buffer_finish(&error);
    options_free(&options);
    return options.command;
}

static void there_is_one_command_and_start_is_the_default(void **state) {
    (void)state;
    assert_int_equal(check("threshold=5", ""), COMMAND_START);
    assert_int_equal(check("start,duration=30s", ""), COMMAND_START);
    assert_int_equal(check("quiet,DUMP", ""), COMMAND_DUMP);
    assert_int_equal(check("reset", ""), COMMAND_RESET);
    assert_int_equal(check("stop,stop", ""), COMMAND_STOP);
    check("start,stop", "\"start\" and \"stop\" are both commands");
    check("dump=now", "takes no value");
    check("stpo", "did you mean \"stop\"");
}

static void options_that_would_do_nothing_are_refused(void **state) {
    (void)state;
    check("dump,file=a.json,top=3,sort=max,quiet,exchange=/tmp/x", "");
    check("stop,file=a.json", "");
    check("reset,exchange=/tmp/x", "");
    check("reset,file=a.json", "\"file\" goes with start");
    check("dump,threshold=5", "\"threshold\" goes with start");
    check("stop,log=a.log", "\"log\" goes with start");
}

static void an_option_cut_by_jcmd_can_be_recognised(void **state) {
    (void)state;
    assert_true(options_takes_value("file") && options_takes_value("duration"));
    assert_false(options_takes_value("stop") || options_takes_value("quiet") || options_takes_value("unknown"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(there_is_one_command_and_start_is_the_default),
        cmocka_unit_test(options_that_would_do_nothing_are_refused),
        cmocka_unit_test(an_option_cut_by_jcmd_can_be_recognised),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
