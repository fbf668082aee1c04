/* Carries out the options of one load of the library: at start-up, or into a running JVM. The JVM makes these calls one
 * at a time. */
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

#endif
