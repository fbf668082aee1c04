#include "base/hash.h"
#include "base/memory.h"
#include "tests/support.h"

static void each_tier_stops_at_its_share(void **state) {
    (void)state;
    const enum memory_tier tiers[] = {MEMORY_DETAIL, MEMORY_SITE, MEMORY_STATISTICS, MEMORY_ESSENTIAL};
    struct memory memory = {.limit_bytes = 100000};
    void *blocks[1000];
    size_t count = 0;
    assert_null(memory_take(&memory, 1, MEMORY_NONE));
    for (size_t i = 0; i < COUNT_OF(tiers); i++) {
        while (count < COUNT_OF(blocks) && (blocks[count] = memory_take(&memory, 100, tiers[i])) != NULL)
            count++;
        assert_in_range(memory.used_bytes, tiers[i] * 1000 - 200, tiers[i] * 1000);
        assert_int_equal(memory.refusals, i + 1);
    }
    while (count > 0)
        memory_give(blocks[--count]);
    assert_int_equal(memory.used_bytes, 0);
}

static void sizes_that_would_overflow_are_refused(void **state) {
    (void)state;
    struct arena arena = {0};
    assert_null(memory_take(NULL, SIZE_MAX - 8, MEMORY_ESSENTIAL));
    assert_non_null(arena_take(&arena, 0, 8));
    assert_false(arena.failed);
    assert_null(arena_take(&arena, SIZE_MAX / 8 + 2, 8));
    assert_true(arena.failed);
    arena_free(&arena);
}

static void a_full_vector_keeps_its_order_and_contents(void **state) {
    (void)state;
    struct memory memory = {.limit_bytes = 10000};
    struct vector vector = {0};
    uint64_t seed = 2, sum = 0;
    for (uint64_t *item; (item = vector_at_key(&vector, sizeof *item, hash_random(&seed), &memory, MEMORY_SITE));)
        sum += *item;
    assert_true(vector.count > 100);
    uint64_t *items = vector.items;
    assert_non_null(items);
    for (size_t i = 0; i < vector.count; i++) {
        assert_true(i == 0 || items[i - 1] < items[i]);
        assert_ptr_equal(vector_at_key(&vector, sizeof *items, items[i], &memory, MEMORY_SITE), &items[i]);
        sum -= items[i];
    }
    assert_int_equal(sum, 0);
    vector_free(&vector);
    assert_int_equal(memory.used_bytes, 0);
}

static void a_detached_vector_is_independent(void **state) {
    (void)state;
    struct vector vector = {0};
    for (uint64_t key = 1; key <= 3; key++)
        assert_non_null(vector_at_key(&vector, sizeof key, key, NULL, MEMORY_SITE));
    struct vector copy = vector;
    assert_true(vector_detach(&copy, sizeof(uint64_t)));
    vector_remove(&vector, sizeof(uint64_t), 0);
    assert_int_equal(vector.count, 2);
    assert_memory_equal(vector.items, ((uint64_t[]){2, 3}), 2 * sizeof(uint64_t));
    vector_free(&vector);
    assert_memory_equal(copy.items, ((uint64_t[]){1, 2, 3}), 3 * sizeof(uint64_t));
    vector_free(&copy);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_tier_stops_at_its_share),
        cmocka_unit_test(sizes_that_would_overflow_are_refused),
        cmocka_unit_test(a_full_vector_keeps_its_order_and_contents),
        cmocka_unit_test(a_detached_vector_is_independent),
    };
    return cmocka_run_group_tests_name("memory", tests, NULL, NULL);
}
