/* Java code cannot enter a monitor without leaving it. */
#include <jni.h>

JNIEXPORT void JNICALL Java_workloads_Abandoned_monitorEnter(JNIEnv *jni, jclass type, jobject lock) {
    (void)type;
    (*jni)->MonitorEnter(jni, lock);
}
