#include "jvm/sites.h"

#include "base/hash.h"
#include "base/text.h"
#include "jvm/bytecode.h"
#include "jvm/class_name.h"
#include "jvm/constant_pool.h"
#include "jvm/park_site.h"

/* wait(), wait(long, int), wait(long), wait0, and their caller. */
enum { WAIT_FRAMES = 5 };
/* The deepest way from lock() to park, and the caller. */
enum { PARK_FRAMES = 9 };

struct monitor_type {
    char *signature; /* for a Class object, that of the class it stands for */
    bool is_class;
};

/* By signature, and not by a hash of the class object: on 8 and 11, hashing a biased object takes a safepoint. */
static struct monitor_type read_type(struct vm vm, jobject monitor) {
    struct monitor_type type = {0};
    jclass class = (*vm.jni)->GetObjectClass(vm.jni, monitor);
    if ((*vm.jvmti)->GetClassSignature(vm.jvmti, class, &type.signature, NULL) != JVMTI_ERROR_NONE)
        type.signature = NULL;
    vm_forget(vm, class);
    char *subject = NULL;
    if (type.signature != NULL && strcmp(type.signature, "Ljava/lang/Class;") == 0 &&
        (*vm.jvmti)->GetClassSignature(vm.jvmti, monitor, &subject, NULL) == JVMTI_ERROR_NONE) {
        vm_free(vm.jvmti, type.signature);
        type = (struct monitor_type){subject, true};
    }
    return type;
}

static const char *name_type(struct recorder *recorder, struct monitor_type type) {
    struct buffer name = {0};
    buffer_text(&name, type.is_class ? "java.lang.Class<" : "");
    class_name_from_signature(&name, type.signature);
    buffer_text(&name, type.is_class ? ">" : "");
    const char *result = name.error == 0 ? symbols_text(recorder->symbols, buffer_string(&name), MEMORY_SITE) : NULL;
    if (name.error != 0)
        atomic_fetch_add(&recorder->memory.refusals, 1);
    buffer_finish(&name);
    return result;
}

static const char *name_field(const struct resolver *resolver, jmethodID method, unsigned index) {
    jvmtiEnv *jvmti = resolver->vm.jvmti;
    jclass type = NULL;
    jint count = 0, size = 0;
    unsigned char *pool = NULL;
    struct buffer name = {0};
    bool found = index != 0 && (*jvmti)->GetMethodDeclaringClass(jvmti, method, &type) == JVMTI_ERROR_NONE &&
                 (*jvmti)->GetConstantPool(jvmti, type, &count, &size, &pool) == JVMTI_ERROR_NONE &&
                 constant_pool_add_field(&name, (struct bytecode){pool, (size_t)size}, index) && name.error == 0;
    const char *field = found ? symbols_text(resolver->recorder->symbols, buffer_string(&name), MEMORY_SITE) : NULL;
    buffer_finish(&name);
    vm_free(jvmti, pool);
    vm_forget(resolver->vm, type);
    return field;
}

/* Moves frame to its monitorenter, and finds the index of the field read for it. False if it is not at one. */
static bool step_to_enter(jvmtiEnv *jvmti, jvmtiFrameInfo *frame, unsigned *field_index) {
    struct bytecode code = vm_read_bytecode(jvmti, *frame);
    size_t position = 0;
    bool found = bytecode_find_enter(code, (size_t)frame->location, &position);
    if (found) {
        frame->location = (jlocation)position;
        *field_index = bytecode_lock_field(code, position);
    }
    vm_free(jvmti, (void *)code.bytes);
    return found;
}

static struct live_site *new_site(const struct resolver *resolver, jvmtiFrameInfo frame, const char *monitor_class,
                                  enum site_label label) {
    struct recorder *recorder = resolver->recorder;
    struct site_key key = {.monitor_class = monitor_class, .label = label};
    if (frame.method == NULL) { /* An exiting thread locks its own Thread object with no frame left. */
        key.frame = symbols_marker(recorder->symbols, "[no Java frame]");
        return recorder_site(recorder, &key);
    }
    unsigned field_index = 0;
    /* HotSpot guards each class's initialisation with an int[0]. */
    if (label == LABEL_NONE && !step_to_enter(resolver->vm.jvmti, &frame, &field_index) &&
        text_compare(monitor_class, "int[]") == 0)
        key.label = LABEL_CLASS_INIT;
    key.frame = frames_resolve(resolver, frame, MEMORY_SITE);
    struct live_site *site = recorder_site(recorder, &key);
    if (site != recorder->overflow)
        recorder_name_field(site, name_field(resolver, frame.method, field_index));
    return site;
}

static struct live_site *find_site(const struct resolver *resolver, jvmtiFrameInfo frame, struct monitor_type type,
                                   enum site_label label) {
    uint64_t hash = hash_text(CACHE_SITE, type.signature);
    hash =
        hash_mix(hash_mix(hash, (uintptr_t)frame.method), (uint64_t)frame.location << 8 | label << 1 | type.is_class);
    if (frame.method != NULL)
        hash = frames_line_hash(resolver, frame.method, hash);
    struct live_site *site = (struct live_site *)cache_get(resolver->recorder->cache, hash);
    if (site == NULL) {
        site = new_site(resolver, frame, name_type(resolver->recorder, type), label);
        cache_put(resolver->recorder->cache, hash, site);
    }
    return site;
}

/* How many frames of Object.wait are on top. If any, *top becomes their caller. */
static size_t skip_wait(const struct resolver *resolver, jthread thread, jvmtiFrameInfo *top) {
    jvmtiEnv *jvmti = resolver->vm.jvmti;
    jvmtiFrameInfo frames[WAIT_FRAMES];
    jint count = 0;
    if ((*jvmti)->GetStackTrace(jvmti, thread, 0, WAIT_FRAMES, frames, &count) != JVMTI_ERROR_NONE)
        return 0;
    for (jint i = 0; i < count; i++) {
        const struct frame *frame = frames_resolve(resolver, frames[i], MEMORY_SITE);
        if (frame == NULL || strcmp(frame->class_name, "java.lang.Object") != 0 ||
            !text_starts_with(frame->method, "wait")) {
            *top = frames[i];
            return (size_t)i;
        }
    }
    return 0;
}

static struct position locate_monitor(const struct resolver *resolver, jthread thread, jobject monitor) {
    jvmtiEnv *jvmti = resolver->vm.jvmti;
    struct position position = {.site = resolver->recorder->overflow};
    jvmtiFrameInfo top;
    jint count = 0;
    if ((*jvmti)->GetStackTrace(jvmti, thread, 0, 1, &top, &count) != JVMTI_ERROR_NONE || count == 0)
        top = (jvmtiFrameInfo){0};
    else if (top.location < 0)
        position.skip = skip_wait(resolver, thread, &top);
    struct monitor_type type = read_type(resolver->vm, monitor);
    if (type.signature != NULL)
        position.site = find_site(resolver, top, type, position.skip > 0 ? LABEL_WAIT_REENTRY : LABEL_NONE);
    vm_free(jvmti, type.signature);
    return position;
}

static struct live_site *find_park_site(const struct resolver *resolver, jvmtiFrameInfo caller, struct site_key key,
                                        bool takes_nothing) {
    struct recorder *recorder = resolver->recorder;
    uint64_t hash = hash_mix(hash_bytes(CACHE_PARK_SITE, &key, sizeof key), (uint64_t)caller.location);
    struct live_site *site = (struct live_site *)cache_get(recorder->cache, hash);
    if (site != NULL)
        return site;
    key.monitor_class = symbols_text(recorder->symbols, key.monitor_class, MEMORY_SITE);
    site = recorder_site(recorder, &key);
    struct bytecode code = vm_read_bytecode(resolver->vm.jvmti, caller);
    unsigned field_index = takes_nothing ? bytecode_lock_field(code, (size_t)caller.location) : 0;
    vm_free(resolver->vm.jvmti, (void *)code.bytes);
    if (site != recorder->overflow)
        recorder_name_field(site, name_field(resolver, caller.method, field_index));
    cache_put(recorder->cache, hash, site);
    return site;
}

static struct position locate_park(const struct resolver *resolver, const struct contention *contention) {
    jvmtiEnv *jvmti = resolver->vm.jvmti;
    jvmtiFrameInfo frames[PARK_FRAMES];
    jint count = 0;
    if ((*jvmti)->GetStackTrace(jvmti, contention->thread, 0, PARK_FRAMES, frames, &count) != JVMTI_ERROR_NONE)
        count = 0;
    struct park_site park = PARK_SITE_START;
    for (jint i = 0; i < count; i++) {
        const struct frame *frame = frames_resolve(resolver, frames[i], MEMORY_STATISTICS);
        if (frame == NULL)
            break;
        if (!park_site_pass(&park, frame) || i + 1 == count) {
            struct site_key key = {contention->lock_class, frame, park.kind, LABEL_NONE};
            return (struct position){find_park_site(resolver, frames[i], key, park.takes_nothing), (size_t)i};
        }
        if (park.in_condition)
            return (struct position){0};
    }
    return (struct position){.site = resolver->recorder->overflow};
}

struct position sites_locate(const struct resolver *resolver, const struct contention *contention) {
    return contention->lock_class != NULL ? locate_park(resolver, contention)
                                          : locate_monitor(resolver, contention->thread, contention->lock);
}

struct live_site *sites_by_name(const struct resolver *resolver, jvmtiFrameInfo frame, const char *monitor_class) {
    struct buffer name = {0};
    /* A frame that waits at its very start is entering a synchronized method, so the class is the method's own. */
    const struct frame *method = frame.location == 0 ? frames_resolve(resolver, frame, MEMORY_SITE) : NULL;
    if (method != NULL && strcmp(monitor_class, "java.lang.Class") == 0)
        buffer_format(&name, "java.lang.Class<%s>", method->class_name);
    monitor_class = symbols_text(resolver->recorder->symbols, name.size > 0 ? name.data : monitor_class, MEMORY_SITE);
    buffer_finish(&name);
    return new_site(resolver, frame, monitor_class, LABEL_NONE);
}
