/* Carries out the options of one load of the library: at start-up, or into a running JVM. Any thread may call:
 * the JVM lets loads overlap, so they take turns here. */
#ifndef JLOCKPROF_JVM_CONTROL_H
#define JLOCKPROF_JVM_CONTROL_H

#include "jvm/vm.h"

struct load {
    JavaVM *java;
    JNIEnv *jni; /* NULL at start-up */
    const jvmtiEventCallbacks *callbacks;
    const char *text; /* the options */
};

/* False after an error, which it has explained on stderr or to the jlockprof command. */
bool control_obey(const struct load *load);
/* At VMInit: starts the recording that was loaded into this environment at start-up, if there is one. */
void control_start_waiting(struct vm vm);

#endif
