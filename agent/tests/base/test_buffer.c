#include "tests/support.h"

#include <errno.h>

static void formats_text_of_any_length(void **state) {
    (void)state;
    struct buffer out = {0};
    assert_string_equal(buffer_string(&out), "");
    for (int width = 1; width < 1000; width++) {
        buffer_clear(&out);
        buffer_format(&out, "%*s", width, "x");
        assert_int_equal(out.size, width);
        assert_int_equal(strlen(buffer_string(&out)), width);
        assert_string_equal(buffer_string(&out) + width - 1, "x");
    }
    assert_int_equal(buffer_finish(&out), 0);
}

static void keeps_its_first_error(void **state) {
    (void)state;
    struct buffer out = {0};
    buffer_repeat(&out, '-', 3);
    buffer_fail(&out, 0);
    buffer_char(&out, '>');
    buffer_fail(&out, ENOSPC);
    buffer_fail(&out, EIO);
    buffer_text(&out, "ignored");
    assert_string_equal(buffer_string(&out), "--->");
    buffer_clear(&out);
    assert_int_equal(buffer_finish(&out), ENOSPC);
}

struct sink {
    struct buffer received;
    size_t calls, failing_call;
};

static int receive(void *context, const void *data, size_t size) {
    struct sink *sink = context;
    if (++sink->calls == sink->failing_call)
        return EIO;
    buffer_add(&sink->received, data, size);
    return 0;
}

static void add_numbers(struct buffer *out) {
    for (int i = 0; i < 50000; i++)
        buffer_format(out, "%d\n", i);
}

static void a_sink_gets_every_byte_up_to_its_failure(void **state) {
    (void)state;
    struct buffer whole = {0};
    add_numbers(&whole);
    for (size_t failing_call = 1;; failing_call++) {
        struct sink sink = {.failing_call = failing_call};
        struct buffer out = {.sink = receive, .context = &sink};
        add_numbers(&out);
        assert_true(out.capacity < whole.size);
        int error = buffer_finish(&out);
        assert_true(sink.calls <= failing_call);
        assert_int_equal(error, sink.calls == failing_call ? EIO : 0);
        assert_int_equal(sink.received.size == whole.size, error == 0);
        assert_memory_equal(buffer_string(&sink.received), whole.data, sink.received.size);
        buffer_finish(&sink.received);
        if (error == 0)
            break;
    }
    buffer_finish(&whole);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(formats_text_of_any_length),
        cmocka_unit_test(keeps_its_first_error),
        cmocka_unit_test(a_sink_gets_every_byte_up_to_its_failure),
    };
    return cmocka_run_group_tests_name("buffer", tests, NULL, NULL);
}
