/* Which JVM the parts of a merged profile came from. */
#include "profile/combine.h"
#include "profile/copy.h"
#include "tests/store.h"

/* One site with a stall and a deadlock, from the recordings given. */
static struct profile part_of(struct store *store, const char *recordings, int blocked_ms) {
    const char *wait = "{'thread': 't', 'monitor_class': 'A', 'blocked_ns': 1000}";
    return *store_read(
        store, store_json(store,
                          "{'format': 'jlockprof', 'version': 1, 'recordings': [%s],"
                          "'totals': {'waits': 1, 'blocked_ns': %d000000}, 'unfinished': [%s],"
                          "'sites': [{'monitor_class': 'A', 'waits': 1, 'blocked_ns': %d000000, 'longest': [%s]}],"
                          "'stalls': [{'blocked_ns': %d, 'first_wait': %s}], 'deadlocks': [{'threads': [%s]}]}",
                          recordings, blocked_ms, wait, blocked_ms, wait, blocked_ms, wait, wait));
}

#define ONE "{'host': 'one', 'pid': 1}"
#define TWO "{'host': 'two', 'pid': 1}"

/* By way of JSON, as the command would. */
static struct profile merged(struct store *store, struct profile a, struct profile b, enum merge_kind kind) {
    struct profile *sum = store_add(store);
    assert_null(combine_profiles((struct profile[]){a, b}, 2, kind, sum));
    return *store_read(store, store_write(store, sum, report_json));
}

static void origins_last_through_json_and_further_merges(void **state) {
    struct profile one = part_of(*state, ONE, 10), two = part_of(*state, TWO, 60);
    struct profile both = merged(*state, one, two, MERGE_RECORDINGS);
    assert_null(one.deadlocks.items->threads.items->origin.host);
    assert_null(one.sites.items->longest.items->origin.host);
    struct profile all = merged(*state, both, part_of(*state, ONE, 30), MERGE_RECORDINGS);
    const struct site *lock = &all.locks.items->sum;
    assert_int_equal(lock->origins.count, 2);
    assert_string_equal(lock->origins.items[0].origin.host, "two");
    assert_int_equal(lock->origins.items[1].blocked_ns, 40000000);
    assert_string_equal(all.stalls.items[0].first.origin.host, "two");
    assert_string_equal(all.stalls.items[1].first.origin.host, "one");
    assert_string_equal(all.deadlocks.items[2].threads.items->origin.host, "two");
    const char *text = store_write(*state, &all, report_text);
    assert_contains(text, "60% in pid 1 on two\n");
    assert_contains(text, "40%  pid 1 on one\n");
    assert_contains(text, ": 2 threads, at [unknown], in pid 1 on one\n");
}

static void a_copy_outlives_the_merge_and_its_parts(void **state) {
    struct profile sum, copy;
    assert_null(combine_profiles((struct profile[]){part_of(*state, ONE, 10), part_of(*state, TWO, 60)}, 2,
                                 MERGE_RECORDINGS, &sum));
    struct symbols *symbols = symbols_create(NULL);
    profile_copy(&sum, symbols, &copy);
    profile_free(&sum);
    store_clear(*state);
    assert_contains(store_write(*state, &copy, report_text), "14%  pid 1 on one\n");
    assert_contains(store_write(*state, &copy, report_json), "\"two\"");
    profile_free(&copy);
    symbols_destroy(symbols);
}

static void one_jvm_has_no_origins_however_often_it_is_merged(void **state) {
    struct profile one = part_of(*state, ONE, 10);
    for (enum merge_kind kind = MERGE_RECORDINGS; kind <= MERGE_INTERVALS; kind++) {
        struct profile sum = merged(*state, one, one, kind);
        assert_null(strstr(store_write(*state, &sum, report_json), "origin"));
    }
}

static void an_older_merge_is_not_given_to_one_of_its_jvms(void **state) {
    struct profile sum = merged(*state, part_of(*state, ONE "," TWO, 75), part_of(*state, TWO, 25), MERGE_RECORDINGS);
    assert_null(sum.stalls.items[0].first.origin.host);
    const char *text = store_write(*state, &sum, report_text);
    assert_contains(text, "25%  pid 1 on two\n");
    assert_contains(text, "75%  not recorded");
}

static void origins_with_more_time_than_their_site_are_refused(void **state) {
    struct store *store = *state;
    const char *json =
        store_json(store, "{'format': 'jlockprof', 'version': 1, 'totals': {'waits': 1, 'blocked_ns': 5},"
                          "'sites': [{'monitor_class': 'A', 'waits': 1, 'blocked_ns': 5,"
                          "'origins': [{'pid': 1, 'blocked_ns': 3}, {'pid': 2, 'blocked_ns': 3}]}]}");
    assert_null(store_try(store, json, strlen(json)));
    assert_contains(buffer_string(&store->error), "sites[0].origins adds up to more");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        store_test(origins_last_through_json_and_further_merges),
        store_test(a_copy_outlives_the_merge_and_its_parts),
        store_test(one_jvm_has_no_origins_however_often_it_is_merged),
        store_test(an_older_merge_is_not_given_to_one_of_its_jvms),
        store_test(origins_with_more_time_than_their_site_are_refused),
    };
    return cmocka_run_group_tests_name("origins", tests, NULL, NULL);
}
