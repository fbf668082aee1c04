/* Gives the command the same start on every system: its arguments and its output are UTF-8. */
#ifndef JLOCKPROF_CLI_START_H
#define JLOCKPROF_CLI_START_H

/* Takes main's arguments, and returns the exit status of run. */
int start_command(int (*run)(int count, char **words), int count, char **words);

#endif
