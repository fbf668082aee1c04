/* One wait, as the recorder passes it around. Times are from os_now_ns. */
#ifndef JLOCKPROF_RECORD_WAIT_RECORD_H
#define JLOCKPROF_RECORD_WAIT_RECORD_H

#include "profile/profile.h"

enum { THREAD_NAME_BYTES = 96 };

struct wait_record {
    uint64_t start_ns;
    uint64_t blocked_ns;
    const struct stack *stack; /* NULL if not kept */
    uint64_t thread_id;        /* a hash that tells threads apart */
    const char *thread_group;  /* the folded name; NULL if not kept */
    char thread[THREAD_NAME_BYTES];
};

#endif
