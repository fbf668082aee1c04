/* Whether the watcher may allocate in the Java heap. An allocation that fails costs the application full collections,
 * and under -XX:+ExitOnOutOfMemoryError its life. For one thread, which may run Java code. */
#ifndef JLOCKPROF_JVM_HEAP_H
#define JLOCKPROF_JVM_HEAP_H

#include "jvm/vm.h"

#include <stdint.h>

struct heap {
    struct vm vm;
    jobject runtime; /* NULL until everything has been looked up */
    jclass out_of_memory;
    jmethodID max_memory, total_memory, free_memory;
    uint64_t rest_ns, retry_ns;
};

/* The first look-up of a class runs the system class loader, which allocates and takes locks. This gets that over with,
 * on the thread that starts the watcher, so that the functions below, and asking for a thread's state, do neither. */
void heap_preload(struct vm vm);

void heap_init(struct heap *heap, struct vm vm);
void heap_free(struct heap *heap);

bool heap_has_room(struct heap *heap);
/* Whether thrown is an OutOfMemoryError. If so the heap counts as full for a time, which doubles with each: the JVM's
 * figures call the unusable ends of G1's regions free. */
bool heap_note_failure(struct heap *heap, jthrowable thrown);
/* Whether that time is running. */
bool heap_has_overflowed(const struct heap *heap);

#endif
