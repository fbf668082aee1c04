#define _GNU_SOURCE

#include "tests/support.h"

#include "base/os.h"

#include <dirent.h>
#include <fcntl.h>
#include <ftw.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void check_contains(const char *text, const char *part, bool wanted, const char *file, int line) {
    if ((strstr(text, part) != NULL) == wanted)
        return;
    fprintf(stderr, "\"%s\" is %s:\n%s\n", part, wanted ? "missing from" : "unwanted in", text);
    _fail(file, line);
}

static bool line_has(const char *line, const char *end, const char *const parts[]) {
    for (; *parts != NULL; parts++) {
        line = strstr(line, *parts);
        if (line == NULL || line + strlen(*parts) > end)
            return false;
        line += strlen(*parts);
    }
    return true;
}

void check_line(const char *text, const char *const parts[], const char *file, int line) {
    for (const char *start = text, *end; *start != '\0'; start = end + (*end != '\0')) {
        end = start + strcspn(start, "\n");
        if (line_has(start, end, parts))
            return;
    }
    for (; *parts != NULL; parts++)
        fprintf(stderr, "\"%s\" ", *parts);
    fprintf(stderr, "on no line of:\n%s\n", text);
    _fail(file, line);
}

size_t count_occurrences(const char *text, const char *part) {
    size_t count = 0;
    for (; (text = strstr(text, part)) != NULL; text += strlen(part))
        count++;
    return count;
}

struct worker {
    pthread_t thread;
    pthread_barrier_t *start;
    void (*work)(void *context, size_t index);
    void *context;
    size_t index;
};

static void *run_worker(void *argument) {
    struct worker *worker = argument;
    pthread_barrier_wait(worker->start);
    worker->work(worker->context, worker->index);
    return NULL;
}

void run_threads(size_t count, void (*work)(void *context, size_t index), void *context) {
    struct worker workers[16];
    pthread_barrier_t start;
    assert_in_range(count, 1, COUNT_OF(workers));
    assert_int_equal(pthread_barrier_init(&start, NULL, (unsigned)count), 0);
    for (size_t i = 0; i < count; i++) {
        workers[i] = (struct worker){.start = &start, .work = work, .context = context, .index = i};
        assert_int_equal(pthread_create(&workers[i].thread, NULL, run_worker, &workers[i]), 0);
    }
    for (size_t i = 0; i < count; i++)
        assert_int_equal(pthread_join(workers[i].thread, NULL), 0);
    pthread_barrier_destroy(&start);
}

static char home[OS_PATH_BYTES], scratch[OS_PATH_BYTES];

int scratch_enter(void **state) {
    (void)state;
    char folder[OS_PATH_BYTES / 2];
    os_temp_folder(folder, sizeof folder);
    snprintf(scratch, sizeof scratch, "%s/jlockprof-test-XXXXXX", folder);
    return getcwd(home, sizeof home) != NULL && mkdtemp(scratch) != NULL ? chdir(scratch) : -1;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status, (void)type, (void)place;
    return remove(path);
}

int scratch_leave(void **state) {
    (void)state;
    return chdir(home) == 0 ? nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS) : -1;
}

size_t scratch_entry_count(void) {
    size_t count = 0;
    DIR *folder = opendir(scratch);
    assert_non_null(folder);
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;)
        count += strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
    closedir(folder);
    return count;
}

struct short_text read_descriptor(int descriptor) {
    struct short_text result = {""};
    assert_true(read(descriptor, result.text, sizeof result.text - 1) >= 0);
    return result;
}

struct short_text read_path(const char *path) {
    int descriptor = open(path, O_RDONLY);
    assert_true(descriptor >= 0);
    struct short_text result = read_descriptor(descriptor);
    close(descriptor);
    return result;
}

static int usual_stderr;

void capture_begin(void) {
    int file = open("stderr", O_WRONLY | O_CREAT | O_TRUNC, 0600);
    assert_true(file >= 0);
    usual_stderr = dup(STDERR_FILENO);
    dup2(file, STDERR_FILENO);
    close(file);
}

struct short_text capture_end(void) {
    dup2(usual_stderr, STDERR_FILENO);
    close(usual_stderr);
    return read_path("stderr");
}
