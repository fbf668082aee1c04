/* Whether a frame stands between a call that takes something and one that gives it back, judged by the names of the
 * methods that it calls. Any bytes are safe to pass. */
#ifndef JLOCKPROF_CLASSFILE_CALL_PAIR_H
#define JLOCKPROF_CLASSFILE_CALL_PAIR_H

#include "classfile/bytecode.h"

enum pairing {
    PAIR_BY_NAME,
    PAIR_ON_OBJECT,  /* calls on different fields or variables are no pair */
    PAIR_IN_FINALLY, /* it gives only by passing something to the very same object, in a finally block */
};

/* The lists are for text_in_list. */
struct protocol {
    const char *takes, *gives;
    enum pairing pairing;
};

struct call_pair {
    bool took;  /* a call that takes comes earlier */
    bool holds; /* it is between the two */
    bool gives; /* a call that gives comes later, and pairs with the call at location */
    /* The constant pool indexes of the fields on which calls are made, or 0: */
    unsigned taken_from, called, given_to;
};

struct call_pair call_pair_find(struct bytecode code, struct bytecode pool, size_t location, struct protocol protocol);

#endif
