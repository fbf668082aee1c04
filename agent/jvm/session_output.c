/* What a session writes: its log, its reports, and what a command asks for besides. */
#include "base/exchange.h"
#include "base/figure.h"
#include "base/notice.h"
#include "base/output.h"
#include "base/units.h"
#include "jvm/session.h"
#include "options/pattern.h"
#include "record/snapshot.h"
#include "report/phrase.h"

#include <string.h>

enum { LOG_BATCH_LINES = 512 };

void session_write_log(struct session *session, bool last) {
    struct recorder *recorder = session->recorder;
    if (recorder->log == NULL)
        return;
    recorder_sweep(recorder);
    /* Bounded, because waits may come faster than they can be written. */
    uint64_t deadline_ns = os_now_ns() + SECOND / 2;
    bool writable = true;
    for (size_t count = LOG_BATCH_LINES; count == LOG_BATCH_LINES && (last || os_now_ns() < deadline_ns);) {
        struct arena arena = {0};
        struct buffer lines = {0};
        struct thread_wait wait;
        for (count = 0; count < LOG_BATCH_LINES && snapshot_next_logged(recorder, &wait, &arena); count++)
            report_log_line(&wait, &lines);
        writable = writable && (!last || os_now_ns() < deadline_ns) &&
                   (count == 0 || destination_append(&session->log, &lines));
        if (!writable)
            atomic_fetch_add(&recorder->log_dropped, count);
        buffer_finish(&lines);
        arena_free(&arena);
    }
}

static bool take_profile(struct session *session, enum reason reason, uint64_t now_ns, struct profile *profile) {
    struct recording identity = {
        .application = buffer_string(&session->application),
        .host = session->host,
        .jvm = buffer_string(&session->jvm),
        .pid = os_pid(),
        .reason = reason,
        .locks = session->locks,
    };
    return snapshot_take(session->recorder, &identity, now_ns, profile);
}

static struct report_settings settings_of(const struct options *options) {
    return (struct report_settings){(size_t)options->top, (enum sort_order)options->sort};
}

static void hand_over(const struct session *session, const char *folder, const struct profile *profile) {
    struct buffer text = {0};
    for (size_t i = 0; i < session->report_count; i++)
        if (!session->reports[i].failing)
            buffer_format(&text, "%s\n", buffer_string(&session->reports[i].path));
    exchange_write(folder, EXCHANGE_REPORTS, &text);
    struct report_settings settings = settings_of(&session->options);
    int error = report_save(exchange_path(&text, folder, EXCHANGE_PROFILE), true, profile, &settings);
    if (error != 0)
        notice("cannot write %s: %s", buffer_string(&text), strerror(error));
    buffer_finish(&text);
}

static const char *expand(struct buffer *path, const char *pattern) {
    char host[HOST_NAME_BYTES];
    os_host_name(host, sizeof host);
    buffer_clear(path);
    pattern_expand(path, pattern, &(struct pattern_values){os_pid(), os_unix_ms(), host});
    return buffer_string(path);
}

bool session_check_extras(const struct options *options, struct buffer *error) {
    struct buffer path = {0};
    int problem = 0;
    for (size_t i = 0; i < options->file_count && problem == 0; i++)
        if ((problem = output_check(expand(&path, options->files[i]))) != 0)
            destination_explain(error, buffer_string(&path), DESTINATION_REPORT, problem);
    buffer_finish(&path);
    return problem == 0;
}

static void write_extras(const struct session *session, const char *text, const struct profile *profile) {
    struct options options;
    struct buffer scratch = {0};
    options_init(&options);
    options_parse(&options, text, &scratch);
    if (options.exchange != NULL)
        hand_over(session, options.exchange, profile);
    struct report_settings settings = settings_of(&options);
    for (size_t i = 0; i < options.file_count; i++) {
        int error = report_save(expand(&scratch, options.files[i]), false, profile, &settings);
        if (error != 0)
            notice("cannot write %s: %s", buffer_string(&scratch), strerror(error));
        else if (!options.quiet)
            notice("report written to %s", buffer_string(&scratch));
    }
    buffer_finish(&scratch);
    options_free(&options);
}

void session_write_reports(struct session *session, enum reason reason, uint64_t now_ns, const char *extras) {
    const struct options *options = &session->options;
    struct report_settings settings = settings_of(options);
    bool periodic = reason == REASON_PERIODIC, last = !periodic && reason != REASON_DUMP;
    if (session->report_count == 0 && !last && extras == NULL)
        return;
    struct profile profile;
    if (!take_profile(session, reason, now_ns, &profile)) {
        notice("out of memory while making a report; the earlier one is kept");
        profile_free(&profile);
        return;
    }
    /* Files first, since streams can block. A stream cannot be rewritten, so it gets a report each period only if that
     * was asked for. */
    for (int streams = 0; streams <= (!periodic || options_given(options, "every")); streams++)
        for (size_t i = 0; i < session->report_count; i++)
            if (session->reports[i].stream == streams)
                destination_save(&session->reports[i], &profile, &settings, last, !periodic && !options->quiet);
    if (options->exchange != NULL && last)
        hand_over(session, options->exchange, &profile);
    if (extras != NULL)
        write_extras(session, extras, &profile);
    profile_free(&profile);
}

void session_write_progress(struct session *session) {
    struct buffer line = {0};
    size_t open = 0;
    struct amount total = snapshot_total(session->recorder, os_now_ns(), &open);
    buffer_format(&line, "blocked %s in ", total.waits > 0 ? figure_long_duration(total.blocked_ns).text : "0 s");
    phrase_count(&line, total.waits, "wait");
    buffer_format(&line, ", %zu waiting now", open);
    exchange_write(session->options.exchange, EXCHANGE_PROGRESS, &line);
    buffer_finish(&line);
}
