/* A first JVMTI agent: prints each method that is entered, in classes whose name begins with the agent's option. */
#include <jvmti.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

/* Written once at start-up, so callbacks on any thread may read it. The JVM's own copy does not outlive the load. */
static char prefix[256];

/* Nearly every JVMTI function returns an error code, and leaves its results unset if it failed. */
static bool check(jvmtiError error, const char *call) {
    /* Threads go on running while the JVM exits, and their calls then fail with this. */
    if (error != JVMTI_ERROR_NONE && error != JVMTI_ERROR_WRONG_PHASE)
        fprintf(stderr, "methodtrace: %s failed with JVMTI error %d\n", call, (int)error);
    return error == JVMTI_ERROR_NONE;
}

/* What JVMTI allocates goes back through Deallocate, never through free. */
static void release(jvmtiEnv *jvmti, char *text) {
    if (text != NULL)
        check((*jvmti)->Deallocate(jvmti, (unsigned char *)text), "Deallocate");
}

/* Turns "Lcom/acme/Hello;" into "com.acme.Hello", in place. */
static const char *class_name_of(char *signature) {
    signature[strcspn(signature, ";")] = '\0';
    for (char *slash = signature; (slash = strchr(slash, '/')) != NULL;)
        *slash = '.';
    return signature + 1;
}

/* Runs on the application's thread, before the method's first instruction. */
static void JNICALL on_method_entry(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jmethodID method) {
    (void)jni;
    (void)thread;
    jclass type = NULL; /* a local reference, which the JVM deletes when the callback returns */
    char *signature = NULL, *name = NULL;

    if (!check((*jvmti)->GetMethodDeclaringClass(jvmti, method, &type), "GetMethodDeclaringClass") ||
        !check((*jvmti)->GetClassSignature(jvmti, type, &signature, NULL), "GetClassSignature"))
        goto done;
    const char *class_name = class_name_of(signature);
    if (strncmp(class_name, prefix, strlen(prefix)) != 0 ||
        !check((*jvmti)->GetMethodName(jvmti, method, &name, NULL, NULL), "GetMethodName"))
        goto done;
    printf("Entering method: %s.%s\n", class_name, name);
    fflush(stdout); /* Java's System.out does not share C's buffer. */

done:
    release(jvmti, signature);
    release(jvmti, name);
}

/* The JVM calls this before it runs any Java code. Any result but JNI_OK stops it from starting. */
JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved) {
    (void)reserved;
    if (options == NULL || options[0] == '\0' || strlen(options) >= sizeof prefix) {
        fprintf(stderr, "methodtrace: give a prefix of class names, as in -agentlib:methodtrace=com.acme\n");
        return JNI_ERR;
    }
    memcpy(prefix, options, strlen(options) + 1);

    /* An environment is this agent's own connection to JVMTI: its capabilities, callbacks and events. */
    jvmtiEnv *jvmti = NULL;
    if ((*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) != JNI_OK) {
        fprintf(stderr, "methodtrace: this JVM has no JVMTI 1.2\n");
        return JNI_ERR;
    }

    /* Capabilities can change how the JVM compiles code, so an agent asks only for those that it needs. */
    jvmtiCapabilities capabilities;
    memset(&capabilities, 0, sizeof capabilities);
    capabilities.can_generate_method_entry_events = 1;
    if (!check((*jvmti)->AddCapabilities(jvmti, &capabilities), "AddCapabilities"))
        return JNI_ERR;

    /* An event needs a callback, and must be switched on too. NULL means for all threads. */
    jvmtiEventCallbacks callbacks = {.MethodEntry = on_method_entry};
    if (!check((*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks), "SetEventCallbacks") ||
        !check((*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_METHOD_ENTRY, NULL),
               "SetEventNotificationMode"))
        return JNI_ERR;
    return JNI_OK;
}
