/* An agent that writes the signature of every initialised class to initialised.txt when the JVM exits. */
#include <jvmti.h>
#include <stdio.h>

static void JNICALL on_vm_death(jvmtiEnv *jvmti, JNIEnv *jni) {
    jint count = 0;
    jclass *classes = NULL;
    FILE *out = fopen("initialised.txt", "w");
    (*jni)->PushLocalFrame(jni, 20000);
    (*jvmti)->GetLoadedClasses(jvmti, &count, &classes);
    for (jint i = 0; i < count && out != NULL; i++) {
        jint status = 0;
        char *signature = NULL;
        (*jvmti)->GetClassStatus(jvmti, classes[i], &status);
        if ((status & JVMTI_CLASS_STATUS_INITIALIZED) &&
            !(*jvmti)->GetClassSignature(jvmti, classes[i], &signature, NULL))
            fprintf(out, "%s\n", signature);
    }
    (*jni)->PopLocalFrame(jni, NULL);
    if (out != NULL)
        fclose(out);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *java, char *options, void *reserved) {
    (void)options, (void)reserved;
    jvmtiEnv *jvmti = NULL;
    (*java)->GetEnv(java, (void **)&jvmti, JVMTI_VERSION_1_2);
    (*jvmti)->SetEventCallbacks(jvmti, &(jvmtiEventCallbacks){.VMDeath = on_vm_death}, sizeof(jvmtiEventCallbacks));
    return (jint)(*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_VM_DEATH, NULL);
}
