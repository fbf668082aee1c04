/* The control directory, through which the jlockprof command and the agent talk. The JVM's attach protocol brings back
 * nothing but a number, and the two may not share a file system, so the command makes it, private, in the JVM's /tmp.
 * Once it is removed anyone may take its name, so whatever is not a folder of this user's counts as abandoned, and is
 * left alone. Functions that return int give 0 or an errno value. */
#ifndef JLOCKPROF_BASE_CONTROL_DIR_H
#define JLOCKPROF_BASE_CONTROL_DIR_H

#include "base/buffer.h"

#include <stdbool.h>

enum control_dir_file {
    CONTROL_LOCK,     /* the command keeps it locked; once it is free, the command has died */
    CONTROL_STOP,     /* the command creates it to end the recording */
    CONTROL_LIBRARY,  /* a copy of the agent, for a JVM that cannot see the command's */
    CONTROL_REPLY,    /* from the agent: empty on success, else what is wrong */
    CONTROL_PROGRESS, /* from the agent: a line to show */
    CONTROL_REPORTS,  /* from the agent: the paths of the recording's own reports, one to a line */
    CONTROL_PROFILE,  /* from the agent: the JSON profile */
    CONTROL_FILE_COUNT,
};

/* Empties path and puts the file's path there. */
const char *control_dir_path(struct buffer *path, const char *folder, enum control_dir_file file);
bool control_dir_has(const char *folder, enum control_dir_file file);
/* Atomically, and for its owner alone. */
int control_dir_write(const char *folder, enum control_dir_file file, const struct buffer *contents);
/* Whether the command has gone. */
bool control_dir_is_abandoned(const char *folder);
/* Removes these files and those of a history, whole or half written, and then the folder, and nothing else. */
void control_dir_remove(const char *folder);

#endif
