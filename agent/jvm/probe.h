/* Looking at other threads: who owns a lock, and what a thread is doing. Every call that can pause the application is
 * timed here and charged to the pause budget. For the watcher thread alone, inside a local frame. */
#ifndef JLOCKPROF_JVM_PROBE_H
#define JLOCKPROF_JVM_PROBE_H

#include "jvm/frames.h"
#include "jvm/management.h"
#include "record/pace.h"
#include "record/watch.h"

enum owner_source { OWNERS_UNAVAILABLE, OWNERS_FROM_MANAGEMENT, OWNERS_FROM_JVMTI };

struct probe {
    struct resolver resolver;
    int feature_version;
    struct management *management;
    enum management_status management_status;
    enum owner_source source;
    struct pace pauses;
};

/* A wait, with local references to its thread and lock. */
struct waiter {
    struct open_wait wait;
    jthread thread;
    jobject lock;
};

/* Chooses how owners are found in this round. */
void probe_prepare(struct probe *probe);
/* False if the wait is over. */
bool probe_waiter(struct probe *probe, const struct open_wait *wait, struct waiter *waiter);
/* NULL if the lock is free, the wait is over, or the JVM will not say. */
jthread probe_owner(struct probe *probe, const struct waiter *waiter);
/* Fills frames, which has room for the depth and one more, and returns how many there are. */
size_t probe_frames(struct probe *probe, jthread thread, size_t skip, jvmtiFrameInfo *frames);
enum thread_state probe_state(struct probe *probe, jthread thread);

#endif
