/* ThreadMXBean, called through JNI. It tells who owns the lock that a thread waits for without a safepoint. It runs
 * Java code and allocates on the Java heap, so it is for the watcher thread alone, inside a local frame. */
#ifndef JLOCKPROF_JVM_MANAGEMENT_H
#define JLOCKPROF_JVM_MANAGEMENT_H

#include "jvm/vm.h"

#include <stdint.h>

enum management_status {
    MANAGEMENT_READY,
    MANAGEMENT_MISSING,         /* no java.management module */
    MANAGEMENT_DENIED,          /* by a security manager */
    MANAGEMENT_VIRTUAL_THREADS, /* getThreadInfo can crash a JVM that runs them (JDK-8323792) */
    MANAGEMENT_HEAP_FULL,       /* for now: the agent must not be what causes an OutOfMemoryError */
};

struct management;

/* Loads nothing yet. NULL if memory is short. */
struct management *management_create(struct vm vm, int feature_version);
void management_destroy(struct management *management);

/* Whether management_inspect may be called now. The first call can take tens of milliseconds. */
enum management_status management_prepare(struct management *management);

struct awaited_lock {
    uint32_t instance;
    jobject description; /* a local reference to its LockInfo */
    jthread owner;       /* a local reference; NULL if there is none */
};

/* False if the thread is not waiting for a lock. */
bool management_inspect(struct management *management, jthread thread, struct awaited_lock *lock);
void management_add_class_name(struct management *management, const struct awaited_lock *lock, struct buffer *out);

#endif
