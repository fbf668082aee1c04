#include "jvm/events.h"

#include "jvm/session.h"
#include "jvm/sites.h"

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
    struct vm vm = resolver->vm;
    jvmtiThreadInfo info;
    if ((*vm.jvmti)->GetThreadInfo(vm.jvmti, thread, &info) != JVMTI_ERROR_NONE)
        info = (jvmtiThreadInfo){0};
    recorder_name_thread(resolver->recorder, slot, info.name != NULL && info.name[0] != '\0' ? info.name : "(unnamed)");
    vm_free(vm.jvmti, info.name);
    vm_forget(vm, info.thread_group);
    vm_forget(vm, info.context_class_loader);
}

/* Virtual threads share a JNIEnv and often a name. Before they came, hashing a Thread could take a safepoint, to
 * revoke its bias. */
static uint64_t identify_thread(const struct session *session, struct vm vm, jthread thread, const char *name) {
    jint hash = 0;
    if (session->feature_version >= 19 && (*vm.jvmti)->GetObjectHashCode(vm.jvmti, thread, &hash) == JVMTI_ERROR_NONE)
        return (uint32_t)hash;
    return hash_text((uintptr_t)vm.jni, name);
}

static void begin_wait(struct session *session, struct vm vm, jthread thread, jobject monitor) {
    struct recorder *recorder = session->recorder;
    uint64_t token = load_token(vm.jvmti);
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
    struct resolver resolver = session_resolver(session, vm);
    name_thread(&resolver, thread, slot);
    if (new_lease)
        slot->wait.thread_id = identify_thread(session, vm, thread, slot->wait.thread);
    struct position position = sites_locate(&resolver, thread, monitor);
    slot->wait.stack = position.site != recorder->overflow
                           ? frames_take_stack(&resolver, thread, position.skip, position.site->key->frame)
                           : NULL;
    recorder_begin(slot, position.site, os_now_ns);
}

void JNICALL events_contended_enter(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jobject monitor) {
    struct visit visit;
    seat_visit(seat_of(jvmti), &visit);
    if (visit.session != NULL)
        begin_wait(visit.session, (struct vm){jvmti, jni}, thread, monitor);
    seat_leave(&visit);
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
