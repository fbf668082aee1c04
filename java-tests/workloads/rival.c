/* Stands in for another profiler that binds Unsafe.park to a function of its own, and later puts HotSpot's back. */
#include <jvmti.h>
#include <stdatomic.h>
#include <string.h>

static void(JNICALL *hotspots_park)(JNIEnv *, jobject, jboolean, jlong);
static atomic_int parks;

static void JNICALL park(JNIEnv *jni, jobject unsafe, jboolean absolute, jlong time) {
    parks++;
    hotspots_park(jni, unsafe, absolute, time);
}

static jint JNICALL note_park(JNIEnv *jni, jclass type, const JNINativeMethod *methods, jint count) {
    (void)jni, (void)type;
    for (jint i = 0; i < count; i++)
        if (strcmp(methods[i].name, "park") == 0)
            memcpy(&hotspots_park, &methods[i].fnPtr, sizeof hotspots_park);
    return JNI_OK;
}

static void learn_address(JNIEnv *jni, jclass unsafe) {
    JavaVM *java = NULL;
    jvmtiEnv *jvmti = NULL;
    jniNativeInterface *table = NULL;
    (*jni)->GetJavaVM(jni, &java);
    (*java)->GetEnv(java, (void **)&jvmti, JVMTI_VERSION_1_2);
    (*jvmti)->GetJNIFunctionTable(jvmti, &table);
    jniNativeInterface spying = *table;
    spying.RegisterNatives = note_park;
    (*jvmti)->SetJNIFunctionTable(jvmti, &spying);
    (*jni)->CallStaticVoidMethod(jni, unsafe, (*jni)->GetStaticMethodID(jni, unsafe, "registerNatives", "()V"));
    (*jni)->ExceptionCheck(jni);
    (*jvmti)->SetJNIFunctionTable(jvmti, table);
}

JNIEXPORT void JNICALL Java_workloads_Rival_bind(JNIEnv *jni, jclass caller, jclass unsafe, jboolean own) {
    (void)caller;
    if (hotspots_park == NULL)
        learn_address(jni, unsafe);
    (*jni)->RegisterNatives(jni, unsafe,
                            &(JNINativeMethod){"park", "(ZJ)V", own ? (void *)park : (void *)hotspots_park}, 1);
}

JNIEXPORT jint JNICALL Java_workloads_Rival_parks(JNIEnv *jni, jclass caller) {
    (void)jni, (void)caller;
    return parks;
}
