#include "jvm/inspector.h"

#include "base/units.h"
#include "jvm/lock_type.h"

#include <string.h>

bool inspector_init(struct inspector *inspector, struct resolver resolver, bool follows_parks) {
    *inspector = (struct inspector){
        .resolver = resolver,
        .follows_parks = follows_parks,
        .owners = {.vm = resolver.vm, .hotspot = resolver.hotspot, .threads = resolver.threads},
        .frames = memory_take(NULL, LONGEST_CHAIN * (resolver.depth + 1) * sizeof(jvmtiFrameInfo), MEMORY_ESSENTIAL),
        .whole = memory_take(NULL, STACK_BYTES(resolver.depth + 1), MEMORY_ESSENTIAL),
        .stack = memory_take(NULL, STACK_BYTES(resolver.depth + 1), MEMORY_ESSENTIAL),
    };
    return inspector->frames != NULL && inspector->stack != NULL && inspector->whole != NULL;
}

void inspector_free(struct inspector *inspector) {
    owners_free(&inspector->owners);
    memory_give(inspector->frames);
    memory_give(inspector->stack);
    memory_give(inspector->whole);
    for (size_t i = 0; i < RECENT_OWNERS; i++)
        vm_point_weakly(inspector->resolver.vm, &inspector->virtual_owners[i].thread, NULL);
}

void inspector_charge_pause(struct inspector *inspector, uint64_t pause_ns) {
    time_budget_spend(inspector->pauses, os_now_ns(), pause_ns);
    struct counters *counters = recorder_counters(inspector->resolver.recorder);
    uint64_t longest_ns = counters->longest_pause_ns;
    while (longest_ns < pause_ns && !atomic_compare_exchange_weak(&counters->longest_pause_ns, &longest_ns, pause_ns))
        continue;
    inspector->paused_ns += pause_ns;
    counters->pause_ns += pause_ns;
}

/* A call that has queued behind a collection did not cause that pause. */
static uint64_t paused_since(const struct inspector *inspector, uint64_t start_ns) {
    uint64_t now_ns = os_now_ns();
    return excess_u64(now_ns - start_ns, recorder_gc_between(inspector->resolver.recorder, start_ns, now_ns));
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

jthread inspector_ask_owner(struct inspector *inspector, const struct open_wait *wait) {
    struct waiter waiter;
    if (!owners_may_ask_jvmti(inspector->resolver.feature_version) || !inspector_waiter(inspector, wait, &waiter))
        return NULL;
    uint64_t start_ns = os_now_ns();
    if (waiter.lock == NULL || !time_budget_allows_finishing(inspector->pauses, start_ns))
        return NULL;
    jthread owner = owners_ask_jvmti(inspector->resolver.vm, waiter.lock);
    inspector_charge_pause(inspector, paused_since(inspector, start_ns));
    return owner;
}

enum owner_status inspector_owner(struct inspector *inspector, const struct open_wait *wait, jthread *owner) {
    enum owner_status status = lock_type_of(wait->key)->owner(inspector, wait, owner);
    /* A waiter owns its lock a moment before its wait is closed. */
    return status == OWNER_FOUND &&
                   threads_id(inspector->resolver.threads, inspector->resolver.vm, *owner) == wait->thread_id
               ? OWNER_CHANGED
               : status;
}

/* On 8, GetStackTrace and GetThreadState use a thread that may be exiting with nothing to keep it alive. The list form
 * looks it up inside the safepoint. On 21 they can miss that a virtual thread has begun to unmount, for want of a
 * memory fence. The list form holds up all mounting, and that has one. */
static void read_as_list(jvmtiEnv *jvmti, jthread thread, size_t skip, size_t wanted, struct raw_stack *raw) {
    jvmtiStackInfo *info = NULL;
    if ((*jvmti)->GetThreadListStackTraces(jvmti, 1, &thread, (jint)(skip + wanted), &info) != JVMTI_ERROR_NONE)
        return;
    raw->count = (size_t)excess_u64((uint64_t)info->frame_count, skip);
    raw->state = info->state;
    if (raw->count > 0)
        memcpy(raw->frames, info->frame_buffer + skip, raw->count * sizeof *raw->frames);
    vm_free(jvmti, info);
}

struct raw_stack inspector_read_stack(struct inspector *inspector, jthread thread, size_t skip, size_t room) {
    const struct resolver *resolver = &inspector->resolver;
    jvmtiEnv *jvmti = resolver->vm.jvmti;
    size_t wanted = resolver->depth + 1;
    struct raw_stack raw = {.frames = inspector->frames + room * wanted};
    jint count = 0;
    if (resolver->feature_version == 8) {
        read_as_list(jvmti, thread, skip, wanted, &raw);
    } else if (resolver->feature_version < FIRST_WITHOUT_PINNING &&
               threads_is_virtual(resolver->threads, resolver->vm, thread)) {
        read_as_list(jvmti, thread, skip, wanted, &raw);
        if (raw.state == 0) /* It gives none for a thread that has ended. */
            raw.state = threads_state(resolver->threads, resolver->vm, thread);
    } else if ((*jvmti)->GetThreadState(jvmti, thread, &raw.state) == JVMTI_ERROR_NONE &&
               (*jvmti)->GetStackTrace(jvmti, thread, (jint)skip, (jint)wanted, raw.frames, &count) ==
                   JVMTI_ERROR_NONE) {
        raw.count = (size_t)count;
    }
    return raw;
}

/* With virtual threads about, looking at a platform thread holds up all mounting and unmounting. Up to JDK 23, so does
 * looking at a virtual one. thread is NULL if it is not known. */
static bool stops_one_thread_only(const struct inspector *inspector, jthread thread) {
    const struct resolver *resolver = &inspector->resolver;
    if (thread == NULL || !threads_is_virtual(resolver->threads, resolver->vm, thread))
        return resolver->feature_version >= FIRST_WITH_HANDSHAKES &&
               !threads_any_virtual(resolver->threads, resolver->vm);
    return resolver->feature_version >= FIRST_WITHOUT_PINNING;
}

struct raw_stack inspector_stack(struct inspector *inspector, jthread thread, size_t skip, size_t room) {
    uint64_t start_ns = os_now_ns();
    if (!inspector->overdraws && !time_budget_allows_finishing(inspector->pauses, start_ns))
        return (struct raw_stack){0};
    bool alone = stops_one_thread_only(inspector, thread);
    uint64_t cpu_ns = os_thread_cpu_ns();
    struct raw_stack raw = inspector_read_stack(inspector, thread, skip, room);
    uint64_t pause_ns = paused_since(inspector, start_ns);
    /* A handshake can wait milliseconds for a thread that has no CPU, and pauses nobody meanwhile. The pause is the
     * walk, which either this thread did or the other, at less than a microsecond a frame. */
    if (alone)
        pause_ns = min_u64(pause_ns, max_u64(os_thread_cpu_ns() - cpu_ns, raw.count * MICROSECOND));
    inspector_charge_pause(inspector, pause_ns);
    return raw;
}

jvmtiStackInfo *inspector_stacks(struct inspector *inspector, const jthread *threads, size_t count) {
    jvmtiEnv *jvmti = inspector->resolver.vm.jvmti;
    jvmtiStackInfo *stacks = NULL;
    uint64_t start_ns = os_now_ns();
    jvmtiError result =
        (*jvmti)->GetThreadListStackTraces(jvmti, (jint)count, threads, (jint)inspector->resolver.depth + 1, &stacks);
    inspector_charge_pause(inspector, paused_since(inspector, start_ns));
    return result == JVMTI_ERROR_NONE ? stacks : NULL;
}

/* On JDK 21, a virtual thread that has unmounted has more frames above its site than it had in the Unmount event. */
static struct raw_stack read_from_site(struct inspector *inspector, const struct waiter *waiter, bool pauses) {
    enum { MOST_ADDED = 4 };
    for (size_t skip = waiter->handles.skip, added; skip <= waiter->handles.skip + MOST_ADDED; skip += added) {
        struct raw_stack raw = (pauses ? inspector_stack : inspector_read_stack)(inspector, waiter->thread, skip, 0);
        added = 0;
        while (waiter->wait.key->kind != KIND_MONITOR && added < raw.count && added <= MOST_ADDED &&
               frames_resolve(&inspector->resolver, raw.frames[added], MEMORY_DETAIL) != waiter->wait.key->frame)
            added++;
        if (added == 0)
            return raw;
    }
    return (struct raw_stack){0};
}

void inspector_keep_stack(struct inspector *inspector, const struct open_wait *wait) {
    bool pauses = !stops_one_thread_only(inspector, NULL); /* That thread waits anyway. */
    struct waiter waiter = {0};
    struct raw_stack raw = {0};
    if (pauses && !time_budget_allows_finishing(inspector->pauses, os_now_ns()))
        return;
    if (wait->stack_skipped && wait->key->label != LABEL_OVERFLOW && inspector_waiter(inspector, wait, &waiter))
        raw = read_from_site(inspector, &waiter, pauses);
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
