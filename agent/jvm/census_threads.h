/* The first half of a look: lists the threads, and takes the stacks of those that have moved.
 * For the census's thread alone, inside a local frame that lasts for the look. */
#ifndef JLOCKPROF_JVM_CENSUS_THREADS_H
#define JLOCKPROF_JVM_CENSUS_THREADS_H

#include "jvm/inspector.h"
#include "profile/activity.h"
#include "record/snapshot.h"
#include "record/wait_record.h"

struct known_thread {
    struct seen_thread seen; /* first, so that one is the other */
    jthread thread;          /* in this look */
    uintptr_t java_thread;   /* for a virtual thread its carrier's, or 0 if it has none */
    bool is_virtual, is_carrier, ignored;
    bool described; /* the rest is as of cpu_ns */
    bool stirred;   /* it has run since the last look, but hardly */
    int32_t clock;
    uint64_t cpu_ns, taken_ns, moves;
    uint64_t position; /* a hash of its stack, state and blocker */
    uint32_t blocker;  /* the identity hash of what it is parked on, or 0 */
    struct guess guess;
    const char *needed_class; /* in STATE_CLASS_INIT */
    jvmtiFrameInfo *frames;   /* those of seen.stack */
    char *name, group[THREAD_NAME_BYTES];
};

/* Set the inspector, and zero the rest. */
struct census_threads {
    struct inspector *inspector;
    struct vector known;
    struct snapshot *snapshot; /* of the look in hand */
    size_t carriers, stride;
    uint64_t random;
};

/* Fills in the snapshot's threads. False if that failed. */
bool census_threads_list(struct census_threads *threads, struct snapshot *snapshot);
/* For when the frames of their stacks are no longer good, and at the end. */
void census_threads_forget(struct census_threads *threads);

/* Any thread, which joins the snapshot with no weight if it is not in it. NULL if memory is short. */
struct known_thread *census_threads_find(struct census_threads *threads, jthread thread);
void census_thread_read_name(const struct resolver *resolver, struct known_thread *known);

/* census_stacks.c: gives the listed threads their activities, as guessed from their own stacks. False if that failed.
 */
bool census_stacks_take(struct census_threads *threads);
/* Once the holders are found: one that has no clock, and is no longer parked where it was, has moved after all. */
void census_stacks_check_holders(struct census_threads *threads);
/* Whether it is certain, or else likely, that the thread's stack is still as it was taken. */
bool census_thread_is_still(const struct known_thread *known);
bool census_thread_is_fresh(const struct known_thread *known);
/* Takes its stack anew, into a copy that is in the arena. NULL if it cannot be had. */
struct known_thread *census_threads_retake(struct census_threads *threads, const struct known_thread *known,
                                           struct arena *arena);

#endif
