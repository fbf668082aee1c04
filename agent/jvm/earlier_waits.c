#include "jvm/earlier_waits.h"

#include "jvm/sites.h"

/* Stacks taken in one pause. */
enum { BATCH = 128 };

struct stuck_thread {
    jweak thread; /* NULL once it is done with */
    void *token;
    struct slot *slot; /* NULL until its wait is opened */
};

static void *token_of(struct vm vm, jthread thread) {
    void *token = NULL;
    return (*vm.jvmti)->GetThreadLocalStorage(vm.jvmti, thread, &token) == JVMTI_ERROR_NONE ? token : NULL;
}

void earlier_waits_find(struct earlier_waits *earlier, struct probe *probe) {
    struct vm vm = probe->resolver.vm;
    jint count = 0;
    jthread *threads = NULL;
    if (!vm_push_frame(vm, VM_MANY_REFERENCES))
        return;
    earlier->since_ns = os_now_ns();
    if ((*vm.jvmti)->GetAllThreads(vm.jvmti, &count, &threads) != JVMTI_ERROR_NONE)
        count = 0;
    for (jint i = 0; i < count; i++) {
        if (probe_glance(probe, threads[i]) != STATE_BLOCKED)
            continue;
        void *token = token_of(vm, threads[i]);
        if (recorder_knows(probe->resolver.recorder, (uintptr_t)token))
            continue;
        struct stuck_thread *stuck =
            vector_insert(&earlier->threads, sizeof *stuck, earlier->threads.count, NULL, MEMORY_ESSENTIAL);
        if (stuck != NULL) {
            stuck->token = token;
            vm_point_weakly(vm, &stuck->thread, threads[i]);
        }
    }
    vm_free(vm.jvmti, threads);
    vm_pop_frame(vm);
}

/* A thread's next wait would give it a new token. */
static bool is_still_stuck(struct probe *probe, const struct stuck_thread *stuck, jthread thread) {
    return thread != NULL && probe_glance(probe, thread) == STATE_BLOCKED &&
           token_of(probe->resolver.vm, thread) == stuck->token;
}

static struct slot *open_wait(struct probe *probe, const struct stuck_thread *stuck, jthread thread,
                              struct raw_stack raw, uint64_t since_ns) {
    const struct resolver *resolver = &probe->resolver;
    struct recorder *recorder = resolver->recorder;
    /* A native frame is Object.wait, whose re-entry after notify has no events: one looks just like the next. */
    if (raw.count == 0 || raw.frames[0].location < 0)
        return NULL;
    struct awaited_lock lock = {0};
    struct buffer monitor_class = {0};
    if (probe->source == OWNERS_FROM_MANAGEMENT && management_inspect(probe->management, thread, &lock))
        management_add_class_name(probe->management, &lock, &monitor_class);
    /* Only now, so that the frames are known to be live when they are used. */
    struct live_site *site =
        is_still_stuck(probe, stuck, thread)
            ? sites_by_name(resolver, raw.frames[0], monitor_class.size > 0 ? monitor_class.data : UNKNOWN_MONITOR)
            : NULL;
    buffer_finish(&monitor_class);
    struct slot *slot = site != NULL ? recorder_claim(recorder, 0) : NULL;
    if (slot == NULL)
        return NULL;
    char *name = vm_thread_name(resolver->vm, thread);
    recorder_name_thread(recorder, slot, name != NULL ? name : VM_UNNAMED_THREAD);
    vm_free(resolver->vm.jvmti, name);
    vm_point_weakly(resolver->vm, (jweak *)&slot->thread, thread);
    vm_point_weakly(resolver->vm, (jweak *)&slot->lock, NULL);
    slot->wait.thread_id = slot_token(slot);
    slot->wait.instance = lock.instance;
    slot->wait.stack = site != recorder->overflow ? frames_intern(resolver, raw, site->key->frame) : NULL;
    recorder_begin_earlier(recorder, slot, site, since_ns);
    return slot;
}

static void open_batch(struct earlier_waits *earlier, struct probe *probe) {
    struct vm vm = probe->resolver.vm;
    struct stuck_thread *all = earlier->threads.items, *batch[BATCH];
    jthread threads[BATCH];
    size_t count = 0;
    for (size_t i = 0; i < earlier->threads.count && count < BATCH; i++)
        if (all[i].slot == NULL && (threads[count] = (*vm.jni)->NewLocalRef(vm.jni, all[i].thread)) != NULL)
            batch[count++] = &all[i];
    if (count == 0)
        return;
    probe_prepare(probe);
    jvmtiStackInfo *stacks = probe_stacks(probe, threads, count);
    for (size_t i = 0; stacks != NULL && i < count; i++) {
        struct raw_stack raw = {stacks[i].frame_buffer, (size_t)stacks[i].frame_count, stacks[i].state};
        batch[i]->slot = open_wait(probe, batch[i], threads[i], raw, earlier->since_ns);
        if (batch[i]->slot == NULL)
            vm_point_weakly(vm, &batch[i]->thread, NULL);
    }
    vm_free(vm.jvmti, stacks);
}

void earlier_waits_poll(struct earlier_waits *earlier, struct probe *probe) {
    struct vm vm = probe->resolver.vm;
    if (earlier->threads.count == 0 || !vm_push_frame(vm, VM_MANY_REFERENCES))
        return;
    open_batch(earlier, probe);
    struct stuck_thread *all = earlier->threads.items;
    uint32_t kept = 0;
    uint64_t now_ns = os_now_ns();
    for (size_t i = 0; i < earlier->threads.count; i++) {
        jthread thread = (*vm.jni)->NewLocalRef(vm.jni, all[i].thread);
        bool stuck = is_still_stuck(probe, &all[i], thread);
        vm_forget(vm, thread);
        if (all[i].slot != NULL && stuck)
            recorder_extend_earlier(all[i].slot, now_ns);
        else if (all[i].slot != NULL)
            recorder_end_earlier(all[i].slot);
        if (stuck)
            all[kept++] = all[i];
        else
            vm_point_weakly(vm, &all[i].thread, NULL);
    }
    earlier->threads.count = kept;
    vm_pop_frame(vm);
}

void earlier_waits_free(struct earlier_waits *earlier, struct vm vm) {
    for (size_t i = 0; i < earlier->threads.count; i++)
        vm_point_weakly(vm, &((struct stuck_thread *)earlier->threads.items)[i].thread, NULL);
    vector_free(&earlier->threads);
}
