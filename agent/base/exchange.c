#include "base/exchange.h"

#include "base/output.h"

#include <errno.h>

const char *exchange_path(struct buffer *path, const char *folder, enum exchange_file file) {
    static const char *const names[EXCHANGE_FILE_COUNT] = {"lease",    "stop",    "libjlockprof.so", "reply",
                                                           "progress", "reports", "profile.json"};
    buffer_clear(path);
    buffer_format(path, "%s/%s", folder, names[file]);
    return buffer_string(path);
}

bool exchange_has(const char *folder, enum exchange_file file) {
    struct buffer path = {0};
    bool found = os_path_kind(exchange_path(&path, folder, file)) == OS_FILE;
    buffer_finish(&path);
    return found;
}

int exchange_write(const char *folder, enum exchange_file file, const struct buffer *contents) {
    int error = os_check_own_folder(folder);
    if (error != 0)
        return error;
    struct buffer path = {0};
    struct output output;
    struct buffer *out = output_open(&output, exchange_path(&path, folder, file), true);
    buffer_fail(out, contents->error);
    buffer_add(out, contents->data, contents->size);
    error = output_close(&output);
    buffer_finish(&path);
    return error;
}

bool exchange_is_abandoned(const char *folder) {
    if (os_check_own_folder(folder) == EPERM)
        return true;
    struct buffer path = {0};
    struct os_file lease = {0};
    int error = os_lock(exchange_path(&path, folder, EXCHANGE_LEASE), &lease);
    os_close(&lease);
    /* Any other error, such as running out of descriptors, says nothing of the command. */
    return buffer_finish(&path) == 0 && (error == 0 || error == ENOENT);
}

void exchange_remove(const char *folder) {
    if (os_check_own_folder(folder) != 0)
        return;
    struct buffer path = {0};
    struct buffer lock_file = {0}; /* that a killed JVM had on the profile */
    output_add_hidden_name(&lock_file, exchange_path(&path, folder, EXCHANGE_PROFILE), OUTPUT_LOCK_SUFFIX);
    os_remove(buffer_string(&lock_file));
    buffer_finish(&lock_file);
    for (int file = 0; file < EXCHANGE_FILE_COUNT; file++) {
        os_remove(exchange_path(&path, folder, (enum exchange_file)file));
        output_sweep(buffer_string(&path));
    }
    os_remove(folder);
    buffer_finish(&path);
}
