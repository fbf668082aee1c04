/* jlockprof attach, dump, reset and stop: the commands for a running JVM. */
#define _GNU_SOURCE

#include "base/figure.h"
#include "base/notice.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/agent_library.h"
#include "cli/attach_reply.h"
#include "cli/attach_socket.h"
#include "cli/command.h"
#include "cli/workspace.h"

#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define DEFAULT_DURATION_NS (30 * SECOND)
#define REPORT_PATIENCE_NS (30 * SECOND)

enum { POLL_MS = 50 };

struct visit {
    const struct arguments *arguments;
    const char *command;
    struct process process;
    struct workspace workspace;
    struct agent_library library;
    struct buffer answer; /* the JVM's, to the last load */
    struct buffer error;
};

static volatile sig_atomic_t interrupted;

static void interrupt(int signal) {
    (void)signal;
    interrupted = 1;
}

/* The second of a kind is fatal. Under nohup, the recording is meant to outlive the terminal. */
static void catch_interrupts(void) {
    struct sigaction action = {.sa_handler = interrupt, .sa_flags = (int)SA_RESETHAND}, hangup;
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
        sigaction(SIGHUP, &action, NULL);
}

static bool find_process(struct visit *visit) {
    const char *text = visit->arguments->operands.items[0];
    char *end;
    long pid = strtol(text, &end, 10);
    if (text_is_digit(*text) && *end == '\0' && pid > 0 && pid <= INT_MAX)
        return process_open(&visit->process, (pid_t)pid, &visit->error) &&
               attach_socket_check(&visit->process, &visit->error);
    buffer_format(&visit->error, "\"%s\" is not a pid; \"jlockprof attach\" lists the JVMs", text);
    return false;
}

static bool is_start(const struct visit *visit) {
    return strcmp(visit->command, "start") == 0;
}

static bool say_no_agent(struct visit *visit) {
    int pid = (int)visit->process.pid;
    if (visit->process.has_agent)
        buffer_format(&visit->error,
                      "JVM %d cannot find its agent again without the library's file, which has gone or is hidden from "
                      "us; SIGQUIT makes that agent write its reports",
                      pid);
    else
        buffer_format(&visit->error, "JVM %d is not being profiled; use \"jlockprof attach %d\"", pid, pid);
    return false;
}

static bool may_have_agent(const struct visit *visit) {
    return visit->process.has_agent || visit->process.opaque;
}

static bool prepare_library(struct visit *visit) {
    if (!is_start(visit))
        return may_have_agent(visit) || say_no_agent(visit);
    return visit->process.agent_path.size > 0 || agent_library_read(&visit->library, &visit->error);
}

static uint64_t duration_of(const struct arguments *arguments) {
    return options_given(&arguments->options, "duration") ? arguments->options.duration_ns : DEFAULT_DURATION_NS;
}

static bool load(struct visit *visit, const char *library) {
    struct buffer options = {0};
    buffer_format(&options, "exchange=/tmp/%s,%s,", os_base_name(buffer_string(&visit->workspace.folder)),
                  visit->command);
    if (is_start(visit))
        buffer_format(&options, "quiet,duration=%llu ns,%s", (unsigned long long)duration_of(visit->arguments),
                      buffer_string(&visit->arguments->agent_options));
    buffer_clear(&visit->answer);
    bool answered =
        attach_socket_load(&visit->process, library, buffer_string(&options), &visit->answer, &visit->error);
    buffer_finish(&options);
    return answered;
}

/* The JVM's own copy of the agent comes first: only that knows of its recordings. */
static bool load_agent(struct visit *visit) {
    if (visit->process.agent_path.size > 0)
        return load(visit, buffer_string(&visit->process.agent_path));
    if (may_have_agent(visit)) {
        bool answered = load(visit, PROCESS_AGENT_SONAME);
        if (!answered || !attach_reply_load_failed(buffer_string(&visit->answer)))
            return answered;
    }
    if (!is_start(visit))
        return say_no_agent(visit);
    return agent_library_place(&visit->library, &visit->process, &visit->error) &&
           load(visit, buffer_string(&visit->library.path));
}

static bool send_command(struct visit *visit) {
    bool answered = load_agent(visit);
    bool replied = answered && workspace_read(&visit->workspace, EXCHANGE_REPLY, &visit->error);
    if (answered && !replied)
        attach_reply_explain(buffer_string(&visit->answer), &visit->error);
    agent_library_free(&visit->library, replied);
    /* A profile is worth having even if the JVM could not write its own reports. */
    return answered &&
           (visit->error.size == 0 || exchange_has(buffer_string(&visit->workspace.folder), EXCHANGE_PROFILE));
}

/* On a terminal, one line that is rewritten. Elsewhere, a line now and then. */
static void show_progress(const struct visit *visit, uint64_t elapsed_ns, uint64_t *next_ns) {
    struct buffer progress = {0}, line = {0};
    bool terminal = os_is_terminal(stderr);
    if (elapsed_ns >= *next_ns && workspace_read(&visit->workspace, EXCHANGE_PROGRESS, &progress)) {
        buffer_format(&line, "%s s: ", figure_count(elapsed_ns / SECOND).text);
        text_add_visible(&line, buffer_string(&progress), "");
        fprintf(stderr, terminal ? "\r%s\033[K" : "jlockprof: %s\n", buffer_string(&line));
        *next_ns = elapsed_ns + (terminal ? SECOND / 5 : 5 * SECOND);
    }
    buffer_finish(&progress);
    buffer_finish(&line);
}

static bool await_profile(struct visit *visit) {
    const char *folder = buffer_string(&visit->workspace.folder);
    uint64_t duration_ns = duration_of(visit->arguments), start_ns = os_now_ns();
    uint64_t progress_ns = os_is_terminal(stderr) ? 0 : SECOND;
    uint64_t deadline_ns =
        duration_ns > 0 ? start_ns + visit->arguments->options.delay_ns + duration_ns + REPORT_PATIENCE_NS : UINT64_MAX;
    if (duration_ns > 0)
        notice("recording JVM %d for %s; Ctrl-C stops early", (int)visit->process.pid,
               figure_long_duration(duration_ns).text);
    else
        notice("recording JVM %d until Ctrl-C", (int)visit->process.pid);
    bool stopping = false;
    while (!exchange_has(folder, EXCHANGE_PROFILE) && process_is_alive(&visit->process) && os_now_ns() < deadline_ns) {
        if (interrupted && !stopping) {
            exchange_write(folder, EXCHANGE_STOP, &(struct buffer){0});
            deadline_ns = os_now_ns() + REPORT_PATIENCE_NS;
            stopping = true;
        }
        show_progress(visit, os_now_ns() - start_ns, &progress_ns);
        os_sleep_ms(POLL_MS);
    }
    fputs(os_is_terminal(stderr) ? "\r\033[K" : "", stderr);
    return workspace_load(&visit->workspace, &visit->error);
}

static bool collect_profile(struct visit *visit) {
    struct buffer paths = {0};
    workspace_read(&visit->workspace, EXCHANGE_REPORTS, &paths);
    for (const char *line = buffer_string(&paths), *end; (end = strchr(line, '\n')) != NULL; line = end + 1)
        notice("the JVM wrote %.*s", (int)(end - line), line);
    buffer_finish(&paths);
    return workspace_load(&visit->workspace, &visit->error);
}

static int visit_jvm(const struct arguments *arguments, const char *agent_command, bool (*follow)(struct visit *)) {
    struct visit visit = {.arguments = arguments, .command = agent_command, .process = {.root = -1, .temp = -1}};
    catch_interrupts();
    bool done = find_process(&visit) && prepare_library(&visit) && process_act_as_owner(&visit.process, &visit.error) &&
                workspace_open(&visit.workspace, buffer_string(&visit.process.temp_path), &visit.error) &&
                send_command(&visit) && (follow == NULL || follow(&visit));
    workspace_remove(&visit.workspace);
    if (!process_act_as_self() || !done || visit.error.size > 0)
        notice("%s", visit.error.size > 0 ? buffer_string(&visit.error) : "out of memory or privileges");
    else if (follow == NULL)
        notice("JVM %d is recording afresh", (int)visit.process.pid);
    done = done && geteuid() == getuid() && (follow == NULL || deliver(arguments, &visit.workspace.profile)) &&
           visit.error.size == 0;
    workspace_free(&visit.workspace);
    process_close(&visit.process);
    agent_library_free(&visit.library, false);
    buffer_finish(&visit.answer);
    buffer_finish(&visit.error);
    return done ? STATUS_OK : STATUS_ERROR;
}

static int list_jvms(void) {
    struct buffer table = {0};
    size_t count = process_list(&table);
    if (count == 0)
        notice("no JVM to attach to%s", geteuid() != 0 ? "; other users' JVMs need root" : "");
    bool shown = count == 0 || deliver_text(&table);
    buffer_finish(&table);
    return shown ? STATUS_OK : STATUS_ERROR;
}

int command_attach(const struct arguments *arguments) {
    return arguments->operands.count == 0 ? list_jvms() : visit_jvm(arguments, "start", await_profile);
}

int command_dump(const struct arguments *arguments) {
    return visit_jvm(arguments, "dump", collect_profile);
}

int command_reset(const struct arguments *arguments) {
    return visit_jvm(arguments, "reset", NULL);
}

int command_stop(const struct arguments *arguments) {
    return visit_jvm(arguments, "stop", collect_profile);
}
