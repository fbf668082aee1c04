#include "base/hash.h"
#include "classfile/constant_pool.h"
#include "tests/support.h"

#include <stdlib.h>

/* Octal escapes, since a hexadecimal one would swallow the letters after it. */
static const char entries[] = "\5\0\0\0\0\0\0\0\1"     /* 1 and 2: a long */
                              "\11\0\4\0\5"            /* 3: the field */
                              "\7\0\14"                /* 4: its class */
                              "\14\0\15\0\15"          /* 5: its name and type */
                              "\12\0\4\0\5"            /* 6: a method */
                              "\17\6\0\6"              /* 7: a method handle */
                              "\22\0\0\0\5"            /* 8: invokedynamic */
                              "\6\0\0\0\0\0\0\0\0"     /* 9 and 10: a double */
                              "\11\0\5\0\5"            /* 11: a field whose class is no class */
                              "\1\0\17com/acme/Prices" /* 12 */
                              "\1\0\13refreshLock";    /* 13 */

enum { POOL_BYTES = sizeof entries - 1, FIELD = 3 };

/* Copies the pool to the heap at its exact size, so that the sanitiser sees any read past the end. */
static bool add_field(struct buffer *out, const char *bytes, size_t size, unsigned index) {
    unsigned char *copy = malloc(max_u64(size, 1));
    assert_non_null(copy);
    memcpy(copy, bytes, size);
    buffer_clear(out);
    bool found = constant_pool_add_field(out, (struct bytecode){copy, size}, index);
    free(copy);
    assert_int_equal(found, out->size > 0);
    return found;
}

static void only_a_sound_field_reference_has_a_name(void **state) {
    (void)state;
    struct buffer out = {0};
    for (unsigned index = 0; index < 20; index++)
        assert_int_equal(add_field(&out, entries, POOL_BYTES, index), index == FIELD);
    assert_true(add_field(&out, entries, POOL_BYTES, FIELD));
    assert_string_equal(buffer_string(&out), "com.acme.Prices.refreshLock");
    buffer_finish(&out);
}

static void a_pool_cut_anywhere_gives_nothing(void **state) {
    (void)state;
    struct buffer out = {0};
    for (size_t size = 0; size < POOL_BYTES; size++)
        assert_false(add_field(&out, entries, size, FIELD));
    buffer_finish(&out);
}

static void damaged_pools_are_safe(void **state) {
    (void)state;
    struct buffer out = {0};
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        char bytes[POOL_BYTES];
        memcpy(bytes, entries, sizeof bytes);
        for (int i = 0; i < 2; i++) {
            size_t at = hash_random(&seed) % sizeof bytes;
            bytes[at] = (char)(hash_random(&seed) % (round % 2 ? 24 : 256));
        }
        if (add_field(&out, bytes, sizeof bytes, FIELD))
            assert_contains(buffer_string(&out), ".");
    }
    buffer_finish(&out);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_sound_field_reference_has_a_name),
        cmocka_unit_test(a_pool_cut_anywhere_gives_nothing),
        cmocka_unit_test(damaged_pools_are_safe),
    };
    return cmocka_run_group_tests_name("constant_pool", tests, NULL, NULL);
}
