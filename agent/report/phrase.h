/* The pieces of text that reports share. The application's names come out with control characters spelled out. */
#ifndef JLOCKPROF_REPORT_PHRASE_H
#define JLOCKPROF_REPORT_PHRASE_H

#include "base/buffer.h"
#include "profile/profile.h"

enum frame_style {
    FRAME_FULL,   /* com.acme.Cache.get(Cache.java:12) */
    FRAME_SHORT,  /* Cache.get(Cache.java:12) */
    FRAME_METHOD, /* Cache.get */
};

void phrase_name(struct buffer *out, const char *name);
void phrase_frame(struct buffer *out, const struct frame *frame, enum frame_style style);
/* The lock's class, and its label if it has one. */
void phrase_monitor(struct buffer *out, const struct site_key *key);
/* "1 wait", "2,000 waits". */
void phrase_count(struct buffer *out, uint64_t count, const char *noun);

#endif
