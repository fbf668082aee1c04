/* Looks up the owners of all locks that have long waits, to find every deadlock. For the sampler thread alone, inside a
 * local frame. */
#ifndef JLOCKPROF_JVM_DEADLOCK_SEARCH_H
#define JLOCKPROF_JVM_DEADLOCK_SEARCH_H

#include "jvm/inspector.h"
#include "jvm/session.h"

/* Set the session, and zero the rest. */
struct deadlock_search {
    const struct session *session;
    uint64_t searched; /* a hash of the waits that the last whole search had */
    uint64_t next_ns;
    size_t announced;
};

/* A deadlock_listener, whose context is such a struct: tells the user on stderr. */
void deadlock_search_announce(void *search, const struct sited_wait *members, size_t length);

/* waits is the list from open_waits_list. Does nothing, and returns false, if they have been searched, or it is too
 * soon; the last search takes in young waits too, since the program may be being stopped because of a deadlock. */
bool deadlock_search_run(struct deadlock_search *search, struct inspector *inspector, const struct vector *waits,
                         bool last);

#endif
