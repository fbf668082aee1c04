/* Numbers with units, as people type them: "100", "0.1 s", "32M". */
#ifndef JLOCKPROF_OPTIONS_QUANTITY_H
#define JLOCKPROF_OPTIONS_QUANTITY_H

#include <stdint.h>

enum quantity_kind {
    QUANTITY_COUNT,
    QUANTITY_DURATION, /* in nanoseconds; a bare number is milliseconds */
    QUANTITY_SIZE,     /* in bytes */
    QUANTITY_SHARE,    /* in millionths; a bare number is a percentage */
};

/* Returns NULL, or what is wrong with text. Values stay below 2^62, so sums of a few cannot overflow. */
const char *quantity_parse(const char *text, enum quantity_kind kind, uint64_t *value);

#endif
