/* HotSpot posts Unmount just before a thread's transition and Mount just after it, on the virtual thread's own stack.
 * So a JVMTI call that names that thread waits for nobody, whereas on JDK 21 one with NULL would wait for all others.
 * Every switch of every virtual thread comes through here, also those for monitors, so most must leave at once. */
#include "jvm/virtual_parks.h"

#include "jvm/events.h"
#include "jvm/parks.h"

#include <stdarg.h>
#include <string.h>

enum { PARKING, TIMED_PARKING, PINNED, TIMED_PINNED, PARK_STATES };

/* Set once, before any env follows parks, and kept for good. */
static struct {
    bool looked_up, usable;
    const struct threads *threads;
    jfieldID state;
    jint states[PARK_STATES];
    jint mount_event, unmount_event;
} known;

static jint state_of(JNIEnv *jni, jthread thread) {
    return (*jni)->GetIntField(jni, thread, known.state);
}

static bool is_parking(jint state) {
    return state == known.states[PARKING] || state == known.states[TIMED_PARKING];
}

bool virtual_parks_is_pinned(JNIEnv *jni, jthread thread) {
    if (!known.usable)
        return false;
    jint state = state_of(jni, thread);
    return state == known.states[PINNED] || state == known.states[TIMED_PINNED];
}

/* Extension events are called as variadic functions, which on some platforms is another convention. */
static struct vm read_arguments(jvmtiEnv *jvmti, va_list arguments, jthread *thread) {
    JNIEnv *jni = va_arg(arguments, JNIEnv *);
    *thread = va_arg(arguments, jthread);
    return (struct vm){jvmti, jni};
}

static void JNICALL on_unmount(jvmtiEnv *jvmti, ...) {
    jthread thread = NULL;
    va_list arguments;
    va_start(arguments, jvmti);
    struct vm vm = read_arguments(jvmti, arguments, &thread);
    va_end(arguments);
    jint state = state_of(vm.jni, thread);
    jobject blocker = is_parking(state) ? threads_park_blocker(known.threads, vm, thread) : NULL;
    const char *lock_class = parks_lock_class(vm, blocker);
    if (lock_class != NULL)
        events_begin_wait(vm, &(struct contention){.type = &synchronizer_type,
                                                   .thread = thread,
                                                   .lock = blocker,
                                                   .lock_class = lock_class,
                                                   .timed = state == known.states[TIMED_PARKING],
                                                   .unmounts = true});
}

static void JNICALL on_mount(jvmtiEnv *jvmti, ...) {
    jthread thread = NULL;
    va_list arguments;
    va_start(arguments, jvmti);
    struct vm vm = read_arguments(jvmti, arguments, &thread);
    va_end(arguments);
    /* A wait for a monitor goes on until Entered, through any number of mounts. */
    if (!events_is_waiting(jvmti) || parks_lock_class(vm, threads_park_blocker(known.threads, vm, thread)) == NULL)
        return;
    /* A pinned thread gets both events without having left. If it then does park, Unsafe.park times that. */
    if (is_parking(state_of(vm.jni, thread)))
        events_cancel_wait(jvmti, thread);
    else
        events_contended_entered(jvmti, vm.jni, thread, NULL);
}

/* Through JVMTI, because GetFieldID would initialise the class, and so set up the scheduler before the application has
 * configured it. JVMTI needs the class linked, which asking for its public constructors does. It has none, so that
 * initialises nothing either. */
static bool find_states(struct vm vm, jclass type) {
    static const char *const names[PARK_STATES] = {"PARKING", "TIMED_PARKING", "PINNED", "TIMED_PINNED"};
    enum { ACC_STATIC = 8 };
    JNIEnv *jni = vm.jni;
    jmethodID link = (*jni)->GetMethodID(jni, (*jni)->GetObjectClass(jni, type), "getDeclaredConstructors0",
                                         "(Z)[Ljava/lang/reflect/Constructor;");
    if (vm_threw(vm))
        return false;
    (*jni)->CallObjectMethod(jni, type, link, JNI_TRUE);
    jint count = 0, found = 0;
    jfieldID *fields = NULL;
    if (vm_threw(vm) || (*vm.jvmti)->GetClassFields(vm.jvmti, type, &count, &fields) != JVMTI_ERROR_NONE)
        return false;
    for (jint i = 0; i < count; i++) {
        char *name = NULL, *signature = NULL;
        jint modifiers = 0;
        bool is_int =
            (*vm.jvmti)->GetFieldName(vm.jvmti, type, fields[i], &name, &signature, NULL) == JVMTI_ERROR_NONE &&
            (*vm.jvmti)->GetFieldModifiers(vm.jvmti, type, fields[i], &modifiers) == JVMTI_ERROR_NONE &&
            strcmp(signature, "I") == 0;
        if (is_int && !(modifiers & ACC_STATIC) && strcmp(name, "state") == 0)
            known.state = fields[i];
        for (size_t state = 0; is_int && (modifiers & ACC_STATIC) && state < PARK_STATES; state++)
            if (strcmp(name, names[state]) == 0)
                found += (known.states[state] = (*jni)->GetStaticIntField(jni, type, fields[i])) != 0;
        vm_free(vm.jvmti, name);
        vm_free(vm.jvmti, signature);
    }
    vm_free(vm.jvmti, fields);
    return known.state != NULL && found == PARK_STATES;
}

static bool find_events(jvmtiEnv *jvmti) {
    jint count = 0;
    jvmtiExtensionEventInfo *all = NULL;
    if ((*jvmti)->GetExtensionEvents(jvmti, &count, &all) != JVMTI_ERROR_NONE)
        return false;
    for (jvmtiExtensionEventInfo *info = all; info < all + count; info++) {
        if (strcmp(info->id, "com.sun.hotspot.events.VirtualThreadMount") == 0)
            known.mount_event = info->extension_event_index;
        if (strcmp(info->id, "com.sun.hotspot.events.VirtualThreadUnmount") == 0)
            known.unmount_event = info->extension_event_index;
        for (jint i = 0; i < info->param_count; i++)
            vm_free(jvmti, info->params[i].name);
        vm_free(jvmti, info->id);
        vm_free(jvmti, info->short_description);
        vm_free(jvmti, info->params);
    }
    vm_free(jvmti, all);
    return known.mount_event != 0 && known.unmount_event != 0;
}

bool virtual_parks_prepare(struct vm vm, const struct threads *threads) {
    jvmtiEnv *jvmti = vm.jvmti;
    if (!known.looked_up) {
        known.looked_up = true;
        known.threads = threads;
        known.usable = find_events(jvmti) && find_states(vm, threads->virtual_class);
    }
    return known.usable && vm_support_virtual_threads(jvmti) &&
           (*jvmti)->SetExtensionEventCallback(jvmti, known.mount_event, on_mount) == JVMTI_ERROR_NONE &&
           (*jvmti)->SetExtensionEventCallback(jvmti, known.unmount_event, on_unmount) == JVMTI_ERROR_NONE;
}

bool virtual_parks_switch(jvmtiEnv *jvmti, jvmtiEventMode mode) {
    /* Mount first, so that no wait begins whose end would be missed. */
    return (*jvmti)->SetEventNotificationMode(jvmti, mode, (jvmtiEvent)known.mount_event, NULL) == JVMTI_ERROR_NONE &&
           (*jvmti)->SetEventNotificationMode(jvmti, mode, (jvmtiEvent)known.unmount_event, NULL) == JVMTI_ERROR_NONE;
}
