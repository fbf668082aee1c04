/* Whether code stands between the lock() and the unlock() of a java.util.concurrent lock. Any bytes are safe to pass.
 */
#ifndef JLOCKPROF_CLASSFILE_LOCK_REGION_H
#define JLOCKPROF_CLASSFILE_LOCK_REGION_H

#include "classfile/bytecode.h"

/* True only if every way to location passes a call that takes a lock and then none that lets go, and one follows. */
bool lock_region_contains(struct bytecode code, struct bytecode pool, size_t location);

#endif
