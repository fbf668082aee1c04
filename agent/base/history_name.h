/* The name of a history file, which is enough to pick it for a stretch of time, to put it in order, and to delete it:
 *
 *     jlockprof-20261225-201500.002-60001ms-4711-9f3a61c2d07b5e48-17-keep604800s.json
 *               start, in UTC       length  pid  recording        sequence
 *
 * A file of quiet intervals has "-quiet" before ".json". It is rewritten as it grows, so its length is an upper bound.
 */
#ifndef JLOCKPROF_BASE_HISTORY_NAME_H
#define JLOCKPROF_BASE_HISTORY_NAME_H

#include <stdbool.h>
#include <stdint.h>

enum { HISTORY_NAME_BYTES = 160 };

struct history_name {
    uint64_t start_unix_ms, length_ms;
    uint64_t pid;
    uint64_t recording; /* random, since containers share pids and host names */
    uint64_t sequence;  /* within the recording, from 1. Unlike the start, it survives a step of the clock */
    uint64_t keep_s;    /* 0: for ever */
    bool quiet;
};

void history_name_format(const struct history_name *name, char text[HISTORY_NAME_BYTES]);
/* True only for exactly what history_name_format writes. */
bool history_name_parse(const char *text, struct history_name *name);
/* The same, and also for the temporary file that a killed writer of that name left. */
bool history_name_parse_any(const char *text, struct history_name *name);

#endif
