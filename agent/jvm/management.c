#include "jvm/management.h"

#include "base/memory.h"
#include "base/units.h"
#include "jvm/class_name.h"
#include "jvm/heap.h"

enum method { THREAD_ID, THREAD_INFO, LOCK_INFO, LOCK_OWNER_ID, IDENTITY_HASH, CLASS_NAME, METHOD_COUNT };
enum { KNOWN_THREADS = 256, LOADING_BYTES = 2 * 1024 * 1024 };

struct known_thread {
    jlong id;
    jweak thread;
};

struct management {
    struct vm vm;
    bool may_have_virtual_threads;
    enum management_status status; /* all but HEAP_FULL are final */
    struct heap heap;
    jobject bean;
    jclass thread_class, virtual_thread_class;
    jmethodID methods[METHOD_COUNT];
    struct known_thread known[KNOWN_THREADS];
};

struct management *management_create(struct vm vm, int feature_version) {
    struct management *management = memory_take(NULL, sizeof *management, MEMORY_ESSENTIAL);
    if (management != NULL) {
        management->vm = vm;
        management->may_have_virtual_threads = feature_version >= 19;
        heap_init(&management->heap, vm);
    }
    return management;
}

void management_destroy(struct management *management) {
    if (management == NULL)
        return;
    JNIEnv *jni = management->vm.jni;
    jobject globals[] = {management->bean, management->thread_class, management->virtual_thread_class};
    for (size_t i = 0; i < COUNT_OF(globals); i++)
        if (globals[i] != NULL)
            (*jni)->DeleteGlobalRef(jni, globals[i]);
    for (size_t i = 0; i < KNOWN_THREADS; i++)
        vm_point_weakly(management->vm, &management->known[i].thread, NULL);
    heap_free(&management->heap);
    memory_give(management);
}

/* Clears an exception, and remembers one that says the heap is full, or that calls will never be allowed. */
static bool failed(struct management *management) {
    JNIEnv *jni = management->vm.jni;
    if (!(*jni)->ExceptionCheck(jni))
        return false;
    jthrowable thrown = (*jni)->ExceptionOccurred(jni);
    (*jni)->ExceptionClear(jni);
    if (heap_note_failure(&management->heap, thrown))
        return true;
    jclass security = vm_find_class(management->vm, "java/lang/SecurityException");
    if (security != NULL && (*jni)->IsInstanceOf(jni, thrown, security))
        management->status = MANAGEMENT_DENIED;
    return true;
}

static jclass find_class(struct management *management, const char *name) {
    jclass type = (*management->vm.jni)->FindClass(management->vm.jni, name);
    return failed(management) ? NULL : type;
}

static jmethodID find_method(struct management *management, const char *class_name, const char *name,
                             const char *signature) {
    jclass type = find_class(management, class_name);
    jmethodID method =
        type != NULL ? (*management->vm.jni)->GetMethodID(management->vm.jni, type, name, signature) : NULL;
    return failed(management) ? NULL : method;
}

/* A global reference to what a static method returns, or NULL. */
static jobject keep_result(struct management *management, const char *class_name, const char *name,
                           const char *signature, const jvalue *arguments) {
    JNIEnv *jni = management->vm.jni;
    jclass type = find_class(management, class_name);
    jmethodID method = type != NULL ? (*jni)->GetStaticMethodID(jni, type, name, signature) : NULL;
    jobject result = method != NULL ? (*jni)->CallStaticObjectMethodA(jni, type, method, arguments) : NULL;
    return failed(management) || result == NULL ? NULL : (*jni)->NewGlobalRef(jni, result);
}

static jlong call_long(struct management *management, jobject object, jmethodID method) {
    jlong result = (*management->vm.jni)->CallLongMethod(management->vm.jni, object, method);
    return failed(management) ? -1 : result;
}

/* VirtualThread is initialised when the first one is made. FindClass would initialise it, so this asks Class.forName.
 */
static bool runs_virtual_threads(struct management *management) {
    struct vm vm = management->vm;
    if (!management->may_have_virtual_threads)
        return false;
    if (management->virtual_thread_class == NULL) {
        jvalue arguments[] = {
            {.l = (*vm.jni)->NewStringUTF(vm.jni, "java.lang.VirtualThread")}, {.z = JNI_FALSE}, {.l = NULL}};
        if (!failed(management))
            management->virtual_thread_class =
                keep_result(management, "java/lang/Class", "forName",
                            "(Ljava/lang/String;ZLjava/lang/ClassLoader;)Ljava/lang/Class;", arguments);
    }
    jint status = 0;
    return management->virtual_thread_class == NULL ||
           (*vm.jvmti)->GetClassStatus(vm.jvmti, management->virtual_thread_class, &status) != JVMTI_ERROR_NONE ||
           (status & JVMTI_CLASS_STATUS_INITIALIZED);
}

/* Asks for this bean alone. The platform MBean server would initialise java.util.logging, and a server that sets its
 * own LogManager later would silently lose it. */
static bool load_bean(struct management *management) {
    static const char *const methods[METHOD_COUNT][3] = {
        [THREAD_ID] = {"java/lang/Thread", "getId", "()J"},
        [THREAD_INFO] = {"java/lang/management/ThreadMXBean", "getThreadInfo", "(JI)Ljava/lang/management/ThreadInfo;"},
        [LOCK_INFO] = {"java/lang/management/ThreadInfo", "getLockInfo", "()Ljava/lang/management/LockInfo;"},
        [LOCK_OWNER_ID] = {"java/lang/management/ThreadInfo", "getLockOwnerId", "()J"},
        [IDENTITY_HASH] = {"java/lang/management/LockInfo", "getIdentityHashCode", "()I"},
        [CLASS_NAME] = {"java/lang/management/LockInfo", "getClassName", "()Ljava/lang/String;"},
    };
    JNIEnv *jni = management->vm.jni;
    /* A class whose initialiser runs out of memory is lost to the application too, so an array tries the heap first. */
    vm_forget(management->vm, (*jni)->NewByteArray(jni, LOADING_BYTES));
    if (failed(management))
        return false;
    for (size_t i = 0; i < METHOD_COUNT; i++)
        if ((management->methods[i] = find_method(management, methods[i][0], methods[i][1], methods[i][2])) == NULL)
            return false;
    if (management->thread_class == NULL)
        management->thread_class = (*jni)->NewGlobalRef(jni, find_class(management, "java/lang/Thread"));
    if (management->thread_class == NULL)
        return false;
    management->bean = keep_result(management, "java/lang/management/ManagementFactory", "getThreadMXBean",
                                   "()Ljava/lang/management/ThreadMXBean;", NULL);
    return management->bean != NULL;
}

enum management_status management_prepare(struct management *management) {
    if (management->status != MANAGEMENT_READY)
        return management->status;
    if (!heap_has_room(&management->heap))
        return MANAGEMENT_HEAP_FULL;
    bool virtual_threads = runs_virtual_threads(management);
    bool loaded = !virtual_threads && (management->bean != NULL || load_bean(management));
    if (heap_has_overflowed(&management->heap)) /* Then neither answer can be trusted. */
        return MANAGEMENT_HEAP_FULL;
    if (virtual_threads)
        management->status = MANAGEMENT_VIRTUAL_THREADS;
    else if (!loaded && management->status == MANAGEMENT_READY)
        management->status = MANAGEMENT_MISSING;
    return management->status;
}

/* Not virtually: a subclass may override getId, and the JVM knows threads by their real ids. */
static jlong id_of(struct management *management, jthread thread) {
    JNIEnv *jni = management->vm.jni;
    jlong id = (*jni)->CallNonvirtualLongMethod(jni, thread, management->thread_class, management->methods[THREAD_ID]);
    return failed(management) ? -1 : id;
}

static jthread thread_with_id(struct management *management, jlong id) {
    struct vm vm = management->vm;
    struct known_thread *known = &management->known[(uint64_t)id % KNOWN_THREADS];
    if (known->id == id && known->thread != NULL)
        return (*vm.jni)->NewLocalRef(vm.jni, known->thread);
    jint count = 0;
    jthread *threads = NULL, found = NULL;
    if ((*vm.jvmti)->GetAllThreads(vm.jvmti, &count, &threads) != JVMTI_ERROR_NONE)
        return NULL;
    for (jint i = 0; i < count; i++) {
        if (found == NULL && id_of(management, threads[i]) == id)
            found = threads[i];
        else
            vm_forget(vm, threads[i]);
    }
    vm_free(vm.jvmti, threads);
    known->id = id;
    vm_point_weakly(vm, &known->thread, found);
    return found;
}

bool management_inspect(struct management *management, jthread thread, struct awaited_lock *lock) {
    JNIEnv *jni = management->vm.jni;
    const jmethodID *methods = management->methods;
    jlong id = heap_has_overflowed(&management->heap) ? -1 : id_of(management, thread);
    jobject info = id > 0 ? (*jni)->CallObjectMethod(jni, management->bean, methods[THREAD_INFO], id, 0) : NULL;
    if (failed(management) || info == NULL)
        return false;
    jobject lock_info = (*jni)->CallObjectMethod(jni, info, methods[LOCK_INFO]);
    if (failed(management) || lock_info == NULL)
        return false;
    lock->description = lock_info;
    lock->instance = (uint32_t)(*jni)->CallIntMethod(jni, lock_info, methods[IDENTITY_HASH]);
    if (failed(management))
        return false;
    jlong owner_id = call_long(management, info, methods[LOCK_OWNER_ID]);
    lock->owner = owner_id > 0 ? thread_with_id(management, owner_id) : NULL;
    return true;
}

void management_add_class_name(struct management *management, const struct awaited_lock *lock, struct buffer *out) {
    JNIEnv *jni = management->vm.jni;
    jstring name = (*jni)->CallObjectMethod(jni, lock->description, management->methods[CLASS_NAME]);
    const char *text = failed(management) || name == NULL ? NULL : (*jni)->GetStringUTFChars(jni, name, NULL);
    if (failed(management) || text == NULL)
        return;
    class_name_from_binary(out, text);
    (*jni)->ReleaseStringUTFChars(jni, name, text);
}
