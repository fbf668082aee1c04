/* Which site a wait belongs to. Any thread may call; no Java code runs. */
#ifndef JLOCKPROF_JVM_SITES_H
#define JLOCKPROF_JVM_SITES_H

#include "jvm/frames.h"

/* A thread that is about to wait. */
struct contention {
    jthread thread;
    jobject lock;
    const char *lock_class; /* NULL for a monitor; else the public class of a java.util.concurrent lock, a constant */
    bool timed;
};

struct position {
    struct live_site *site; /* NULL if the wait is not contention after all */
    size_t skip;            /* frames above the site's own */
};

struct position sites_locate(const struct resolver *resolver, const struct contention *contention);
/* The site of a wait at frame, when only the name of its lock's class is known. */
struct live_site *sites_by_name(const struct resolver *resolver, jvmtiFrameInfo frame, const char *monitor_class);

#endif
