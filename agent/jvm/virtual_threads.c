#include "jvm/virtual_threads.h"

#include "base/hash.h"
#include "base/units.h"
#include "jvm/lock_frame.h"

#define SEARCH_PATIENCE_NS (50 * MILLISECOND)

#define SET "Ljava/util/Set;"
#define NODE "Ljava/util/concurrent/ConcurrentHashMap$Node;"

struct search {
    struct inspector *inspector;
    struct owner_word word;
    struct waiter waiter;
    uint64_t deadline_ns;
    jthread found;
    bool may_ask; /* what a thread owns: only an agent that is there from the start may */
    bool over, certain;
};

typedef void visitor(struct search *search, jobject element);

/* Asking for a field that is not there would allocate an exception, so the class is checked first. */
static jobject read_field(struct vm vm, jobject object, const char *class_signature, const char *name,
                          const char *type) {
    char *signature = NULL;
    jclass class = object != NULL ? (*vm.jni)->GetObjectClass(vm.jni, object) : NULL;
    bool fits = class != NULL &&
                (*vm.jvmti)->GetClassSignature(vm.jvmti, class, &signature, NULL) == JVMTI_ERROR_NONE &&
                strcmp(signature, class_signature) == 0;
    jfieldID field = fits ? (*vm.jni)->GetFieldID(vm.jni, class, name, type) : NULL;
    jobject value = vm_threw(vm) ? NULL : vm_field(vm, object, field);
    vm_free(vm.jvmti, signature);
    vm_forget(vm, class);
    return value;
}

/* For a ConcurrentHashMap.KeySetView. It may change meanwhile, and elements may then be missed. */
static void for_each(struct search *search, jobject set, visitor *visit) {
    struct vm vm = search->inspector->resolver.vm;
    const struct threads *threads = search->inspector->resolver.threads;
    jobject map = read_field(vm, set, "Ljava/util/concurrent/ConcurrentHashMap$KeySetView;", "map",
                             "Ljava/util/concurrent/ConcurrentHashMap;");
    jobjectArray table = read_field(vm, map, "Ljava/util/concurrent/ConcurrentHashMap;", "table", "[" NODE);
    jsize length = table != NULL ? (*vm.jni)->GetArrayLength(vm.jni, table) : 0;
    for (jsize i = 0; i < length && !search->over; i++) {
        for (jobject node = (*vm.jni)->GetObjectArrayElement(vm.jni, table, i), next; node != NULL; node = next) {
            jobject element = vm_field(vm, node, threads->node_key);
            if (element != NULL && !search->over)
                visit(search, element);
            next = vm_field(vm, node, threads->node_next);
            vm_forget(vm, element);
            vm_forget(vm, node);
        }
        if (i % 64 == 0 && os_now_ns() > search->deadline_ns)
            *search = (struct search){.inspector = search->inspector, .over = true};
    }
    vm_forget(vm, table);
    vm_forget(vm, map);
    vm_forget(vm, set);
}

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

static void try_thread(struct search *search, jobject thread) {
    const struct resolver *resolver = &search->inspector->resolver;
    struct vm vm = resolver->vm;
    if (!threads_is_virtual(resolver->threads, vm, thread))
        return;
    if (search->word.type == WORD_THREAD_ID || search->may_ask) {
        bool owns = search->word.type == WORD_THREAD_ID
                        ? threads_id(resolver->threads, vm, thread) == search->word.value
                        : says_it_owns(search, thread);
        search->found = owns ? (*vm.jni)->NewLocalRef(vm.jni, thread) : search->found;
        search->over = search->certain = owns;
        return;
    }
    /* By elimination: the owner's stack has a frame that holds a monitor, so if just one thread's has, that is it. */
    int32_t lock_frame = find_lock_frame(search, thread);
    if (lock_frame == LOCK_FRAME_NONE)
        return;
    search->over = search->found != NULL;
    search->certain = !search->over && lock_frame >= 0;
    search->found = (*vm.jni)->NewLocalRef(vm.jni, thread);
}

static void try_container(struct search *search, jobject reference) {
    struct vm vm = search->inspector->resolver.vm;
    jobject container = read_field(vm, reference, "Ljava/lang/ref/WeakReference;", "referent", "Ljava/lang/Object;");
    for_each(search, read_field(vm, container, "Ljava/util/concurrent/ThreadPerTaskExecutor;", "threads", SET),
             try_thread);
    for_each(search, read_field(vm, container, "Ljdk/internal/vm/SharedThreadContainer;", "virtualThreads", SET),
             try_thread);
    vm_forget(vm, container);
}

/* A class that is not initialised has no threads yet, and asking for its field would initialise it. */
static jobject read_static(struct vm vm, jclass type, const char *name) {
    jfieldID field = vm_is_initialised(vm, type) ? (*vm.jni)->GetStaticFieldID(vm.jni, type, name, SET) : NULL;
    return vm_threw(vm) || field == NULL ? NULL : (*vm.jni)->GetStaticObjectField(vm.jni, type, field);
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
    struct search search = {inspector, word, .deadline_ns = now_ns + SEARCH_PATIENCE_NS,
                            .may_ask = has.can_get_owned_monitor_info};
    /* Elimination needs every thread. Those of a StructuredTaskScope are not listed, nor any with tracking off. */
    bool lists_all = vm_is_initialised(vm, threads->root_container) && !vm_is_initialised(vm, threads->flock);
    if (recent->key == missed || !time_budget_allows(inspector->searches, now_ns) ||
        (word.type != WORD_THREAD_ID && !search.may_ask && !lists_all) ||
        !inspector_waiter(inspector, wait, &search.waiter))
        return NULL;
    for_each(&search, read_static(vm, threads->root_container, "VTHREADS"), try_thread);
    for_each(&search, read_static(vm, threads->containers, "CONTAINER_REGISTRY"), try_container);
    jthread owner = search.certain ? search.found : NULL;
    cpu_ns = os_thread_cpu_ns() - cpu_ns;
    time_budget_spend(inspector->searches, os_now_ns(), cpu_ns);
    inspector->searched_ns += cpu_ns;
    recent->key = owner != NULL ? key : missed;
    vm_point_weakly(vm, &recent->thread, owner);
    return owner;
}
