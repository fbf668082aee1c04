#include "jvm/sampler.h"

#include "base/notice.h"
#include "base/units.h"
#include "jvm/chain.h"
#include "jvm/earlier_waits.h"
#include "report/phrase.h"

#define BUSY_REST_NS (10 * MILLISECOND)
#define STACK_REST_NS (20 * MILLISECOND)
#define IDLE_REST_NS (100 * MILLISECOND)
#define ASLEEP_REST_NS (250 * MILLISECOND)
#define LONGEST_REST_NS (5 * SECOND)
#define IDLE_AFTER_NS SECOND
#define ASLEEP_AFTER_NS (2 * SECOND)

enum { LOCKS_PER_ROUND = 4, LOCKS_AT_END = 64, STACKS_PER_ROUND = 32 };

struct sampler {
    struct session *session;
    struct inspector inspector;
    struct time_budget work; /* this thread's own CPU time */
    struct vector waits;
    struct earlier_waits earlier;
    struct chain chain;
    uint64_t random;
    uint64_t active_ns; /* when a wait was last seen */
};

static void announce(const struct sited_wait *members, size_t length) {
    struct buffer text = {0};
    for (size_t i = 0; i < length; i++) {
        const struct sited_wait *member = &members[i];
        buffer_format(&text, "%s\"%s\" waits at ", i > 0 ? "; " : "", member->wait.thread);
        phrase_frame(&text, member->site->frame, FRAME_FULL);
        buffer_format(&text, " for a %s held by \"%s\"", member->site->monitor_class,
                      members[(i + 1) % length].wait.thread);
    }
    notice("deadlock: %s", buffer_string(&text));
    buffer_finish(&text);
}

/* Returns the holder of the wait's lock if describe is set and it could be found. */
static const struct holder *examine(struct sampler *sampler, const struct open_wait *wait, bool describe) {
    struct vm vm = sampler->inspector.resolver.vm;
    if (!session_is_recording(sampler->session) || !vm_push_frame(vm, VM_MANY_REFERENCES))
        return NULL;
    chain_follow(&sampler->inspector, &sampler->waits, wait, &sampler->chain);
    const struct holder *holder = describe ? chain_describe(&sampler->inspector, &sampler->chain) : NULL;
    /* Asked after the owners were looked up, since the recording can end while this thread is held up there. */
    bool current = session_is_recording(sampler->session);
    const struct sited_wait *deadlock = current ? chain_find_deadlock(&sampler->inspector, &sampler->chain) : NULL;
    vm_pop_frame(vm);
    if (deadlock != NULL && !sampler->session->options.quiet)
        announce(deadlock, sampler->chain.length - sampler->chain.cycle_start);
    return current ? holder : NULL;
}

/* The index after the last wait for the same lock as the one at first. */
static size_t lock_end(const struct vector *vector, size_t first) {
    const struct open_wait *waits = vector->items;
    size_t end = first + 1;
    while (end < vector->count && open_waits_same_lock(&waits[first], &waits[end]))
        end++;
    return end;
}

/* Samples a few locks, each as likely as any other, and weights them to stand for all. */
static void sample_locks(struct sampler *sampler, uint64_t weight_ns) {
    const struct open_wait *waits = sampler->waits.items;
    size_t locks = 0;
    for (size_t i = 0; i < sampler->waits.count; i = lock_end(&sampler->waits, i))
        locks++;
    size_t wanted = (size_t)min_u64(locks, LOCKS_PER_ROUND);
    weight_ns = scale_u64(weight_ns, locks, wanted);
    uint64_t now_ns = os_now_ns();
    for (size_t first = 0, end; wanted > 0 && locks > 0; first = end, locks--) {
        end = lock_end(&sampler->waits, first);
        if (hash_random(&sampler->random) % locks >= wanted)
            continue;
        wanted--;
        open_waits_add_sample(sampler->session->recorder, waits + first, end - first,
                              examine(sampler, &waits[first], true), weight_ns, now_ns);
    }
}

/* Without a way to find the owners of monitors, those of other locks can still be found. */
static bool can_find_owners(const struct sampler *sampler) {
    const struct session *session = sampler->session;
    return session->options.holders == SWITCH_ON && session_is_recording(session) &&
           (recorder_counters(session->recorder)->holders == HOLDERS_ON || session->env->follows_parks);
}

static void run_round(struct sampler *sampler, uint64_t weight_ns) {
    struct recorder *recorder = sampler->session->recorder;
    bool active = recorder_sweep(recorder);
    open_waits_list(recorder, &sampler->waits);
    if (active || sampler->waits.count > 0)
        sampler->active_ns = os_now_ns();
    if (sampler->waits.count > 0 && time_budget_allows(&sampler->inspector.pauses, os_now_ns()))
        sample_locks(sampler, weight_ns);
}

static void keep_long_stacks(struct sampler *sampler) {
    struct open_wait waits[STACKS_PER_ROUND];
    size_t count = open_waits_list_long(sampler->session->recorder, waits, STACKS_PER_ROUND, os_now_ns());
    for (size_t i = 0; i < count && session_is_recording(sampler->session); i++)
        inspector_keep_stack(&sampler->inspector, &waits[i]);
}

/* A deadlock may have formed since the last round, and the program is being stopped because of it. */
static void look_for_last_deadlocks(struct sampler *sampler) {
    open_waits_list(sampler->session->recorder, &sampler->waits);
    const struct open_wait *waits = sampler->waits.items;
    if (sampler->waits.count == 0 || lock_end(&sampler->waits, 0) == sampler->waits.count || !can_find_owners(sampler))
        return;
    for (size_t i = 0, locks = 0; i < sampler->waits.count && locks++ < LOCKS_AT_END; i = lock_end(&sampler->waits, i))
        examine(sampler, &waits[i], false);
}

/* False if the session is ending. */
static bool rest(const struct session *session, uint64_t until_ns) {
    struct env *env = session->env;
    env_lock(env);
    while (!session->ending && os_now_ns() < until_ns)
        env_wait(env, until_ns);
    bool going_on = !session->ending;
    env_unlock(env);
    return going_on;
}

/* The mean time to the next sample, which is also its weight. */
static uint64_t next_interval_ns(struct sampler *sampler, uint64_t now_ns) {
    uint64_t mean_ns =
        max_u64(time_budget_rest_ns(&sampler->inspector.pauses, now_ns), time_budget_rest_ns(&sampler->work, now_ns));
    uint64_t quiet_ns = now_ns - sampler->active_ns;
    uint64_t least_ns = quiet_ns > ASLEEP_AFTER_NS ? ASLEEP_REST_NS
                        : quiet_ns > IDLE_AFTER_NS ? IDLE_REST_NS
                                                   : BUSY_REST_NS;
    return min_u64(max_u64(mean_ns, least_ns), LONGEST_REST_NS);
}

/* Returns when the session ends. */
static void sample_until_end(struct sampler *sampler) {
    const struct recorder *recorder = sampler->session->recorder;
    uint64_t interval_ns = 0, sample_ns = 0;
    for (;;) {
        uint64_t now_ns = os_now_ns();
        if (sample_ns == 0) { /* Jittered, so as not to fall in step with the application. */
            interval_ns = next_interval_ns(sampler, now_ns);
            sample_ns = now_ns + interval_ns / 2 + hash_random(&sampler->random) % interval_ns;
        }
        if (!rest(sampler->session,
                  min_u64(sample_ns,
                          now_ns + (open_waits_lacks_stacks(recorder) ? STACK_REST_NS : 3 * ASLEEP_REST_NS / 2))))
            return;
        uint64_t cpu_ns = os_thread_cpu_ns();
        earlier_waits_poll(&sampler->earlier, &sampler->inspector);
        if (time_budget_allows_finishing(&sampler->work, os_now_ns()))
            keep_long_stacks(sampler);
        if (os_now_ns() >= sample_ns) {
            if (can_find_owners(sampler))
                run_round(sampler, interval_ns);
            sample_ns = 0;
        }
        time_budget_spend(&sampler->work, os_now_ns(), os_thread_cpu_ns() - cpu_ns);
    }
}

/* False if the session ends first. */
static bool await_release(const struct session *session) {
    env_lock(session->env);
    while (!session->begun && !session->ending)
        env_wait(session->env, UINT64_MAX);
    bool begun = session->begun;
    env_unlock(session->env);
    return begun;
}

static void serve(struct session *session, struct vm vm) {
    struct sampler *sampler = memory_take(NULL, sizeof *sampler, MEMORY_ESSENTIAL);
    if (sampler != NULL &&
        inspector_init(&sampler->inspector, session_resolver(session, vm), lock_mode_covers_parks(session->locks))) {
        sampler->session = session;
        sampler->random = sampler->active_ns = os_now_ns();
        sampler->work = (struct time_budget){.divisor = 200, .allowance_ns = 80 * MILLISECOND};
        if (session->joins_late && session->options.holders == SWITCH_ON)
            earlier_waits_find(&sampler->earlier, &sampler->inspector);
        sample_until_end(sampler);
        earlier_waits_poll(&sampler->earlier, &sampler->inspector);
        look_for_last_deadlocks(sampler);
    } else {
        recorder_counters(session->recorder)->holders = HOLDERS_OFF;
    }
    if (sampler != NULL) {
        earlier_waits_free(&sampler->earlier, vm);
        vector_free(&sampler->waits);
        inspector_free(&sampler->inspector);
    }
    memory_give(sampler);
}

static void JNICALL run(jvmtiEnv *jvmti, JNIEnv *jni, void *argument) {
    struct session *session = argument;
    if (await_release(session))
        serve(session, (struct vm){jvmti, jni});
    session_leave(session, (struct vm){jvmti, jni});
}

bool sampler_start(struct session *session, struct vm vm) {
    if (!session->is_hotspot ||
        (session->options.holders == SWITCH_OFF && session->feature_version < FIRST_WITH_HANDSHAKES))
        return true; /* All that it could do might take a safepoint. */
    env_lock(session->env);
    session->users++;
    env_unlock(session->env);
    bool started = vm_start_thread(vm, "jlockprof sampler", run, session);
    if (!started)
        session_leave(session, vm);
    return started;
}

void sampler_release(struct session *session) {
    env_lock(session->env);
    session->begun = true;
    env_wake(session->env);
    env_unlock(session->env);
}

void sampler_join(struct session *session) {
    uint64_t deadline_ns = os_now_ns() + SECOND;
    env_lock(session->env);
    session->ending = true;
    env_wake(session->env);
    while (session->users > 1 && os_now_ns() < deadline_ns)
        env_wait(session->env, deadline_ns);
    env_unlock(session->env);
}
