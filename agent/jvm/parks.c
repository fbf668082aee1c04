#include "jvm/parks.h"

#include "base/units.h"
#include "jvm/events.h"
#include "jvm/seat.h"

#include <string.h>

typedef void JNICALL park_function(JNIEnv *jni, jobject unsafe, jboolean absolute, jlong time);

static const struct lock_type {
    const char *blocker;
    const char *name;
} lock_types[] = {
    {"java/util/concurrent/locks/ReentrantLock$Sync", "java.util.concurrent.locks.ReentrantLock"},
    {"java/util/concurrent/locks/ReentrantReadWriteLock$Sync", "java.util.concurrent.locks.ReentrantReadWriteLock"},
    {"java/util/concurrent/Semaphore$Sync", "java.util.concurrent.Semaphore"},
    {"java/util/concurrent/locks/StampedLock", "java.util.concurrent.locks.StampedLock"},
};

enum { STAMPED_LOCK = COUNT_OF(lock_types) - 1 };

/* A carrier can park while it mounts or unmounts a virtual thread, when JVMTI calls about it are not safe. */
static const char *const virtual_types[] = {"java/lang/BaseVirtualThread", "jdk/internal/misc/CarrierThread"};

/* Set once and kept for good, like the wrapper. The wrapper reads the rest only after a seat tells it to. */
static struct {
    park_function *original;
    enum lock_mode mode;
    jfieldID blocker;
    jmethodID owner;
    jclass ownable;
    jclass locks[COUNT_OF(lock_types)];
    jclass virtuals[COUNT_OF(virtual_types)];
} parks;

static const char *lock_class_of(JNIEnv *jni, jobject blocker) {
    /* Most parks are idle ones, and should be let go after few calls. */
    for (size_t i = (*jni)->IsInstanceOf(jni, blocker, parks.ownable) ? 0 : STAMPED_LOCK; i < COUNT_OF(lock_types); i++)
        if ((*jni)->IsInstanceOf(jni, blocker, parks.locks[i]))
            return lock_types[i].name;
    return NULL;
}

static bool is_virtual(JNIEnv *jni, jthread thread) {
    for (size_t i = 0; i < COUNT_OF(virtual_types); i++)
        if (parks.virtuals[i] != NULL && (*jni)->IsInstanceOf(jni, thread, parks.virtuals[i]))
            return true;
    return false;
}

/* False if this park is not a wait for a lock. */
static bool describe(struct vm vm, struct contention *contention) {
    if ((*vm.jvmti)->GetCurrentThread(vm.jvmti, &contention->thread) != JVMTI_ERROR_NONE || contention->thread == NULL)
        return false;
    contention->lock = (*vm.jni)->GetObjectField(vm.jni, contention->thread, parks.blocker);
    contention->lock_class = contention->lock != NULL ? lock_class_of(vm.jni, contention->lock) : NULL;
    return contention->lock_class != NULL && !is_virtual(vm.jni, contention->thread);
}

static void JNICALL park(JNIEnv *jni, jobject unsafe, jboolean absolute, jlong time) {
    struct contention contention = {.timed = time != 0};
    jvmtiEnv *followers[SEAT_COUNT];
    size_t count = 0;
    for (struct seat *seat = seats; seat < seats + SEAT_COUNT; seat++)
        if (atomic_load_explicit(&seat->follows_parks, memory_order_acquire))
            followers[count++] = seat->jvmti;
    if (count > 0 && !describe((struct vm){followers[0], jni}, &contention))
        count = 0;
    for (size_t i = 0; i < count; i++)
        events_begin_wait((struct vm){followers[i], jni}, &contention);
    parks.original(jni, unsafe, absolute, time);
    for (size_t i = 0; i < count; i++)
        events_contended_entered(followers[i], jni, contention.thread, contention.lock);
}

void parks_request(jvmtiEnv *jvmti) {
    jvmtiCapabilities capabilities;
    memset(&capabilities, 0, sizeof capabilities);
    capabilities.can_generate_native_method_bind_events = 1;
#ifdef JNI_VERSION_9
    /* From 9 on, park is bound before methods can be named, unless this is set. */
    capabilities.can_generate_early_vmstart = vm_feature_version(jvmti) >= 9;
#endif
    if ((*jvmti)->AddCapabilities(jvmti, &capabilities) == JVMTI_ERROR_NONE)
        (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_NATIVE_METHOD_BIND, NULL);
}

static bool is_park(jvmtiEnv *jvmti, jmethodID method) {
    char *name = NULL, *signature = NULL, *class_signature = NULL;
    jclass type = NULL;
    bool found = (*jvmti)->GetMethodName(jvmti, method, &name, &signature, NULL) == JVMTI_ERROR_NONE &&
                 strcmp(name, "park") == 0 && strcmp(signature, "(ZJ)V") == 0 &&
                 (*jvmti)->GetMethodDeclaringClass(jvmti, method, &type) == JVMTI_ERROR_NONE &&
                 (*jvmti)->GetClassSignature(jvmti, type, &class_signature, NULL) == JVMTI_ERROR_NONE &&
                 (strcmp(class_signature, "Ljdk/internal/misc/Unsafe;") == 0 ||
                  strcmp(class_signature, "Lsun/misc/Unsafe;") == 0);
    vm_free(jvmti, name);
    vm_free(jvmti, signature);
    vm_free(jvmti, class_signature);
    return found;
}

void JNICALL parks_on_bind(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jmethodID method, void *address,
                           void **new_address) {
    (void)jni, (void)thread, (void)address;
    if (parks.original != NULL || !is_park(jvmti, method))
        return;
    parks.original = (park_function *)*new_address; /* which another agent may have wrapped already */
    *new_address = (void *)park;
}

static jclass keep_class(struct vm vm, const char *name) {
    jclass type = vm_find_class(vm, name), kept = type != NULL ? (*vm.jni)->NewGlobalRef(vm.jni, type) : NULL;
    vm_forget(vm, type);
    return kept;
}

static enum lock_mode look_up(struct vm vm) {
    static const char ownable[] = "java/util/concurrent/locks/AbstractOwnableSynchronizer";
    /* What LockSupport.getBlocker returns. Calling that would run Java code in the middle of a lock's own. */
    jclass thread = vm_find_class(vm, "java/lang/Thread");
    parks.blocker = thread != NULL ? (*vm.jni)->GetFieldID(vm.jni, thread, "parkBlocker", "Ljava/lang/Object;") : NULL;
    bool found = !vm_threw(vm) && parks.blocker != NULL;
    vm_forget(vm, thread);
    found = found && (parks.ownable = keep_class(vm, ownable)) != NULL;
    found =
        found && (parks.owner = vm_find_method(vm, ownable, "getExclusiveOwnerThread", "()Ljava/lang/Thread;")) != NULL;
    for (size_t i = 0; i < COUNT_OF(lock_types); i++)
        found = found && (parks.locks[i] = keep_class(vm, lock_types[i].blocker)) != NULL;
    bool has_virtual_threads = vm_feature_version(vm.jvmti) >= 19;
    for (size_t i = 0; i < COUNT_OF(virtual_types) && has_virtual_threads; i++)
        found = found && (parks.virtuals[i] = keep_class(vm, virtual_types[i])) != NULL;
    return !found ? LOCKS_UNAVAILABLE : has_virtual_threads ? LOCKS_ALL_BUT_VIRTUAL : LOCKS_ALL;
}

enum lock_mode parks_prepare(struct vm vm) {
    (*vm.jvmti)->SetEventNotificationMode(vm.jvmti, JVMTI_DISABLE, JVMTI_EVENT_NATIVE_METHOD_BIND, NULL);
    if (parks.mode == LOCKS_MONITORS)
        parks.mode = parks.original != NULL ? look_up(vm) : LOCKS_UNAVAILABLE;
    return parks.mode;
}

jthread parks_owner(struct vm vm, jobject synchronizer) {
    if (synchronizer == NULL || !(*vm.jni)->IsInstanceOf(vm.jni, synchronizer, parks.ownable))
        return NULL;
    jthread owner = (*vm.jni)->CallObjectMethod(vm.jni, synchronizer, parks.owner);
    return vm_threw(vm) ? NULL : owner;
}
