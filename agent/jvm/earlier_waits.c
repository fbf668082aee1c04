#include "jvm/earlier_waits.h"

#include "base/units.h"
#include "jvm/events.h"

/* Stacks taken in one pause. */
enum { BATCH = 128 };

struct stuck_thread {
    jweak thread; /* NULL once it is done with */
    jweak blocker;
    const struct lock_type *type;
    void *token;   /* its own, from before */
    uint64_t wait; /* the token of its wait; 0 until that is opened */
    uint64_t seen_ns;
    jweak lock; /* if the recording before passed it on, with its monitor */
    uintptr_t monitor;
};

/* Of struct stuck_thread, from one recording's sampler to the next's. */
static struct vector *_Atomic passed_on;

static void *token_of(struct vm vm, jthread thread) {
    void *token = NULL;
    return (*vm.jvmti)->GetThreadLocalStorage(vm.jvmti, thread, &token) == JVMTI_ERROR_NONE ? token : NULL;
}

static bool is_in_state(struct inspector *inspector, jthread thread, const struct lock_type *type) {
    return threads_state(inspector->resolver.threads, inspector->resolver.vm, thread) & type->waiting_state;
}

static void note_if_stuck(struct earlier_waits *earlier, struct inspector *inspector, jthread thread,
                          const struct lock_type *type) {
    struct vm vm = inspector->resolver.vm;
    struct contention contention = {.thread = thread};
    struct buffer name = {0};
    bool waits = is_in_state(inspector, thread, type) && type->recognise(inspector, &contention, &name);
    buffer_finish(&name);
    vm_forget(vm, contention.lock);
    void *token = waits ? token_of(vm, thread) : NULL;
    if (!waits || recorder_knows(inspector->resolver.recorder, (uintptr_t)token, os_now_ns()))
        return;
    struct stuck_thread *stuck =
        vector_insert(&earlier->threads, sizeof *stuck, earlier->threads.count, NULL, MEMORY_ESSENTIAL);
    if (stuck != NULL) {
        *stuck = (struct stuck_thread){.type = type, .token = token, .seen_ns = os_now_ns()};
        vm_point_weakly(vm, &stuck->thread, thread);
    }
}

static void release(struct stuck_thread *stuck, struct vm vm) {
    vm_point_weakly(vm, &stuck->thread, NULL);
    vm_point_weakly(vm, &stuck->blocker, NULL);
    vm_point_weakly(vm, &stuck->lock, NULL);
}

/* Takes them over if they are fresh: in the meantime a thread may have gone on to another lock. */
static void take_passed_on(struct earlier_waits *earlier, struct vm vm, struct vector *threads) {
    for (size_t i = 0; threads != NULL && i < threads->count; i++) {
        struct stuck_thread *old = (struct stuck_thread *)threads->items + i;
        jthread thread =
            earlier != NULL && os_now_ns() < old->seen_ns + SECOND ? (*vm.jni)->NewLocalRef(vm.jni, old->thread) : NULL;
        struct stuck_thread *stuck = thread != NULL ? vector_insert(&earlier->threads, sizeof *stuck,
                                                                    earlier->threads.count, NULL, MEMORY_ESSENTIAL)
                                                    : NULL;
        if (stuck != NULL) {
            *stuck = *old;
            stuck->token = token_of(vm, thread);
            stuck->seen_ns = os_now_ns();
        } else {
            release(old, vm);
        }
        vm_forget(vm, thread);
    }
    if (threads != NULL)
        vector_free(threads);
    memory_give(threads);
}

/* Whether a member of a deadlock is among the waits for the first one's lock. */
static bool is_held_for_ever(const struct open_wait *waits, size_t count) {
    for (size_t i = 0; i < count && open_waits_same_lock(waits, &waits[i]); i++)
        if (waits[i].deadlocked)
            return true;
    return false;
}

void earlier_waits_pass_on(struct inspector *inspector, const struct vector *waits) {
    struct vm vm = inspector->resolver.vm;
    struct vector *threads = memory_take(NULL, sizeof *threads, MEMORY_ESSENTIAL);
    bool for_ever = false;
    for (size_t i = 0; threads != NULL && i < waits->count; i++) {
        const struct open_wait *wait = (const struct open_wait *)waits->items + i;
        struct waiter waiter = {0};
        struct stuck_thread *stuck = NULL;
        if (i == 0 || !open_waits_same_lock(wait - 1, wait))
            for_ever = is_held_for_ever(wait, waits->count - i);
        if ((for_ever || wait->earlier || os_now_ns() - wait->start_ns > 100 * MILLISECOND) &&
            inspector_waiter(inspector, wait, &waiter) &&
            threads_is_virtual(inspector->resolver.threads, vm, waiter.thread) &&
            (stuck = vector_insert(threads, sizeof *stuck, threads->count, NULL, MEMORY_ESSENTIAL)) != NULL) {
            *stuck = (struct stuck_thread){
                .type = lock_type_of(wait->key), .seen_ns = os_now_ns(), .monitor = wait->monitor};
            vm_point_weakly(vm, &stuck->thread, waiter.thread);
            vm_point_weakly(vm, &stuck->lock, waiter.lock);
        }
        vm_forget(vm, waiter.thread);
        vm_forget(vm, waiter.lock);
    }
    if (threads != NULL && threads->count == 0) {
        memory_give(threads);
        threads = NULL;
    }
    take_passed_on(NULL, vm, atomic_exchange(&passed_on, threads));
}

void earlier_waits_find(struct earlier_waits *earlier, struct inspector *inspector) {
    struct vm vm = inspector->resolver.vm;
    jint count = 0;
    jthread *threads = NULL;
    if (!vm_push_frame(vm, VM_MANY_REFERENCES))
        return;
    take_passed_on(earlier, vm, atomic_exchange(&passed_on, NULL));
    if ((*vm.jvmti)->GetAllThreads(vm.jvmti, &count, &threads) != JVMTI_ERROR_NONE)
        count = 0;
    for (jint i = 0; i < count; i++) {
        note_if_stuck(earlier, inspector, threads[i], &monitor_type);
        note_if_stuck(earlier, inspector, threads[i], &synchronizer_type);
    }
    vm_free(vm.jvmti, threads);
    vm_pop_frame(vm);
}

/* A thread's next wait would give it a new token; but its next idle park would not. */
static bool is_still_stuck(struct inspector *inspector, const struct stuck_thread *stuck, jthread thread) {
    struct vm vm = inspector->resolver.vm;
    if (thread == NULL || !is_in_state(inspector, thread, stuck->type) || token_of(vm, thread) != stuck->token)
        return false;
    jobject blocker = threads_park_blocker(inspector->resolver.threads, vm, thread);
    bool same = stuck->wait == 0 || (*vm.jni)->IsSameObject(vm.jni, blocker, stuck->blocker);
    vm_forget(vm, blocker);
    return same;
}

static void open_wait(struct inspector *inspector, struct stuck_thread *stuck, const jvmtiStackInfo *info,
                      jthread thread) {
    struct vm vm = inspector->resolver.vm;
    struct raw_stack raw = {info->frame_buffer, (size_t)info->frame_count, info->state};
    struct contention contention = {.type = stuck->type, .thread = thread, .stack = &raw, .seen_ns = stuck->seen_ns};
    struct buffer name = {0};
    /* In this order, so that the lock is this wait's, and the frames are known to be live when they are used. */
    contention.lock = stuck->lock != NULL ? (*vm.jni)->NewLocalRef(vm.jni, stuck->lock) : NULL;
    contention.monitor = stuck->monitor;
    if ((contention.lock != NULL || stuck->type->recognise(inspector, &contention, &name)) &&
        is_still_stuck(inspector, stuck, thread))
        stuck->wait = events_open_wait(&inspector->resolver, &contention, 0);
    vm_point_weakly(vm, &stuck->blocker, threads_park_blocker(inspector->resolver.threads, vm, thread));
    if (stuck->wait == 0)
        vm_point_weakly(vm, &stuck->thread, NULL);
    buffer_finish(&name);
}

/* False if there are no more, or the pause budget is spent. */
static bool open_batch(struct earlier_waits *earlier, struct inspector *inspector) {
    struct vm vm = inspector->resolver.vm;
    struct stuck_thread *all = earlier->threads.items, *batch[BATCH];
    jthread threads[BATCH];
    size_t count = 0;
    for (size_t i = 0; i < earlier->threads.count && count < BATCH; i++)
        if (all[i].wait == 0 && (threads[count] = (*vm.jni)->NewLocalRef(vm.jni, all[i].thread)) != NULL)
            batch[count++] = &all[i];
    jvmtiStackInfo *stacks = count > 0 ? inspector_stacks(inspector, threads, count) : NULL;
    for (size_t i = 0; stacks != NULL && i < count; i++)
        open_wait(inspector, batch[i], &stacks[i], threads[i]);
    vm_free(vm.jvmti, stacks);
    return stacks != NULL;
}

void earlier_waits_poll(struct earlier_waits *earlier, struct inspector *inspector) {
    struct vm vm = inspector->resolver.vm;
    if (earlier->threads.count == 0 || !vm_push_frame(vm, VM_MANY_REFERENCES))
        return;
    while (open_batch(earlier, inspector)) {
    }
    struct stuck_thread *all = earlier->threads.items;
    uint32_t kept = 0;
    uint64_t now_ns = os_now_ns();
    for (size_t i = 0; i < earlier->threads.count; i++) {
        jthread thread = (*vm.jni)->NewLocalRef(vm.jni, all[i].thread);
        bool stuck = is_still_stuck(inspector, &all[i], thread);
        vm_forget(vm, thread);
        if (stuck && all[i].wait != 0)
            all[i].seen_ns = now_ns;
        if (all[i].wait != 0)
            recorder_extend(inspector->resolver.recorder, all[i].wait, all[i].seen_ns, !stuck);
        if (stuck)
            all[kept++] = all[i];
        else
            release(&all[i], vm);
    }
    earlier->threads.count = kept;
    vm_pop_frame(vm);
}

void earlier_waits_free(struct earlier_waits *earlier, struct vm vm) {
    for (size_t i = 0; i < earlier->threads.count; i++)
        release((struct stuck_thread *)earlier->threads.items + i, vm);
    vector_free(&earlier->threads);
}
