/* java.util.concurrent locks. They wait in Unsafe.park, for which JVMTI has no event, so that native method is wrapped
 * when the JVM binds it. That happens once, at start-up: rebinding leaks code cache (JDK-8369219). A thread's blocker
 * tells a wait for a lock from idle waiting. */
#ifndef JLOCKPROF_JVM_PARKS_H
#define JLOCKPROF_JVM_PARKS_H

#include "jvm/vm.h"
#include "profile/profile.h"

/* In Agent_OnLoad: asks for the event that parks_on_bind answers. */
void parks_request(jvmtiEnv *jvmti);
void JNICALL parks_on_bind(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jmethodID method, void *address,
                           void **new_address);
/* In the live phase, on the thread that loads the library. Returns what can be recorded from now on. */
enum lock_mode parks_prepare(struct vm vm);

/* The thread that holds a synchronizer exclusively, or NULL. Runs Java code, but takes no safepoint and allocates
 * nothing. */
jthread parks_owner(struct vm vm, jobject synchronizer);

#endif
