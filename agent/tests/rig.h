/* A recorder on a clock that only the test moves, driven as the JVM's events drive it. Waits are described with
 * designated initialisers; what is left out gets a default. */
#ifndef JLOCKPROF_TESTS_RIG_H
#define JLOCKPROF_TESTS_RIG_H

#include "record/builder.h"
#include "record/open_waits.h"
#include "record/tables.h"
#include "report/report.h"
#include "tests/invariants.h"
#include "tests/support.h"

struct rig {
    struct recorder *recorder;
    struct profile profile;   /* the last snapshot */
    struct buffer report;     /* the last report */
    uint64_t token;           /* of the thread that rig_wait stands for */
    _Atomic uint64_t threads; /* that rig_open has made */
};

enum { STAGED_FRAMES = 6 };

struct staged_frame {
    const char *class_name;
    const char *method;
    const char *file;
    int32_t line; /* 0: unknown */
    bool native;
};

struct staged_wait {
    const char *monitor;                       /* default: java.lang.Object */
    struct staged_frame frames[STAGED_FRAMES]; /* innermost first; default: com.acme.Shop.buy(Shop.java:10) */
    enum site_label label;
    const char *thread; /* default: main */
    uint64_t thread_id; /* default: one for each name */
    uint64_t blocked_ns;
    size_t times;           /* default: once */
    uint64_t stack_cost_ns; /* if set, the stack is under the budget */
    uint32_t instance;
    bool earlier, timed;
    const char *field;
    const struct holder *holder; /* rig_run samples it once in each wait */
    bool discarded;              /* rig_run takes a sample that finds no holder */
};

struct staged_owner {
    struct staged_frame frames[STAGED_FRAMES]; /* as in a wait */
    const char *thread;                        /* default: holder */
    const char *monitor;                       /* default: java.lang.Object */
    int32_t lock_frame;
    enum thread_state state;
};

/* Each thread has its own clock. */
extern _Thread_local uint64_t rig_now_ns;

/* A test whose state is a rig that it has yet to start. */
#define rig_test(test) cmocka_unit_test_setup_teardown(test, rig_create, rig_destroy)
int rig_create(void **state);
int rig_destroy(void **state);
/* options are as on the command line. */
struct rig *rig_start(void **state, const char *options);

/* Opens a wait for the thread that holds token, and returns its token from now on. */
uint64_t rig_begin(struct rig *rig, uint64_t token, const struct staged_wait *wait);
/* Whole waits, one after another. */
void rig_run(struct rig *rig, const struct staged_wait *wait);
#define rig_wait(rig, ...) rig_run(rig, &(struct staged_wait){__VA_ARGS__})
/* Opens a wait on a new thread. */
#define rig_open(rig, ...) rig_begin(rig, 0, &(struct staged_wait){.thread_id = ++(rig)->threads, __VA_ARGS__})

/* The same, with every slot made unavailable. */
uint64_t rig_open_slotless(struct rig *rig);

/* A chain, from the lock's own holder to the thread at its end. */
const struct holder *rig_chain(struct rig *rig, const struct staged_owner *owners, size_t length);
#define rig_holder(rig, ...) rig_chain(rig, &(struct staged_owner){__VA_ARGS__}, 1)
/* The open wait of the thread that holds token, as the sampler would list it. */
struct open_wait rig_listed(struct rig *rig, uint64_t token);

/* Replaces rig->profile, and checks its invariants. */
struct profile *rig_snapshot(struct rig *rig);
/* The last snapshot in some format, valid until the next call. A top of 0 means 20. */
const char *rig_report(struct rig *rig, report_writer *write, struct report_settings settings);

#define assert_amount(amount, expected_waits, expected_ns)  \
    do {                                                    \
        assert_int_equal((amount).waits, expected_waits);   \
        assert_int_equal((amount).blocked_ns, expected_ns); \
    } while (0)

#endif
