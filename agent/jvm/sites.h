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
/* The site of a wait at frame, when only the name of its lock's class is known. */
struct live_site *sites_by_name(const struct resolver *resolver, jvmtiFrameInfo frame, const char *monitor_class);

#endif
