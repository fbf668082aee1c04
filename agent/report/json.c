/* The JSON profile, as docs/json.md describes it. */
#include "profile/callers.h"
#include "report/json_writer.h"
#include "report/numbering.h"
#include "report/phrase.h"
#include "report/report.h"
#include "report/verdict.h"

#include <errno.h>
#include <string.h>

struct document {
    struct json_writer json;
    struct numbering frames;
    struct arena arena;
};

static void put_amount(struct json_writer *json, struct amount amount) {
    json_put_number(json, "waits", amount.waits);
    json_put_number(json, "blocked_ns", amount.blocked_ns);
}

static void put_amount_object(struct json_writer *json, const char *key, struct amount amount) {
    json_put_open(json, key, '{');
    put_amount(json, amount);
    json_put_close(json, '}');
}

static void put_frame(struct json_writer *json, const struct frame *frame) {
    json_put_string(json, "class", frame->class_name);
    json_put_string(json, "method", frame->method);
    json_put_string(json, "file", frame->file);
    if (frame->line == LINE_UNKNOWN)
        json_put_string(json, "line", NULL);
    else
        json_put_number(json, "line", (uint64_t)frame->line);
    json_put_bool(json, "native", frame->native);
}

static void put_frame_text(struct json_writer *json, const char *key, const struct frame *frame) {
    struct buffer text = {0};
    if (frame != NULL)
        phrase_frame(&text, frame, FRAME_FULL);
    json_put_string(json, key, text.data);
    buffer_fail(json->out, buffer_finish(&text));
}

static void put_site_key(struct json_writer *json, const struct site_key *key) {
    json_put_string(json, "kind", lock_kind_names[key->kind]);
    json_put_string(json, "label", site_label_names[key->label]);
    json_put_string(json, "monitor_class", key->monitor_class);
    put_frame(json, key->frame);
}

static void put_stack(struct document *document, const struct stack *stack) {
    struct json_writer *json = &document->json;
    if (stack == NULL) {
        json_put_string(json, "stack", NULL);
        return;
    }
    json_put_open(json, "stack", '[');
    for (size_t i = 0; i < stack->depth; i++)
        json_put_number(json, NULL, numbering_of(&document->frames, stack->frames[i]));
    json_put_close(json, ']');
}

static void put_waits(struct document *document, const char *key, const struct wait *waits, size_t count) {
    struct json_writer *json = &document->json;
    json_put_open(json, key, '[');
    for (const struct wait *wait = waits; count-- > 0; wait++) {
        json_put_open(json, NULL, '{');
        json_put_string(json, "thread", wait->thread);
        put_site_key(json, &wait->site);
        json_put_number(json, "start_unix_ms", wait->start_unix_ms);
        json_put_number(json, "blocked_ns", wait->blocked_ns);
        put_stack(document, wait->stack);
        json_put_close(json, '}');
    }
    json_put_close(json, ']');
}

static void put_durations(struct json_writer *json, const struct site *site) {
    put_amount(json, site->total);
    json_put_number(json, "max_ns", site->max_ns);
    json_put_number(json, "p50_ns", site_percentile(site, 50));
    json_put_number(json, "p90_ns", site_percentile(site, 90));
    json_put_number(json, "p99_ns", site_percentile(site, 99));
    put_amount_object(json, "below_threshold", site->below);
    json_put_open(json, "histogram", '[');
    for (size_t i = 0; i < site->histogram.count; i++) {
        json_put_open(json, NULL, '[');
        json_put_number(json, NULL, site->histogram.items[i].low_ns);
        json_put_number(json, NULL, site->histogram.items[i].count);
        json_put_close(json, ']');
    }
    json_put_close(json, ']');
}

static void put_waiters(struct document *document, const struct site *site) {
    struct json_writer *json = &document->json;
    put_frame_text(json, "caller", callers_main(site, &document->arena));
    json_put_open(json, "stacks", '[');
    for (size_t i = 0; i < site->stacks.count; i++) {
        json_put_open(json, NULL, '{');
        put_amount(json, site->stacks.items[i].amount);
        put_stack(document, site->stacks.items[i].stack);
        json_put_close(json, '}');
    }
    json_put_close(json, ']');
    json_put_number(json, "thread_count", site->thread_count);
    json_put_open(json, "threads", '[');
    for (size_t i = 0; i < site->threads.count; i++) {
        json_put_open(json, NULL, '{');
        json_put_string(json, "name", site->threads.items[i].name);
        put_amount(json, site->threads.items[i].amount);
        json_put_close(json, '}');
    }
    json_put_close(json, ']');
    put_waits(document, "longest", site->longest.items, site->longest.count);
}

static void put_sites(struct document *document, const char *key, const struct profile *profile, size_t from,
                      size_t to) {
    struct json_writer *json = &document->json;
    json_put_open(json, key, '[');
    for (size_t i = from; i < to; i++) {
        const struct site *site = &profile->sites.items[i];
        json_put_open(json, NULL, '{');
        put_site_key(json, &site->key);
        put_durations(json, site);
        put_waiters(document, site);
        json_put_close(json, '}');
    }
    json_put_close(json, ']');
}

static void put_recordings(struct json_writer *json, const struct profile *profile) {
    json_put_open(json, "recordings", '[');
    for (size_t i = 0; i < profile->recordings.count; i++) {
        const struct recording *recording = &profile->recordings.items[i];
        json_put_open(json, NULL, '{');
        json_put_string(json, "application", recording->application);
        json_put_string(json, "host", recording->host);
        json_put_string(json, "jvm", recording->jvm);
        json_put_string(json, "reason", reason_names[recording->reason]);
        for (const struct number_field *number = recording_numbers; number->name != NULL; number++)
            json_put_number(json, number->name, NUMBER_FIELD(recording, number));
        json_put_close(json, '}');
    }
    json_put_close(json, ']');
}

static void put_sentences(struct json_writer *json, const char *key, sentence_writer *write,
                          const struct profile *profile) {
    struct buffer sentences = {0};
    write(profile, &sentences);
    json_put_open(json, key, '[');
    for (char *line = sentences.data, *end; line != NULL && (end = strchr(line, '\n')) != NULL; line = end + 1) {
        *end = '\0';
        json_put_string(json, NULL, line);
    }
    json_put_close(json, ']');
    buffer_fail(json->out, buffer_finish(&sentences));
}

static void put_frames(struct document *document) {
    struct json_writer *json = &document->json;
    json_put_open(json, "frames", '[');
    for (size_t i = 0; i < document->frames.subjects.count; i++) {
        const struct frame *frame = numbering_subject(&document->frames, i);
        json_put_open(json, NULL, '{');
        put_frame(json, frame);
        json_put_bool(json, "application", frame->application);
        json_put_close(json, '}');
    }
    json_put_close(json, ']');
}

void report_json(const struct profile *profile, const struct report_settings *settings, struct buffer *out) {
    (void)settings;
    struct document document = {.json = {.out = out}};
    struct json_writer *json = &document.json;
    size_t ranked = profile_ranked_count(profile);
    json_put_open(json, NULL, '{');
    json_put_string(json, "format", "jlockprof");
    json_put_number(json, "version", PROFILE_VERSION);
    put_recordings(json, profile);
    put_sentences(json, "verdict", verdict_write, profile);
    put_sentences(json, "notes", notes_write, profile);
    put_amount_object(json, "totals", profile_total(profile));
    put_amount_object(json, "below_threshold", profile_below(profile));
    put_sites(&document, "sites", profile, 0, ranked);
    put_sites(&document, "below_threshold_sites", profile, ranked, profile->sites.count);
    put_waits(&document, "unfinished", profile->unfinished.items, profile->unfinished.count);
    json_put_open(json, "deadlocks", '[');
    json_put_close(json, ']');
    put_frames(&document);
    json_put_close(json, '}');
    buffer_fail(out, numbering_finish(&document.frames));
    buffer_fail(out, document.arena.failed ? ENOMEM : 0);
    arena_free(&document.arena);
}
