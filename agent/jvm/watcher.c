#include "jvm/watcher.h"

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

struct watcher {
    struct session *session;
    struct probe probe;
    struct pace work; /* this thread's own CPU time */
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
static const struct holder *examine(struct watcher *watcher, const struct open_wait *wait, bool describe) {
    struct vm vm = watcher->probe.resolver.vm;
    if (!session_is_recording(watcher->session) || !vm_push_frame(vm, VM_MANY_REFERENCES))
        return NULL;
    chain_follow(&watcher->probe, &watcher->waits, wait, &watcher->chain);
    const struct holder *holder = describe ? chain_describe(&watcher->probe, &watcher->chain) : NULL;
    /* Asked after the owners were looked up, since the recording can end while this thread is held up there. */
    bool current = session_is_recording(watcher->session);
    const struct sited_wait *deadlock = current ? chain_find_deadlock(&watcher->probe, &watcher->chain) : NULL;
    vm_pop_frame(vm);
    if (deadlock != NULL && !watcher->session->options.quiet)
        announce(deadlock, watcher->chain.length - watcher->chain.cycle_start);
    return current ? holder : NULL;
}

/* The index after the last wait for the same lock as the one at first. */
static size_t lock_end(const struct vector *vector, size_t first) {
    const struct open_wait *waits = vector->items;
    size_t end = first + 1;
    while (end < vector->count && watch_same_lock(&waits[first], &waits[end]))
        end++;
    return end;
}

/* Samples a few locks, each as likely as any other, and weights them to stand for all. */
static void sample_locks(struct watcher *watcher, uint64_t weight_ns) {
    const struct open_wait *waits = watcher->waits.items;
    size_t locks = 0;
    for (size_t i = 0; i < watcher->waits.count; i = lock_end(&watcher->waits, i))
        locks++;
    size_t wanted = (size_t)min_u64(locks, LOCKS_PER_ROUND);
    weight_ns = scale_u64(weight_ns, locks, wanted);
    uint64_t now_ns = os_now_ns();
    for (size_t first = 0, end; wanted > 0 && locks > 0; first = end, locks--) {
        end = lock_end(&watcher->waits, first);
        if (hash_random(&watcher->random) % locks >= wanted)
            continue;
        wanted--;
        watch_add_sample(watcher->session->recorder, waits + first, end - first, examine(watcher, &waits[first], true),
                         weight_ns, now_ns);
    }
}

/* Without a way to find the owners of monitors, those of other locks can still be found. */
static bool can_find_owners(const struct watcher *watcher) {
    const struct session *session = watcher->session;
    return session->options.holders == SWITCH_ON && session_is_recording(session) &&
           (recorder_counters(session->recorder)->holders == HOLDERS_ON || session->env->follows_parks);
}

static void run_round(struct watcher *watcher, uint64_t weight_ns) {
    struct recorder *recorder = watcher->session->recorder;
    bool active = recorder_sweep(recorder);
    watch_list(recorder, &watcher->waits);
    if (active || watcher->waits.count > 0)
        watcher->active_ns = os_now_ns();
    if (watcher->waits.count > 0 && pace_allows(&watcher->probe.pauses, os_now_ns()))
        sample_locks(watcher, weight_ns);
}

static void keep_long_stacks(struct watcher *watcher) {
    struct open_wait waits[STACKS_PER_ROUND];
    size_t count = watch_list_long(watcher->session->recorder, waits, STACKS_PER_ROUND, os_now_ns());
    for (size_t i = 0; i < count && session_is_recording(watcher->session); i++)
        probe_keep_stack(&watcher->probe, &waits[i]);
}

/* A deadlock may have formed since the last round, and the program is being stopped because of it. */
static void look_for_last_deadlocks(struct watcher *watcher) {
    watch_list(watcher->session->recorder, &watcher->waits);
    const struct open_wait *waits = watcher->waits.items;
    if (watcher->waits.count == 0 || lock_end(&watcher->waits, 0) == watcher->waits.count || !can_find_owners(watcher))
        return;
    for (size_t i = 0, locks = 0; i < watcher->waits.count && locks++ < LOCKS_AT_END; i = lock_end(&watcher->waits, i))
        examine(watcher, &waits[i], false);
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
static uint64_t next_interval_ns(struct watcher *watcher, uint64_t now_ns) {
    uint64_t mean_ns = max_u64(pace_rest_ns(&watcher->probe.pauses, now_ns), pace_rest_ns(&watcher->work, now_ns));
    uint64_t quiet_ns = now_ns - watcher->active_ns;
    uint64_t least_ns = quiet_ns > ASLEEP_AFTER_NS ? ASLEEP_REST_NS
                        : quiet_ns > IDLE_AFTER_NS ? IDLE_REST_NS
                                                   : BUSY_REST_NS;
    return min_u64(max_u64(mean_ns, least_ns), LONGEST_REST_NS);
}

/* Returns when the session ends. */
static void watch(struct watcher *watcher) {
    const struct recorder *recorder = watcher->session->recorder;
    uint64_t interval_ns = 0, sample_ns = 0;
    for (;;) {
        uint64_t now_ns = os_now_ns();
        if (sample_ns == 0) { /* Jittered, so as not to fall in step with the application. */
            interval_ns = next_interval_ns(watcher, now_ns);
            sample_ns = now_ns + interval_ns / 2 + hash_random(&watcher->random) % interval_ns;
        }
        if (!rest(watcher->session,
                  min_u64(sample_ns, now_ns + (watch_lacks_stacks(recorder) ? STACK_REST_NS : 3 * ASLEEP_REST_NS / 2))))
            return;
        uint64_t cpu_ns = os_thread_cpu_ns();
        earlier_waits_poll(&watcher->earlier, &watcher->probe);
        if (pace_allows_finishing(&watcher->work, os_now_ns()))
            keep_long_stacks(watcher);
        if (os_now_ns() >= sample_ns) {
            if (can_find_owners(watcher))
                run_round(watcher, interval_ns);
            sample_ns = 0;
        }
        pace_spend(&watcher->work, os_now_ns(), os_thread_cpu_ns() - cpu_ns);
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
    struct watcher *watcher = memory_take(NULL, sizeof *watcher, MEMORY_ESSENTIAL);
    if (watcher != NULL &&
        probe_init(&watcher->probe, session_resolver(session, vm), lock_mode_covers_parks(session->locks))) {
        watcher->session = session;
        watcher->random = watcher->active_ns = os_now_ns();
        watcher->work = (struct pace){.divisor = 200, .allowance_ns = 80 * MILLISECOND};
        if (session->joins_late && session->options.holders == SWITCH_ON)
            earlier_waits_find(&watcher->earlier, &watcher->probe);
        watch(watcher);
        earlier_waits_poll(&watcher->earlier, &watcher->probe);
        look_for_last_deadlocks(watcher);
    } else {
        recorder_counters(session->recorder)->holders = HOLDERS_OFF;
    }
    if (watcher != NULL) {
        earlier_waits_free(&watcher->earlier, vm);
        vector_free(&watcher->waits);
        probe_free(&watcher->probe);
    }
    memory_give(watcher);
}

static void JNICALL run(jvmtiEnv *jvmti, JNIEnv *jni, void *argument) {
    struct session *session = argument;
    if (await_release(session))
        serve(session, (struct vm){jvmti, jni});
    session_leave(session, (struct vm){jvmti, jni});
}

bool watcher_start(struct session *session, struct vm vm) {
    if (!session->is_hotspot ||
        (session->options.holders == SWITCH_OFF && session->feature_version < FIRST_WITH_HANDSHAKES))
        return true; /* All that it could do might take a safepoint. */
    env_lock(session->env);
    session->users++;
    env_unlock(session->env);
    bool started = vm_start_thread(vm, "jlockprof watcher", run, session);
    if (!started)
        session_leave(session, vm);
    return started;
}

void watcher_release(struct session *session) {
    env_lock(session->env);
    session->begun = true;
    env_wake(session->env);
    env_unlock(session->env);
}

void watcher_join(struct session *session) {
    uint64_t deadline_ns = os_now_ns() + SECOND;
    env_lock(session->env);
    session->ending = true;
    env_wake(session->env);
    while (session->users > 1 && os_now_ns() < deadline_ns)
        env_wait(session->env, deadline_ns);
    env_unlock(session->env);
}
