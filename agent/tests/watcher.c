#include "tests/watcher.h"

#include "base/hash.h"

static void look(struct holds *holds, struct lock_waits *lock, struct sighting seen) {
    bool found = seen.thread != NULL;
    holds_check(holds, lock, fixture_now_ns);
    if (holds_see_owner(holds, lock, found ? OWNER_FOUND : seen.status, found ? hash_text(0, seen.thread) : 0,
                        fixture_now_ns))
        holds_describe(holds, lock, seen.thread, NULL, NULL, 0);
    if (found && seen.holder != NULL && holds_need_stack(holds, lock, fixture_now_ns) != STACK_NOT_NEEDED)
        holds_describe(holds, lock, NULL, seen.holder, seen.holder->owners, fixture_now_ns);
}

uint64_t watcher_round(struct fixture *fixture, struct sighting sighting) {
    struct holds *holds = recorder_holds(fixture->recorder);
    struct vector list = {0};
    open_waits_list(fixture->recorder, &list);
    const struct open_wait *waits = list.items;
    for (size_t first = 0, end = 1; first < list.count; end++) {
        if (end < list.count && open_waits_same_lock(&waits[first], &waits[end]))
            continue;
        struct lock_waits lock = {.waits = waits + first, .count = end - first};
        holds_find(holds, &lock, fixture_now_ns);
        if (lock.due)
            look(holds, &lock, sighting);
        first = end;
    }
    vector_free(&list);
    return holds_end_round(holds, fixture_now_ns);
}

void watcher_run(struct fixture *fixture, uint64_t duration_ns, struct sighting sighting) {
    for (uint64_t end_ns = fixture_now_ns + duration_ns; fixture_now_ns < end_ns;) {
        fixture_now_ns = min_u64(fixture_now_ns + max_u64(MILLISECOND, duration_ns / 100), end_ns);
        watcher_round(fixture, sighting);
    }
}

void watcher_release(struct fixture *fixture, uint64_t token) {
    recorder_end(fixture->recorder, token, fixture_now_ns);
    watcher_round(fixture, (struct sighting){0});
}

void watcher_stall(struct fixture *fixture, const struct staged_wait *wait, struct sighting sighting) {
    uint64_t token = fixture_begin(fixture, 0, wait);
    watcher_run(fixture, wait->blocked_ns, sighting);
    watcher_release(fixture, token);
}

const struct holder *watcher_sleeper(struct fixture *fixture, const char *method) {
    return fixture_holder(fixture,
                          .frames = {{"java.lang.Thread", "sleep", .native = true},
                                     {"com.acme.Rates", method, "Rates.java", 20},
                                     {"com.acme.Job", "run", "Job.java", 3}},
                          .lock_frame = 1, .state = STATE_SLEEPING, .thread = "job-*");
}
