#include "jvm/probe.h"

#include "base/units.h"
#include "jvm/lock_type.h"

#include <string.h>

bool probe_init(struct probe *probe, struct resolver resolver, bool follows_parks) {
    *probe = (struct probe){
        .resolver = resolver,
        .follows_parks = follows_parks,
        .owners = {.vm = resolver.vm, .hotspot = resolver.hotspot, .threads = resolver.threads},
        .pauses = {.divisor = 400, .allowance_ns = 20 * MILLISECOND},
        .frames = memory_take(NULL, LONGEST_CHAIN * (resolver.depth + 1) * sizeof(jvmtiFrameInfo), MEMORY_ESSENTIAL),
        .stack = memory_take(NULL, STACK_BYTES(resolver.depth + 1), MEMORY_ESSENTIAL),
    };
    return probe->frames != NULL && probe->stack != NULL;
}

void probe_free(struct probe *probe) {
    owners_free(&probe->owners);
    memory_give(probe->frames);
    memory_give(probe->stack);
}

static void charge_pause(struct probe *probe, uint64_t pause_ns) {
    pace_spend(&probe->pauses, os_now_ns(), pause_ns);
    atomic_fetch_add(&recorder_counters(probe->resolver.recorder)->pause_ns, pause_ns);
}

bool probe_waiter(struct probe *probe, const struct open_wait *wait, struct waiter *waiter) {
    JNIEnv *jni = probe->resolver.vm.jni;
    const struct wait_handles *handles = watch_lock(wait);
    if (handles == NULL)
        return false;
    *waiter = (struct waiter){*wait, (*jni)->NewLocalRef(jni, handles->thread), (*jni)->NewLocalRef(jni, handles->lock),
                              *handles};
    watch_unlock(wait);
    return waiter->thread != NULL;
}

jthread probe_ask_owner(struct probe *probe, jobject monitor) {
    uint64_t start_ns = os_now_ns();
    if (monitor == NULL || !owners_may_ask_jvmti(probe->resolver.feature_version) ||
        !pace_allows_finishing(&probe->pauses, start_ns))
        return NULL;
    jthread owner = owners_ask_jvmti(probe->resolver.vm, monitor);
    charge_pause(probe, os_now_ns() - start_ns);
    return owner;
}

jthread probe_owner(struct probe *probe, const struct waiter *waiter) {
    JNIEnv *jni = probe->resolver.vm.jni;
    jthread owner = lock_type_of(waiter->wait.key)->owner(probe, waiter);
    /* A waiter owns its lock a moment before its wait is closed. Once it is over, the monitor may be another's. */
    return owner == NULL || (*jni)->IsSameObject(jni, owner, waiter->thread) || !watch_still_open(&waiter->wait)
               ? NULL
               : owner;
}

/* On 8, GetStackTrace and GetThreadState use a thread that may be exiting with nothing to keep it alive. The list form
 * looks it up inside the safepoint. */
static void read_stack_on_8(jvmtiEnv *jvmti, jthread thread, size_t skip, size_t wanted, struct raw_stack *raw) {
    jvmtiStackInfo *info = NULL;
    if ((*jvmti)->GetThreadListStackTraces(jvmti, 1, &thread, (jint)(skip + wanted), &info) != JVMTI_ERROR_NONE)
        return;
    raw->count = (size_t)excess_u64((uint64_t)info->frame_count, skip);
    raw->state = info->state;
    if (raw->count > 0)
        memcpy(raw->frames, info->frame_buffer + skip, raw->count * sizeof *raw->frames);
    vm_free(jvmti, info);
}

static struct raw_stack read_stack(struct probe *probe, jthread thread, size_t skip, size_t room) {
    jvmtiEnv *jvmti = probe->resolver.vm.jvmti;
    size_t wanted = probe->resolver.depth + 1;
    struct raw_stack raw = {.frames = probe->frames + room * wanted};
    jint count = 0;
    if (probe->resolver.feature_version == 8)
        read_stack_on_8(jvmti, thread, skip, wanted, &raw);
    else if ((*jvmti)->GetThreadState(jvmti, thread, &raw.state) == JVMTI_ERROR_NONE &&
             (*jvmti)->GetStackTrace(jvmti, thread, (jint)skip, (jint)wanted, raw.frames, &count) == JVMTI_ERROR_NONE)
        raw.count = (size_t)count;
    return raw;
}

/* With virtual threads about, looking at one thread can hold up all mounting and unmounting. */
static bool stops_one_thread_only(const struct probe *probe) {
    return probe->resolver.feature_version >= FIRST_WITH_HANDSHAKES &&
           !threads_any_virtual(probe->resolver.threads, probe->resolver.vm);
}

struct raw_stack probe_stack(struct probe *probe, jthread thread, size_t skip, size_t room) {
    uint64_t start_ns = os_now_ns();
    if (!pace_allows_finishing(&probe->pauses, start_ns))
        return (struct raw_stack){0};
    uint64_t cpu_ns = os_thread_cpu_ns();
    struct raw_stack raw = read_stack(probe, thread, skip, room);
    uint64_t pause_ns = os_now_ns() - start_ns;
    /* A handshake can wait milliseconds for a thread that has no CPU, and pauses nobody meanwhile. The pause is the
     * walk, which either this thread did or the other, at less than a microsecond a frame. */
    if (stops_one_thread_only(probe))
        pause_ns = min_u64(pause_ns, max_u64(os_thread_cpu_ns() - cpu_ns, raw.count * MICROSECOND));
    charge_pause(probe, pause_ns);
    return raw;
}

jvmtiStackInfo *probe_stacks(struct probe *probe, const jthread *threads, size_t count) {
    jvmtiEnv *jvmti = probe->resolver.vm.jvmti;
    jvmtiStackInfo *stacks = NULL;
    uint64_t start_ns = os_now_ns();
    if (!pace_allows_finishing(&probe->pauses, start_ns))
        return NULL;
    jvmtiError result =
        (*jvmti)->GetThreadListStackTraces(jvmti, (jint)count, threads, (jint)probe->resolver.depth + 1, &stacks);
    charge_pause(probe, os_now_ns() - start_ns);
    return result == JVMTI_ERROR_NONE ? stacks : NULL;
}

void probe_keep_stack(struct probe *probe, const struct open_wait *wait) {
    bool pauses = !stops_one_thread_only(probe); /* That thread waits anyway. */
    struct waiter waiter = {0};
    struct raw_stack raw = {0};
    if (pauses && !pace_allows_finishing(&probe->pauses, os_now_ns()))
        return;
    if (wait->stack_skipped && wait->key->label != LABEL_OVERFLOW && probe_waiter(probe, wait, &waiter))
        raw = (pauses ? probe_stack : read_stack)(probe, waiter.thread, waiter.handles.skip, 0);
    vm_forget(probe->resolver.vm, waiter.thread);
    vm_forget(probe->resolver.vm, waiter.lock);
    if (watch_still_open(wait)) /* So the frames are this wait's, and still live. */
        watch_keep_stack(wait, frames_intern(&probe->resolver, raw, wait->key->frame));
}

enum thread_state probe_state(const struct raw_stack *raw) {
    jint state = raw->state;
    if (state & JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER)
        return STATE_BLOCKED;
    if (state & JVMTI_THREAD_STATE_SLEEPING)
        return STATE_SLEEPING;
    if (state & JVMTI_THREAD_STATE_PARKED)
        return STATE_PARKED;
    if (state & JVMTI_THREAD_STATE_WAITING)
        return STATE_WAITING;
    return state & JVMTI_THREAD_STATE_IN_NATIVE ? STATE_NATIVE : STATE_RUNNING;
}
