/* What a process's threads show of HotSpot. Their names and signal masks are open to anyone, unlike its memory map. */
#ifndef JLOCKPROF_CLI_THREADS_H
#define JLOCKPROF_CLI_THREADS_H

#include <stdbool.h>
#include <sys/types.h>

struct threads {
    bool vm_thread;  /* one has that name; older JDK 8 builds name none */
    bool dispatcher; /* HotSpot's signal dispatcher runs, as it does not under -Xrs or early in start-up */
    bool agent;      /* jlockprof is recording */
};

struct threads threads_inspect(pid_t pid);

#endif
