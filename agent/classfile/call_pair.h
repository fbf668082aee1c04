/* Whether a frame stands between a call that takes something and one that gives it back, judged by the names of the
 * methods that it calls. Any bytes are safe to pass. */
#ifndef JLOCKPROF_CLASSFILE_CALL_PAIR_H
#define JLOCKPROF_CLASSFILE_CALL_PAIR_H

#include "classfile/bytecode.h"

struct call_pair {
    bool holds;      /* it is between the two */
    bool gives;      /* a call that gives comes later, on the same object as the call at location if that can be told */
    unsigned field;  /* the constant pool index of the field on which the taking call was made, or 0 */
    unsigned called; /* the same for the call at location */
};

/* takes and gives are lists for text_in_list. With same_object, calls on different fields are no pair. */
struct call_pair call_pair_find(struct bytecode code, struct bytecode pool, size_t location, const char *takes,
                                const char *gives, bool same_object);

#endif
