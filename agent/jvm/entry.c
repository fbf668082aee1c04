/* Where the JVM enters the library, and the events of the VM's own life. */
#include "base/notice.h"
#include "jvm/control.h"
#include "jvm/events.h"
#include "jvm/parks.h"
#include "jvm/reporter.h"

static void JNICALL on_vm_init(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread) {
    (void)thread;
    struct session *session = seat_of(jvmti)->waiting;
    seat_of(jvmti)->waiting = NULL;
    if (session != NULL && !reporter_start(session, (struct vm){jvmti, jni}))
        notice("cannot start a thread, so nothing is recorded; check the limit on threads");
}

/* Each seat gets this event in turn. The first ends them all, so that their delays do not add up. */
static void JNICALL on_vm_death(jvmtiEnv *jvmti, JNIEnv *jni) {
    (void)jni;
    if (seat_of(jvmti) != seats)
        return;
    uint64_t deadline_ns = os_now_ns() + SEAT_PATIENCE_NS;
    for (struct seat *seat = seats; seat < seats + SEAT_COUNT && seat->jvmti != NULL; seat++)
        seat_tell_end(seat, (struct ending){REASON_EXIT, false});
    for (struct seat *seat = seats; seat < seats + SEAT_COUNT && seat->jvmti != NULL; seat++) {
        if (seat->waiting != NULL) /* The JVM gave up before VMInit. */
            session_close_outputs(seat->waiting);
        else if (!seat_await_vacancy(seat, deadline_ns))
            notice("the last report is taking too long to write; exiting without it");
    }
}

static void JNICALL on_data_dump(jvmtiEnv *jvmti) {
    struct buffer error = {0}; /* There is nobody to tell, and the reporter warns of what it cannot write. */
    seat_ask(seat_of(jvmti), (struct request){.reason = REASON_DUMP}, &error);
    buffer_finish(&error);
}

static const jvmtiEventCallbacks callbacks = {
    .VMInit = on_vm_init,
    .VMDeath = on_vm_death,
    .DataDumpRequest = on_data_dump,
    .NativeMethodBind = parks_on_bind,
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
