#define _GNU_SOURCE

#include "cli/control_dir.h"

#include "base/units.h"
#include "cli/files.h"
#include "cli/load.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

bool control_dir_open(struct control_dir *control_dir, const char *parent, struct buffer *error) {
    struct buffer lease = {0};
    buffer_format(&control_dir->folder, "%s/.jlockprof-XXXXXX", parent);
    int problem = control_dir->folder.error != 0 ? ENOMEM : mkdtemp(control_dir->folder.data) == NULL ? errno : 0;
    if (problem == 0)
        problem = os_lock(exchange_path(&lease, control_dir->folder.data, EXCHANGE_LEASE), &control_dir->lease);
    else
        buffer_clear(&control_dir->folder);
    if (problem != 0)
        buffer_format(error, "cannot make a folder in the JVM's temporary folder: %s", strerror(problem));
    buffer_finish(&lease);
    return problem == 0;
}

bool control_dir_load(struct control_dir *control_dir, struct buffer *error) {
    const char *folder = buffer_string(&control_dir->folder);
    if (!exchange_has(folder, EXCHANGE_PROFILE)) {
        buffer_text(error, "the JVM left no profile: it was killed, or could not write to its temporary folder");
        return false;
    }
    struct buffer path = {0};
    control_dir->symbols = symbols_create(NULL);
    bool loaded = control_dir->symbols != NULL && load_file(exchange_path(&path, folder, EXCHANGE_PROFILE),
                                                            control_dir->symbols, &control_dir->profile, error);
    buffer_finish(&path);
    return loaded;
}

bool control_dir_read(const struct control_dir *control_dir, enum exchange_file file, struct buffer *out) {
    struct buffer path = {0};
    bool found = files_read_path(exchange_path(&path, buffer_string(&control_dir->folder), file), 64 * KIB, out) == 0;
    buffer_finish(&path);
    return found;
}

void control_dir_remove(struct control_dir *control_dir) {
    if (control_dir->folder.size > 0)
        exchange_remove(control_dir->folder.data);
    os_close(&control_dir->lease);
    buffer_finish(&control_dir->folder);
}

void control_dir_free(struct control_dir *control_dir) {
    control_dir_remove(control_dir);
    profile_free(&control_dir->profile);
    symbols_destroy(control_dir->symbols);
}
