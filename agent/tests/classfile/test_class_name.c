#include "classfile/class_name.h"
#include "tests/support.h"

static void expect(void (*convert)(struct buffer *, const char *), const char *input, const char *name) {
    struct buffer out = {0};
    convert(&out, input);
    assert_string_equal(buffer_string(&out), name);
    assert_int_equal(buffer_finish(&out), 0);
}

static void expect_name(const char *signature, const char *name) {
    expect(class_name_from_signature, signature, name);
}

static void classes_and_arrays(void **state) {
    (void)state;
    expect_name("Ljava/util/Map$Entry;", "java.util.Map$Entry");
    expect_name("LL;", "L");
    expect_name("[[Ljava/lang/String;", "java.lang.String[][]");
    expect_name("[Z", "boolean[]");
    expect_name("[J", "long[]");
    expect_name("V", "void");
    expect(class_name_from_binary, "[Ljava.lang.String;", "java.lang.String[]");
    expect(class_name_from_binary, "Lib/I", "Lib.I");
}

static void lambdas_have_one_name_on_every_jdk(void **state) {
    (void)state;
    expect_name("Lcom/acme/Shop$$Lambda$5/1826771953;", "com.acme.Shop$$Lambda");
    expect_name("Lcom/acme/Shop$$Lambda$14/0x0000000840066840;", "com.acme.Shop$$Lambda");
    expect_name("Lcom/acme/Shop$$Lambda$14.0x0000000800c01200;", "com.acme.Shop$$Lambda");
    expect_name("[Lcom/acme/Shop$$Lambda.0x00007f5e18000a00;", "com.acme.Shop$$Lambda[]");
}

static void generated_classes_lose_their_numbers(void **state) {
    (void)state;
    expect_name("Lcom/sun/proxy/$Proxy12;", "com.sun.proxy.$Proxy");
    expect_name("Ljdk/proxy2/$Proxy107;", "jdk.proxy.$Proxy");
    expect_name("Ljdk/internal/reflect/GeneratedMethodAccessor31;", "jdk.internal.reflect.GeneratedMethodAccessor");
}

static void other_numbers_stay(void **state) {
    (void)state;
    expect_name("Lcom/acme/Shop$1;", "com.acme.Shop$1");
    expect_name("Lorg/h2/Base64;", "org.h2.Base64");
    expect_name("Lcom/acme/$Proxy2Go;", "com.acme.$Proxy2Go");
}

static void odd_signatures_give_valid_text(void **state) {
    (void)state;
    expect_name("Lgröße/\xED\xA0\xBD\xED\xB4\x92;", "größe.🔒");
    expect_name("La/B", "a.B");
    expect_name("L;", "");
    expect_name("", "?");
    expect_name("[", "?[]");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(classes_and_arrays),
        cmocka_unit_test(lambdas_have_one_name_on_every_jdk),
        cmocka_unit_test(generated_classes_lose_their_numbers),
        cmocka_unit_test(other_numbers_stay),
        cmocka_unit_test(odd_signatures_give_valid_text),
    };
    return cmocka_run_group_tests_name("class_name", tests, NULL, NULL);
}
