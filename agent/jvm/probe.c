#include "jvm/probe.h"

#include "base/units.h"

bool probe_init(struct probe *probe, struct resolver resolver, int feature_version) {
    *probe = (struct probe){
        .resolver = resolver,
        .feature_version = feature_version,
        .management = management_create(resolver.vm, feature_version),
        .pauses = {.divisor = 400, .allowance_ns = 20 * MILLISECOND},
        .frames = memory_take(NULL, LONGEST_CHAIN * (resolver.depth + 1) * sizeof(jvmtiFrameInfo), MEMORY_ESSENTIAL),
        .stack = memory_take(NULL, STACK_BYTES(resolver.depth + 1), MEMORY_ESSENTIAL),
    };
    return probe->management != NULL && probe->frames != NULL && probe->stack != NULL;
}

void probe_free(struct probe *probe) {
    management_destroy(probe->management);
    memory_give(probe->frames);
    memory_give(probe->stack);
}

static void charge_pause(struct probe *probe, uint64_t pause_ns) {
    pace_spend(&probe->pauses, os_now_ns(), pause_ns);
    atomic_fetch_add(&probe->resolver.recorder->pause_ns, pause_ns);
}

void probe_prepare(struct probe *probe) {
    /* On 17, GetObjectMonitorUsage crashes if the owner has exited while holding a monitor that it entered through
     * JNI. 8, 11, 21 and 25 survive; the versions between are not trusted. */
    bool jvmti_is_safe = probe->feature_version <= 11 || probe->feature_version >= 21;
    enum management_status status = probe->management_status = management_prepare(probe->management);
    probe->source = status == MANAGEMENT_READY ? OWNERS_FROM_MANAGEMENT
                    : jvmti_is_safe            ? OWNERS_FROM_JVMTI
                                               : OWNERS_UNAVAILABLE;
    if (probe->source != OWNERS_UNAVAILABLE)
        return;
    struct recorder *recorder = probe->resolver.recorder;
    if (status == MANAGEMENT_HEAP_FULL)
        atomic_fetch_add(&recorder->full_heap_samples, 1);
    else
        recorder->holders = status == MANAGEMENT_DENIED ? HOLDERS_DENIED : HOLDERS_NO_MANAGEMENT;
}

bool probe_waiter(struct probe *probe, const struct open_wait *wait, struct waiter *waiter) {
    JNIEnv *jni = probe->resolver.vm.jni;
    if (!watch_hold(wait))
        return false;
    *waiter = (struct waiter){*wait, (*jni)->NewLocalRef(jni, wait->slot->thread),
                              (*jni)->NewLocalRef(jni, wait->slot->lock)};
    slot_release(wait->slot);
    return waiter->thread != NULL;
}

static jthread owner_from_jvmti(struct probe *probe, const struct waiter *waiter) {
    struct vm vm = probe->resolver.vm;
    jvmtiMonitorUsage usage;
    uint64_t start_ns = os_now_ns();
    if (!pace_allows_finishing(&probe->pauses, start_ns))
        return NULL;
    jvmtiError result = (*vm.jvmti)->GetObjectMonitorUsage(vm.jvmti, waiter->lock, &usage);
    charge_pause(probe, os_now_ns() - start_ns);
    if (result != JVMTI_ERROR_NONE)
        return NULL;
    for (jint i = 0; i < usage.waiter_count; i++)
        vm_forget(vm, usage.waiters[i]);
    for (jint i = 0; i < usage.notify_waiter_count; i++)
        vm_forget(vm, usage.notify_waiters[i]);
    vm_free(vm.jvmti, usage.waiters);
    vm_free(vm.jvmti, usage.notify_waiters);
    /* From 23 on, a monitor that a virtual thread owns looks free. */
    if (usage.owner == NULL && probe->feature_version >= 23 && probe->management_status == MANAGEMENT_VIRTUAL_THREADS &&
        watch_still_open(&waiter->wait))
        atomic_fetch_add(&probe->resolver.recorder->virtual_owner_samples, 1);
    return usage.owner;
}

jthread probe_owner(struct probe *probe, const struct waiter *waiter) {
    JNIEnv *jni = probe->resolver.vm.jni;
    struct awaited_lock lock;
    jthread owner = NULL;
    if (probe->source == OWNERS_FROM_JVMTI && waiter->lock != NULL)
        owner = owner_from_jvmti(probe, waiter);
    else if (probe->source == OWNERS_FROM_MANAGEMENT && management_inspect(probe->management, waiter->thread, &lock) &&
             lock.instance == waiter->wait.instance)
        owner = lock.owner;
    /* A waiter owns its lock a moment before its wait is closed. */
    return owner != NULL && (*jni)->IsSameObject(jni, owner, waiter->thread) ? NULL : owner;
}

static struct raw_stack read_stack(struct probe *probe, jthread thread, size_t skip, size_t room) {
    jvmtiEnv *jvmti = probe->resolver.vm.jvmti;
    jvmtiFrameInfo *frames = probe->frames + room * (probe->resolver.depth + 1);
    jint count = 0;
    jvmtiError result =
        (*jvmti)->GetStackTrace(jvmti, thread, (jint)skip, (jint)probe->resolver.depth + 1, frames, &count);
    return (struct raw_stack){frames, result == JVMTI_ERROR_NONE ? (size_t)count : 0};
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
    if (probe->feature_version >= FIRST_WITH_HANDSHAKES)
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
    struct vm vm = probe->resolver.vm;
    bool pauses = probe->feature_version < FIRST_WITH_HANDSHAKES; /* A handshake stops a thread that waits anyway. */
    if ((pauses && !pace_allows_finishing(&probe->pauses, os_now_ns())) || !watch_hold(wait))
        return;
    bool needed = wait->slot->wait.stack_skipped && wait->site != probe->resolver.recorder->overflow;
    jthread thread = needed ? (*vm.jni)->NewLocalRef(vm.jni, wait->slot->thread) : NULL;
    size_t skip = wait->slot->skip;
    slot_release(wait->slot);
    struct raw_stack raw = {0};
    if (thread != NULL)
        raw = pauses ? probe_stack(probe, thread, skip, 0) : read_stack(probe, thread, skip, 0);
    vm_forget(vm, thread);
    if (watch_still_open(wait)) /* So the frames are this wait's, and still live. */
        watch_keep_stack(wait, frames_intern(&probe->resolver, raw, wait->site->key->frame));
}

enum thread_state probe_state(struct probe *probe, jthread thread) {
    jvmtiEnv *jvmti = probe->resolver.vm.jvmti;
    jint state = 0;
    (*jvmti)->GetThreadState(jvmti, thread, &state);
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
