/* Follows the fixture's holds as the sampler does, with the test saying what the JVM would answer. */
#ifndef JLOCKPROF_TESTS_WATCHER_H
#define JLOCKPROF_TESTS_WATCHER_H

#include "record/holds.h"
#include "tests/fixture.h"

/* What a look at any lock finds. */
struct sighting {
    const char *thread;          /* the owner's full name; NULL if there is no owner to be found */
    const struct holder *holder; /* NULL if its stack is not to be had */
    enum owner_status status;    /* if there is no thread */
};

/* One round, now. Returns when the next is due. */
uint64_t watcher_round(struct fixture *fixture, struct sighting sighting);
/* Lets time pass, with a round after each millisecond, or after each hundredth of a long time. */
void watcher_run(struct fixture *fixture, uint64_t duration_ns, struct sighting sighting);
#define watch_for(fixture, duration_ns, ...) watcher_run(fixture, duration_ns, (struct sighting){__VA_ARGS__})
/* Ends a wait, and has a round notice it. */
void watcher_release(struct fixture *fixture, uint64_t token);
/* One whole wait of wait->blocked_ns, behind a single hold. */
void watcher_stall(struct fixture *fixture, const struct staged_wait *wait, struct sighting sighting);
#define stall_for(fixture, length_ns, ...) \
    watcher_stall(fixture, &(struct staged_wait){.blocked_ns = (length_ns)}, (struct sighting){__VA_ARGS__})

/* A holder that sleeps in this method of com.acme.Rates, where it took the lock. */
const struct holder *watcher_sleeper(struct fixture *fixture, const char *method);

#endif
