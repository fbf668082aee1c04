#ifdef __APPLE__
#define _DARWIN_C_SOURCE
#else
#define _GNU_SOURCE
#endif

#include "base/os.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#ifdef __APPLE__
#include <dlfcn.h>
#else
#include <sys/syscall.h>
#endif

#if defined(__GLIBC__) && defined(__LP64__) && (defined(__x86_64__) || defined(__aarch64__))
/* glibc's stat functions would tie the library to 2.33. Here the kernel's struct stat is the same as glibc's. */
#define STAT_BY_SYSCALL
#endif

enum { STREAM_PATIENCE_MS = 1000, READER_POLL_MS = 20, LOCK_ATTEMPTS = 4 };

_Static_assert(sizeof(pthread_mutex_t) <= sizeof(struct os_mutex), "os_mutex is too small");

#ifdef __APPLE__
/* Apple's linker has no nodelete, so the library takes a reference to itself and never gives it back. */
__attribute__((constructor)) static void stay_loaded(void) {
    static const char anchor = 0;
    Dl_info self;
    if (dladdr(&anchor, &self) != 0)
        dlopen(self.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}
#endif

void os_mutex_init(struct os_mutex *mutex) {
    pthread_mutex_init((pthread_mutex_t *)mutex->storage, NULL);
}

void os_mutex_lock(struct os_mutex *mutex) {
    pthread_mutex_lock((pthread_mutex_t *)mutex->storage);
}

void os_mutex_unlock(struct os_mutex *mutex) {
    pthread_mutex_unlock((pthread_mutex_t *)mutex->storage);
}

static uint64_t clock_ns(clockid_t clock) {
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

uint64_t os_now_ns(void) {
#ifdef __APPLE__
    return clock_ns(CLOCK_UPTIME_RAW); /* Its CLOCK_MONOTONIC counts whole microseconds. */
#else
    return clock_ns(CLOCK_MONOTONIC);
#endif
}

uint64_t os_unix_ms(void) {
    return clock_ns(CLOCK_REALTIME) / 1000000U;
}

uint64_t os_thread_cpu_ns(void) {
    return clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

int32_t os_clock_of(uint32_t thread_id) {
    /* What Linux's pthread_getcpuclockid gives, which would tie the library to glibc 2.34. */
    enum { THREAD_SCHEDULER_CLOCK = 6 };
    return (int32_t)(~thread_id << 3 | THREAD_SCHEDULER_CLOCK);
}

int32_t os_thread_clock(void) {
#ifdef __linux__
    return os_clock_of((uint32_t)syscall(SYS_gettid));
#else
    return 0;
#endif
}

uint64_t os_clock_cpu_ns(int32_t clock) {
    return clock != 0 ? clock_ns((clockid_t)clock) : 0;
}

void os_sleep_ms(unsigned duration_ms) {
    struct timespec duration = {duration_ms / 1000, (long)(duration_ms % 1000) * 1000000};
    nanosleep(&duration, NULL);
}

static bool open_pipe(int ends[2]) {
    bool open = pipe(ends) == 0;
    for (size_t i = 0; i < 2 && open; i++) {
        fcntl(ends[i], F_SETFD, FD_CLOEXEC);
        fcntl(ends[i], F_SETFL, O_NONBLOCK);
    }
    return open;
}

/* A pipe, because a condition variable on the monotonic clock needs glibc 2.34, and a lock to signal it. */
bool os_event_open(struct os_event *event) {
    int ends[2] = {0};
    bool open = open_pipe(ends);
    *event = (struct os_event){open, {ends[0], ends[1]}};
    return open;
}

void os_event_close(struct os_event *event) {
    for (size_t i = 0; i < 2 && event->open; i++)
        close((int)event->handles[i]);
    event->open = false;
}

void os_event_signal(const struct os_event *event) {
    ssize_t written = event->open ? write((int)event->handles[1], "", 1) : 0;
    (void)written; /* A full pipe is signalled enough. */
}

void os_event_wait(const struct os_event *event, uint64_t deadline_ns) {
    const uint64_t now_ns = os_now_ns(), left_ns = deadline_ns > now_ns ? deadline_ns - now_ns : 0;
    struct pollfd source = {.fd = (int)event->handles[0], .events = POLLIN};
    char signals[64];
    if (left_ns < 1000000) /* poll counts whole milliseconds. */
        nanosleep(&(struct timespec){0, (long)left_ns}, NULL);
    else if (poll(&source, 1, left_ns / 1000000 < INT_MAX ? (int)((left_ns + 500000) / 1000000) : -1) > 0 &&
             read(source.fd, signals, sizeof signals) <= 0)
        os_sleep_ms(100); /* The application has closed it. */
}

/* The kernel checks the address when it copies to a pipe. A seccomp filter may kill a process for process_vm_readv, and
 * /proc/self/mem is closed to one that has changed its user. */
bool os_peek_open(struct os_peek *peek) {
    return peek->open = open_pipe(peek->pipe);
}

void os_peek_close(struct os_peek *peek) {
    for (size_t i = 0; i < 2 && peek->open; i++)
        close(peek->pipe[i]);
    peek->open = false;
}

bool os_peek(const struct os_peek *peek, uintptr_t address, void *copy, size_t size) {
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    ssize_t written = address != 0 ? write(peek->pipe[1], (const void *)address, size) : 0;
    return written > 0 && read(peek->pipe[0], copy, size) == (ssize_t)size;
}

#ifdef __APPLE__
const void *os_jvm_symbol(const char *name) {
    return dlsym(RTLD_DEFAULT, name);
}
#endif

uint64_t os_pid(void) {
    return (uint64_t)getpid();
}

bool os_is_terminal(FILE *stream) {
    return isatty(fileno(stream)) == 1;
}

void os_host_name(char *name, size_t size) {
    if (gethostname(name, size) != 0)
        snprintf(name, size, "unknown");
    name[size - 1] = '\0';
}

void os_temp_folder(char *path, size_t size) {
    const char *folder = getenv("TMPDIR");
    snprintf(path, size, "%s", folder != NULL && folder[0] == '/' ? folder : "/tmp");
}

int os_absolute_path(const char *path, char *absolute, size_t size) {
    size_t length = 0;
    if (path[0] != '/') {
        if (getcwd(absolute, size) == NULL)
            return errno;
        length = strlen(absolute);
        if (absolute[length - 1] != '/')
            absolute[length++] = '/';
        while (path[0] == '.' && path[1] == '/')
            path += 2;
    }
    if (length + strlen(path) >= size)
        return ENAMETOOLONG;
    memcpy(absolute + length, path, strlen(path) + 1);
    return 0;
}

const char *os_base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash != NULL ? slash + 1 : path;
}

/* The descriptor that path names, or -1. Opening it anew would fail for a socket, and would write over the
 * application's output when it is redirected to a file. */
static int named_descriptor(const char *path) {
    static const char *const folders[] = {"/dev/fd/", "/proc/self/fd/"};
    if (strcmp(path, "/dev/stdout") == 0)
        return STDOUT_FILENO;
    if (strcmp(path, "/dev/stderr") == 0)
        return STDERR_FILENO;
    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++) {
        size_t length = strlen(folders[i]);
        if (strncmp(path, folders[i], length) != 0)
            continue;
        /* Not strtol, which the headers of glibc 2.38 turn into a symbol that older ones lack. */
        const char *end = path + length;
        int64_t number = 0;
        while (*end >= '0' && *end <= '9' && number <= INT_MAX)
            number = number * 10 + (*end++ - '0');
        if (end != path + length && *end == '\0' && number <= INT_MAX)
            return (int)number;
    }
    return -1;
}

static int status_at(const char *path, struct stat *status, int flags) {
#ifdef STAT_BY_SYSCALL
    return (int)syscall(SYS_newfstatat, (long)AT_FDCWD, path, status, (long)flags);
#else
    return fstatat(AT_FDCWD, path, status, flags);
#endif
}

static int path_status(const char *path, struct stat *status) {
    return status_at(path, status, 0);
}

static int link_status(const char *path, struct stat *status) {
    return status_at(path, status, AT_SYMLINK_NOFOLLOW);
}

static int file_status(const struct os_file *file, struct stat *status) {
#ifdef STAT_BY_SYSCALL
    return (int)syscall(SYS_fstat, (long)file->handle, status);
#else
    return fstat((int)file->handle, status);
#endif
}

static bool is_trusted_link(const char *path) {
    struct stat status;
    return link_status(path, &status) == 0 && S_ISLNK(status.st_mode) &&
           (status.st_uid == geteuid() || status.st_uid == 0);
}

enum os_path_kind os_path_kind(const char *path) {
    struct stat status;
    if (named_descriptor(path) >= 0)
        return OS_STREAM;
    if ((is_trusted_link(path) ? path_status(path, &status) : link_status(path, &status)) != 0 ||
        S_ISLNK(status.st_mode))
        return OS_MISSING;
    return S_ISREG(status.st_mode) ? OS_FILE : S_ISDIR(status.st_mode) ? OS_FOLDER : OS_STREAM;
}

int os_check_own_folder(const char *path) {
    struct stat status;
    if (link_status(path, &status) != 0)
        return errno;
    return S_ISDIR(status.st_mode) && status.st_uid == geteuid() ? 0 : EPERM;
}

int os_make_folder(const char *path) {
    return mkdir(path, 0777) == 0 ? 0 : errno;
}

int os_list_folder(const char *folder, void (*visit)(const char *name, void *context), void *context) {
    DIR *entries = opendir(folder);
    if (entries == NULL)
        return errno;
    for (const struct dirent *entry; (entry = readdir(entries)) != NULL;)
        visit(entry->d_name, context);
    closedir(entries);
    return 0;
}

void os_remove_matching(const char *folder, bool (*matches)(const char *name, const void *context),
                        const void *context) {
    DIR *entries = opendir(folder);
    if (entries == NULL)
        return;
    for (const struct dirent *entry; (entry = readdir(entries)) != NULL;)
        if (matches(entry->d_name, context))
            unlinkat(dirfd(entries), entry->d_name, 0);
    closedir(entries);
}

static int open_file(const char *path, int flags, mode_t mode, struct os_file *file) {
    int descriptor = open(path, flags | O_CLOEXEC | O_NOCTTY | O_NONBLOCK, mode);
    *file = (struct os_file){.handle = descriptor, .open = descriptor >= 0};
    return file->open ? 0 : errno;
}

int os_create(const char *path, bool owner_only, struct os_file *file) {
    return open_file(path, O_WRONLY | O_CREAT | O_EXCL, owner_only ? 0600 : 0666, file);
}

void os_copy_permissions(const char *path, struct os_file *file) {
    struct stat status;
    if (link_status(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_uid == geteuid())
        fchmod((int)file->handle, status.st_mode & 0666);
}

bool os_is_private(const char *path) {
    struct stat status;
    return link_status(path, &status) == 0 && S_ISREG(status.st_mode) && (status.st_mode & S_IROTH) == 0;
}

int os_append(const char *path, struct os_file *file) {
    int descriptor = named_descriptor(path);
    if (descriptor >= 0) {
        *file = (struct os_file){.handle = descriptor, .open = true, .stream = true, .borrowed = true};
        return 0;
    }
    bool stream = os_path_kind(path) == OS_STREAM;
    int error;
    /* ENXIO: a named pipe that has no reader yet. */
    for (unsigned waited_ms = 0;; waited_ms += READER_POLL_MS) {
        error = open_file(path, O_WRONLY | O_APPEND | (stream ? 0 : O_CREAT) | (is_trusted_link(path) ? 0 : O_NOFOLLOW),
                          0666, file);
        if (error != ENXIO || waited_ms >= STREAM_PATIENCE_MS)
            break;
        os_sleep_ms(READER_POLL_MS);
    }
    file->stream = stream;
    return error == ENXIO ? EPIPE : error;
}

int os_append_plain(const char *path, struct os_file *file) {
    struct stat status;
    int error = open_file(path, O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW, 0666, file);
    if (error != 0 || (file_status(file, &status) == 0 && S_ISREG(status.st_mode) && status.st_nlink <= 1))
        return error;
    os_close(file);
    return EEXIST;
}

int os_check_stream(const char *path) {
    int descriptor = named_descriptor(path);
    struct stat status;
    if (descriptor < 0 && path_status(path, &status) == 0 && S_ISFIFO(status.st_mode))
        return access(path, W_OK) == 0 ? 0 : errno;
    if (descriptor < 0) {
        struct os_file file;
        int error = open_file(path, O_WRONLY, 0, &file);
        return error != 0 ? error : os_close(&file);
    }
    int flags = fcntl(descriptor, F_GETFL);
    return flags < 0 || (flags & O_ACCMODE) == O_RDONLY ? EBADF : 0;
}

int os_lock(const char *path, struct os_file *file) {
    for (int attempt = 0; attempt < LOCK_ATTEMPTS; attempt++) {
        int error = open_file(path, O_RDWR | O_CREAT | O_NOFOLLOW, 0644, file);
        if (error == EACCES) /* Another user's: reading is enough to see that it is locked. */
            error = open_file(path, O_RDONLY | O_NOFOLLOW, 0, file);
        struct stat status;
        if (error != 0)
            return link_status(path, &status) == 0 && (error == EACCES || !S_ISREG(status.st_mode)) ? EAGAIN : error;
        if (flock((int)file->handle, LOCK_EX | LOCK_NB) != 0 || file_status(file, &status) != 0)
            error = errno;
        else if (status.st_nlink > 0) /* Otherwise its last owner removed it between our open and our lock. */
            return 0;
        os_close(file);
        if (error != 0)
            return error;
    }
    return EAGAIN;
}

bool os_is_at(const struct os_file *file, const char *path) {
    struct stat ours, named;
    return file->open && file_status(file, &ours) == 0 && link_status(path, &named) == 0 &&
           ours.st_dev == named.st_dev && ours.st_ino == named.st_ino;
}

/* For stdout and stderr, which every notice and report borrows anew. A second each would use up the time for exit. */
static atomic_bool console_stalled[STDERR_FILENO + 1];

static int await_room(struct os_file *file) {
    bool console = file->borrowed && file->handle <= STDERR_FILENO;
    bool stalled = console ? atomic_load(&console_stalled[file->handle]) : file->stalled;
    struct pollfd target = {.fd = (int)file->handle, .events = POLLOUT};
    int ready = poll(&target, 1, stalled ? 0 : STREAM_PATIENCE_MS);
    if (ready < 0)
        return errno;
    file->stalled = ready == 0;
    if (console)
        atomic_store(&console_stalled[file->handle], file->stalled);
    return file->stalled ? ETIMEDOUT : 0;
}

/* A borrowed descriptor cannot be made non-blocking, but one that polls writable takes PIPE_BUF. Ending with a line
 * keeps it apart from what the application, or a later batch, writes next. */
static size_t stream_chunk(const char *data, size_t size) {
    if (size <= PIPE_BUF)
        return size;
    for (size_t length = PIPE_BUF; length > 0; length--)
        if (data[length - 1] == '\n')
            return length;
    return PIPE_BUF;
}

/* Unless the file has been cut or added to meanwhile. */
static bool take_back(const struct os_file *file, size_t size) {
    struct stat status;
    off_t end = lseek((int)file->handle, 0, SEEK_CUR);
    return file_status(file, &status) == 0 && status.st_size == end && end >= (off_t)size &&
           ftruncate((int)file->handle, end - (off_t)size) == 0;
}

int os_write(struct os_file *file, const void *data, size_t size) {
    for (size_t done = 0; done < size;) {
        const char *next = (const char *)data + done;
        int error = file->stream ? await_room(file) : 0;
        if (error == 0) {
            ssize_t written =
                write((int)file->handle, next, file->stream ? stream_chunk(next, size - done) : size - done);
            error = written < 0 ? errno : 0;
            done += written > 0 ? (size_t)written : 0;
        }
        if (error == 0 || error == EINTR || (error == EAGAIN && file->stream))
            continue;
        if (!file->stream && done > 0)
            take_back(file, done);
        return error;
    }
    return 0;
}

int os_close(struct os_file *file) {
    bool failed = file->open && !file->borrowed && close((int)file->handle) != 0;
    file->open = false;
    return failed ? errno : 0;
}

int os_check_replace(const char *path) {
    struct stat file, folder;
    uid_t user = geteuid();
    if (link_status(path, &file) != 0)
        return 0;
    char name[OS_PATH_BYTES];
    snprintf(name, sizeof name, "%.*s.", (int)(os_base_name(path) - path), path);
    bool known = path_status(name, &folder) == 0;
    /* In a sticky folder such as /tmp, only an owner may. */
    return known && (folder.st_mode & S_ISVTX) && user != 0 && user != file.st_uid && user != folder.st_uid ? EPERM : 0;
}

int os_replace(const char *from, const char *to) {
    return rename(from, to) == 0 ? 0 : errno;
}

int os_remove(const char *path) {
    return remove(path) == 0 ? 0 : errno;
}

FILE *os_open_input(const char *path) {
    return strcmp(path, "-") == 0 ? stdin : fopen(path, "rb");
}
