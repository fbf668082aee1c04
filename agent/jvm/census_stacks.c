/* Where the listed threads are. A thread whose CPU time stands still is where it was. */
#include "base/hash.h"
#include "base/units.h"
#include "jvm/census_threads.h"
#include "jvm/class_init.h"

/* A method id whose class is being unloaded has crashed some JVMs, so those of a thread that runs on are used at once.
 */
#define FRAMES_FRESH_NS (50 * MILLISECOND)
/* A thread that sleeps for longer than this is a timer. */
#define LONGEST_NAP_NS (2 * SECOND)
/* One of a monitor's waiters wakes about once a second, for no longer than this, to see if it has been forgotten. */
#define STIR_NS (300 * MICROSECOND)

/* Beyond this, a random few stand for all. */
enum { MOST_STACKS = 256 };

static void drop_stack(struct known_thread *known) {
    memory_give((void *)known->seen.stack);
    known->seen.stack = NULL;
    known->frames = NULL;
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
    known->stirred = known->cpu_ns != 0 && cpu_ns > known->cpu_ns &&
                     cpu_ns - known->cpu_ns < STIR_NS * (1 + (os_now_ns() - known->taken_ns) / SECOND);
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
        symbols_marker(resolver->names->symbols, known->seen.state == STATE_UNMOUNTED ? "[not started yet]"
                                                 : alive                              ? "[no Java frame]"
                                                                                      : "[thread has exited]");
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
    known->seen.clocked &= !(known->stirred && known->seen.state == STATE_BLOCKED);
    known->seen.unmoved |= was_described && !known->seen.clocked && position == known->position;
    known->position = position;
    if (!known->seen.unmoved) {
        known->seen.since_ns = threads->snapshot->now_ns;
        known->moves += was_described;
        census_thread_read_name(&threads->inspector->resolver, known);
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
                  (known->is_virtual && resolver->feature_version < FIRST_WITHOUT_PINNING) ||
                  (!known->is_virtual && threads_any_virtual(resolver->threads, resolver->vm)) ||
                  ((state & JVMTI_THREAD_STATE_RUNNABLE) && (!known->is_virtual || known->java_thread != 0));
    struct raw_stack raw = (pauses ? inspector_stack : inspector_read_stack)(inspector, known->thread, 0, 0);
    /* Nothing in a stack shows whether it is blocked, so that is asked again. */
    if ((raw.state & JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER) && resolver->feature_version > 8)
        raw.state = threads_state(resolver->threads, resolver->vm, known->thread);
    return raw;
}

static void stand_for(struct known_thread **drawn, size_t count, size_t all) {
    for (size_t i = 0; i < count; i++)
        drawn[i]->seen.weight_ns = scale_u64(drawn[i]->seen.weight_ns, all, count);
}

static bool take_together(struct census_threads *threads, struct known_thread **moved, size_t count) {
    jthread batch[MOST_STACKS];
    for (size_t i = 0; i < count; i++)
        batch[i] = moved[i]->thread;
    jvmtiStackInfo *stacks = inspector_stacks(threads->inspector, batch, count);
    for (size_t i = 0; i < count; i++) {
        const jvmtiStackInfo *info = stacks != NULL ? &stacks[i] : &(jvmtiStackInfo){0};
        describe(threads, moved[i], &(struct raw_stack){info->frame_buffer, (size_t)info->frame_count, info->state});
    }
    vm_free(threads->inspector->resolver.vm.jvmti, stacks);
    return stacks != NULL;
}

/* When the budget is spent it stops, and those so far stand for the rest. To go on with the stacks that cost nothing
 * would count the threads that wait, and not those that run. */
static void take_singly(struct census_threads *threads, struct known_thread **moved, size_t count) {
    struct inspector *inspector = threads->inspector;
    size_t taken = 0;
    inspector->overdraws = true;
    for (; taken < count && (taken == 0 || time_budget_allows_finishing(inspector->pauses, os_now_ns())); taken++) {
        struct raw_stack raw = take_stack(inspector, moved[taken]);
        describe(threads, moved[taken], &raw);
    }
    inspector->overdraws = false;
    stand_for(moved, taken, count);
    for (size_t i = taken; i < count; i++)
        moved[i]->described = false;
    threads->snapshot->whole &= taken == count;
}

/* Draws from those that have moved, in random order, and gives the ones drawn the weight of all. */
static size_t draw_moved(struct census_threads *threads, struct known_thread *drawn[MOST_STACKS]) {
    size_t moved = 0;
    for (struct seen_thread *seen = threads->snapshot->threads; seen != NULL; seen = seen->next) {
        struct known_thread *known = (struct known_thread *)seen;
        if (seen->weight_ns == 0 || !needs_stack(&threads->inspector->resolver, known))
            continue;
        size_t place = hash_random(&threads->random) % (moved + 1);
        struct known_thread *displaced = place < min_u64(moved, MOST_STACKS) ? drawn[place] : known;
        if (moved < MOST_STACKS)
            drawn[moved] = displaced;
        else
            displaced->described = false;
        if (place < MOST_STACKS)
            drawn[place] = known;
        moved++;
    }
    size_t count = (size_t)min_u64(moved, MOST_STACKS);
    stand_for(drawn, count, moved);
    threads->snapshot->whole &= moved == count;
    return count;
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

bool census_stacks_take(struct census_threads *threads) {
    struct known_thread *drawn[MOST_STACKS], *together[MOST_STACKS];
    size_t count = draw_moved(threads, drawn), singles = 0, batched = 0;
    for (size_t i = 0; i < count; i++)
        if (takes_safepoint(&threads->inspector->resolver, drawn[i]))
            together[batched++] = drawn[i];
        else
            drawn[singles++] = drawn[i];
    if (batched == 1)
        drawn[singles++] = together[--batched];
    take_singly(threads, drawn, singles);
    bool taken = batched == 0 || take_together(threads, together, batched);
    for (struct seen_thread *seen = threads->snapshot->threads; seen != NULL; seen = seen->next)
        settle_activity((struct known_thread *)seen, threads->snapshot->now_ns);
    return taken;
}

/* Its stack was taken, or taken for granted, before the owner was read. It may have been given the lock in between. */
static void check_holder(const struct resolver *resolver, struct known_thread *known, uint64_t now_ns) {
    if (known->seen.clocked || !known->seen.unmoved || known->seen.resource == NULL ||
        known->seen.state != STATE_PARKED)
        return;
    if (known->blocker != blocker_of(resolver, known->thread) ||
        !(threads_state(resolver->threads, resolver->vm, known->thread) & JVMTI_THREAD_STATE_PARKED)) {
        known->seen.unmoved = false;
        known->seen.since_ns = now_ns;
    }
}

void census_stacks_check_holders(struct census_threads *threads) {
    const struct snapshot *snapshot = threads->snapshot;
    for (size_t i = 0; i < snapshot->resources.count; i++)
        for (const struct seen_holder *holder = snapshot->resources.items[i].holders; holder != NULL;
             holder = holder->next)
            check_holder(&threads->inspector->resolver, (struct known_thread *)holder->thread, snapshot->now_ns);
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
