/* The two callbacks that run on the application's threads. They run no Java code, which could contend and come back
 * here, and do no I/O.
 *
 * Every JVMTI call gets the event's thread and never NULL: on JDK 21 a NULL thread waits for all virtual threads to
 * finish mounting or unmounting, which can need the very monitor. GetThreadLocalStorage is the exception: NULL is its
 * lock-free form. */
#ifndef JLOCKPROF_JVM_EVENTS_H
#define JLOCKPROF_JVM_EVENTS_H

#include "jvm/sites.h"

/* The thread is about to block anyway, so the work is done here, and the clock starts last. */
void JNICALL events_contended_enter(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jobject monitor);
/* Runs with the application's monitor held, so every nanosecond delays every thread in the queue. */
void JNICALL events_contended_entered(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jobject monitor);

/* What Enter does, for any kind of lock. events_contended_entered ends the wait. */
void events_begin_wait(struct vm vm, const struct contention *contention);

/* For the agent's own threads, whose waits are not the application's. */
void events_ignore_this_thread(struct vm vm);

#endif
