/* A seat is the permanent part of a recording: a JVMTI environment, and what other threads use to reach the session
 * that sits in it. Seats are never freed, because callbacks can arrive at any time, even after VMDeath.
 *
 * Event callbacks pass through the seat's gate, without a lock. To end, a session closes the gate and waits for those
 * inside to leave. All other threads only leave requests, guarded by the seat's raw monitor; no other JVMTI or JNI call
 * is made under it. */
#ifndef JLOCKPROF_JVM_SEAT_H
#define JLOCKPROF_JVM_SEAT_H

#include "base/hash.h"
#include "base/units.h"
#include "jvm/outputs.h"
#include "jvm/vm.h"

enum { SEAT_COUNT = 4, GATE_LANES = 64 };

#define SEAT_PATIENCE_NS (5 * SECOND)

struct session;

struct gate_lane {
    _Alignas(64) _Atomic uint64_t inside;
};

struct ending {
    enum reason reason;
    bool discard; /* write no report */
};

/* A dump, stop or reset that another thread asks for, and its result. */
struct request {
    enum reason reason;      /* REASON_DUMP, or why the session is to end */
    bool discard;            /* end with no report */
    struct outputs *outputs; /* to write besides the session's own, or NULL */
    bool done;
    struct buffer error; /* why not */
};

enum request_state { REQUEST_NONE, REQUEST_ASKED, REQUEST_ANSWERED };

/* Guarded by the seat's monitor, except that a request is the reporter's alone while it is REQUEST_ASKED. */
struct requests {
    bool occupied;
    bool ending; /* the session has been told to end, as in end */
    struct ending end;
    enum request_state state;
    bool awaited; /* whoever asked has not given up */
    struct request request;
};

struct seat {
    jvmtiEnv *_Atomic jvmti;
    struct session *_Atomic recording; /* NULL while the gate is closed */
    atomic_bool follows_parks;
    jrawMonitorID monitor;
    struct requests requests;

    /* For whoever loads the library. */
    struct session *_Atomic waiting; /* loaded at start-up, until VMInit */
    struct buffer option_text;
    bool for_command; /* the jlockprof command made this recording */

    struct gate_lane lanes[GATE_LANES];
};

extern struct seat seats[SEAT_COUNT];
/* Set at VMDeath. No seat is taken afterwards, since nobody would end its session. */
extern atomic_bool seats_closed;

/* Occupies a free seat, giving it an environment if it has none. Calls must not overlap. NULL, explained in error, if
 * that fails. */
struct seat *seat_take(JavaVM *java, const jvmtiEventCallbacks *callbacks, struct buffer *error);
/* Answers the request, if there is one. */
void seat_vacate(struct seat *seat);
bool seat_is_occupied(struct seat *seat);

void seat_lock(struct seat *seat);
void seat_unlock(struct seat *seat);
/* With the lock: sleeps until woken or deadline_ns. */
void seat_wait(struct seat *seat, uint64_t deadline_ns);
void seat_wake(struct seat *seat);

/* Tells the session to end, unless it has been told already. */
void seat_tell_end(struct seat *seat, struct ending end);
bool seat_await_vacancy(struct seat *seat, uint64_t deadline_ns);
/* Takes over the request, and waits a few seconds at most for its result. False if it was not done; error gets the
 * cause if it has none yet. */
bool seat_ask(struct seat *seat, struct request request, struct buffer *error);
/* For the reporter, once it has put the result in a request for a dump. */
void seat_answer(struct seat *seat);

/* From now on no callback reaches the session, but some may still be inside. */
void seat_close_gate(struct seat *seat);
/* Waits for those to leave. Until it is true, nothing that they can reach may be freed. The seat may have a new
 * session by then. */
bool seat_drain_gate(struct seat *seat, uint64_t deadline_ns);

/* jvmti must be a seat's: events are enabled only once it is. */
static inline struct seat *seat_of(const jvmtiEnv *jvmti) {
    struct seat *seat = seats;
    while (atomic_load_explicit(&seat->jvmti, memory_order_acquire) != jvmti && seat < seats + SEAT_COUNT - 1)
        seat++;
    return seat;
}

struct visit {
    struct session *session; /* NULL if the gate is closed */
    struct gate_lane *lane;
};

/* Every visit must be left. Threads spread over the lanes by the address of their stack. */
static inline void seat_visit(struct seat *seat, struct visit *visit) {
    visit->lane = &seat->lanes[hash_mix(0, (uintptr_t)visit >> 16) % GATE_LANES];
    atomic_fetch_add(&visit->lane->inside, 1);
    visit->session = atomic_load(&seat->recording);
}

static inline void seat_leave(const struct visit *visit) {
    atomic_fetch_sub_explicit(&visit->lane->inside, 1, memory_order_release);
}

#endif
