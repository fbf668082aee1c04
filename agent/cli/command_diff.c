/* jlockprof diff: compares two saved profiles or stretches of a history, and can fail a build. */
#include "base/notice.h"
#include "base/output.h"
#include "cli/command.h"
#include "cli/load.h"
#include "profile/copy.h"
#include "report/diff_text.h"
#include "report/filter.h"
#include "report/report.h"

#include <string.h>

/* For the wording of the verdict, when no limit is given. */
#define USUAL_LIMIT_PERCENT 10.0

static bool parse_limit(const char *text, double *percent) {
    char *end;
    *percent = strtod(text, &end);
    /* strtod also takes signs, exponents and "nan". */
    bool plain = end > text && end == text + strspn(text, "0123456789.") && *percent <= 1e9;
    end += strspn(end, " ");
    if (plain && (*end == '\0' || strcmp(end, "%") == 0))
        return true;
    notice("bad --fail-above \"%s\": it must be a percentage, such as 10%% or 2.5%%", text);
    return false;
}

static bool check_arguments(const struct arguments *arguments) {
    if (arguments->operands.count == 1 && (arguments->before == NULL || arguments->after == NULL)) {
        notice("diff needs two JSON profiles, or a history with --before T..T and --after T..T");
        return false;
    }
    for (size_t i = 0; i < arguments->outputs.count; i++) {
        if (report_writer_for(arguments->outputs.items[i]) != report_text) {
            notice("cannot write %s: a diff is text only; name a .txt file", arguments->outputs.items[i]);
            return false;
        }
    }
    return true;
}

/* range is SINCE..UNTIL, of which either may be empty; or NULL. */
static bool load_stretch(char *path, const char *range, struct symbols *symbols, struct profile *profile) {
    const char *dots = range != NULL ? strstr(range, "..") : "..";
    if (dots == NULL) {
        notice("bad stretch \"%s\": write two times with \"..\" between them, such as 13:00..14:00 or 2h..now", range);
        return false;
    }
    struct buffer since = {0};
    if (range != NULL)
        buffer_add(&since, range, (size_t)(dots - range));
    struct loaded loaded = {0};
    bool done = since.error == 0 && history_flags_load(&path, 1, since.size > 0 ? buffer_string(&since) : NULL,
                                                       dots[2] != '\0' ? dots + 2 : NULL, &loaded);
    if (done)
        profile_copy(&loaded.profile, symbols, profile);
    if (buffer_finish(&since) != 0 || profile->arena.failed)
        notice("out of memory");
    loaded_free(&loaded);
    return done && !profile->arena.failed;
}

static char *after_path(const struct arguments *arguments) {
    return arguments->operands.items[arguments->operands.count - 1];
}

static bool load_side(char *path, const char *range, struct symbols *symbols, struct profile *profile) {
    struct buffer error = {0};
    bool history = range != NULL || stretch_is_history(path);
    bool loaded = history ? load_stretch(path, range, symbols, profile) : load_file(path, symbols, profile, &error);
    if (!loaded && !history)
        notice("%s", buffer_string(&error));
    buffer_finish(&error);
    if (loaded && profile_summary(profile).duration_ns == 0) {
        notice("cannot compare %s: it has no recorded time (duration_ns in recordings), so no blocked time per second",
               path);
        return false;
    }
    return loaded;
}

/* A mistyped filter would otherwise pass every build. */
static bool apply_filter(const char *pattern, struct profile *before, struct profile *after) {
    if (pattern == NULL || before->sites.count + after->sites.count == 0)
        return true;
    filter_profile(before, pattern);
    filter_profile(after, pattern);
    bool failed = before->arena.failed || after->arena.failed, matched = before->sites.count + after->sites.count > 0;
    if (failed)
        notice("out of memory");
    else if (!matched)
        notice("no site matches \"%s\" in either profile", pattern);
    return matched && !failed;
}

static bool save_text(const char *path, const struct buffer *text) {
    if (strcmp(path, "-") == 0)
        return results_print(text);
    struct output output;
    buffer_add(output_open(&output, path, false), text->data, text->size);
    int error = output_close(&output);
    if (error != 0)
        notice("cannot write %s: %s", path, strerror(error));
    return error == 0;
}

static int compare(const struct arguments *arguments, const struct profile *before, const struct profile *after,
                   double limit_percent) {
    struct arena arena = {0};
    struct buffer text = {0};
    struct diff diff = diff_profiles(before, after, limit_percent, &arena);
    struct diff_text_settings settings = {arguments->operands.items[0], after_path(arguments),
                                          (size_t)arguments->options.top,
                                          arguments->outputs.count == 0 && results_in_colour()};
    diff_text_write(&diff, &settings, &text);
    bool written = !arena.failed && text.error == 0;
    if (!written)
        notice("out of memory");
    else if (arguments->outputs.count == 0)
        written = results_print(&text);
    for (size_t i = 0; written && i < arguments->outputs.count; i++)
        written = save_text(arguments->outputs.items[i], &text);
    buffer_finish(&text);
    arena_free(&arena);
    if (!written)
        return STATUS_ERROR;
    return arguments->fail_above != NULL && diff_regressed(&diff) ? STATUS_REGRESSION : STATUS_OK;
}

int command_diff(const struct arguments *arguments) {
    double limit_percent = USUAL_LIMIT_PERCENT;
    if (!check_arguments(arguments) ||
        (arguments->fail_above != NULL && !parse_limit(arguments->fail_above, &limit_percent)))
        return STATUS_ERROR;
    struct symbols *symbols = symbols_create(NULL);
    struct profile before = {0}, after = {0};
    int status = STATUS_ERROR;
    if (symbols == NULL)
        notice("out of memory");
    else if (load_side(arguments->operands.items[0], arguments->before, symbols, &before) &&
             load_side(after_path(arguments), arguments->after, symbols, &after) &&
             app_flags_apply(arguments, symbols, (struct profile *[]){&before, &after}, 2) &&
             apply_filter(arguments->filter, &before, &after))
        status = compare(arguments, &before, &after, limit_percent);
    profile_free(&before);
    profile_free(&after);
    symbols_destroy(symbols);
    return status;
}
