#define _GNU_SOURCE

#include "cli/workspace.h"

#include "base/units.h"
#include "cli/load.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#ifdef __APPLE__
#include <mach-o/dyld.h>
#define LIBRARY_NAME "libjlockprof.dylib"
#else
#define LIBRARY_NAME "libjlockprof.so"
#endif

bool workspace_open(struct workspace *workspace, const char *parent, struct buffer *error) {
    struct buffer lease = {0};
    buffer_format(&workspace->folder, "%s/.jlockprof-XXXXXX", parent);
    int problem = workspace->folder.error != 0 ? ENOMEM : mkdtemp(workspace->folder.data) == NULL ? errno : 0;
    if (problem == 0)
        problem = os_lock(exchange_path(&lease, workspace->folder.data, EXCHANGE_LEASE), &workspace->lease);
    else
        buffer_clear(&workspace->folder);
    if (problem != 0)
        buffer_format(error, "cannot make a folder in the JVM's temporary folder: %s", strerror(problem));
    buffer_finish(&lease);
    return problem == 0;
}

bool workspace_load(struct workspace *workspace, struct buffer *error) {
    const char *folder = buffer_string(&workspace->folder);
    if (!exchange_has(folder, EXCHANGE_PROFILE)) {
        buffer_text(error, "the JVM left no profile: it was killed, or could not write to its temporary folder");
        return false;
    }
    struct buffer path = {0};
    workspace->symbols = symbols_create(NULL);
    bool loaded = workspace->symbols != NULL && load_file(exchange_path(&path, folder, EXCHANGE_PROFILE),
                                                          workspace->symbols, &workspace->profile, error);
    buffer_finish(&path);
    return loaded;
}

int workspace_read_descriptor(int file, size_t most, struct buffer *out) {
    char chunk[4096];
    ssize_t size = 0;
    for (; most > 0 && (size = read(file, chunk, min_u64(most, sizeof chunk))) > 0; most -= (size_t)size)
        buffer_add(out, chunk, (size_t)size);
    return size < 0 ? errno : out->error;
}

int workspace_read_path(const char *path, size_t most, struct buffer *out) {
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
    if (file < 0)
        return errno;
    int error = workspace_read_descriptor(file, most, out);
    close(file);
    return error;
}

bool workspace_read(const struct workspace *workspace, enum exchange_file file, struct buffer *out) {
    struct buffer path = {0};
    bool found = workspace_read_path(exchange_path(&path, buffer_string(&workspace->folder), file), 64 * KIB, out) == 0;
    buffer_finish(&path);
    return found;
}

void workspace_remove(struct workspace *workspace) {
    if (workspace->folder.size > 0)
        exchange_remove(workspace->folder.data);
    os_close(&workspace->lease);
    buffer_finish(&workspace->folder);
}

void workspace_free(struct workspace *workspace) {
    workspace_remove(workspace);
    profile_free(&workspace->profile);
    symbols_destroy(workspace->symbols);
}

/* For free. */
static char *own_path(void) {
#ifdef __APPLE__
    char path[OS_PATH_BYTES];
    uint32_t size = sizeof path;
    return _NSGetExecutablePath(path, &size) == 0 ? realpath(path, NULL) : NULL;
#else
    return realpath("/proc/self/exe", NULL);
#endif
}

bool workspace_find_library(struct buffer *path, struct buffer *error) {
    static const char *const places[] = {LIBRARY_NAME, "../lib/" LIBRARY_NAME};
    char *own = own_path(), *found = NULL;
    const char *program = own != NULL ? own : "";
    int folder_length = (int)(os_base_name(program) - program);
    for (size_t i = 0; i < COUNT_OF(places) && own != NULL && found == NULL; i++) {
        struct buffer place = {0};
        buffer_format(&place, "%.*s%s", folder_length, program, places[i]);
        found = realpath(buffer_string(&place), NULL);
        buffer_finish(&place);
    }
    bool there = found != NULL;
    if (there)
        buffer_text(path, found);
    else
        buffer_format(error, "cannot find " LIBRARY_NAME " in %.*s or in ../lib from there; keep it with the command",
                      folder_length, program);
    free(found);
    free(own);
    return there;
}
