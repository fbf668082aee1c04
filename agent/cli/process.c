#define _GNU_SOURCE

#include "cli/process.h"

#include "base/text.h"
#include "base/units.h"
#include "cli/attach_reply.h"
#include "cli/workspace.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define AGENT_NAME "libjlockprof.so"

static int read_entry(pid_t pid, const char *name, struct buffer *out) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", (int)pid, name);
    buffer_clear(out);
    return workspace_read_path(path, 256 * MIB, out);
}

/* The number in a column, counted from 1, of a line of the status file; the last if there are fewer. */
static unsigned long long status_number(const struct buffer *status, const char *key, int column, int base) {
    const char *line = strstr(buffer_string(status), key);
    char *next = line != NULL ? (char *)line + strlen(key) : NULL;
    unsigned long long number = 0;
    while (next != NULL && *next == '\t' && next[1] != '\n' && column-- > 0)
        number = strtoull(next, &next, base);
    return number;
}

static bool has_ended(const struct buffer *status) {
    return strstr(buffer_string(status), "\nState:\tZ") != NULL || strstr(buffer_string(status), "\nState:\tX") != NULL;
}

static bool read_status(struct process *process, struct buffer *text, struct buffer *error) {
    if (read_entry(process->pid, "status", text) != 0 || has_ended(text)) {
        buffer_format(error, "there is no process %d; \"jlockprof attach\" lists the JVMs", (int)process->pid);
        return false;
    }
    pid_t leader = (pid_t)status_number(text, "\nTgid:", 1, 10);
    if (leader != process->pid) {
        buffer_format(error, "%d is a thread of process %d; give that pid", (int)process->pid, (int)leader);
        return false;
    }
    pid_t inner_pid = (pid_t)status_number(text, "\nNSpid:", 64, 10);
    process->inner_pid = inner_pid != 0 ? inner_pid : process->pid;
    process->user = (uid_t)status_number(text, "\nUid:", 2, 10);
    process->group = (gid_t)status_number(text, "\nGid:", 2, 10);
    process->catches_quit = status_number(text, "\nSigCgt:", 1, 16) >> (SIGQUIT - 1) & 1;
    process->stopped = strcasestr(buffer_string(text), "\nState:\tT") != NULL;
    return true;
}

/* A library whose file has gone, or been replaced, can still be had by its soname. */
static void find_agent(struct process *process, const char *maps) {
    const char *name = strstr(maps, "/" AGENT_NAME), *line = name;
    if (name == NULL)
        return;
    while (line > maps && line[-1] != '\n')
        line--;
    const char *path = strchr(line, '/'), *end = name + strcspn(name, "\n");
    buffer_add(&process->agent, path, (size_t)(end - path));
    if (process->agent.error != 0 || faccessat(process->root, process->agent.data + 1, F_OK, 0) != 0) {
        buffer_clear(&process->agent);
        buffer_text(&process->agent, AGENT_NAME);
    }
}

/* If /tmp is an absolute link, openat would follow it from our root, and so out of a container. Kernels before 5.6,
 * which have no openat2, get no links at all unless the root is ours. */
static int open_temp(int root) {
    int flags = O_RDONLY | O_DIRECTORY | O_CLOEXEC;
#ifdef SYS_openat2
    enum { IN_ROOT = 0x10 }; /* RESOLVE_IN_ROOT */
    const uint64_t how[] = {(uint64_t)flags, 0, IN_ROOT};
    int folder = (int)syscall(SYS_openat2, root, "tmp", how, sizeof how);
    if (folder >= 0)
        return folder;
#endif
    struct stat ours, theirs;
    bool shared = stat("/", &ours) == 0 && fstat(root, &theirs) == 0 && ours.st_dev == theirs.st_dev &&
                  ours.st_ino == theirs.st_ino;
    return openat(root, "tmp", shared ? flags : flags | O_NOFOLLOW);
}

static bool open_folders(struct process *process, struct buffer *error) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/root", (int)process->pid);
    process->root = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    process->temp = process->root >= 0 ? open_temp(process->root) : -1;
    if (process->temp < 0)
        buffer_format(error, "cannot open /tmp of process %d: %s", (int)process->pid, strerror(errno));
    buffer_format(&process->temp_path, "/proc/self/fd/%d", process->temp);
    return process->temp >= 0;
}

static bool read_maps(struct process *process, struct buffer *text, struct buffer *error) {
    int problem = geteuid() != 0 && geteuid() != process->user ? EACCES : read_entry(process->pid, "maps", text);
    if (problem != 0) {
        buffer_format(error, "cannot look at process %d: %s; run this as its user (uid %u) or as root",
                      (int)process->pid, strerror(problem), (unsigned)process->user);
        return false;
    }
    if (strstr(buffer_string(text), "/libjvm.so") == NULL || strstr(buffer_string(text), "/libj9vm") != NULL) {
        buffer_format(error, "process %d is not a HotSpot JVM; \"jlockprof attach\" lists those", (int)process->pid);
        return false;
    }
    if (!open_folders(process, error))
        return false;
    find_agent(process, buffer_string(text));
    return true;
}

/* Reads an entry whose parts end in NUL, with spaces instead. */
static const char *read_words(pid_t pid, const char *name, struct buffer *out) {
    read_entry(pid, name, out);
    for (size_t i = 0; i < out->size; i++)
        if (out->data[i] == '\0')
            out->data[i] = i + 1 < out->size ? ' ' : '\0';
    return buffer_string(out);
}

/* The JVM's own word, from its file of counters: 1, 0, or -1 if it has none. */
static int attach_capability(const struct process *process) {
    DIR *folder = opendir(buffer_string(&process->temp_path));
    struct buffer path = {0}, counters = {0};
    int capability = -1;
    for (const struct dirent *entry; folder != NULL && capability < 0 && (entry = readdir(folder)) != NULL;) {
        buffer_clear(&path);
        buffer_clear(&counters);
        buffer_format(&path, "%s/%s/%d", buffer_string(&process->temp_path), entry->d_name, (int)process->inner_pid);
        if (text_starts_with(entry->d_name, "hsperfdata_") && os_path_kind(buffer_string(&path)) == OS_FILE &&
            workspace_read_path(buffer_string(&path), 4 * MIB, &counters) == 0)
            capability = attach_reply_capability(counters.data, counters.size);
    }
    if (folder != NULL)
        closedir(folder);
    buffer_finish(&path);
    buffer_finish(&counters);
    return capability;
}

bool process_open(struct process *process, pid_t pid, struct buffer *error) {
    static const char flag[] = "-XX:+DisableAttachMechanism";
    *process = (struct process){.pid = pid, .root = -1, .temp = -1};
    struct buffer text = {0};
    bool opened = read_status(process, &text, error) && read_maps(process, &text, error);
    if (opened) {
        bool flagged = strstr(read_words(pid, "cmdline", &process->command), flag) != NULL ||
                       strstr(read_words(pid, "environ", &text), flag) != NULL;
        int capability = attach_capability(process);
        process->refuses_attach = capability < 0 ? flagged : capability == 0;
    }
    buffer_finish(&text);
    return opened;
}

void process_close(struct process *process) {
    if (process->root >= 0)
        close(process->root);
    if (process->temp >= 0)
        close(process->temp);
    buffer_finish(&process->temp_path);
    buffer_finish(&process->agent);
    buffer_finish(&process->command);
}

bool process_is_alive(const struct process *process) {
    struct buffer status = {0};
    bool alive = read_entry(process->pid, "status", &status) == 0 && !has_ended(&status);
    buffer_finish(&status);
    return alive;
}

bool process_act_as_owner(const struct process *process, struct buffer *error) {
    if (getuid() != 0 || (process->user == 0 && process->group == getgid()))
        return true;
    if (setgroups(0, NULL) == 0 && setegid(process->group) == 0 && seteuid(process->user) == 0)
        return true;
    buffer_format(error, "cannot act as uid %u, which runs the JVM: %s", (unsigned)process->user, strerror(errno));
    return false;
}

bool process_act_as_self(void) {
    return seteuid(getuid()) == 0 && setegid(getgid()) == 0;
}

/* The main class or jar and what follows: the JVM's own flags would fill the line. */
static const char *program_of(const char *command) {
    static const char *const with_value[] = {"-cp ",           "-classpath ",  "--class-path ",  "-p ",
                                             "--module-path ", "--add-opens ", "--add-exports ", "--add-modules "};
    const char *word = command;
    for (bool is_value = false; (word = strchr(word, ' ')) != NULL;) {
        if (*++word != '-' && !is_value)
            return word;
        is_value = false;
        for (size_t i = 0; i < COUNT_OF(with_value); i++)
            is_value |= text_starts_with(word, with_value[i]);
    }
    return command;
}

static void add_row(struct buffer *out, const struct process *process) {
    const struct passwd *account = getpwuid(process->user);
    char program[72];
    text_copy(program, sizeof program, program_of(buffer_string(&process->command)));
    if (account != NULL)
        buffer_format(out, "%8d  %-10s  ", (int)process->pid, account->pw_name);
    else
        buffer_format(out, "%8d  %-10u  ", (int)process->pid, (unsigned)process->user);
    text_add_visible(out, program, "");
    buffer_text(out, process->agent.size > 0 ? "  (agent loaded)\n" : "\n");
}

size_t process_list(struct buffer *out) {
    DIR *folder = opendir("/proc");
    size_t count = 0;
    buffer_format(out, "%8s  %-10s  %s\n", "PID", "USER", "PROGRAM");
    for (const struct dirent *entry; folder != NULL && (entry = readdir(folder)) != NULL;) {
        if (!text_is_digit(entry->d_name[0]))
            continue;
        struct process process;
        struct buffer unused = {0};
        if (process_open(&process, (pid_t)strtol(entry->d_name, NULL, 10), &unused) && !process.refuses_attach) {
            add_row(out, &process);
            count++;
        }
        process_close(&process);
        buffer_finish(&unused);
    }
    if (folder != NULL)
        closedir(folder);
    return count;
}
