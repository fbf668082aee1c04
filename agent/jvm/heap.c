#include "jvm/heap.h"

#include "base/os.h"
#include "base/units.h"

#define FIRST_REST_NS SECOND
#define LONGEST_REST_NS (600 * SECOND)

#define RUNTIME "java/lang/Runtime"
#define OUT_OF_MEMORY "java/lang/OutOfMemoryError"

void heap_preload(struct vm vm) {
    static const char *const names[] = {RUNTIME, OUT_OF_MEMORY, "java/lang/Enum", "java/lang/Thread$State"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        vm_forget(vm, vm_find_class(vm, names[i]));
}

static void rest(struct heap *heap) {
    heap->rest_ns = min_u64(max_u64(2 * heap->rest_ns, FIRST_REST_NS), LONGEST_REST_NS);
    heap->retry_ns = os_now_ns() + heap->rest_ns;
}

static jobject find_runtime(struct heap *heap) {
    struct vm vm = heap->vm;
    JNIEnv *jni = vm.jni;
    if (heap->out_of_memory == NULL)
        heap->out_of_memory = (*jni)->NewGlobalRef(jni, vm_find_class(vm, OUT_OF_MEMORY));
    jclass type = heap->out_of_memory != NULL ? vm_find_class(vm, RUNTIME) : NULL;
    if (type == NULL || (heap->max_memory = vm_find_method(vm, RUNTIME, "maxMemory", "()J")) == NULL ||
        (heap->total_memory = vm_find_method(vm, RUNTIME, "totalMemory", "()J")) == NULL ||
        (heap->free_memory = vm_find_method(vm, RUNTIME, "freeMemory", "()J")) == NULL)
        return NULL;
    jmethodID getter = (*jni)->GetStaticMethodID(jni, type, "getRuntime", "()Ljava/lang/Runtime;");
    jobject runtime = getter != NULL ? (*jni)->CallStaticObjectMethod(jni, type, getter) : NULL;
    return vm_threw(vm) ? NULL : (*jni)->NewGlobalRef(jni, runtime);
}

static void look_up(struct heap *heap) {
    if (vm_push_frame(heap->vm, 16)) {
        heap->runtime = find_runtime(heap);
        vm_pop_frame(heap->vm);
    }
    if (heap->runtime == NULL)
        rest(heap);
}

void heap_init(struct heap *heap, struct vm vm) {
    *heap = (struct heap){.vm = vm};
    look_up(heap);
}

void heap_free(struct heap *heap) {
    JNIEnv *jni = heap->vm.jni;
    if (heap->runtime != NULL)
        (*jni)->DeleteGlobalRef(jni, heap->runtime);
    if (heap->out_of_memory != NULL)
        (*jni)->DeleteGlobalRef(jni, heap->out_of_memory);
}

static jlong ask(const struct heap *heap, jmethodID method) {
    jlong bytes = (*heap->vm.jni)->CallLongMethod(heap->vm.jni, heap->runtime, method);
    return vm_threw(heap->vm) ? 0 : bytes;
}

bool heap_has_room(struct heap *heap) {
    if (heap->runtime == NULL && !heap_has_overflowed(heap))
        look_up(heap);
    if (heap->runtime == NULL || heap_has_overflowed(heap))
        return false;
    jlong most = ask(heap, heap->max_memory);
    jlong used = ask(heap, heap->total_memory) - ask(heap, heap->free_memory);
    return most - used > most / 20 + (jlong)(4 * MIB);
}

bool heap_note_failure(struct heap *heap, jthrowable thrown) {
    JNIEnv *jni = heap->vm.jni;
    bool overflowed = heap->out_of_memory != NULL && (*jni)->IsInstanceOf(jni, thrown, heap->out_of_memory);
    if (overflowed)
        rest(heap);
    return overflowed;
}

bool heap_has_overflowed(const struct heap *heap) {
    return os_now_ns() < heap->retry_ns;
}
