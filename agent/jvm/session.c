#include "jvm/session.h"

#include "jvm/owners.h"
#include "jvm/parks.h"

static bool open_outputs(struct session *session, struct buffer *error) {
    struct options *options = &session->options;
    if (options->file_count == 0 && options->control_dir == NULL)
        options->files[options->file_count++] = OPTIONS_DEFAULT_FILE;
    session->reports = outputs_open(options, error);
    return session->reports != NULL &&
           (options->log == NULL || outputs_open_log(session->reports, options->log, &session->log, error));
}

static void destroy(struct session *session) {
    session_close_outputs(session);
    recorder_destroy(session->recorder);
    buffer_finish(&session->application);
    buffer_finish(&session->jvm);
    options_free(&session->options);
    memory_give(session);
}

struct session *session_create(struct env *env, struct options *options, struct buffer *error) {
    struct session *session = memory_take(NULL, sizeof *session, MEMORY_ESSENTIAL);
    if (session == NULL) {
        buffer_text(error, "out of memory");
        return NULL;
    }
    session->env = env;
    session->users = 1;
    session->is_hotspot = vm_is_hotspot(env->jvmti);
    session->feature_version = vm_feature_version(env->jvmti);
    session->options = *options;
    options->arena = (struct arena){0};
    if (!session->is_hotspot) {
        session->options.holders = SWITCH_OFF;
        session->options.locks = WANT_MONITORS;
    }
    os_host_name(session->host, sizeof session->host);
    vm_add_application(env->jvmti, &session->application);
    vm_add_description(env->jvmti, &session->jvm);
    session->recorder = recorder_create(&session->options);
    if (session->recorder == NULL)
        buffer_text(error, "out of memory; lower memory=");
    else if (open_outputs(session, error))
        return session;
    destroy(session);
    return NULL;
}

void session_prepare(struct session *session, struct vm vm) {
    const struct options *options = &session->options;
    jthread self = NULL;
    if (!session->is_hotspot || !vm_push_frame(vm, 32))
        return;
    threads_open(&session->threads, vm);
    if ((options->holders == SWITCH_ON || options->locks == WANT_ALL_LOCKS) &&
        (*vm.jvmti)->GetCurrentThread(vm.jvmti, &self) == JVMTI_ERROR_NONE)
        hotspot_open(&session->hotspot, vm,
                     threads_java_thread(&session->threads, vm, threads_carrier(&session->threads, vm, self)));
    if (options->holders == SWITCH_ON && !session->hotspot.usable && !owners_may_ask_jvmti(session->feature_version))
        recorder_counters(session->recorder)->holders = HOLDERS_UNAVAILABLE;
    if (options->locks == WANT_ALL_LOCKS)
        session->locks = parks_prepare(vm, &session->hotspot);
    vm_pop_frame(vm);
}

void session_close_outputs(struct session *session) {
    outputs_close(session->reports);
    session->reports = NULL;
    destination_close(&session->log);
}

void session_leave(struct session *session, struct vm vm) {
    struct env *env = session->env;
    env_lock(env);
    bool last = --session->users == 0;
    env_wake(env);
    env_unlock(env);
    if (!last)
        return;
    struct wait_handles *handles;
    for (size_t i = 0; (handles = recorder_handles_at(session->recorder, i)) != NULL; i++) {
        vm_point_weakly(vm, (jweak *)&handles->thread, NULL);
        vm_point_weakly(vm, (jweak *)&handles->lock, NULL);
    }
    threads_close(&session->threads, vm);
    hotspot_close(&session->hotspot);
    destroy(session);
}
