/* Small conveniences over JVMTI and JNI. */
#ifndef JLOCKPROF_JVM_VM_H
#define JLOCKPROF_JVM_VM_H

#include "base/buffer.h"

#include <jvmti.h>
#include <stdbool.h>

/* The calling thread's way into the VM. */
struct vm {
    jvmtiEnv *jvmti;
    JNIEnv *jni;
};

/* Frees what JVMTI allocated. NULL is fine. */
void vm_free(jvmtiEnv *jvmti, void *memory);
/* Deletes a local reference. NULL is fine. */
void vm_forget(struct vm vm, jobject reference);
/* Whether the last JNI call threw. The exception is cleared: only for the agent's own calls to Java. */
bool vm_threw(struct vm vm);

/* 8, 11, 17 and so on. */
int vm_feature_version(jvmtiEnv *jvmti);
/* "OpenJDK 17.0.15". */
void vm_add_description(jvmtiEnv *jvmti, struct buffer *out);
/* The main class, or the jar's name. Never the arguments, which may hold secrets. */
void vm_add_application(jvmtiEnv *jvmti, struct buffer *out);

/* Starts a daemon thread in the system thread group. Runs Java code, so not for event callbacks. */
bool vm_start_thread(struct vm vm, const char *name, jvmtiStartFunction function, void *argument);

#endif
