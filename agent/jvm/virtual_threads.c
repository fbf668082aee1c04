#include "jvm/virtual_threads.h"

#include "base/hash.h"
#include "base/units.h"
#include "jvm/lock_frame.h"
#include "jvm/virtual_list.h"

#define SEARCH_PATIENCE_NS (50 * MILLISECOND)

struct search {
    struct inspector *inspector;
    struct owner_word word;
    struct waiter waiter;
    jthread found;
    bool may_ask; /* what a thread owns: only an agent that is there from the start may */
    bool certain;
};

/* A mounted thread is not asked: the JVM would deoptimise its frames and move their objects to the heap. Its carrier's
 * lock stack has been read already. */
static bool says_it_owns(const struct search *search, jthread thread) {
    struct vm vm = search->inspector->resolver.vm;
    jthread carrier = threads_carrier(search->inspector->resolver.threads, vm, thread);
    jint count = 0;
    jobject *monitors = NULL;
    bool owns = false;
    if (carrier != thread || (*vm.jvmti)->GetOwnedMonitorInfo(vm.jvmti, thread, &count, &monitors) != JVMTI_ERROR_NONE)
        count = 0;
    for (jint i = 0; i < count; i++) {
        owns |= (*vm.jni)->IsSameObject(vm.jni, monitors[i], search->waiter.lock);
        vm_forget(vm, monitors[i]);
    }
    vm_free(vm.jvmti, monitors);
    vm_forget(vm, carrier != thread ? carrier : NULL);
    return owns;
}

static int32_t find_lock_frame(const struct search *search, jthread thread) {
    struct inspector *inspector = search->inspector;
    struct raw_stack raw = inspector_read_stack(inspector, thread, 0, 0);
    struct holder_frames frames = {raw.frames, inspector->stack, inspector_state(&raw) == STATE_BLOCKED};
    return frames_fill(&inspector->resolver, raw, NULL, MEMORY_SITE, inspector->stack)
               ? lock_frame_find(&inspector->resolver, frames, &search->waiter)
               : LOCK_FRAME_NONE;
}

static bool try_thread(void *context, jthread thread) {
    struct search *search = context;
    const struct resolver *resolver = &search->inspector->resolver;
    struct vm vm = resolver->vm;
    if (search->word.type == WORD_THREAD_ID || search->may_ask) {
        bool owns = search->word.type == WORD_THREAD_ID
                        ? threads_id(resolver->threads, vm, thread) == search->word.value
                        : says_it_owns(search, thread);
        search->found = owns ? (*vm.jni)->NewLocalRef(vm.jni, thread) : search->found;
        search->certain = owns;
        return !owns;
    }
    /* By elimination: the owner's stack has a frame that holds a monitor, so if just one thread's has, that is it. */
    int32_t lock_frame = find_lock_frame(search, thread);
    if (lock_frame == LOCK_FRAME_NONE || /* A thread that waits for this monitor holds some other. */
        hotspot_unmounted_monitor(resolver->hotspot, vm, thread) == search->waiter.wait.monitor)
        return true;
    bool first = search->found == NULL;
    search->certain = first && lock_frame >= 0;
    search->found = (*vm.jni)->NewLocalRef(vm.jni, thread);
    return first;
}

jthread virtual_threads_find_owner(struct inspector *inspector, const struct open_wait *wait, struct owner_word word) {
    struct vm vm = inspector->resolver.vm;
    const struct threads *threads = inspector->resolver.threads;
    /* A monitor stays anonymous only until its owner lets go, so for one wait the owner is the same throughout. */
    uintptr_t key = word.type == WORD_THREAD_ID ? word.value : hash_mix(wait->monitor, wait->start_ns);
    struct recent_owner *recent = &inspector->virtual_owners[hash_mix(0, key) % RECENT_OWNERS];
    uint64_t now_ns = os_now_ns(), cpu_ns = os_thread_cpu_ns();
    uintptr_t missed = hash_mix(key, now_ns / SECOND); /* A search that fails is made again in the next second. */
    if (recent->key == key)
        return (*vm.jni)->NewLocalRef(vm.jni, recent->thread);
    jvmtiCapabilities has = {0};
    (*vm.jvmti)->GetCapabilities(vm.jvmti, &has);
    struct search search = {inspector, word, .may_ask = has.can_get_owned_monitor_info};
    /* Elimination needs every thread. Those of a StructuredTaskScope are not listed, nor any with tracking off. */
    bool lists_all = vm_is_initialised(vm, threads->root_container) && !vm_is_initialised(vm, threads->flock);
    if (recent->key == missed || !time_budget_allows(inspector->searches, now_ns) ||
        (word.type != WORD_THREAD_ID && !search.may_ask && !lists_all) ||
        !inspector_waiter(inspector, wait, &search.waiter))
        return NULL;
    bool whole = virtual_list_visit(&inspector->resolver, 1, 0, now_ns + SEARCH_PATIENCE_NS, try_thread, &search);
    jthread owner = whole && search.certain ? search.found : NULL;
    cpu_ns = os_thread_cpu_ns() - cpu_ns;
    time_budget_spend(inspector->searches, os_now_ns(), cpu_ns);
    inspector->searched_ns += cpu_ns;
    recent->key = owner != NULL ? key : missed;
    vm_point_weakly(vm, &recent->thread, owner);
    return owner;
}
