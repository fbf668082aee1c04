/* Output paths with placeholders: %p pid, %t start time, %h host name, %2C a comma, %% a percent sign. */
#ifndef JLOCKPROF_OPTIONS_PATTERN_H
#define JLOCKPROF_OPTIONS_PATTERN_H

#include "base/buffer.h"

#include <stdbool.h>
#include <stdint.h>

struct pattern_values {
    uint64_t pid;
    uint64_t start_unix_ms;
    const char *host;
};

/* Appends the path. False if the pattern has an unknown placeholder. */
bool pattern_expand(struct buffer *out, const char *pattern, const struct pattern_values *values);

#endif
