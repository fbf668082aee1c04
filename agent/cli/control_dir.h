/* The command's side of the control directory, through which it talks to the agent. */
#ifndef JLOCKPROF_CLI_CONTROL_DIR_H
#define JLOCKPROF_CLI_CONTROL_DIR_H

#include "base/exchange.h"
#include "base/os.h"
#include "profile/profile.h"

/* All zero is closed. */
struct control_dir {
    struct buffer folder;
    struct os_file lease;
    struct symbols *symbols;
    struct profile profile;
};

/* Makes a private folder in parent, and takes its lease. */
bool control_dir_open(struct control_dir *control_dir, const char *parent, struct buffer *error);
/* Reads the profile that the agent left there. */
bool control_dir_load(struct control_dir *control_dir, struct buffer *error);
/* Appends a small file's contents. False if it is not there. */
bool control_dir_read(const struct control_dir *control_dir, enum exchange_file file, struct buffer *out);
/* Removes the folder. The profile stays. */
void control_dir_remove(struct control_dir *control_dir);
void control_dir_free(struct control_dir *control_dir);

#endif
