/* Where the JVM enters the library, and the events of the VM's own life. */
#include "base/notice.h"
#include "base/output.h"
#include "base/units.h"
#include "jvm/events.h"
#include "jvm/reporter.h"

static void JNICALL on_vm_init(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread) {
    (void)thread;
    struct session *session = seat_of(jvmti)->waiting;
    seat_of(jvmti)->waiting = NULL;
    if (session != NULL && !reporter_start(session, (struct vm){jvmti, jni}))
        notice("cannot start a thread, so nothing is recorded; check the limit on threads");
}

static void JNICALL on_vm_death(jvmtiEnv *jvmti, JNIEnv *jni) {
    (void)jni;
    struct seat *seat = seat_of(jvmti);
    if (seat->waiting != NULL) /* The JVM gave up before VMInit. */
        session_close_outputs(seat->waiting);
    else if (!seat_ask_end(seat, REASON_EXIT))
        notice("the last report is taking too long to write; exiting without it");
}

static void JNICALL on_data_dump(jvmtiEnv *jvmti) {
    seat_ask_dump(seat_of(jvmti));
}

static const jvmtiEventCallbacks callbacks = {
    .VMInit = on_vm_init,
    .VMDeath = on_vm_death,
    .DataDumpRequest = on_data_dump,
    .MonitorContendedEnter = events_contended_enter,
    .MonitorContendedEntered = events_contended_entered,
};

static bool follow_vm(jvmtiEnv *jvmti, struct buffer *error) {
    static const jvmtiEvent events[] = {JVMTI_EVENT_VM_INIT, JVMTI_EVENT_VM_DEATH, JVMTI_EVENT_DATA_DUMP_REQUEST};
    for (size_t i = 0; i < COUNT_OF(events); i++) {
        jvmtiError result = (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, events[i], NULL);
        if (result != JVMTI_ERROR_NONE) {
            buffer_format(error, "the JVM refused event %d (JVMTI error %d)", events[i], result);
            return false;
        }
    }
    return true;
}

static struct session *new_session(JavaVM *java, struct options *options, struct buffer *error) {
    struct seat *seat = seat_take(java, &callbacks, error);
    if (seat == NULL)
        return NULL;
    struct session *session = follow_vm(seat->jvmti, error) ? session_create(seat, options, error) : NULL;
    if (session == NULL)
        seat_vacate(seat);
    return session;
}

static bool load(JavaVM *java, struct options *options, struct buffer *error) {
    if (options->help) {
        struct output output;
        options_help(output_open(&output, OUTPUT_STDOUT, false));
        output_close(&output);
        return true;
    }
    struct session *session = new_session(java, options, error);
    if (session != NULL)
        session->seat->waiting = session;
    return session != NULL;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): jvmti.h declares it so. */
JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *java, char *text, void *reserved) {
    (void)reserved;
    struct options options;
    struct buffer error = {0};
    options_init(&options);
    bool loaded = options_parse(&options, text, &error) && load(java, &options, &error);
    if (!loaded)
        notice("%s", buffer_string(&error));
    buffer_finish(&error);
    options_free(&options);
    return loaded ? JNI_OK : JNI_ERR;
}
