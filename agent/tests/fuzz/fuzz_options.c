/* An option string is refused with a reason, or gives settings within their limits. */
#include "options/options.h"
#include "options/pattern.h"
#include "tests/fuzz/properties.h"

static void check_path(const char *pattern) {
    struct buffer path = {0};
    require(pattern_expand(&path, pattern, &(struct pattern_values){4182, 1798194730208, "shop-1"}) && path.size > 0);
    buffer_finish(&path);
}

static void check_settings(const struct options *options) {
    require(options->depth >= 1 && options->depth <= OPTIONS_MAX_DEPTH && options->top >= 1);
    require(options->memory_bytes >= MIB && options->memory_bytes <= 64 * GIB);
    require((options->threshold_ns | options->every_ns | options->delay_ns | options->duration_ns) >> 62 == 0);
    require(options->file_count <= OPTIONS_MAX_FILES);
    for (size_t i = 0; i < options->file_count; i++)
        check_path(options->files[i]);
    if (options->log != NULL)
        check_path(options->log);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = fuzz_string(data, size);
    struct options options;
    struct buffer error = {0};
    options_init(&options);
    bool accepted = options_parse(&options, text, &error);
    free(text); /* The options must not borrow from it. */
    if (accepted) {
        check_settings(&options);
        accepted = options_check_command(&options, &error);
    }
    require(accepted == (error.size == 0));
    options_free(&options);
    buffer_finish(&error);
    return 0;
}
