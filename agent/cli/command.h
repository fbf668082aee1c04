/* The jlockprof command's subcommands, and what they share. It has one thread. */
#ifndef JLOCKPROF_CLI_COMMAND_H
#define JLOCKPROF_CLI_COMMAND_H

#include "cli/stretch.h"
#include "options/options.h"
#include "profile/profile.h"

enum status { STATUS_OK, STATUS_REGRESSION, STATUS_ERROR };

struct arguments {
    const char *subcommand;
    ARRAY(char *) operands;                     /* followed by NULL */
    ARRAY(const char *) outputs;                /* from -o */
    const char *filter;                         /* NULL if not given */
    const char *fail_above;                     /* as typed; NULL if not given */
    const char *since, *until, *before, *after; /* likewise */
    struct options options;                     /* the flags that are also the agent's options, such as --top */
    struct buffer agent_options;                /* those of them that the agent needs, each followed by a comma */
};

/* Each returns the exit status, having explained any error with notice(). */
typedef int command(const struct arguments *arguments);

command command_attach; /* also top, dump, reset and stop */
command command_run, command_report, command_diff;

/* Gives run the same start on every system: its arguments and its output are UTF-8. Takes main's arguments, and
 * returns the exit status of run. */
int start_command(int (*run)(int count, char **words), int count, char **words);

/* Gives profiles of one store the same idea of whose code is the application's. False after an error. */
bool app_flags_apply(const struct arguments *arguments, struct symbols *symbols, struct profile *const *profiles,
                     size_t count);
/* Warns of each --app and --library that matches nothing in the store, which may be NULL. */
void app_flags_check(const struct arguments *arguments, const struct symbols *symbols);

/* Reads the stretch of a history between two times as typed, which may be NULL, and notes it in the profile. False
 * after an error. Either way the caller frees the result. */
bool history_flags_load(char *const *paths, size_t count, const char *since, const char *until, struct loaded *loaded);

/* Whether the -o files can be written: to be known before recording, not after. */
bool results_check_outputs(const struct arguments *arguments, struct buffer *error);
/* Writes the profile to each -o file, or prints its text report if there is none. False after an error. */
bool results_write(const struct arguments *arguments, const struct profile *profile);
/* Whether what is printed should have colours. */
bool results_in_colour(void);
/* Prints report text. False after an error. */
bool results_print(const struct buffer *text);

#endif
