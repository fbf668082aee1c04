/* Stands in for the commands that need Linux's /proc, on other systems. */
#include "base/notice.h"
#include "cli/command.h"

static int refuse(const char *agent_command) {
    notice("this works on Linux only; here, use: jcmd PID JVMTI.agent_load PATH-OF-THE-AGENT %s", agent_command);
    return STATUS_ERROR;
}

int command_attach(const struct arguments *arguments) {
    (void)arguments;
    return refuse("start");
}

int command_dump(const struct arguments *arguments) {
    (void)arguments;
    return refuse("dump");
}

int command_reset(const struct arguments *arguments) {
    (void)arguments;
    return refuse("reset");
}

int command_stop(const struct arguments *arguments) {
    (void)arguments;
    return refuse("stop");
}
