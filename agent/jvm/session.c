#include "jvm/session.h"

#include "options/pattern.h"

#include <string.h>

static bool open_destination(struct destination *destination, const char *pattern, const struct pattern_values *values,
                             enum destination_use use, struct buffer *error) {
    struct buffer path = {0};
    bool expanded = pattern_expand(&path, pattern, values) && path.error == 0;
    buffer_text(error, expanded ? "" : "out of memory");
    bool opened = expanded && destination_open(destination, buffer_string(&path), use, error);
    buffer_finish(&path);
    return opened;
}

static bool is_repeated(const struct options *options, size_t count, const char *pattern) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(options->files[i], pattern) == 0)
            return true;
    return false;
}

static bool check_log_is_apart(const struct session *session, struct buffer *error) {
    const char *path = buffer_string(&session->log.asked);
    for (size_t i = 0; i < session->report_count && !session->log.stream; i++) {
        if (strcmp(buffer_string(&session->reports[i].asked), path) == 0) {
            buffer_format(error, "\"%s\" is both a report and the log; give them different paths", path);
            return false;
        }
    }
    return true;
}

static bool open_outputs(struct session *session, struct buffer *error) {
    struct options *options = &session->options;
    struct pattern_values values = {os_pid(), os_unix_ms(), session->host};
    if (options->file_count == 0 && options->exchange == NULL)
        options->files[options->file_count++] = OPTIONS_DEFAULT_FILE;
    for (size_t i = 0; i < options->file_count; i++)
        if (!is_repeated(options, i, options->files[i]) &&
            !open_destination(&session->reports[session->report_count++], options->files[i], &values,
                              DESTINATION_REPORT, error))
            return false;
    return options->log == NULL || (open_destination(&session->log, options->log, &values, DESTINATION_LOG, error) &&
                                    check_log_is_apart(session, error));
}

struct session *session_create(struct seat *seat, struct options *options, struct buffer *error) {
    struct session *session = memory_take(NULL, sizeof *session, MEMORY_ESSENTIAL);
    if (session == NULL) {
        buffer_text(error, "out of memory");
        return NULL;
    }
    session->seat = seat;
    session->feature_version = vm_feature_version(seat->jvmti);
    session->options = *options;
    options->arena = (struct arena){0};
    os_host_name(session->host, sizeof session->host);
    vm_add_application(seat->jvmti, &session->application);
    vm_add_description(seat->jvmti, &session->jvm);
    session->recorder = recorder_create(&session->options);
    if (session->recorder == NULL)
        buffer_text(error, "out of memory; lower memory=");
    else if (open_outputs(session, error))
        return session;
    session_destroy(session);
    return NULL;
}

void session_close_outputs(struct session *session) {
    while (session->report_count > 0)
        destination_close(&session->reports[--session->report_count]);
    destination_close(&session->log);
}

void session_destroy(struct session *session) {
    session_close_outputs(session);
    recorder_destroy(session->recorder);
    buffer_finish(&session->application);
    buffer_finish(&session->jvm);
    options_free(&session->options);
    memory_give(session);
}

void session_release_references(struct session *session, struct vm vm) {
    for (size_t i = 0; i < slots_count(session->recorder->slots); i++) {
        struct slot *slot = slots_at(session->recorder->slots, i);
        vm_point_weakly(vm, (jweak *)&slot->thread, NULL);
        vm_point_weakly(vm, (jweak *)&slot->lock, NULL);
    }
}
