#include "classfile/smap.h"
#include "tests/support.h"

#include <stdio.h>

#define HEAD "SMAP\nK.kt\nKotlin\n*S Kotlin\n*F\n+ 1 K.kt\nK\n+ 2 Util.kt\nUtilKt\n*L\n"
#define CALLS "*S KotlinDebug\n*F\n+ 1 K.kt\nK\n*L\n"

/* As kotlinc 2.3 wrote it. */
static const char kotlin[] = HEAD "1#1,27:1\n3#2,2:28\n" CALLS "13#1:28,2\n*E\n";

static struct short_text find(const char *smap, int32_t line) {
    struct short_text out = {"unchanged"};
    struct smap_line found;
    if (!smap_find(smap, line, &found))
        return out;
    if (found.source.file == NULL)
        return (struct short_text){"none"};
    int length = snprintf(out.text, sizeof out.text, "%.*s:%d", (int)found.source.file_length, found.source.file,
                          (int)found.source.line);
    if (found.call.file != NULL)
        snprintf(out.text + length, sizeof out.text - (size_t)length, " at %.*s:%d", (int)found.call.file_length,
                 found.call.file, (int)found.call.line);
    return out;
}

#define expect(smap, line, place) assert_string_equal(find(smap, line).text, place)

static void inlined_lines_have_a_source_and_a_call(void **state) {
    (void)state;
    expect(kotlin, 8, "K.kt:8");
    expect(kotlin, 28, "Util.kt:3 at K.kt:13");
    expect(kotlin, 29, "Util.kt:4 at K.kt:13");
    expect(HEAD "1#1,27:1\n3#2,2:28\n*E\n" CALLS "13#1,2:28\n*E\n", 29, "Util.kt:4 at K.kt:13");
    expect(HEAD "1#1,27:1\n3#2,2:28\n*E\n", 29, "Util.kt:4");
}

static void a_made_up_line_becomes_its_call_or_none(void **state) {
    (void)state;
#define FAKE "SMAP\nK.kt\nKotlin\n*S Kotlin\n*F\n+ 1 K.kt\nK\n+ 2 fake.kt\nkotlin/jvm/internal/FakeKt\n*L\n1#2:28\n"
    expect(FAKE "*E\n", 28, "none");
    expect(FAKE CALLS "13#1:28\n*E\n", 28, "K.kt:13");
    expect(kotlin, 30, "none");
}

static void every_form_of_line_entry_is_read(void **state) {
    (void)state;
    static const char smap[] = "SMAP\r\nOut.x\r\nB\r\n*S A\r*F\r0 no.a\r*L\r1,99:1\r*S B\r\n*L\r\n"
                               "5:10\r\n6,2:11\r\n20 #7 : 13 , 3\r\n30,2:16,2\r\n40:20,0\r\n50#0:10,11\r\n"
                               "*V\r\ncom.acme\r\n*F\r\n0 one.b\r\n+ 7 my two.b\r\n9 dir/my two.b\r\n*E\r\n";
    const char *const places[] = {"one.b:5",     "one.b:6",     "one.b:7",     "my two.b:20",
                                  "my two.b:20", "my two.b:20", "my two.b:30", "my two.b:30",
                                  "my two.b:31", "my two.b:31", "one.b:50",    "none"};
    for (size_t i = 0; i < COUNT_OF(places); i++)
        expect(smap, 10 + (int32_t)i, places[i]);
}

static void generated_java_and_other_text_change_nothing(void **state) {
    (void)state;
    expect("SMAP\nindex_jsp.java\nJSP\n*S JSP\n*F\n+ 0 index.jsp\nindex.jsp\n*L\n1,5:120\n*E\n", 121, "unchanged");
    expect("SMAP\nK.kt\nJava\n*S Kotlin\n*F\n1 K.kt\n*L\n5#1:1\n*E\n", 1, "unchanged");
    expect("built on Tuesday", 1, "unchanged");
    expect("", 1, "unchanged");
}

static void a_broken_map_gives_no_line(void **state) {
    (void)state;
    const char *const smaps[] = {HEAD "3#9:28\n",
                                 HEAD "0#2:28\n",
                                 HEAD "3#2:28 x\n",
                                 HEAD "3#2\n",
                                 HEAD "2147483647#2,9:27\n",
                                 HEAD "-3#2:28\n",
                                 HEAD "3#2,99999999999999999999:28\n"};
    for (size_t i = 0; i < COUNT_OF(smaps); i++)
        expect(smaps[i], 28, "none");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(inlined_lines_have_a_source_and_a_call),
        cmocka_unit_test(a_made_up_line_becomes_its_call_or_none),
        cmocka_unit_test(every_form_of_line_entry_is_read),
        cmocka_unit_test(generated_java_and_other_text_change_nothing),
        cmocka_unit_test(a_broken_map_gives_no_line),
    };
    return cmocka_run_group_tests_name("smap", tests, NULL, NULL);
}
