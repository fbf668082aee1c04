#include "jvm/virtual_list.h"

#include "base/hash.h"
#include "base/os.h"

#define SET "Ljava/util/Set;"
#define MAP "Ljava/util/concurrent/ConcurrentHashMap;"
#define NODE "Ljava/util/concurrent/ConcurrentHashMap$Node;"

struct walk {
    const struct resolver *resolver;
    size_t stride;
    uint64_t random, deadline_ns;
    virtual_visitor *visit;
    void *context;
    bool over, late;
};

/* For a ConcurrentHashMap.KeySetView, which it forgets. */
static void for_each(struct walk *walk, jobject set, size_t stride, void (*visit)(struct walk *, jobject)) {
    struct vm vm = walk->resolver->vm;
    const struct threads *threads = walk->resolver->threads;
    jobject map = vm_read_field(vm, set, "Ljava/util/concurrent/ConcurrentHashMap$KeySetView;", "map", MAP);
    jobjectArray table = vm_read_field(vm, map, MAP, "table", "[" NODE);
    size_t length = table != NULL ? (size_t)(*vm.jni)->GetArrayLength(vm.jni, table) : 0;
    for (size_t i = hash_random(&walk->random) % stride, steps = 0; i < length && !walk->over; i += stride) {
        for (jobject node = (*vm.jni)->GetObjectArrayElement(vm.jni, table, (jsize)i), next; node != NULL;
             node = next) {
            jobject element = vm_field(vm, node, threads->node_key);
            if (element != NULL && !walk->over)
                visit(walk, element);
            next = vm_field(vm, node, threads->node_next);
            vm_forget(vm, element);
            vm_forget(vm, node);
        }
        if (steps++ % 64 == 0 && !walk->over && os_now_ns() > walk->deadline_ns)
            walk->over = walk->late = true;
    }
    vm_forget(vm, table);
    vm_forget(vm, map);
    vm_forget(vm, set);
}

static void visit_thread(struct walk *walk, jobject thread) {
    if (threads_is_virtual(walk->resolver->threads, walk->resolver->vm, thread))
        walk->over = !walk->visit(walk->context, thread);
}

static void visit_container(struct walk *walk, jobject reference) {
    struct vm vm = walk->resolver->vm;
    jobject container = vm_referent(vm, reference);
    for_each(walk, vm_read_field(vm, container, "Ljava/util/concurrent/ThreadPerTaskExecutor;", "threads", SET),
             walk->stride, visit_thread);
    for_each(walk, vm_read_field(vm, container, "Ljdk/internal/vm/SharedThreadContainer;", "virtualThreads", SET),
             walk->stride, visit_thread);
    vm_forget(vm, container);
}

/* A class that is not initialised has no threads yet, and asking for its field would initialise it. */
static jobject read_static(struct vm vm, jclass type, const char *name) {
    jfieldID field = vm_is_initialised(vm, type) ? (*vm.jni)->GetStaticFieldID(vm.jni, type, name, SET) : NULL;
    return vm_threw(vm) || field == NULL ? NULL : (*vm.jni)->GetStaticObjectField(vm.jni, type, field);
}

bool virtual_list_visit(const struct resolver *resolver, size_t stride, uint64_t random, uint64_t deadline_ns,
                        virtual_visitor *visit, void *context) {
    struct walk walk = {resolver, stride, random, deadline_ns, visit, context, false, false};
    for_each(&walk, read_static(resolver->vm, resolver->threads->root_container, "VTHREADS"), stride, visit_thread);
    for_each(&walk, read_static(resolver->vm, resolver->threads->containers, "CONTAINER_REGISTRY"), 1, visit_container);
    return !walk.late;
}
