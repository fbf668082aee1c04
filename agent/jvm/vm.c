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
    if ((*vm.jni)->PushLocalFrame(vm.jni, 16) != JNI_OK) {
        vm_threw(vm);
        return false;
    }
    jint count = 0;
    jthreadGroup *groups = NULL;
    jthread thread = (*vm.jvmti)->GetTopThreadGroups(vm.jvmti, &count, &groups) == JVMTI_ERROR_NONE && count > 0
                         ? new_thread(vm, groups[0], name)
                         : NULL;
    bool started = thread != NULL && (*vm.jvmti)->RunAgentThread(vm.jvmti, thread, function, argument,
                                                                 JVMTI_THREAD_NORM_PRIORITY) == JVMTI_ERROR_NONE;
    vm_free(vm.jvmti, groups);
    (*vm.jni)->PopLocalFrame(vm.jni, NULL);
    return started;
}
