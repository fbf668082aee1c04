#define _GNU_SOURCE

#include "base/notice.h"
#include "base/output.h"
#include "tests/support.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static int write_text(const char *path, const char *text) {
    struct output output;
    buffer_text(output_open(&output, path, false), text);
    return output_close(&output);
}

static int write_megabyte(const char *path) {
    struct output output;
    buffer_repeat(output_open(&output, path, false), 'x', MIB);
    return output_close(&output);
}

static struct short_text descriptor_path(int descriptor) {
    struct short_text path;
    snprintf(path.text, sizeof path.text, "/dev/fd/%d", descriptor);
    return path;
}

static void a_file_changes_all_at_once(void **state) {
    (void)state;
    const char *path = "a b=größe,锁.txt";
    assert_int_equal(write_text(path, "old"), 0);
    struct output output;
    struct buffer *out = output_open(&output, path, true);
    buffer_repeat(out, 'n', MIB);
    buffer_char(out, '\n');
    assert_string_equal(read_path(path).text, "old");
    assert_int_equal(output_close(&output), 0);
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    assert_int_equal(status.st_size, MIB + 1);
    assert_int_equal(status.st_mode & 0777, 0600);
    assert_int_equal(scratch_entry_count(), 1);
}

static void a_failed_write_leaves_the_old_file(void **state) {
    (void)state;
    assert_int_equal(write_text("locks.txt", "old"), 0);
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){4096, usual.rlim_max}), 0);
    signal(SIGXFSZ, SIG_IGN);
    int error = write_megabyte("locks.txt");
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
    assert_int_equal(error, EFBIG);
    assert_string_equal(read_path("locks.txt").text, "old");
    assert_int_equal(scratch_entry_count(), 1);
}

static void checking_changes_nothing(void **state) {
    (void)state;
    assert_int_equal(write_text("old.txt", "old"), 0);
    assert_int_equal(output_check("old.txt"), 0);
    assert_int_equal(output_check("new.txt"), 0);
    assert_string_equal(read_path("old.txt").text, "old");
    assert_int_equal(scratch_entry_count(), 1);
}

static void checking_finds_what_cannot_be_written(void **state) {
    (void)state;
    assert_int_equal(write_text("file", ""), 0);
    assert_int_equal(output_check("missing/locks.txt"), ENOENT);
    assert_int_equal(output_check("file/locks.txt"), ENOTDIR);
    assert_int_equal(output_check("."), EISDIR);
    assert_int_equal(output_check("missing/"), EISDIR);
    int reader = open("file", O_RDONLY);
    assert_int_equal(output_check(descriptor_path(reader).text), EBADF);
    close(reader);
    assert_int_equal(output_check(descriptor_path(reader).text), EBADF);
}

/* Its permissions allow writing, yet open always fails. So it is with /dev/tty in a daemon. */
static void checking_finds_a_special_file_that_cannot_be_opened(void **state) {
    (void)state;
    assert_int_equal(mknod("special", S_IFSOCK | 0600, 0), 0);
    assert_int_not_equal(output_check("special"), 0);
}

static void the_longest_name_works(void **state) {
    (void)state;
    char name[257] = "";
    memset(name, 'n', 255);
    assert_int_equal(output_check(name), 0);
    assert_int_equal(write_text(name, "report"), 0);
    assert_string_equal(read_path(name).text, "report");
    name[255] = 'n';
    assert_int_equal(output_check(name), ENAMETOOLONG);
}

static void a_named_pipe_is_written_to_and_kept(void **state) {
    (void)state;
    assert_int_equal(mkfifo("pipe", 0600), 0);
    assert_int_equal(output_check("pipe"), 0);
    assert_int_equal(write_text("pipe", "unread"), EPIPE);
    int reader = open("pipe", O_RDONLY | O_NONBLOCK);
    assert_int_equal(write_text("pipe", "report"), 0);
    assert_string_equal(read_descriptor(reader).text, "report");
    assert_int_equal(os_path_kind("pipe"), OS_STREAM);
    close(reader);
}

static void a_full_or_broken_pipe_does_not_hang(void **state) {
    (void)state;
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    assert_true(fcntl(ends[1], F_SETPIPE_SZ, 4096) > 0);
    assert_int_equal(write_megabyte(descriptor_path(ends[1]).text), ETIMEDOUT);
    close(ends[0]);
    signal(SIGPIPE, SIG_IGN); /* as in a JVM */
    assert_int_equal(write_text(descriptor_path(ends[1]).text, "report"), EPIPE);
    assert_int_equal(close(ends[1]), 0);
}

static void redirected_stderr_keeps_the_applications_output(void **state) {
    (void)state;
    capture_begin();
    fputs("before\n", stderr);
    int error = write_text(OUTPUT_STDERR, "report\n");
    notice("wrote %s", "a\nb");
    fputs("after\n", stderr);
    struct short_text console = capture_end();
    assert_int_equal(error, 0);
    assert_string_equal(console.text, "before\nreport\njlockprof: wrote a\\nb\nafter\n");
}

static void appending_keeps_what_is_there(void **state) {
    (void)state;
    for (int i = 0; i < 2; i++) {
        struct os_file file;
        assert_int_equal(os_append("waits.log", &file), 0);
        assert_int_equal(os_write(&file, "line\n", 5), 0);
        assert_int_equal(os_close(&file), 0);
    }
    assert_string_equal(read_path("waits.log").text, "line\nline\n");
}

static void creating_never_follows_a_link(void **state) {
    (void)state;
    struct os_file file;
    assert_int_equal(symlink("target", "link"), 0);
    assert_int_equal(os_create("link", false, &file), EEXIST);
    assert_int_equal(os_path_kind("target"), OS_MISSING);
}

static void a_lock_has_one_owner(void **state) {
    (void)state;
    struct os_file first, second;
    assert_int_equal(os_lock("lock", &first), 0);
    assert_int_equal(os_lock("lock", &second), EAGAIN);
    os_close(&first);
    assert_int_equal(os_lock("lock", &second), 0);
    os_close(&second);
}

static void paths_become_absolute(void **state) {
    (void)state;
    char folder[OS_PATH_BYTES], path[OS_PATH_BYTES];
    assert_non_null(getcwd(folder, sizeof folder));
    assert_int_equal(os_absolute_path("./a/b.txt", path, sizeof path), 0);
    assert_memory_equal(path, folder, strlen(folder));
    assert_string_equal(path + strlen(folder), "/a/b.txt");
    assert_int_equal(os_absolute_path("/abc", path, 5), 0);
    assert_string_equal(path, "/abc");
    assert_int_equal(os_absolute_path("/abc", path, 4), ENAMETOOLONG);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(a_file_changes_all_at_once),
        scratch_test(a_failed_write_leaves_the_old_file),
        scratch_test(checking_changes_nothing),
        scratch_test(checking_finds_what_cannot_be_written),
        scratch_test(checking_finds_a_special_file_that_cannot_be_opened),
        scratch_test(the_longest_name_works),
        scratch_test(a_named_pipe_is_written_to_and_kept),
        cmocka_unit_test(a_full_or_broken_pipe_does_not_hang),
        scratch_test(redirected_stderr_keeps_the_applications_output),
        scratch_test(appending_keeps_what_is_there),
        scratch_test(creating_never_follows_a_link),
        scratch_test(a_lock_has_one_owner),
        scratch_test(paths_become_absolute),
    };
    return cmocka_run_group_tests_name("output", tests, NULL, NULL);
}
