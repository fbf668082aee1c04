#include "jvm/events.h"

#include "jvm/session.h"
#include "jvm/sites.h"

/* No slot has this token. */
enum { IGNORED_THREAD = 2 };

static uint64_t load_token(jvmtiEnv *jvmti) {
    void *token = NULL;
    return (*jvmti)->GetThreadLocalStorage(jvmti, NULL, &token) == JVMTI_ERROR_NONE ? (uintptr_t)token : 0;
}

static bool store_token(jvmtiEnv *jvmti, jthread thread, uint64_t token) {
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    return (*jvmti)->SetThreadLocalStorage(jvmti, thread, (void *)(uintptr_t)token) == JVMTI_ERROR_NONE;
}

/* Read for every wait, since threads get renamed. */
static void name_thread(const struct resolver *resolver, jthread thread, struct slot *slot) {
    char *name = vm_thread_name(resolver->vm, thread);
    recorder_name_thread(resolver->recorder, slot, name != NULL ? name : VM_UNNAMED_THREAD);
    vm_free(resolver->vm.jvmti, name);
}

/* The identity hash survives collections, keeps nothing alive, and takes no memory: a tag would, beyond the cap. */
static uint32_t identity_of(jvmtiEnv *jvmti, jobject object) {
    jint hash = 0;
    return (*jvmti)->GetObjectHashCode(jvmti, object, &hash) == JVMTI_ERROR_NONE ? (uint32_t)hash : 0;
}

/* Virtual threads share a JNIEnv and often a name. Before they came, hashing a Thread could take a safepoint, to
 * revoke its bias. */
static uint64_t identify_thread(const struct session *session, struct vm vm, jthread thread, const char *name) {
    return session->feature_version >= 19 ? identity_of(vm.jvmti, thread) : hash_text((uintptr_t)vm.jni, name);
}

static void take_stack(const struct resolver *resolver, jthread thread, struct slot *slot, struct position position) {
    struct recorder *recorder = resolver->recorder;
    uint64_t start_ns = os_now_ns();
    struct stack_grant grant = recorder_ask_stack(recorder, slot, position.site, start_ns);
    slot->skip = position.skip;
    if (grant.period == 0 || position.site == recorder->overflow)
        return;
    slot->wait.stack = frames_take_stack(resolver, thread, position.skip, position.site->key->frame);
    stack_budget_pay(&recorder->stack_budget, grant, start_ns, os_now_ns() - start_ns, resolver->depth);
}

static void begin_wait(struct session *session, struct vm vm, const struct contention *contention) {
    jthread thread = contention->thread;
    struct recorder *recorder = session->recorder;
    uint64_t token = load_token(vm.jvmti);
    if (token == IGNORED_THREAD)
        return;
    struct resolver resolver = session_resolver(session, vm);
    struct position position = sites_locate(&resolver, contention);
    if (position.site == NULL)
        return;
    struct slot *slot = recorder_claim(recorder, token);
    if (slot == NULL) {
        store_token(vm.jvmti, thread, recorder_begin_slotless(recorder, os_now_ns()));
        return;
    }
    bool new_lease = slot_token(slot) != token;
    if (new_lease && !store_token(vm.jvmti, thread, slot_token(slot))) {
        atomic_fetch_add(&recorder->lost_waits, 1);
        slot_release(slot);
        return;
    }
    name_thread(&resolver, thread, slot);
    if (new_lease)
        slot->wait.thread_id = identify_thread(session, vm, thread, slot->wait.thread);
    slot->wait.instance = identity_of(vm.jvmti, contention->lock);
    if (new_lease)
        vm_point_weakly(vm, (jweak *)&slot->thread, thread);
    if (session->options.holders == SWITCH_ON)
        vm_point_weakly(vm, (jweak *)&slot->lock, contention->lock);
    slot->timed = contention->timed;
    take_stack(&resolver, thread, slot, position);
    recorder_begin(recorder, slot, position.site, os_now_ns);
}

void events_begin_wait(struct vm vm, const struct contention *contention) {
    struct visit visit;
    seat_visit(seat_of(vm.jvmti), &visit);
    if (visit.session != NULL)
        begin_wait(visit.session, vm, contention);
    seat_leave(&visit);
}

void JNICALL events_contended_enter(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jobject monitor) {
    events_begin_wait((struct vm){jvmti, jni}, &(struct contention){.thread = thread, .lock = monitor});
}

void JNICALL events_contended_entered(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jobject monitor) {
    (void)jni;
    (void)monitor;
    uint64_t now_ns = os_now_ns();
    struct visit visit;
    seat_visit(seat_of(jvmti), &visit);
    if (visit.session != NULL && recorder_end(visit.session->recorder, load_token(jvmti), now_ns))
        store_token(jvmti, thread, 0);
    seat_leave(&visit);
}

void events_ignore_this_thread(struct vm vm) {
    jthread thread = NULL;
    if ((*vm.jvmti)->GetCurrentThread(vm.jvmti, &thread) == JVMTI_ERROR_NONE)
        store_token(vm.jvmti, thread, IGNORED_THREAD);
    vm_forget(vm, thread);
}
