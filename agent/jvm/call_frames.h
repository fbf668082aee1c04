/* What a frame's bytecode suggests that it has taken and will give back. For the census's thread alone. */
#ifndef JLOCKPROF_JVM_CALL_FRAMES_H
#define JLOCKPROF_JVM_CALL_FRAMES_H

#include "jvm/census_threads.h"

/* As for call_pair_find. */
struct protocol {
    const char *takes, *gives;
    bool same_object;
};

struct frame_calls {
    bool holds, gives;
    const char *field; /* on which it took; if it did not, that of the call that it is in. "" if unknown */
};

struct frame_calls call_frames_read(const struct resolver *resolver, const struct known_thread *thread, size_t index,
                                    struct protocol protocol);

#endif
