#define WIN32_LEAN_AND_MEAN

#include "base/os.h"

#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

enum { REPLACE_ATTEMPTS = 25, REPLACE_POLL_MS = 20, LARGEST_WRITE = 1 << 20 };

#define SHARE_ALL (FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE)

/* A failed attach makes the JVM unload the library, under the feet of a running recording. */
__attribute__((constructor)) static void stay_loaded(void) {
    static const wchar_t inside = 0;
    HMODULE module;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN, &inside, &module);
}

void os_mutex_init(struct os_mutex *mutex) {
    InitializeSRWLock((SRWLOCK *)mutex->storage);
}

void os_mutex_lock(struct os_mutex *mutex) {
    AcquireSRWLockExclusive((SRWLOCK *)mutex->storage);
}

void os_mutex_unlock(struct os_mutex *mutex) {
    ReleaseSRWLockExclusive((SRWLOCK *)mutex->storage);
}

uint64_t os_now_ns(void) {
    LARGE_INTEGER count, frequency;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&frequency);
    uint64_t ticks = (uint64_t)count.QuadPart, per_second = (uint64_t)frequency.QuadPart;
    return ticks / per_second * 1000000000U + ticks % per_second * 1000000000U / per_second;
}

/* A FILETIME counts 100 ns. */
static uint64_t ticks_of(FILETIME time) {
    return (uint64_t)time.dwHighDateTime << 32 | time.dwLowDateTime;
}

uint64_t os_unix_ms(void) {
    const uint64_t from_1601_to_1970_ms = UINT64_C(11644473600000);
    FILETIME now;
    GetSystemTimeAsFileTime(&now);
    return ticks_of(now) / 10000 - from_1601_to_1970_ms;
}

uint64_t os_thread_cpu_ns(void) {
    FILETIME created, ended, kernel, user;
    return GetThreadTimes(GetCurrentThread(), &created, &ended, &kernel, &user)
               ? (ticks_of(kernel) + ticks_of(user)) * 100
               : 0;
}

void os_sleep_ms(unsigned duration_ms) {
    Sleep(duration_ms);
}

uint64_t os_pid(void) {
    return GetCurrentProcessId();
}

bool os_is_terminal(FILE *stream) {
    return _isatty(_fileno(stream)) != 0;
}

static int last_error(void) {
    switch (GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_DRIVE:
    case ERROR_BAD_NETPATH:
        return ENOENT;
    case ERROR_ACCESS_DENIED:
    case ERROR_WRITE_PROTECT:
        return EACCES;
    case ERROR_SHARING_VIOLATION:
        return EBUSY;
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS:
        return EEXIST;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL:
        return ENOSPC;
    case ERROR_BROKEN_PIPE:
    case ERROR_NO_DATA:
        return EPIPE;
    case ERROR_FILENAME_EXCED_RANGE:
        return ENAMETOOLONG;
    case ERROR_INVALID_NAME:
        return EINVAL;
    case ERROR_NOT_ENOUGH_MEMORY:
        return ENOMEM;
    default:
        return EIO;
    }
}

/* For free; NULL if memory is short. The JVM passes options in the ANSI code page, so what is not UTF-8 is that. */
static wchar_t *widen(const char *path) {
    UINT page = MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, NULL, 0) > 0 ? CP_UTF8 : CP_ACP;
    int size = MultiByteToWideChar(page, 0, path, -1, NULL, 0);
    wchar_t *wide = size > 0 ? malloc((size_t)size * sizeof *wide) : NULL;
    if (wide != NULL)
        MultiByteToWideChar(page, 0, path, -1, wide, size);
    else
        SetLastError(ERROR_NOT_ENOUGH_MEMORY);
    return wide;
}

static bool narrow(const wchar_t *wide, char *text, size_t size) {
    return WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, (int)size, NULL, NULL) > 0;
}

void os_host_name(char *name, size_t size) {
    wchar_t wide[256];
    DWORD length = sizeof wide / sizeof *wide;
    if (!GetComputerNameExW(ComputerNameDnsHostname, wide, &length) || !narrow(wide, name, size))
        snprintf(name, size, "unknown");
}

void os_temp_folder(char *path, size_t size) {
    wchar_t wide[MAX_PATH + 1];
    DWORD length = GetTempPathW(MAX_PATH + 1, wide);
    if (length > 0 && length <= MAX_PATH)
        wide[length - 1] = 0; /* the closing backslash */
    if (length == 0 || length > MAX_PATH || !narrow(wide, path, size))
        snprintf(path, size, ".");
}

/* The same names as elsewhere, so that one option string serves on every system. */
static HANDLE standard_stream(const char *path) {
    return strcmp(path, "/dev/stdout") == 0   ? GetStdHandle(STD_OUTPUT_HANDLE)
           : strcmp(path, "/dev/stderr") == 0 ? GetStdHandle(STD_ERROR_HANDLE)
                                              : NULL;
}

static bool is_stream(const char *path) {
    return strcmp(path, "/dev/stdout") == 0 || strcmp(path, "/dev/stderr") == 0 || text_starts_with(path, "\\\\.\\");
}

int os_absolute_path(const char *path, char *absolute, size_t size) {
    if (is_stream(path))
        return (size_t)snprintf(absolute, size, "%s", path) < size ? 0 : ENAMETOOLONG;
    wchar_t *wide = widen(path), *full = wide != NULL ? _wfullpath(NULL, wide, 0) : NULL;
    int error = full == NULL ? ENOMEM : narrow(full, absolute, size) ? 0 : ENAMETOOLONG;
    free(wide);
    free(full);
    return error;
}

const char *os_base_name(const char *path) {
    const char *name = path + strlen(path);
    while (name > path && name[-1] != '\\' && name[-1] != '/' && !(name == path + 2 && name[-1] == ':'))
        name--;
    return name;
}

static DWORD attributes_of(const char *path) {
    wchar_t *wide = widen(path);
    DWORD attributes = wide != NULL ? GetFileAttributesW(wide) : INVALID_FILE_ATTRIBUTES;
    free(wide);
    return attributes;
}

enum os_path_kind os_path_kind(const char *path) {
    if (is_stream(path))
        return OS_STREAM;
    DWORD attributes = attributes_of(path);
    return attributes == INVALID_FILE_ATTRIBUTES   ? OS_MISSING
           : attributes & FILE_ATTRIBUTE_DIRECTORY ? OS_FOLDER
                                                   : OS_FILE;
}

static int open_file(const char *path, DWORD access, DWORD sharing, DWORD creation, DWORD flags, struct os_file *file) {
    wchar_t *wide = widen(path);
    HANDLE handle =
        wide != NULL ? CreateFileW(wide, access, sharing, NULL, creation, flags, NULL) : INVALID_HANDLE_VALUE;
    *file = (struct os_file){.handle = (intptr_t)handle, .open = handle != INVALID_HANDLE_VALUE};
    int error = file->open ? 0 : last_error();
    free(wide);
    return error;
}

/* A new file gets its folder's access list, which in a user's temporary folder is private already. */
int os_create(const char *path, bool owner_only, struct os_file *file) {
    (void)owner_only;
    return open_file(path, GENERIC_WRITE, SHARE_ALL, CREATE_NEW, FILE_FLAG_OPEN_REPARSE_POINT, file);
}

void os_copy_permissions(const char *path, struct os_file *file) {
    (void)path, (void)file;
}

int os_append(const char *path, struct os_file *file) {
    HANDLE standard = standard_stream(path);
    if (standard != NULL) {
        *file = (struct os_file){.handle = (intptr_t)standard, .open = true, .stream = true, .borrowed = true};
        return 0;
    }
    bool stream = is_stream(path);
    int error = open_file(path, stream ? GENERIC_WRITE : FILE_APPEND_DATA, SHARE_ALL,
                          stream ? OPEN_EXISTING : OPEN_ALWAYS, FILE_ATTRIBUTE_NORMAL, file);
    file->stream = stream;
    return error;
}

/* A service has no standard streams. A named pipe may get its reader later. */
int os_check_stream(const char *path) {
    HANDLE standard = standard_stream(path);
    return text_starts_with(path, "/dev/") && (standard == NULL || standard == INVALID_HANDLE_VALUE) ? EBADF : 0;
}

int os_lock(const char *path, struct os_file *file) {
    int error = open_file(path, GENERIC_WRITE, FILE_SHARE_DELETE, OPEN_ALWAYS, FILE_FLAG_OPEN_REPARSE_POINT, file);
    return error == EBUSY ? EAGAIN : error;
}

/* Windows cannot tell whether a pipe would block, so a stream that accepts nothing stops the calling thread. */
int os_write(struct os_file *file, const void *data, size_t size) {
    for (const char *next = data; size > 0;) {
        DWORD written = 0;
        if (!WriteFile((HANDLE)file->handle, next, (DWORD)(size < LARGEST_WRITE ? size : LARGEST_WRITE), &written,
                       NULL))
            return last_error();
        next += written;
        size -= written;
    }
    return 0;
}

int os_close(struct os_file *file) {
    bool failed = file->open && !file->borrowed && !CloseHandle((HANDLE)file->handle);
    file->open = false;
    return failed ? last_error() : 0;
}

int os_check_replace(const char *path) {
    DWORD attributes = attributes_of(path);
    if (strpbrk(os_base_name(path), "<>:\"|?*") != NULL)
        return EINVAL;
    return attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_READONLY) ? EACCES : 0;
}

int os_replace(const char *from, const char *to) {
    wchar_t *wide_from = widen(from), *wide_to = widen(to);
    int error = wide_from != NULL && wide_to != NULL ? EBUSY : ENOMEM;
    /* A reader, or a virus scanner, that has the old file open keeps it from being replaced. */
    for (unsigned attempt = 0; (error == EBUSY || error == EACCES) && attempt < REPLACE_ATTEMPTS; attempt++) {
        Sleep(attempt > 0 ? REPLACE_POLL_MS : 0);
        error = MoveFileExW(wide_from, wide_to, MOVEFILE_REPLACE_EXISTING) ? 0 : last_error();
    }
    free(wide_from);
    free(wide_to);
    return error;
}

int os_remove(const char *path) {
    wchar_t *wide = widen(path);
    int error = wide != NULL && (os_path_kind(path) == OS_FOLDER ? RemoveDirectoryW(wide) : DeleteFileW(wide))
                    ? 0
                    : last_error();
    free(wide);
    return error;
}

FILE *os_open_input(const char *path) {
    if (strcmp(path, "-") == 0)
        return _setmode(_fileno(stdin), _O_BINARY) >= 0 ? stdin : NULL;
    wchar_t *wide = widen(path);
    FILE *file = wide != NULL ? _wfopen(wide, L"rb") : NULL;
    free(wide);
    return file;
}
