/* Looking at other threads: who owns a lock, and what a thread is doing. Every call that can pause the application is
 * timed here and charged to the pause budget; when that is spent, the call is not made and finds nothing. For the
 * watcher thread alone, inside a local frame. */
#ifndef JLOCKPROF_JVM_PROBE_H
#define JLOCKPROF_JVM_PROBE_H

#include "jvm/frames.h"
#include "jvm/owners.h"
#include "record/pace.h"
#include "record/watch.h"

/* From this version on, taking a thread's stack stops that thread alone. */
enum { FIRST_WITH_HANDSHAKES = 17 };

struct probe {
    struct resolver resolver;
    bool follows_parks;
    struct owners owners;
    struct pace pauses;
    /* Room for LONGEST_CHAIN raw stacks and one resolved, each of the depth and one more. */
    jvmtiFrameInfo *frames;
    struct stack *stack;
    uint64_t holder_bytes; /* of whole holder stacks kept so far */
};

/* A wait, with local references to its thread and lock. */
struct waiter {
    struct open_wait wait;
    jthread thread;
    jobject lock;
    struct wait_handles handles;
};

/* False if memory is short. Free it either way. */
bool probe_init(struct probe *probe, struct resolver resolver, bool follows_parks);
void probe_free(struct probe *probe);

/* False if the wait is over. */
bool probe_waiter(struct probe *probe, const struct open_wait *wait, struct waiter *waiter);
/* NULL if the lock is free, the wait is over, or the JVM will not say. */
jthread probe_owner(struct probe *probe, const struct waiter *waiter);
/* The same from JVMTI, where that is safe. */
jthread probe_ask_owner(struct probe *probe, jobject monitor);
/* The stack without its first skip frames, in the probe's room number `room`. Empty if it cannot be had. */
struct raw_stack probe_stack(struct probe *probe, jthread thread, size_t skip, size_t room);
/* The stacks of several threads in one pause, for vm_free; or NULL. */
jvmtiStackInfo *probe_stacks(struct probe *probe, const jthread *threads, size_t count);
/* Gives a long wait the stack that the stack budget skipped. */
void probe_keep_stack(struct probe *probe, const struct open_wait *wait);
/* The state of a thread whose stack was just taken. */
enum thread_state probe_state(const struct raw_stack *raw);

#endif
