/* Times another agent's monitor callbacks from outside. Load it with "=start" before that agent and with "=stop" after
 * it: HotSpot calls environments in the order they were made. "=empty" is an agent whose callbacks do nothing, and
 * "=stack" one whose Enter only takes a stack. */
#include "base/os.h"
#include "base/units.h"

#include <inttypes.h>
#include <jvmti.h>
#include <stdatomic.h>
#include <string.h>

enum { BIN_NS = 2, BINS = 65536, DEPTH = 129 };

/* A longer call lost its CPU, which says nothing of the callback. It counts for the median but not the mean. */
#define DESCHEDULED_NS (500 * MICROSECOND)

struct timings {
    _Atomic uint64_t bins[BINS];
    _Atomic uint64_t count, sum_ns;
};

static struct timings enter, entered;
static _Thread_local uint64_t started_ns;

static void record(struct timings *timings) {
    uint64_t elapsed_ns = os_now_ns() - started_ns;
    timings->bins[min_u64(elapsed_ns / BIN_NS, BINS - 1)]++;
    if (elapsed_ns < DESCHEDULED_NS) {
        timings->count++;
        timings->sum_ns += elapsed_ns;
    }
}

#define CALLBACK(name, action)                                                                \
    static void JNICALL name(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jobject monitor) { \
        (void)jvmti, (void)jni, (void)thread, (void)monitor;                                  \
        action;                                                                               \
    }

CALLBACK(on_nothing, (void)0)
CALLBACK(on_stack, (*jvmti)->GetStackTrace(jvmti, NULL, 0, DEPTH, (jvmtiFrameInfo[DEPTH]){{0}}, &(jint){0}))
CALLBACK(on_start, started_ns = os_now_ns())
CALLBACK(on_enter_stop, record(&enter))
CALLBACK(on_entered_stop, record(&entered))

static void print(const char *name, const struct timings *timings) {
    uint64_t all = 0, seen = 0, bin = 0;
    for (size_t i = 0; i < BINS; i++)
        all += timings->bins[i];
    for (uint64_t percent = 1; percent < 100; percent++) {
        for (; seen + timings->bins[bin] < all * percent / 100; bin++)
            seen += timings->bins[bin];
        printf("%s_p%" PRIu64 "_ns=%" PRIu64 " ", name, percent, bin * BIN_NS + 1);
    }
    printf("%s_calls=%" PRIu64 " %s_mean_ns=%" PRIu64 "\n", name, all, name,
           timings->sum_ns / max_u64(timings->count, 1));
}

static void JNICALL on_death(jvmtiEnv *jvmti, JNIEnv *jni) {
    (void)jvmti, (void)jni;
    print("enter", &enter);
    print("entered", &entered);
    fflush(stdout);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *java, char *role, void *reserved) {
    (void)reserved;
    jvmtiEnv *jvmti = NULL;
    if (role == NULL || (*java)->GetEnv(java, (void **)&jvmti, JVMTI_VERSION_1_2) != JNI_OK)
        return JNI_ERR;
    bool start = strcmp(role, "start") == 0, stop = strcmp(role, "stop") == 0;
    jvmtiCapabilities capabilities = {.can_generate_monitor_events = 1};
    jvmtiEventCallbacks callbacks = {
        .MonitorContendedEnter = start                        ? on_start
                                 : stop                       ? on_enter_stop
                                 : strcmp(role, "stack") == 0 ? on_stack
                                                              : on_nothing,
        .MonitorContendedEntered = start  ? on_start
                                   : stop ? on_entered_stop
                                          : on_nothing,
        .VMDeath = stop ? on_death : NULL,
    };
    static const jvmtiEvent events[] = {JVMTI_EVENT_MONITOR_CONTENDED_ENTER, JVMTI_EVENT_MONITOR_CONTENDED_ENTERED,
                                        JVMTI_EVENT_VM_DEATH};
    bool ready = (*jvmti)->AddCapabilities(jvmti, &capabilities) == JVMTI_ERROR_NONE &&
                 (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks) == JVMTI_ERROR_NONE;
    for (size_t i = 0; i < COUNT_OF(events); i++)
        ready = ready && (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, events[i], NULL) == JVMTI_ERROR_NONE;
    return ready ? JNI_OK : JNI_ERR;
}
