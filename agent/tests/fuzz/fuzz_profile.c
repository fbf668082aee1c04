/* A JSON profile is refused with a reason, or goes through every writer and can be read again. */
#include "base/hash.h"
#include "base/text.h"
#include "cli/load.h"
#include "diff/formats.h"
#include "diff/limits.h"
#include "profile/combine.h"
#include "report/filter.h"
#include "report/report.h"
#include "tests/fuzz/properties.h"

static void check_json(const struct profile *profile, const struct buffer *json, struct symbols *symbols) {
    struct profile again;
    struct buffer error = {0};
    if (!load_bytes("again.json", json->data, json->size, symbols, &again, &error))
        fuzz_fail(buffer_string(&error), __FILE__, __LINE__);
    require(profile_total(&again).waits == profile_total(profile).waits);
    require(profile_total(&again).blocked_ns == profile_total(profile).blocked_ns);
    require(again.sites.count == profile->sites.count);
    require(again.stalls.count == profile->stalls.count);
    profile_free(&again);
}

static void write_all(const struct profile *profile, struct report_settings settings, struct symbols *symbols) {
    static report_writer *const writers[] = {
        report_text,
        report_json,
        report_html,
        report_pprof,
        report_prometheus,
        report_collapsed_waiters,
        report_collapsed_holders,
    };
    for (size_t i = 0; i < COUNT_OF(writers); i++) {
        struct buffer out = {0};
        writers[i](profile, &settings, &out);
        require(out.error == 0);
        require(writers[i] == report_pprof || fuzz_is_utf8(buffer_string(&out)));
        require(writers[i] != report_text || fuzz_is_printable(buffer_string(&out), "\n"));
        if (writers[i] == report_json)
            check_json(profile, &out, symbols);
        buffer_finish(&out);
    }
    for (size_t i = 0; i < profile->unfinished.count; i++) {
        struct buffer line = {0};
        const struct thread_wait *wait = &profile->unfinished.items[i];
        report_log_line(&(struct logged_wait){*wait, wait->thread, wait->site.frame}, &line);
        require(strcspn(buffer_string(&line), "\n") + 1 == line.size);
        buffer_finish(&line);
    }
    for (size_t i = 0; i < profile->stalls.count; i++) {
        struct buffer entry = {0};
        report_stall(&profile->stalls.items[i], &entry);
        require(fuzz_is_printable(buffer_string(&entry), "\n\t"));
        require(strstr(buffer_string(&entry), "\n\n") == buffer_string(&entry) + entry.size - 2);
        buffer_finish(&entry);
    }
}

static void compare(const struct profile *before, const struct profile *after) {
    struct arena arena = {0};
    struct buffer text = {0};
    struct run both[] = {{.name = "a.json", .profile = *before}, {.name = "b.json", .profile = *after}};
    for (size_t i = 0; i < COUNT_OF(both); i++)
        run_measure(&both[i], &arena);
    struct diff diff = diff_of((runs){both, 1}, (runs){both + 1, 1}, DIFF_USUAL_RULES, &arena);
    diff_html(&diff, 20, &text);
    buffer_clear(&text);
    diff_text(&diff, 20, &text);
    diff_markdown(&diff, 20, &text);
    limits_check(&both[1], &(struct limits){0}, &text);
    require(text.error == 0 && fuzz_is_printable(buffer_string(&text), "\n"));
    buffer_finish(&text);
    arena_free(&arena);
}

static void merge_and_filter(const struct profile *profile, struct report_settings settings, struct symbols *symbols) {
    struct profile sum;
    if (combine_profiles((struct profile[]){*profile, *profile}, 2, MERGE_RECORDINGS, &sum) == NULL) {
        require(profile_total(&sum).blocked_ns == 2 * profile_total(profile).blocked_ns);
        filter_profile(&sum, "a*t");
        write_all(&sum, settings, symbols);
        if (profile_summary(profile).duration_ns > 0)
            compare(&sum, profile);
    }
    profile_free(&sum);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct symbols *symbols = symbols_create(NULL);
    struct profile profile;
    struct buffer error = {0};
    struct report_settings settings = {1 + size % 5, (enum sort_order)(size % 4)};
    bool loaded = load_bytes("fuzz.json", data, size, symbols, &profile, &error);
    require(loaded == (error.size == 0));
    if (loaded) {
        write_all(&profile, settings, symbols);
        merge_and_filter(&profile, settings, symbols);
    }
    profile_free(&profile);
    symbols_destroy(symbols);
    buffer_finish(&error);
    return 0;
}

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);

/* Where the value that begins at start ends. Brackets inside strings fool it, which only wastes a try. */
static size_t value_end(const uint8_t *data, size_t size, size_t start) {
    size_t end = start;
    for (int depth = 0; end < size; end++) {
        depth += (data[end] == '[' || data[end] == '{') - (data[end] == ']' || data[end] == '}');
        if (depth < 0 || (depth == 0 && data[end] == ','))
            break;
    }
    return end;
}

/* Changing bytes nearly always breaks the JSON, and no writer runs. So most tries give a field an awkward value. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed) {
    static const char *const numbers[] = {
        "0", "1", "2", "999", "2147483647", "8796093022208", "4611686018427387903", "9223372036854775807", "null",
    };
    static const char *const others[] = {
        "null", "[]", "\"\"", "true", "\"\\n\\u001b;\\\"\\\\ %s\"", "\"</script>\"", "\"\\ud83d\\udcb6.$<\"", "\".\"",
    };
    uint64_t random = seed;
    size_t from = size > 0 ? hash_random(&random) % size : 0;
    const uint8_t *colon = memchr(data + from, ':', size - from);
    if (colon == NULL || hash_random(&random) % 4 == 0)
        return LLVMFuzzerMutate(data, size, most);
    size_t start = (size_t)(colon - data) + 1, end = value_end(data, size, start);
    const char *value = text_is_digit((char)data[end - 1]) ? numbers[hash_random(&random) % COUNT_OF(numbers)]
                                                           : others[hash_random(&random) % COUNT_OF(others)];
    size_t length = strlen(value), new_size = size - (end - start) + length;
    if (new_size > most)
        return LLVMFuzzerMutate(data, size, most);
    memmove(data + start + length, data + end, size - end);
    memcpy(data + start, value, length); /* NOLINT(bugprone-not-null-terminated-result) */
    return new_size;
}
