/* Reading a method's bytecode (JVM specification, chapter 6). Any bytes are safe to pass. */
#ifndef JLOCKPROF_JVM_BYTECODE_H
#define JLOCKPROF_JVM_BYTECODE_H

#include <stdbool.h>
#include <stddef.h>

struct bytecode {
    const unsigned char *bytes;
    size_t size;
};

/* The length of the instruction at position; 0 if it is cut short. */
size_t bytecode_length(struct bytecode code, size_t position);

/* Finds the monitorenter at which a frame at location waits. A compiled frame reports that instruction, an
 * interpreted one the next, which is on the block's first line. False if there is none. */
bool bytecode_find_enter(struct bytecode code, size_t location, size_t *position);

#endif
