#include "jvm/probe.h"

#include "base/units.h"
#include "jvm/parks.h"

#include <string.h>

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
    if (probe->thread_class != NULL)
        (*probe->resolver.vm.jni)->DeleteGlobalRef(probe->resolver.vm.jni, probe->thread_class);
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
    if (waiter->wait.site->key->kind != KIND_MONITOR)
        owner = parks_owner(probe->resolver.vm, waiter->lock);
    else if (probe->source == OWNERS_FROM_JVMTI && waiter->lock != NULL)
        owner = owner_from_jvmti(probe, waiter);
    else if (probe->source == OWNERS_FROM_MANAGEMENT && management_inspect(probe->management, waiter->thread, &lock) &&
             lock.instance == waiter->wait.instance)
        owner = lock.owner;
    /* A waiter owns its lock a moment before its wait is closed. */
    return owner != NULL && (*jni)->IsSameObject(jni, owner, waiter->thread) ? NULL : owner;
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
    if (probe->feature_version == 8)
        read_stack_on_8(jvmti, thread, skip, wanted, &raw);
    else if ((*jvmti)->GetThreadState(jvmti, thread, &raw.state) == JVMTI_ERROR_NONE &&
             (*jvmti)->GetStackTrace(jvmti, thread, (jint)skip, (jint)wanted, raw.frames, &count) == JVMTI_ERROR_NONE)
        raw.count = (size_t)count;
    return raw;
}

/* With virtual threads about, looking at one thread can hold up all mounting and unmounting. */
static bool stops_one_thread_only(const struct probe *probe) {
    return probe->feature_version >= FIRST_WITH_HANDSHAKES && probe->management_status != MANAGEMENT_VIRTUAL_THREADS;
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
    struct vm vm = probe->resolver.vm;
    bool pauses = !stops_one_thread_only(probe); /* That thread waits anyway. */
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

enum thread_state probe_glance(struct probe *probe, jthread thread) {
    static const enum thread_state by_ordinal[] = {STATE_RUNNING, STATE_RUNNING, STATE_BLOCKED, STATE_WAITING,
                                                   STATE_WAITING};
    struct vm vm = probe->resolver.vm;
    if (probe->thread_class == NULL) {
        probe->get_state = vm_find_method(vm, "java/lang/Thread", "getState", "()Ljava/lang/Thread$State;");
        probe->ordinal = vm_find_method(vm, "java/lang/Enum", "ordinal", "()I");
        probe->thread_class = (*vm.jni)->NewGlobalRef(vm.jni, vm_find_class(vm, "java/lang/Thread"));
    }
    if (probe->thread_class == NULL || probe->get_state == NULL || probe->ordinal == NULL)
        return STATE_RUNNING;
    jobject state = (*vm.jni)->CallNonvirtualObjectMethod(vm.jni, thread, probe->thread_class, probe->get_state);
    if (vm_threw(vm) || state == NULL)
        return STATE_RUNNING;
    size_t ordinal = (size_t)(*vm.jni)->CallIntMethod(vm.jni, state, probe->ordinal);
    bool known = !vm_threw(vm) && ordinal < COUNT_OF(by_ordinal);
    vm_forget(vm, state);
    return known ? by_ordinal[ordinal] : STATE_RUNNING;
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
