/* Where the JVM enters the library, and the events of the VM's own life. */
#include "base/notice.h"
#include "jvm/control.h"
#include "jvm/events.h"
#include "jvm/session.h"

static void JNICALL on_vm_init(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread) {
    (void)thread;
    control_start_waiting((struct vm){jvmti, jni});
}

/* Each env gets this event in turn. The first ends them all, so that their delays do not add up. It does not wait for
 * its turn among the loads: one that is under way either has its env by now, or will be refused one. */
static void JNICALL on_vm_death(jvmtiEnv *jvmti, JNIEnv *jni) {
    (void)jvmti, (void)jni;
    if (atomic_exchange(&envs_closed, true))
        return;
    uint64_t deadline_ns = os_now_ns() + ENV_PATIENCE_NS;
    for (struct env *env = envs; env < envs + ENV_COUNT && env->jvmti != NULL; env++)
        env_tell_end(env, (struct ending){REASON_EXIT, false});
    for (struct env *env = envs; env < envs + ENV_COUNT && env->jvmti != NULL; env++) {
        struct session *waiting = atomic_exchange(&env->waiting, NULL);
        if (waiting != NULL) /* The JVM gave up before VMInit. */
            session_close_outputs(waiting);
        else if (!env_await_release(env, deadline_ns))
            notice("the last report is taking too long to write; exiting without it");
    }
}

static void JNICALL on_data_dump(jvmtiEnv *jvmti) {
    struct buffer error = {0}; /* There is nobody to tell, and the reporter warns of what it cannot write. */
    env_ask(env_of(jvmti), (struct request){.reason = REASON_DUMP}, &error);
    buffer_finish(&error);
}

static const jvmtiEventCallbacks callbacks = {
    .VMInit = on_vm_init,
    .VMDeath = on_vm_death,
    .DataDumpRequest = on_data_dump,
    .MonitorContendedEnter = events_contended_enter,
    .MonitorContendedEntered = events_contended_entered,
};

/* NOLINTBEGIN(readability-non-const-parameter): jvmti.h declares them so. */
JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *java, char *text, void *reserved) {
    (void)reserved;
    return control_obey(&(struct load){java, NULL, &callbacks, text != NULL ? text : ""}) ? JNI_OK : JNI_ERR;
}

JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM *java, char *text, void *reserved) {
    (void)reserved;
    JNIEnv *jni = NULL;
    if ((*java)->GetEnv(java, (void **)&jni, JNI_VERSION_1_6) != JNI_OK)
        return JNI_ERR;
    return control_obey(&(struct load){java, jni, &callbacks, text != NULL ? text : ""}) ? JNI_OK : JNI_ERR;
}
/* NOLINTEND(readability-non-const-parameter) */
