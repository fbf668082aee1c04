#include "jvm/census_threads.h"

#include "base/hash.h"
#include "base/text.h"
#include "base/units.h"
#include "jvm/class_init.h"
#include "jvm/virtual_list.h"

#include <inttypes.h>
#include <stdio.h>

#define LISTING_PATIENCE_NS (20 * MILLISECOND)
/* A method id whose class is being unloaded has crashed some JVMs, so those of a thread that runs on are used at once.
 */
#define FRAMES_FRESH_NS (50 * MILLISECOND)
/* A thread that sleeps for longer than this is a timer. */
#define LONGEST_NAP_NS (2 * SECOND)

/* Beyond these, a random few stand for all. */
enum { MOST_STACKS = 256, MOST_VIRTUAL = 128, LONGEST_STRIDE = 1 << 20 };

struct entry {
    uint64_t id;
    struct known_thread *known;
};

static void drop_stack(struct known_thread *known) {
    memory_give((void *)known->seen.stack);
    known->seen.stack = NULL;
    known->frames = NULL;
}

static void destroy(struct known_thread *known) {
    drop_stack(known);
    memory_give(known->name);
    memory_give(known);
}

void census_threads_forget(struct census_threads *threads) {
    for (size_t i = 0; i < threads->known.count; i++)
        destroy(((struct entry *)threads->known.items)[i].known);
    vector_free(&threads->known);
}

static void read_name(struct vm vm, struct known_thread *known) {
    char *name = vm_thread_name(vm, known->thread), unnamed[sizeof VM_UNNAMED_THREAD + 24];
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
    struct entry *entry = vector_at_key(&threads->known, sizeof *entry, id, NULL, MEMORY_ESSENTIAL);
    if (entry == NULL)
        return NULL;
    struct known_thread *known = entry->known;
    if (known == NULL && (known = entry->known = memory_take(NULL, sizeof *known, MEMORY_ESSENTIAL)) == NULL) {
        vector_remove(&threads->known, sizeof *entry, (size_t)(entry - (struct entry *)threads->known.items));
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
        read_name(vm, known);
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
    for (size_t i = 0; i < listing.count && i < MOST_VIRTUAL; i++) {
        struct known_thread *known = census_threads_find(threads, listing.threads[i]);
        if (known != NULL && known->seen.weight_ns == 0)
            known->seen.weight_ns = weight_ns * threads->stride;
    }
    threads->snapshot->whole = threads->stride == 1;
    threads->snapshot->partial = !vm_is_initialised(resolver->vm, resolver->threads->root_container) ||
                                 vm_is_initialised(resolver->vm, resolver->threads->flock);
    threads->stride /= listing.count < MOST_VIRTUAL / 4 && threads->stride > 1 ? 2 : 1;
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
            jthread mounted = vm_mounted_thread(vm, all[i]);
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

static uint32_t blocker_of(const struct resolver *resolver, jthread thread) {
    jobject blocker = threads_park_blocker(resolver->threads, resolver->vm, thread);
    uint32_t hash = blocker != NULL ? vm_identity_hash(resolver->vm, blocker) : 0;
    vm_forget(resolver->vm, blocker);
    return hash;
}

/* With no clock to go by, one that still lacks a carrier, or is parked on the same object, is taken to be where it was.
 */
static bool is_still_unmounted(const struct resolver *resolver, const struct known_thread *known) {
    if (!known->described || !known->is_virtual || known->java_thread != 0 ||
        known->blocker != blocker_of(resolver, known->thread))
        return false;
    jint state = threads_state(resolver->threads, resolver->vm, known->thread);
    return known->seen.state == STATE_UNMOUNTED ? (state & JVMTI_THREAD_STATE_RUNNABLE) != 0
                                                : known->blocker != 0 && (state & JVMTI_THREAD_STATE_PARKED);
}

/* A worker that is back at its queue needs no stack either. */
static bool needs_stack(const struct resolver *resolver, struct known_thread *known) {
    if ((known->seen.unmoved = is_still_unmounted(resolver, known)))
        return false;
    uint64_t cpu_ns = os_clock_cpu_ns(known->clock);
    known->seen.unmoved = known->described && cpu_ns != 0 && cpu_ns == known->cpu_ns;
    known->cpu_ns = cpu_ns;
    if (known->seen.unmoved) /* A thread that waits inside the JVM is found out here, if HotSpot did not say. */
        return known->seen.state == STATE_RUNNING && known->seen.stack != NULL &&
               known->taken_ns < known->seen.since_ns + SECOND;
    return !(known->described && known->guess.for_work && known->blocker != 0 &&
             known->blocker == blocker_of(resolver, known->thread));
}

static enum thread_state state_of(const struct resolver *resolver, struct known_thread *known,
                                  const struct raw_stack *raw) {
    enum thread_state state = inspector_state(raw);
    if (state != STATE_RUNNING)
        return state;
    if (known->is_virtual && threads_carrier(resolver->threads, resolver->vm, known->thread) == known->thread)
        return STATE_UNMOUNTED;
    bool waits = known->seen.unmoved || class_init_is_awaited(resolver, known->thread, raw);
    return waits && (known->needed_class = class_init_needed(resolver, raw)) != NULL ? STATE_CLASS_INIT : state;
}

/* Leaves the stack in the inspector. */
static bool read_position(struct inspector *inspector, struct known_thread *known, const struct raw_stack *raw) {
    const struct resolver *resolver = &inspector->resolver;
    known->taken_ns = os_now_ns();
    known->seen.state = state_of(resolver, known, raw);
    known->seen.timed = raw->state & JVMTI_THREAD_STATE_WAITING_WITH_TIMEOUT;
    known->blocker = blocker_of(resolver, known->thread);
    if (raw->count > 0)
        return frames_fill(resolver, *raw, NULL, MEMORY_ESSENTIAL, inspector->stack);
    bool alive = raw->state & JVMTI_THREAD_STATE_ALIVE;
    known->seen.state = raw->state & JVMTI_THREAD_STATE_TERMINATED ? STATE_EXITED : known->seen.state;
    inspector->stack->depth = 1;
    inspector->stack->frames[0] =
        symbols_marker(resolver->names->symbols, alive ? "[no Java frame]" : "[thread has exited]");
    return inspector->stack->frames[0] != NULL && (alive || known->seen.state == STATE_EXITED);
}

static size_t position_bytes(size_t depth) {
    return STACK_BYTES(depth) + depth * sizeof(jvmtiFrameInfo);
}

/* room has position_bytes, zeroed, or is NULL. */
static void keep_position(struct known_thread *known, const struct stack *stack, const struct raw_stack *raw,
                          char *room) {
    known->seen.stack = room != NULL ? memcpy(room, stack, STACK_BYTES(stack->depth)) : NULL;
    known->frames = room != NULL ? (jvmtiFrameInfo *)(room + STACK_BYTES(stack->depth)) : NULL;
    if (room != NULL && raw->count > 0)
        memcpy(known->frames, raw->frames, stack->depth * sizeof *raw->frames);
}

static void describe(struct census_threads *threads, struct known_thread *known, const struct raw_stack *raw) {
    const struct stack *stack = threads->inspector->stack;
    bool was_described = known->described;
    drop_stack(known);
    known->described = read_position(threads->inspector, known, raw) && known->seen.state != STATE_EXITED;
    if (!known->described)
        return;
    uint64_t position = hash_bytes(hash_mix(known->seen.state, known->blocker), stack, STACK_BYTES(stack->depth));
    known->seen.unmoved |= was_described && known->clock == 0 && position == known->position;
    known->position = position;
    if (!known->seen.unmoved) {
        known->seen.since_ns = threads->snapshot->now_ns;
        known->moves += was_described;
        read_name(threads->inspector->resolver.vm, known);
    }
    known->guess = activity_guess(stack, known->seen.state);
    if (raw->count == 0 && known->seen.state != STATE_UNMOUNTED) /* One of the JVM's own. */
        known->guess = (struct guess){.activity = ACTIVITY_IDLE, .for_work = true};
    if (!known->guess.for_work) {
        keep_position(known, stack, raw, memory_take(NULL, position_bytes(stack->depth), MEMORY_ESSENTIAL));
        known->described = known->seen.stack != NULL;
    }
}

/* On 21 the stack of a virtual thread that is not mounted takes a safepoint, as every stack does on 8 and 11. */
static bool takes_safepoint(const struct resolver *resolver, const struct known_thread *known) {
    return resolver->feature_version < FIRST_WITH_HANDSHAKES ||
           (known->is_virtual && known->java_thread == 0 && resolver->feature_version < FIRST_WITHOUT_PINNING);
}

static struct raw_stack take_stack(struct inspector *inspector, const struct known_thread *known) {
    const struct resolver *resolver = &inspector->resolver;
    jint state = threads_state(resolver->threads, resolver->vm, known->thread);
    if (state & JVMTI_THREAD_STATE_TERMINATED)
        return (struct raw_stack){.state = state};
    bool pauses = takes_safepoint(resolver, known) ||
                  ((state & JVMTI_THREAD_STATE_RUNNABLE) && (!known->is_virtual || known->java_thread != 0));
    struct raw_stack raw = (pauses ? inspector_stack : inspector_read_stack)(inspector, known->thread, 0, 0);
    /* Nothing in a stack shows whether it is blocked, so that is asked again. */
    if ((raw.state & JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER) && resolver->feature_version > 8)
        raw.state = threads_state(resolver->threads, resolver->vm, known->thread);
    return raw;
}

static void take_stacks(struct census_threads *threads, struct known_thread **moved, size_t count) {
    struct inspector *inspector = threads->inspector;
    jthread batch[MOST_STACKS];
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        if (takes_safepoint(&inspector->resolver, moved[i]))
            batch[size++] = moved[i]->thread;
    jvmtiStackInfo *stacks = size > 1 ? inspector_stacks(inspector, batch, size) : NULL;
    for (size_t i = 0, next = 0; size > 1 && i < count; i++) {
        if (!takes_safepoint(&inspector->resolver, moved[i]))
            continue;
        const jvmtiStackInfo *info = stacks != NULL ? &stacks[next++] : &(jvmtiStackInfo){0};
        describe(threads, moved[i], &(struct raw_stack){info->frame_buffer, (size_t)info->frame_count, info->state});
        moved[i] = NULL;
    }
    vm_free(inspector->resolver.vm.jvmti, stacks);
    for (size_t i = 0; i < count; i++) {
        if (moved[i] != NULL) {
            struct raw_stack raw = take_stack(inspector, moved[i]);
            describe(threads, moved[i], &raw);
        }
    }
}

/* Draws from those that have moved, and gives the ones drawn the weight of all. */
static void take_moved(struct census_threads *threads) {
    struct known_thread *drawn[MOST_STACKS];
    size_t moved = 0;
    for (struct seen_thread *seen = threads->snapshot->threads; seen != NULL; seen = seen->next) {
        struct known_thread *known = (struct known_thread *)seen, *left_out = known;
        if (seen->weight_ns == 0 || !needs_stack(&threads->inspector->resolver, known))
            continue;
        size_t place = moved < MOST_STACKS ? moved : hash_random(&threads->random) % (moved + 1);
        if (place < MOST_STACKS) {
            left_out = moved < MOST_STACKS ? NULL : drawn[place];
            drawn[place] = known;
        }
        if (left_out != NULL)
            left_out->described = false;
        moved++;
    }
    size_t count = (size_t)min_u64(moved, MOST_STACKS);
    for (size_t i = 0; i < count; i++)
        drawn[i]->seen.weight_ns = scale_u64(drawn[i]->seen.weight_ns, moved, count);
    threads->snapshot->whole &= moved == count;
    take_stacks(threads, drawn, count);
}

static void settle_activity(struct known_thread *known, uint64_t now_ns) {
    struct seen_thread *seen = &known->seen;
    if (!known->described)
        drop_stack(known);
    seen->weight_ns *= known->described;
    seen->activity = seen->weight_ns > 0 ? known->guess.activity : ACTIVITY_IDLE;
    seen->kind = known->guess.kind;
    seen->site = known->guess.site;
    seen->in_pool = known->guess.pool != NULL;
    if (seen->activity == ACTIVITY_SLEEPING && !known->guess.in_request && seen->clocked &&
        (known->moves < 2 || now_ns > seen->since_ns + LONGEST_NAP_NS))
        seen->activity = ACTIVITY_IDLE;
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

bool census_threads_look(struct census_threads *threads, struct snapshot *snapshot) {
    threads->snapshot = snapshot;
    snapshot->whole = true;
    for (size_t i = 0; i < threads->known.count; i++)
        ((struct entry *)threads->known.items)[i].known->thread = NULL;
    if (!list_all(threads))
        return false;
    drop_ended(threads);
    take_moved(threads);
    for (struct seen_thread *seen = snapshot->threads; seen != NULL; seen = seen->next)
        settle_activity((struct known_thread *)seen, snapshot->now_ns);
    return true;
}

bool census_thread_is_still(const struct known_thread *known) {
    return known->seen.stack != NULL && known->cpu_ns != 0 && os_clock_cpu_ns(known->clock) == known->cpu_ns;
}

bool census_thread_is_fresh(const struct known_thread *known) {
    return os_now_ns() < known->taken_ns + FRAMES_FRESH_NS || census_thread_is_still(known);
}

struct known_thread *census_threads_retake(struct census_threads *threads, const struct known_thread *known,
                                           struct arena *arena) {
    struct inspector *inspector = threads->inspector;
    struct known_thread *copy = arena_take(arena, 1, sizeof *copy);
    if (copy == NULL)
        return NULL;
    *copy = *known;
    copy->seen.unmoved = false;
    struct raw_stack raw = take_stack(inspector, copy);
    if (!read_position(inspector, copy, &raw))
        return NULL;
    keep_position(copy, inspector->stack, &raw, arena_take(arena, 1, position_bytes(inspector->stack->depth)));
    return copy->seen.stack != NULL ? copy : NULL;
}
