#include "jvm/census_threads.h"

#include "base/text.h"
#include "base/units.h"
#include "jvm/virtual_list.h"

#include <inttypes.h>
#include <stdio.h>

#define LISTING_PATIENCE_NS (20 * MILLISECOND)

/* Beyond these, a random few stand for all. */
enum { MOST_VIRTUAL = 128, LONGEST_STRIDE = 1 << 20 };

struct entry {
    uint64_t id;
    struct known_thread *known;
};

static void destroy(struct known_thread *known) {
    memory_give((void *)known->seen.stack);
    memory_give(known->name);
    memory_give(known);
}

void census_threads_forget(struct census_threads *threads) {
    for (size_t i = 0; i < threads->known.count; i++)
        destroy(((struct entry *)threads->known.items)[i].known);
    vector_free(&threads->known);
}

void census_thread_read_name(const struct resolver *resolver, struct known_thread *known) {
    struct vm vm = resolver->vm;
    char *name = threads_full_name(resolver->threads, vm, known->thread), unnamed[sizeof VM_UNNAMED_THREAD + 24];
    snprintf(unnamed, sizeof unnamed, VM_UNNAMED_THREAD " #%" PRIu64, known->seen.id);
    const char *full = name != NULL ? name : unnamed;
    char *copy = text_compare(known->name, full) != 0 ? memory_take(NULL, strlen(full) + 1, MEMORY_ESSENTIAL) : NULL;
    if (copy != NULL) {
        memory_give(known->name);
        known->seen.name = known->name = memcpy(copy, full, strlen(full) + 1);
        recorder_fold_name(known->group, name != NULL ? name : VM_UNNAMED_THREAD);
    }
    vm_free(vm.jvmti, name);
}

struct known_thread *census_threads_find(struct census_threads *threads, jthread thread) {
    const struct resolver *resolver = &threads->inspector->resolver;
    struct vm vm = resolver->vm;
    uint64_t id = threads_id(resolver->threads, vm, thread);
    if (id == 0) /* It is attaching through JNI, and its Thread is not constructed yet. */
        return NULL;
    struct entry *entry = vector_at_key(&threads->known, sizeof *entry, id, NULL, MEMORY_ESSENTIAL);
    threads->snapshot->whole &= entry != NULL;
    if (entry == NULL)
        return NULL;
    struct known_thread *known = entry->known;
    if (known == NULL && (known = entry->known = memory_take(NULL, sizeof *known, MEMORY_ESSENTIAL)) == NULL) {
        vector_remove(&threads->known, sizeof *entry, (size_t)(entry - (struct entry *)threads->known.items));
        threads->snapshot->whole = false;
        return NULL;
    }
    if (known->thread != NULL)
        return known;
    known->thread = thread;
    if (known->seen.group == NULL) {
        known->seen = (struct seen_thread){.id = id, .name = VM_UNNAMED_THREAD, .group = known->group};
        known->is_virtual = threads_is_virtual(resolver->threads, vm, thread);
        known->is_carrier = threads_is_carrier(resolver->threads, vm, thread);
        known->java_thread = threads_java_thread(resolver->threads, vm, thread);
        known->clock = hotspot_thread_clock(resolver->hotspot, known->java_thread);
        recorder_fold_name(known->group, VM_UNNAMED_THREAD);
        census_thread_read_name(&threads->inspector->resolver, known);
        known->ignored = known->is_carrier || text_starts_with(known->group, "jlockprof ");
    }
    known->java_thread *= !known->is_virtual;
    known->seen.next = threads->snapshot->threads;
    threads->snapshot->threads = &known->seen;
    known->seen.weight_ns = 0;
    known->seen.resource = NULL;
    known->seen.unmoved = false;
    known->seen.clocked = known->clock != 0;
    return known;
}

struct listing {
    struct vm vm;
    size_t count;
    jthread threads[MOST_VIRTUAL];
};

static bool note_virtual(void *context, jthread thread) {
    struct listing *listing = context;
    if (listing->count < MOST_VIRTUAL)
        listing->threads[listing->count] = (*listing->vm.jni)->NewLocalRef(listing->vm.jni, thread);
    return listing->count++ < MOST_VIRTUAL;
}

/* The same ones in every look, as far as can be, so that it shows when they stand still. */
static void list_unmounted(struct census_threads *threads, uint64_t weight_ns) {
    const struct resolver *resolver = &threads->inspector->resolver;
    struct listing listing = {.vm = resolver->vm};
    for (threads->stride += threads->stride == 0; threads->stride < LONGEST_STRIDE; threads->stride *= 4) {
        listing.count = 0;
        if (virtual_list_visit(resolver, threads->stride, 0, os_now_ns() + LISTING_PATIENCE_NS, note_virtual,
                               &listing) &&
            listing.count <= MOST_VIRTUAL)
            break;
    }
    bool listed = threads->stride < LONGEST_STRIDE;
    for (size_t i = 0; listed && i < listing.count; i++) {
        struct known_thread *known = census_threads_find(threads, listing.threads[i]);
        if (known != NULL && known->seen.weight_ns == 0)
            known->seen.weight_ns = weight_ns * threads->stride;
    }
    threads->snapshot->whole &= threads->stride == 1;
    threads->snapshot->partial = !listed || !vm_is_initialised(resolver->vm, resolver->threads->root_container) ||
                                 vm_is_initialised(resolver->vm, resolver->threads->flock);
    threads->stride /= (!listed || listing.count < MOST_VIRTUAL / 4) && threads->stride > 1 ? 2 : 1;
}

/* Asking the JVM holds up all mounting and unmounting, so it is not asked about a carrier that is idle. */
static jthread mounted_on(struct inspector *inspector, jthread carrier) {
    struct vm vm = inspector->resolver.vm;
    jfieldID continuation = inspector->resolver.threads->continuation;
    if (continuation != NULL && vm_field(vm, carrier, continuation) == NULL)
        return NULL;
    uint64_t cpu_ns = os_thread_cpu_ns();
    jthread mounted = vm_mounted_thread(vm, carrier);
    inspector_charge_pause(inspector, os_thread_cpu_ns() - cpu_ns);
    return mounted;
}

static bool list_all(struct census_threads *threads) {
    struct vm vm = threads->inspector->resolver.vm;
    jint count = 0;
    jthread *all = NULL;
    if ((*vm.jvmti)->GetAllThreads(vm.jvmti, &count, &all) != JVMTI_ERROR_NONE)
        return false;
    threads->carriers = 0;
    for (jint i = 0; i < count; i++) {
        struct known_thread *known = census_threads_find(threads, all[i]), *carrier = known;
        if (known != NULL && known->is_carrier) {
            jthread mounted = mounted_on(threads->inspector, all[i]);
            threads->carriers++;
            if ((known = mounted != NULL ? census_threads_find(threads, mounted) : NULL) != NULL)
                known->java_thread = carrier->java_thread;
        }
        if (known != NULL && !known->ignored)
            known->seen.weight_ns = threads->snapshot->weight_ns;
    }
    vm_free(vm.jvmti, all);
    if (threads_any_virtual(threads->inspector->resolver.threads, vm))
        list_unmounted(threads, threads->snapshot->weight_ns);
    return true;
}

static void drop_ended(struct census_threads *threads) {
    struct entry *all = threads->known.items;
    uint32_t kept = 0;
    for (size_t i = 0; i < threads->known.count; i++)
        if (all[i].known->thread != NULL)
            all[kept++] = all[i];
        else
            destroy(all[i].known);
    threads->known.count = kept;
}

bool census_threads_list(struct census_threads *threads, struct snapshot *snapshot) {
    threads->snapshot = snapshot;
    snapshot->whole = true;
    for (size_t i = 0; i < threads->known.count; i++)
        ((struct entry *)threads->known.items)[i].known->thread = NULL;
    if (!list_all(threads))
        return false;
    drop_ended(threads);
    return true;
}
