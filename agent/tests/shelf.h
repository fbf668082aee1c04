/* Profiles read from JSON into one store of symbols, and JSON to read: the sample, and random recordings. */
#ifndef JLOCKPROF_TESTS_SHELF_H
#define JLOCKPROF_TESTS_SHELF_H

#include "report/report.h"
#include "tests/support.h"

/* Tests run from the top of the checkout. The agent wrote this file; as long as it reads, old profiles do. */
#define SAMPLE_PATH "agent/tests/samples/version-1.json"

/* It owns all that these functions return, until it is cleared. */
struct shelf {
    struct symbols *symbols;
    struct vector profiles; /* of pointers */
    struct arena arena;
    struct buffer error; /* of the last shelf_try */
};

#define shelf_test(test) cmocka_unit_test_setup_teardown(test, shelf_create, shelf_destroy)
int shelf_create(void **state);
int shelf_destroy(void **state);
void shelf_clear(struct shelf *shelf);

/* An empty profile. */
struct profile *shelf_add(struct shelf *shelf);
/* Reads the bytes as the file "p.json". NULL if they are refused. */
struct profile *shelf_try(struct shelf *shelf, const void *bytes, size_t size);
/* Fails the test if the JSON is refused. */
struct profile *shelf_read(struct shelf *shelf, const char *json);

/* Finishes the buffer, and returns what was in it. */
char *shelf_keep(struct shelf *shelf, struct buffer *buffer);
const char *shelf_write(struct shelf *shelf, const struct profile *profile, report_writer *write);
/* Formats text, and turns each ' into ", so that JSON is legible in C. */
const char *shelf_json(struct shelf *shelf, const char *format, ...) PRINTF_LIKE(2);
const char *shelf_sample(struct shelf *shelf);

/* Records random waits. The JSON and the text report are written from the recorder's own profile. */
struct random_run {
    const char *json, *text;
};
struct random_run shelf_random_run(struct shelf *shelf, uint64_t seed);

#endif
