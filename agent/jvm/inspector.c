#include "jvm/inspector.h"

#include "base/units.h"
#include "jvm/lock_type.h"

#include <string.h>

bool inspector_init(struct inspector *inspector, struct resolver resolver, bool follows_parks) {
    *inspector = (struct inspector){
        .resolver = resolver,
        .follows_parks = follows_parks,
        .owners = {.vm = resolver.vm, .hotspot = resolver.hotspot, .threads = resolver.threads},
        .pauses = {.divisor = 400, .allowance_ns = 20 * MILLISECOND},
        .frames = memory_take(NULL, LONGEST_CHAIN * (resolver.depth + 1) * sizeof(jvmtiFrameInfo), MEMORY_ESSENTIAL),
        .stack = memory_take(NULL, STACK_BYTES(resolver.depth + 1), MEMORY_ESSENTIAL),
    };
    return inspector->frames != NULL && inspector->stack != NULL;
}

void inspector_free(struct inspector *inspector) {
    owners_free(&inspector->owners);
    memory_give(inspector->frames);
    memory_give(inspector->stack);
}

static void charge_pause(struct inspector *inspector, uint64_t pause_ns) {
    time_budget_spend(&inspector->pauses, os_now_ns(), pause_ns);
    atomic_fetch_add(&recorder_counters(inspector->resolver.recorder)->pause_ns, pause_ns);
}

bool inspector_waiter(struct inspector *inspector, const struct open_wait *wait, struct waiter *waiter) {
    JNIEnv *jni = inspector->resolver.vm.jni;
    const struct wait_handles *handles = open_wait_lock(wait);
    if (handles == NULL)
        return false;
    *waiter = (struct waiter){*wait, (*jni)->NewLocalRef(jni, handles->thread), (*jni)->NewLocalRef(jni, handles->lock),
                              *handles};
    open_wait_unlock(wait);
    return waiter->thread != NULL;
}

jthread inspector_ask_owner(struct inspector *inspector, jobject monitor) {
    uint64_t start_ns = os_now_ns();
    if (monitor == NULL || !owners_may_ask_jvmti(inspector->resolver.feature_version) ||
        !time_budget_allows_finishing(&inspector->pauses, start_ns))
        return NULL;
    jthread owner = owners_ask_jvmti(inspector->resolver.vm, monitor);
    charge_pause(inspector, os_now_ns() - start_ns);
    return owner;
}

jthread inspector_owner(struct inspector *inspector, const struct waiter *waiter) {
    JNIEnv *jni = inspector->resolver.vm.jni;
    jthread owner = lock_type_of(waiter->wait.key)->owner(inspector, waiter);
    /* A waiter owns its lock a moment before its wait is closed. Once it is over, the monitor may be another's. */
    return owner == NULL || (*jni)->IsSameObject(jni, owner, waiter->thread) || !open_wait_still_open(&waiter->wait)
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

static struct raw_stack read_stack(struct inspector *inspector, jthread thread, size_t skip, size_t room) {
    jvmtiEnv *jvmti = inspector->resolver.vm.jvmti;
    size_t wanted = inspector->resolver.depth + 1;
    struct raw_stack raw = {.frames = inspector->frames + room * wanted};
    jint count = 0;
    if (inspector->resolver.feature_version == 8)
        read_stack_on_8(jvmti, thread, skip, wanted, &raw);
    else if ((*jvmti)->GetThreadState(jvmti, thread, &raw.state) == JVMTI_ERROR_NONE &&
             (*jvmti)->GetStackTrace(jvmti, thread, (jint)skip, (jint)wanted, raw.frames, &count) == JVMTI_ERROR_NONE)
        raw.count = (size_t)count;
    return raw;
}

/* With virtual threads about, looking at one thread can hold up all mounting and unmounting. */
static bool stops_one_thread_only(const struct inspector *inspector) {
    return inspector->resolver.feature_version >= FIRST_WITH_HANDSHAKES &&
           !threads_any_virtual(inspector->resolver.threads, inspector->resolver.vm);
}

struct raw_stack inspector_stack(struct inspector *inspector, jthread thread, size_t skip, size_t room) {
    uint64_t start_ns = os_now_ns();
    if (!time_budget_allows_finishing(&inspector->pauses, start_ns))
        return (struct raw_stack){0};
    uint64_t cpu_ns = os_thread_cpu_ns();
    struct raw_stack raw = read_stack(inspector, thread, skip, room);
    uint64_t pause_ns = os_now_ns() - start_ns;
    /* A handshake can wait milliseconds for a thread that has no CPU, and pauses nobody meanwhile. The pause is the
     * walk, which either this thread did or the other, at less than a microsecond a frame. */
    if (stops_one_thread_only(inspector))
        pause_ns = min_u64(pause_ns, max_u64(os_thread_cpu_ns() - cpu_ns, raw.count * MICROSECOND));
    charge_pause(inspector, pause_ns);
    return raw;
}

jvmtiStackInfo *inspector_stacks(struct inspector *inspector, const jthread *threads, size_t count) {
    jvmtiEnv *jvmti = inspector->resolver.vm.jvmti;
    jvmtiStackInfo *stacks = NULL;
    uint64_t start_ns = os_now_ns();
    if (!time_budget_allows_finishing(&inspector->pauses, start_ns))
        return NULL;
    jvmtiError result =
        (*jvmti)->GetThreadListStackTraces(jvmti, (jint)count, threads, (jint)inspector->resolver.depth + 1, &stacks);
    charge_pause(inspector, os_now_ns() - start_ns);
    return result == JVMTI_ERROR_NONE ? stacks : NULL;
}

void inspector_keep_stack(struct inspector *inspector, const struct open_wait *wait) {
    bool pauses = !stops_one_thread_only(inspector); /* That thread waits anyway. */
    struct waiter waiter = {0};
    struct raw_stack raw = {0};
    if (pauses && !time_budget_allows_finishing(&inspector->pauses, os_now_ns()))
        return;
    if (wait->stack_skipped && wait->key->label != LABEL_OVERFLOW && inspector_waiter(inspector, wait, &waiter))
        raw = (pauses ? inspector_stack : read_stack)(inspector, waiter.thread, waiter.handles.skip, 0);
    vm_forget(inspector->resolver.vm, waiter.thread);
    vm_forget(inspector->resolver.vm, waiter.lock);
    if (open_wait_still_open(wait)) /* So the frames are this wait's, and still live. */
        open_wait_keep_stack(wait, frames_intern(&inspector->resolver, raw, wait->key->frame));
}

enum thread_state inspector_state(const struct raw_stack *raw) {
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
