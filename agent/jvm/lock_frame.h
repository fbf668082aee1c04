/* Which frame of a holder's stack took the lock. The JVM would tell, but only to an agent that asks at start-up, and
 * on 11 asking turns off escape analysis. So this works it out from the bytecode. */
#ifndef JLOCKPROF_JVM_LOCK_FRAME_H
#define JLOCKPROF_JVM_LOCK_FRAME_H

#include "jvm/probe.h"

enum {
    LOCK_FRAME_UNKNOWN = -1, /* several frames could have */
    LOCK_FRAME_NONE = -2,    /* none could: the thread has let go, or took the lock through JNI */
};

struct holder_frames {
    const jvmtiFrameInfo *frames;
    const struct stack *stack; /* the same frames, resolved */
    bool blocked;              /* the top frame is still trying to take a monitor */
};

/* The frame's index, or one of the above. */
int32_t lock_frame_find(const struct resolver *resolver, struct holder_frames holder, const struct waiter *waiter);

#endif
