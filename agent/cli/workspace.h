/* The command's side of an exchange folder, and the agent library that goes with the command. */
#ifndef JLOCKPROF_CLI_WORKSPACE_H
#define JLOCKPROF_CLI_WORKSPACE_H

#include "base/exchange.h"
#include "base/os.h"
#include "profile/profile.h"

/* All zero is closed. */
struct workspace {
    struct buffer folder;
    struct os_file lease;
    struct symbols *symbols;
    struct profile profile;
};

/* Makes a private folder in parent, and takes its lease. */
bool workspace_open(struct workspace *workspace, const char *parent, struct buffer *error);
/* Reads the profile that the agent left there. */
bool workspace_load(struct workspace *workspace, struct buffer *error);
/* Appends a small file's contents. False if it is not there. */
bool workspace_read(const struct workspace *workspace, enum exchange_file file, struct buffer *out);
/* Removes the folder. The profile stays. */
void workspace_remove(struct workspace *workspace);
void workspace_free(struct workspace *workspace);

/* Appends the library's absolute path: beside this program, or in ../lib. */
bool workspace_find_library(struct buffer *path, struct buffer *error);
/* Appends up to `most` bytes of a file. Returns 0 or an errno value. */
int workspace_read_path(const char *path, size_t most, struct buffer *out);
int workspace_read_descriptor(int file, size_t most, struct buffer *out);

#endif
