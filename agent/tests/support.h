/* cmocka, assertions on text, and a scratch folder. */
#ifndef JLOCKPROF_TESTS_SUPPORT_H
#define JLOCKPROF_TESTS_SUPPORT_H

#include "base/buffer.h"
#include "base/units.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

/* cmocka leaves a failed test by longjmp, which the analyser cannot see from its header. */
#ifdef __clang_analyzer__
#undef assert_non_null
#define assert_non_null(pointer) ((pointer) != NULL ? (void)0 : __builtin_trap())
#endif

#define assert_contains(text, part) check_contains(text, part, true, __FILE__, __LINE__)
#define assert_lacks(text, part) check_contains(text, part, false, __FILE__, __LINE__)
/* Some one line of text holds all the parts, in this order. */
#define assert_line(text, ...) check_line(text, (const char *const[]){__VA_ARGS__, NULL}, __FILE__, __LINE__)

void check_contains(const char *text, const char *part, bool wanted, const char *file, int line);
void check_line(const char *text, const char *const parts[], const char *file, int line);

size_t count_occurrences(const char *text, const char *part);

/* Runs work on so many threads, each given its index, and waits for them. cmocka's assertions are not thread-safe, so
 * work must leave its findings in context. */
void run_threads(size_t count, void (*work)(void *context, size_t index), void *context);

/* A test that runs in a new, empty working folder. */
#define scratch_test(test) cmocka_unit_test_setup_teardown(test, scratch_enter, scratch_leave)
int scratch_enter(void **state);
int scratch_leave(void **state);
size_t scratch_entry_count(void);

struct short_text {
    char text[1024];
};

/* The beginning of a file, or what one read of a descriptor gives. */
struct short_text read_path(const char *path);
struct short_text read_descriptor(int descriptor);

/* Sends stderr to a file in the working folder, until capture_end returns its beginning. cmocka reports on stderr, so
 * nothing is asserted in between. */
void capture_begin(void);
struct short_text capture_end(void);

#endif
