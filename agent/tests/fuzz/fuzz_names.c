/* Modified UTF-8 and class names: any bytes come out as valid UTF-8. */
#include "base/text.h"
#include "classfile/class_name.h"
#include "tests/fuzz/properties.h"

static void check_copy(const char *text, const char *valid, size_t size) {
    char *copy = malloc(size);
    require(copy != NULL);
    text_copy(copy, size, text);
    require(fuzz_is_utf8(copy) && text_starts_with(valid, copy));
    require(strlen(copy) == strlen(valid) || strlen(copy) + 4 >= size);
    free(copy);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = fuzz_string(data, size);
    struct buffer valid = {0}, visible = {0}, names = {0};
    text_add_valid(&valid, text);
    require(fuzz_is_utf8(buffer_string(&valid)) && strlen(buffer_string(&valid)) == valid.size);
    require(!fuzz_is_utf8(text) || strcmp(buffer_string(&valid), text) == 0);
    check_copy(text, buffer_string(&valid), 1 + size % 16);

    text_add_visible(&visible, text, ";");
    require(fuzz_is_utf8(buffer_string(&visible)) && fuzz_is_printable(buffer_string(&visible), ""));
    require(strchr(buffer_string(&visible), ';') == NULL);

    class_name_from_signature(&names, text);
    class_name_from_binary(&names, text);
    require(fuzz_is_utf8(buffer_string(&names)) && strchr(buffer_string(&names), '/') == NULL);
    buffer_finish(&valid);
    buffer_finish(&visible);
    buffer_finish(&names);
    free(text);
    return 0;
}
