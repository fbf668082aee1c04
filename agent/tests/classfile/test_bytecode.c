#include "base/hash.h"
#include "classfile/bytecode.h"
#include "tests/support.h"

#include <stdlib.h>

enum {
    NOP = 0x00,
    BIPUSH = 0x10,
    ILOAD = 0x15,
    ALOAD = 0x19,
    ALOAD_0 = 0x2A,
    ALOAD_1 = 0x2B,
    ALOAD_2 = 0x2C,
    AALOAD = 0x32,
    ASTORE = 0x3A,
    ASTORE_1 = 0x4C,
    ASTORE_2 = 0x4D,
    ASTORE_3 = 0x4E,
    DUP = 0x59,
    IINC = 0x84,
    IFEQ = 0x99,
    GOTO = 0xA7,
    TABLESWITCH = 0xAA,
    LOOKUPSWITCH = 0xAB,
    RETURN = 0xB1,
    GETSTATIC = 0xB2,
    GETFIELD = 0xB4,
    INVOKEVIRTUAL = 0xB6,
    ATHROW = 0xBF,
    CHECKCAST = 0xC0,
    MONITORENTER = 0xC2,
    MONITOREXIT = 0xC3,
    WIDE = 0xC4,
    LAST_OPCODE = 0xC9
};

#define CODE(...) \
    ((struct bytecode){(const unsigned char[]){__VA_ARGS__}, sizeof((const unsigned char[]){__VA_ARGS__})})
#define NOT_FOUND SIZE_MAX

static size_t find(struct bytecode code, size_t location) {
    size_t position;
    return bytecode_find_enter(code, location, &position) ? position : NOT_FOUND;
}

/* From chapter 6 of the JVM specification. */
static size_t specified_length(unsigned opcode) {
    static const struct {
        unsigned first, last, length;
    } ranges[] = {
        {0x10, 0x10, 2}, {0x11, 0x11, 3}, {0x12, 0x12, 2}, {0x13, 0x14, 3}, {0x15, 0x19, 2}, {0x36, 0x3A, 2},
        {0x84, 0x84, 3}, {0x99, 0xA8, 3}, {0xA9, 0xA9, 2}, {0xB2, 0xB8, 3}, {0xB9, 0xBA, 5}, {0xBB, 0xBB, 3},
        {0xBC, 0xBC, 2}, {0xBD, 0xBD, 3}, {0xC0, 0xC1, 3}, {0xC5, 0xC5, 4}, {0xC6, 0xC7, 3}, {0xC8, 0xC9, 5},
    };
    for (size_t i = 0; i < COUNT_OF(ranges); i++)
        if (opcode >= ranges[i].first && opcode <= ranges[i].last)
            return ranges[i].length;
    return opcode <= LAST_OPCODE;
}

static void fixed_lengths_are_as_specified(void **state) {
    (void)state;
    for (unsigned opcode = 0; opcode <= 0xFF; opcode++)
        if (opcode != TABLESWITCH && opcode != LOOKUPSWITCH && opcode != WIDE)
            assert_int_equal(bytecode_length(CODE((unsigned char)opcode, 0, 0, 0, 0), 0), specified_length(opcode));
}

static void wide_and_cut_instructions(void **state) {
    (void)state;
    assert_int_equal(bytecode_length(CODE(WIDE, ILOAD, 1, 0), 0), 4);
    assert_int_equal(bytecode_length(CODE(WIDE, IINC, 1, 0, 0, 1), 0), 6);
    assert_int_equal(bytecode_length(CODE(WIDE, IINC, 1, 0, 0), 0), 0);
    assert_int_equal(bytecode_length(CODE(BIPUSH), 0), 0);
    assert_int_equal(bytecode_length(CODE(NOP), 1), 0);
}

static void switches_are_padded_wherever_they_stand(void **state) {
    (void)state;
    for (size_t at = 0; at < 4; at++) {
        /* Cases -1 to 1, and two pairs. */
        unsigned char table[28] = {[8] = 0xFF, 0xFF, 0xFF, 0xFF, [15] = 1}, lookup[28] = {[11] = 2};
        table[at] = TABLESWITCH;
        lookup[at] = LOOKUPSWITCH;
        assert_int_equal(bytecode_length((struct bytecode){table, 28}, at), 28 - at);
        assert_int_equal(bytecode_length((struct bytecode){table, 27}, at), 0);
        assert_int_equal(bytecode_length((struct bytecode){lookup, 28}, at), 28 - at);
        assert_int_equal(bytecode_length((struct bytecode){lookup, 27}, at), 0);
    }
}

static void compiled_and_interpreted_frames_find_the_same_enter(void **state) {
    (void)state;
    struct bytecode code = CODE(ALOAD_0, MONITORENTER, ALOAD_0, NOP, MONITORENTER, RETURN);
    const size_t expected[] = {NOT_FOUND, 1, 1, NOT_FOUND, 4, 4, NOT_FOUND};
    for (size_t location = 0; location < COUNT_OF(expected); location++)
        assert_int_equal(find(code, location), expected[location]);
    assert_int_equal(find(code, SIZE_MAX), NOT_FOUND);
}

static void an_operand_is_not_an_enter(void **state) {
    (void)state;
    assert_int_equal(find(CODE(BIPUSH, MONITORENTER, RETURN), 2), NOT_FOUND);
}

/* What javac makes of the start of a block, and of its two exits. */
#define ENTER(store) DUP, store, MONITORENTER
#define EXITS(load) load, MONITOREXIT, GOTO, 0, 8, ASTORE_3, load, MONITOREXIT, NOP, ATHROW

/* For code that ends in its monitorenter. */
static unsigned field_of(struct bytecode code) {
    return bytecode_lock_field(code, code.size - 1);
}

static void a_lock_is_followed_back_to_its_field(void **state) {
    (void)state;
    assert_int_equal(field_of(CODE(ALOAD_0, GETFIELD, 1, 7, ENTER(ASTORE_1))), 0x107);
    assert_int_equal(field_of(CODE(GETSTATIC, 0, 7, DUP, ASTORE, 9, MONITORENTER)), 7);
    assert_int_equal(field_of(CODE(GETSTATIC, 0, 7, GETFIELD, 0, 8, ENTER(ASTORE_1))), 8);
    assert_int_equal(field_of(CODE(GETSTATIC, 0, 7, CHECKCAST, 0, 2, ENTER(ASTORE_1))), 7);
    assert_int_equal(field_of(CODE(GETSTATIC, 0, 7, ASTORE, 9, ALOAD, 9, ENTER(ASTORE_2))), 7);
    assert_int_equal(field_of(CODE(ILOAD, 1, IFEQ, 0, 4, RETURN, GETSTATIC, 0, 7, ENTER(ASTORE_1))), 7);
}

static void a_field_that_is_not_the_lock_is_not_named(void **state) {
    (void)state;
    assert_int_equal(field_of(CODE(ALOAD_0, ENTER(ASTORE_1))), 0);
    assert_int_equal(field_of(CODE(GETSTATIC, 0, 7, ASTORE_1, ALOAD_0, ENTER(ASTORE_2))), 0);
    assert_int_equal(field_of(CODE(GETSTATIC, 0, 7, INVOKEVIRTUAL, 0, 3, ENTER(ASTORE_1))), 0);
    assert_int_equal(field_of(CODE(GETSTATIC, 0, 7, ILOAD, 1, AALOAD, ENTER(ASTORE_2))), 0);
    assert_int_equal(field_of(CODE(ALOAD_0, GETSTATIC, 0, 7, ASTORE_1, MONITORENTER)), 0);
    /* synchronized (flag ? a : b) */
    assert_int_equal(
        field_of(CODE(ILOAD, 1, IFEQ, 0, 9, GETSTATIC, 0, 7, GOTO, 0, 6, GETSTATIC, 0, 8, ENTER(ASTORE_2))), 0);
}

/* BIPUSH 1 stands for code under a lock, and BIPUSH 0 for code outside. */
static void check_blocks(struct bytecode code) {
    for (size_t at = 0; at < code.size; at += bytecode_length(code, at))
        if (code.bytes[at] == BIPUSH)
            assert_int_equal(bytecode_in_block(code, at), code.bytes[at + 1]);
}

static void blocks_are_told_from_the_code_around_them(void **state) {
    (void)state;
#define INSIDE BIPUSH, 1
#define OUTSIDE BIPUSH, 0
    check_blocks(CODE(OUTSIDE, ALOAD_0, ENTER(ASTORE_1), INSIDE, EXITS(ALOAD_1), OUTSIDE, ALOAD_0, ENTER(ASTORE_1),
                      INSIDE, EXITS(ALOAD_1), OUTSIDE));
    check_blocks(CODE(ALOAD_0, ENTER(ASTORE_1), INSIDE, ALOAD_0, ENTER(ASTORE_2), INSIDE, EXITS(ALOAD_2), INSIDE,
                      EXITS(ALOAD_1), OUTSIDE));
    check_blocks(CODE(ALOAD_0, ENTER(ASTORE_1), ALOAD_1, MONITOREXIT, RETURN, INSIDE, EXITS(ALOAD_1), OUTSIDE));
}

static void a_thread_at_an_enter_holds_only_the_outer_block(void **state) {
    (void)state;
    struct bytecode code = CODE(ALOAD_0, ENTER(ASTORE_1), ALOAD_0, ENTER(ASTORE_2), EXITS(ALOAD_2), EXITS(ALOAD_1));
    assert_false(bytecode_in_block(code, 3));
    assert_true(bytecode_in_block(code, 4));
    assert_true(bytecode_in_block(code, 7));
    assert_false(bytecode_in_block((struct bytecode){0}, 0));
}

/* Each on the heap at its exact size, so that the sanitiser sees any read past the end. */
static void random_bytes_are_safe(void **state) {
    (void)state;
    static const unsigned char likely[] = {
        0, 0, 0, 0xFF, TABLESWITCH, LOOKUPSWITCH, WIDE, MONITORENTER, MONITOREXIT, GETFIELD, ASTORE, ALOAD, GOTO};
    uint64_t seed = 4;
    for (int round = 0; round < 20000; round++) {
        size_t size = 1 + hash_random(&seed) % 40;
        unsigned char *bytes = malloc(size);
        assert_non_null(bytes);
        for (size_t i = 0; i < size; i++)
            bytes[i] = round % 2 ? likely[hash_random(&seed) % sizeof likely] : (unsigned char)hash_random(&seed);
        for (size_t at = 0; at <= size; at++) {
            size_t found = find((struct bytecode){bytes, size}, at);
            assert_true(found == NOT_FOUND || (found < size && bytes[found] == MONITORENTER && at - found <= 1));
            assert_true(bytecode_length((struct bytecode){bytes, size}, at) <= size - at);
            assert_true(bytecode_lock_field((struct bytecode){bytes, size}, at) == 0 ||
                        memchr(bytes, GETFIELD, at) != NULL || memchr(bytes, GETSTATIC, at) != NULL);
            assert_true(!bytecode_in_block((struct bytecode){bytes, size}, at) ||
                        memchr(bytes, MONITORENTER, at) != NULL);
        }
        free(bytes);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fixed_lengths_are_as_specified),
        cmocka_unit_test(wide_and_cut_instructions),
        cmocka_unit_test(switches_are_padded_wherever_they_stand),
        cmocka_unit_test(compiled_and_interpreted_frames_find_the_same_enter),
        cmocka_unit_test(an_operand_is_not_an_enter),
        cmocka_unit_test(a_lock_is_followed_back_to_its_field),
        cmocka_unit_test(a_field_that_is_not_the_lock_is_not_named),
        cmocka_unit_test(blocks_are_told_from_the_code_around_them),
        cmocka_unit_test(a_thread_at_an_enter_holds_only_the_outer_block),
        cmocka_unit_test(random_bytes_are_safe),
    };
    return cmocka_run_group_tests_name("bytecode", tests, NULL, NULL);
}
