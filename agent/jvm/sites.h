/* Which site a wait belongs to. Any thread may call; no Java code runs. */
#ifndef JLOCKPROF_JVM_SITES_H
#define JLOCKPROF_JVM_SITES_H

#include "jvm/frames.h"

struct position {
    struct live_site *site; /* never NULL */
    size_t skip;            /* frames above the site's own */
};

/* Where thread is waiting for monitor. */
struct position sites_locate(const struct resolver *resolver, jthread thread, jobject monitor);

#endif
