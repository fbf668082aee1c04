#define _POSIX_C_SOURCE 200809L

#include "base/control_dir.h"
#include "base/os.h"
#include "tests/support.h"

#include <errno.h>
#include <sys/stat.h>

static int write_text(enum control_dir_file file, const char *text) {
    struct buffer contents = {0};
    buffer_text(&contents, text);
    int error = control_dir_write("x", file, &contents);
    buffer_finish(&contents);
    return error;
}

static void a_file_is_replaced_whole_and_is_private(void **state) {
    (void)state;
    assert_int_equal(write_text(CONTROL_REPLY, "no folder"), ENOENT);
    assert_int_equal(mkdir("x", 0700), 0);
    assert_false(control_dir_has("x", CONTROL_REPLY));
    assert_int_equal(write_text(CONTROL_REPLY, "a long one"), 0);
    assert_int_equal(write_text(CONTROL_REPLY, "short"), 0);
    assert_int_equal(control_dir_write("x", CONTROL_REPLY, &(struct buffer){.error = ENOMEM}), ENOMEM);
    assert_true(control_dir_has("x", CONTROL_REPLY));
    struct short_text reply = read_path("x/reply");
    assert_string_equal(reply.text, "short");
    struct stat status;
    assert_int_equal(stat("x/reply", &status), 0);
    assert_int_equal(status.st_mode & 0077, 0);
    control_dir_remove("x");
    assert_int_equal(scratch_entry_count(), 0);
}

static void a_folder_is_abandoned_once_its_lock_is_free(void **state) {
    (void)state;
    struct os_file lock;
    assert_int_equal(mkdir("x", 0700), 0);
    assert_int_equal(os_lock("x/lease", &lock), 0);
    assert_false(control_dir_is_abandoned("x"));
    os_close(&lock);
    assert_true(control_dir_is_abandoned("x"));
    control_dir_remove("x");
    assert_true(control_dir_is_abandoned("x"));
    assert_int_equal(scratch_entry_count(), 0);
}

static void only_its_own_files_are_removed(void **state) {
    (void)state;
    assert_int_equal(mkdir("x", 0700), 0);
    for (int file = 0; file < CONTROL_FILE_COUNT; file++)
        assert_int_equal(write_text((enum control_dir_file)file, ""), 0);
    const char *const others[] = {"x/.profile.json.lock", "x/foreign"};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        struct os_file file;
        assert_int_equal(os_create(others[i], true, &file), 0);
        os_close(&file);
    }
    control_dir_remove("x");
    assert_int_equal(os_remove("x/foreign"), 0);
    assert_int_equal(os_remove("x"), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(a_file_is_replaced_whole_and_is_private),
        scratch_test(a_folder_is_abandoned_once_its_lock_is_free),
        scratch_test(only_its_own_files_are_removed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
