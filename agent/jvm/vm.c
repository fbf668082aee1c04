#include "jvm/vm.h"

#include "base/os.h"
#include "base/text.h"

#include <string.h>

void vm_free(jvmtiEnv *jvmti, void *memory) {
    if (memory != NULL)
        (*jvmti)->Deallocate(jvmti, memory);
}

void vm_forget(struct vm vm, jobject reference) {
    if (reference != NULL)
        (*vm.jni)->DeleteLocalRef(vm.jni, reference);
}

bool vm_threw(struct vm vm) {
    if (!(*vm.jni)->ExceptionCheck(vm.jni))
        return false;
    (*vm.jni)->ExceptionClear(vm.jni);
    return true;
}

bool vm_push_frame(struct vm vm, jint capacity) {
    if ((*vm.jni)->PushLocalFrame(vm.jni, capacity) == JNI_OK)
        return true;
    vm_threw(vm);
    return false;
}

void vm_pop_frame(struct vm vm) {
    (*vm.jni)->PopLocalFrame(vm.jni, NULL);
}

void vm_point_weakly(struct vm vm, jweak *weak, jobject object) {
    JNIEnv *jni = vm.jni;
    if (*weak != NULL && object != NULL && (*jni)->IsSameObject(jni, *weak, object))
        return;
    if (*weak != NULL)
        (*jni)->DeleteWeakGlobalRef(jni, *weak);
    *weak = object != NULL ? (*jni)->NewWeakGlobalRef(jni, object) : NULL;
    if (*weak == NULL && object != NULL)
        vm_threw(vm);
}

jclass vm_find_class(struct vm vm, const char *name) {
    jclass type = (*vm.jni)->FindClass(vm.jni, name);
    return vm_threw(vm) ? NULL : type;
}

jmethodID vm_find_method(struct vm vm, const char *class_name, const char *name, const char *signature) {
    jclass type = vm_find_class(vm, class_name);
    jmethodID method = type != NULL ? (*vm.jni)->GetMethodID(vm.jni, type, name, signature) : NULL;
    bool threw = vm_threw(vm);
    vm_forget(vm, type);
    return threw ? NULL : method;
}

char *vm_thread_name(struct vm vm, jthread thread) {
    jvmtiThreadInfo info;
    if ((*vm.jvmti)->GetThreadInfo(vm.jvmti, thread, &info) != JVMTI_ERROR_NONE)
        return NULL;
    vm_forget(vm, info.thread_group);
    vm_forget(vm, info.context_class_loader);
    if (info.name != NULL && info.name[0] != '\0')
        return info.name;
    vm_free(vm.jvmti, info.name);
    return NULL;
}

struct bytecode vm_read_bytecode(jvmtiEnv *jvmti, jvmtiFrameInfo frame) {
    jint size = 0;
    unsigned char *bytes = NULL;
    bool read = frame.location >= 0 && (*jvmti)->GetBytecodes(jvmti, frame.method, &size, &bytes) == JVMTI_ERROR_NONE;
    return read ? (struct bytecode){bytes, (size_t)size} : (struct bytecode){0};
}

int vm_feature_version(jvmtiEnv *jvmti) {
    jint version = 0;
    (*jvmti)->GetVersionNumber(jvmti, &version);
    int major = (version & JVMTI_VERSION_MASK_MAJOR) >> JVMTI_VERSION_SHIFT_MAJOR;
    return major < 9 ? 8 : major;
}

/* The property up to the first of the characters in stops. */
static void add_property(jvmtiEnv *jvmti, const char *name, const char *stops, struct buffer *out) {
    char *value = NULL;
    if ((*jvmti)->GetSystemProperty(jvmti, name, &value) == JVMTI_ERROR_NONE && value != NULL)
        buffer_add(out, value, strcspn(value, stops));
    vm_free(jvmti, value);
}

/* Vendors rename the start of "OpenJDK 64-Bit Server VM". OpenJ9 and Zing have none of these words. */
bool vm_is_hotspot(jvmtiEnv *jvmti) {
    char *name = NULL;
    bool hotspot = (*jvmti)->GetSystemProperty(jvmti, "java.vm.name", &name) == JVMTI_ERROR_NONE && name != NULL &&
                   (strstr(name, "HotSpot") != NULL || strstr(name, "OpenJDK") != NULL ||
                    strstr(name, "GraalVM") != NULL || strstr(name, "Server VM") != NULL);
    vm_free(jvmti, name);
    return hotspot;
}

void vm_add_description(jvmtiEnv *jvmti, struct buffer *out) {
    struct buffer version = {0};
    add_property(jvmti, "java.vm.name", " ", out);
    add_property(jvmti, "java.vm.version", "+-", &version);
    /* HotSpot 25.472 is JDK 8u472. */
    const char *number = buffer_string(&version);
    if (vm_feature_version(jvmti) == 8 && text_starts_with(number, "25."))
        buffer_format(out, " 8u%s", number + 3);
    else
        buffer_format(out, " %s", number);
    buffer_finish(&version);
}

void vm_add_application(jvmtiEnv *jvmti, struct buffer *out) {
    struct buffer command = {0};
    add_property(jvmti, "sun.java.command", " ", &command);
    text_add_valid(out, command.size > 0 ? os_base_name(buffer_string(&command)) : "java");
    buffer_finish(&command);
}

static jthread new_thread(struct vm vm, jthreadGroup group, const char *name) {
    JNIEnv *jni = vm.jni;
    jclass type = (*jni)->FindClass(jni, "java/lang/Thread");
    jmethodID constructor =
        type != NULL ? (*jni)->GetMethodID(jni, type, "<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V") : NULL;
    jstring text = constructor != NULL ? (*jni)->NewStringUTF(jni, name) : NULL;
    jthread thread = text != NULL ? (*jni)->NewObject(jni, type, constructor, group, text) : NULL;
    return vm_threw(vm) ? NULL : thread;
}

bool vm_start_thread(struct vm vm, const char *name, jvmtiStartFunction function, void *argument) {
    if (!vm_push_frame(vm, 16))
        return false;
    jint count = 0;
    jthreadGroup *groups = NULL;
    jthread thread = (*vm.jvmti)->GetTopThreadGroups(vm.jvmti, &count, &groups) == JVMTI_ERROR_NONE && count > 0
                         ? new_thread(vm, groups[0], name)
                         : NULL;
    bool started = thread != NULL && (*vm.jvmti)->RunAgentThread(vm.jvmti, thread, function, argument,
                                                                 JVMTI_THREAD_NORM_PRIORITY) == JVMTI_ERROR_NONE;
    vm_free(vm.jvmti, groups);
    vm_pop_frame(vm);
    return started;
}
