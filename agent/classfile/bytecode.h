/* Reading a method's bytecode (JVM specification, chapter 6). Any bytes are safe to pass. */
#ifndef JLOCKPROF_CLASSFILE_BYTECODE_H
#define JLOCKPROF_CLASSFILE_BYTECODE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct bytecode {
    const unsigned char *bytes;
    size_t size;
};

/* A big-endian number of 1 to 4 bytes; 0 if it reaches beyond the end. */
uint32_t bytecode_unsigned(struct bytecode code, size_t position, size_t width);
/* The length of the instruction at position; 0 if it is cut short. */
size_t bytecode_length(struct bytecode code, size_t position);

/* Finds the monitorenter at which a frame at location waits. A compiled frame reports that instruction, an
 * interpreted one the next, which is on the block's first line. False if there is none. */
bool bytecode_find_enter(struct bytecode code, size_t location, size_t *position);

/* The constant pool index of the field that the monitorenter at position takes its lock from, or 0. */
unsigned bytecode_lock_field(struct bytecode code, size_t position);

/* The constant pool index in the instruction at location, if that is one that has a class initialised; else 0. */
unsigned bytecode_initialised_class(struct bytecode code, size_t location);

/* Whether the instruction at location is inside a synchronized block. */
bool bytecode_in_block(struct bytecode code, size_t location);

#endif
