/* Linked to the agent with --wrap, to fail and count its allocations. The native half of workloads.Starved. */
#include <errno.h>
#include <jvmti.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *block, size_t size);
void __real_free(void *block);

static atomic_long period, calls, failures, live_blocks;

/* For failures during Agent_OnLoad, when no Java code has run. */
__attribute__((constructor)) static void read_period(void) {
    const char *text = getenv("FAIL_EVERY");
    period = text != NULL ? strtol(text, NULL, 10) : 0;
}

static bool fails(void) {
    long every = period;
    if (every == 0 || ++calls % every != 0)
        return false;
    failures++;
    errno = ENOMEM;
    return true;
}

static void *counted(void *block) {
    live_blocks += block != NULL;
    return block;
}

void *__wrap_malloc(size_t size) {
    return fails() ? NULL : counted(__real_malloc(size));
}

void *__wrap_calloc(size_t count, size_t size) {
    return fails() ? NULL : counted(__real_calloc(count, size));
}

void *__wrap_realloc(void *block, size_t size) {
    if (block == NULL)
        return __wrap_malloc(size);
    return fails() ? NULL : __real_realloc(block, size);
}

void __wrap_free(void *block) {
    live_blocks -= block != NULL;
    __real_free(block);
}

JNIEXPORT jlong JNICALL Java_workloads_Starved_failEvery(JNIEnv *jni, jclass type, jint every) {
    (void)jni;
    (void)type;
    calls = 0;
    period = every;
    return atomic_exchange(&failures, 0);
}

JNIEXPORT jlong JNICALL Java_workloads_Starved_liveBlocks(JNIEnv *jni, jclass type) {
    (void)jni;
    (void)type;
    return live_blocks;
}

JNIEXPORT jboolean JNICALL Java_workloads_Starved_tellAgent(JNIEnv *jni, jclass type, jstring options) {
    (void)type;
    JavaVM *java = NULL;
    const char *text = (*jni)->GetJavaVM(jni, &java) == JNI_OK ? (*jni)->GetStringUTFChars(jni, options, NULL) : NULL;
    if (text == NULL)
        return JNI_FALSE;
    jint result = Agent_OnAttach(java, (char *)text, NULL);
    (*jni)->ReleaseStringUTFChars(jni, options, text);
    return result == JNI_OK;
}
