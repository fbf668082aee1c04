#include "profile/locks.h"
#include "profile/merge.h"
#include "tests/rig.h"

#define AT(number) .frames = {{.class_name = "com.acme.Shop", .method = "buy", .line = (number)}}

static locks group(struct rig *rig) {
    struct profile *profile = rig_snapshot(rig);
    return locks_of(profile, &profile->arena);
}

static struct site merge_two(struct rig *rig, size_t first, enum merge_kind kind) {
    const struct site *parts[] = {&rig->profile.sites.items[first], &rig->profile.sites.items[1 - first]};
    return merge_sites(parts, 2, kind, &rig->profile.arena);
}

static void merged_sites_add_up_in_either_order(void **state) {
    struct rig *rig = rig_start(state, "threshold=1ns");
    const struct holder *common = rig_holder(rig, .thread = "common"), *rare = rig_holder(rig, .thread = "rare");
    rig_wait(rig, AT(1), .instance = 1, .holder = common, .blocked_ns = 10, .times = 6, .field = "Shop.lock");
    rig_wait(rig, AT(2), .instance = 1, .holder = common, .blocked_ns = 10, .times = 3);
    rig_wait(rig, AT(2), .instance = 2, .holder = rare, .blocked_ns = 15, .thread = "other");
    rig_wait(rig, AT(2), .blocked_ns = 1);
    rig_snapshot(rig);
    for (size_t first = 0; first < 2; first++) {
        struct site sum = merge_two(rig, first, MERGE_ONE_LOCK);
        assert_amount(sum.total, 10, 105);
        assert_amount(sum.below, 1, 1);
        assert_int_equal(sum.max_ns, 15);
        assert_string_equal(sum.field, "Shop.lock");
        assert_int_equal(sum.histogram.count, 2);
        assert_int_equal(sum.histogram.items[0].count, 9);
        assert_int_equal(sum.stacks.count, 2);
        assert_amount(sum.threads.items[0].amount, 9, 90);
        assert_amount(sum.instances.items[0].amount, 9, 90);
        assert_int_equal(sum.holders.count, 2);
        assert_ptr_equal(sum.holders.items[0].holder, common);
        assert_int_equal(sum.holders.items[0].blocked_ns, 90);
        assert_int_equal(sum.longest.count, LONGEST_WAITS);
        assert_string_equal(sum.longest.items[0].thread, "other");
        assert_int_equal(timeline_between(sum.timeline, 0, UINT64_MAX), 105);
    }
}

static void distinct_counts_add_only_across_recordings(void **state) {
    struct rig *rig = rig_start(state, "");
    const struct holder *holder = rig_holder(rig, .thread = "holder");
    rig_wait(rig, AT(1), .holder = holder, .blocked_ns = 10, .times = 6, .field = "Shop.lock");
    rig_wait(rig, AT(2), .holder = holder, .blocked_ns = 10, .times = 3, .field = "Shop.other");
    rig_snapshot(rig);
    struct site lock = merge_two(rig, 0, MERGE_ONE_LOCK), runs = merge_two(rig, 0, MERGE_RECORDINGS);
    assert_int_equal(lock.thread_count, 1);
    assert_int_equal(runs.thread_count, 2);
    assert_int_equal(lock.instance_count, 1);
    assert_int_equal(runs.instance_count, 2);
    assert_int_equal(lock.holder_samples, 6);
    assert_int_equal(runs.holder_samples, 9);
    assert_int_equal(runs.peak_queue, 1);
    assert_null(lock.field);
}

static void one_lock_at_five_lines_outranks_a_larger_site(void **state) {
    struct rig *rig = rig_start(state, "threshold=1ns");
    assert_int_equal(group(rig).count, 0);
    rig_wait(rig, AT(9), .instance = 2, .blocked_ns = 300);
    for (int32_t line = 1; line <= 5; line++)
        rig_wait(rig, AT(line), .instance = 1, .blocked_ns = 100 + (uint64_t)line);
    rig_wait(rig, AT(20), .instance = 1, .blocked_ns = 1);
    locks all = group(rig);
    assert_int_equal(all.count, 2);
    assert_amount(all.items[0].sum.total, 5, 515);
    assert_int_equal(all.items[0].sum.key.frame->line, 5);
    assert_int_equal(all.items[0].sites.count, 5);
    for (size_t i = 0; i < 5; i++)
        assert_int_equal(all.items[0].sites.items[i]->key.frame->line, 5 - i);
    assert_amount(all.items[1].sum.total, 1, 300);
}

static void a_slight_overlap_or_an_equal_hash_joins_nothing(void **state) {
    struct rig *rig = rig_start(state, "");
    rig_wait(rig, AT(1), .instance = 1, .blocked_ns = 1000);
    rig_wait(rig, AT(2), .instance = 1, .blocked_ns = 90);
    rig_wait(rig, AT(2), .instance = 2, .blocked_ns = 910);
    rig_wait(rig, AT(3), .instance = 1, .blocked_ns = 1000, .monitor = "Other");
    assert_int_equal(group(rig).count, 3);
}

static void a_site_of_two_instances_joins_their_sites(void **state) {
    struct rig *rig = rig_start(state, "");
    rig_wait(rig, AT(1), .instance = 1, .blocked_ns = 1000);
    rig_wait(rig, AT(2), .instance = 2, .blocked_ns = 900);
    rig_wait(rig, AT(3), .instance = 1, .blocked_ns = 50);
    rig_wait(rig, AT(3), .instance = 2, .blocked_ns = 50);
    locks all = group(rig);
    assert_int_equal(all.count, 1);
    assert_amount(all.items[0].sum.total, 4, 2000);
    assert_int_equal(all.items[0].sum.instance_count, 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        rig_test(merged_sites_add_up_in_either_order),
        rig_test(distinct_counts_add_only_across_recordings),
        rig_test(one_lock_at_five_lines_outranks_a_larger_site),
        rig_test(a_slight_overlap_or_an_equal_hash_joins_nothing),
        rig_test(a_site_of_two_instances_joins_their_sites),
    };
    return cmocka_run_group_tests_name("locks", tests, NULL, NULL);
}
