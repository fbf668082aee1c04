#define _GNU_SOURCE

#include "cli/threads.h"

#include "base/text.h"
#include "cli/procfs.h"

#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

struct threads threads_inspect(pid_t pid) {
    struct threads threads = {0};
    bool one_blocks = false, one_accepts = false;
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task", (int)pid);
    DIR *folder = opendir(path);
    struct buffer status = {0};
    for (const struct dirent *entry; folder != NULL && (entry = readdir(folder)) != NULL;) {
        pid_t id = (pid_t)strtol(entry->d_name, NULL, 10);
        snprintf(path, sizeof path, "task/%d/status", (int)id);
        if (id == pid || procfs_read(pid, path, &status) != 0)
            continue;
        const char *text = buffer_string(&status);
        threads.vm_thread |= text_starts_with(text, "Name:\tVM Thread\n");
        threads.dispatcher |= text_starts_with(text, "Name:\tSignal Dispatch\n");
        threads.agent |= text_starts_with(text, "Name:\tjlockprof ");
        bool blocks = procfs_has_signal(&status, "\nSigBlk:", SIGQUIT);
        one_accepts |= !blocks;
        /* A thread that is creating another blocks everything for a moment. */
        one_blocks |= blocks && !procfs_has_signal(&status, "\nSigBlk:", SIGSEGV);
    }
    /* Without names, the masks tell: HotSpot blocks SIGQUIT in all of its threads but the VM thread, and under -Xrs
     * leaves them alike. */
    if (!threads.vm_thread)
        threads.dispatcher = one_blocks && one_accepts;
    if (folder != NULL)
        closedir(folder);
    buffer_finish(&status);
    return threads;
}
