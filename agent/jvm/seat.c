#include "jvm/seat.h"

#include "base/os.h"
#include "base/units.h"

struct seat seats[SEAT_COUNT];
atomic_bool seats_closed;

static bool furnish(struct seat *seat, JavaVM *java, const jvmtiEventCallbacks *callbacks, struct buffer *error) {
    /* All of these can be had on attach, and none changes what the JIT compiles. */
    jvmtiCapabilities capabilities;
    memset(&capabilities, 0, sizeof capabilities);
    capabilities.can_generate_monitor_events = 1;
    capabilities.can_get_line_numbers = 1;
    capabilities.can_get_source_file_name = 1;
    capabilities.can_get_bytecodes = 1;
    capabilities.can_get_constant_pool = 1;
    capabilities.can_get_monitor_info = 1;

    jvmtiEnv *jvmti = NULL;
    if ((*java)->GetEnv(java, (void **)&jvmti, JVMTI_VERSION_1_2) != JNI_OK) {
        buffer_text(error, "this JVM has no JVMTI 1.2; use HotSpot 8 or later");
        return false;
    }
    jvmtiError result = (*jvmti)->AddCapabilities(jvmti, &capabilities);
    if (result == JVMTI_ERROR_NONE)
        result = (*jvmti)->SetEventCallbacks(jvmti, callbacks, sizeof *callbacks);
    if (result == JVMTI_ERROR_NONE)
        result = (*jvmti)->CreateRawMonitor(jvmti, "jlockprof", &seat->monitor);
    if (result != JVMTI_ERROR_NONE) {
        buffer_format(error, "this JVM does not report monitor events (JVMTI error %d); use HotSpot 8 or later",
                      result);
        (*jvmti)->DisposeEnvironment(jvmti);
        return false;
    }
    atomic_store(&seat->jvmti, jvmti);
    return true;
}

struct seat *seat_take(JavaVM *java, const jvmtiEventCallbacks *callbacks, struct buffer *error) {
    for (struct seat *seat = seats; seat < seats + SEAT_COUNT; seat++) {
        if (seat->jvmti == NULL && !furnish(seat, java, callbacks, error))
            return NULL;
        seat_lock(seat);
        bool vacant = !seat->requests.occupied && !seats_closed;
        if (vacant) {
            seat->requests.occupied = true;
            seat->requests.ending = false;
        }
        seat_unlock(seat);
        if (vacant)
            return seat;
        if (seats_closed) {
            buffer_text(error, "the JVM is exiting");
            return NULL;
        }
    }
    buffer_format(error, "%d recordings are running already; stop one first", SEAT_COUNT);
    return NULL;
}

static void drop_request(struct requests *requests) {
    outputs_close(requests->request.outputs);
    buffer_finish(&requests->request.error);
    requests->state = REQUEST_NONE;
}

static void answer(struct requests *requests) {
    requests->state = REQUEST_ANSWERED;
    if (!requests->awaited)
        drop_request(requests);
}

void seat_vacate(struct seat *seat) {
    seat_lock(seat);
    struct requests *requests = &seat->requests;
    /* Only if someone may be waiting: on 8 and 11, notifying crashes the JVM during Agent_OnLoad. */
    if (requests->ending || requests->state != REQUEST_NONE)
        seat_wake(seat);
    requests->occupied = false;
    if (requests->state == REQUEST_ASKED)
        answer(requests);
    seat_unlock(seat);
}

bool seat_is_occupied(struct seat *seat) {
    if (seat->jvmti == NULL)
        return false;
    seat_lock(seat);
    bool occupied = seat->requests.occupied;
    seat_unlock(seat);
    return occupied;
}

void seat_lock(struct seat *seat) {
    (*seat->jvmti)->RawMonitorEnter(seat->jvmti, seat->monitor);
}

void seat_unlock(struct seat *seat) {
    (*seat->jvmti)->RawMonitorExit(seat->jvmti, seat->monitor);
}

void seat_wait(struct seat *seat, uint64_t deadline_ns) {
    uint64_t left_ns = min_u64(excess_u64(deadline_ns, os_now_ns()), HOUR);
    if (left_ns > 0) /* 0 would mean for ever. */
        (*seat->jvmti)->RawMonitorWait(seat->jvmti, seat->monitor, (jlong)((left_ns + MILLISECOND - 1) / MILLISECOND));
}

void seat_wake(struct seat *seat) {
    (*seat->jvmti)->RawMonitorNotifyAll(seat->jvmti, seat->monitor);
}

static bool takes_requests(const struct requests *requests) {
    return requests->occupied && !requests->ending;
}

static void tell_end(struct seat *seat, struct ending end) {
    if (takes_requests(&seat->requests)) {
        seat->requests.ending = true;
        seat->requests.end = end;
        seat_wake(seat);
    }
}

void seat_tell_end(struct seat *seat, struct ending end) {
    seat_lock(seat);
    tell_end(seat, end);
    seat_unlock(seat);
}

bool seat_await_vacancy(struct seat *seat, uint64_t deadline_ns) {
    seat_lock(seat);
    while (seat->requests.occupied && os_now_ns() < deadline_ns)
        seat_wait(seat, deadline_ns);
    bool vacant = !seat->requests.occupied;
    seat_unlock(seat);
    return vacant;
}

/* With the lock. */
static bool submit(struct seat *seat, struct request request, uint64_t deadline_ns, struct buffer *error) {
    struct requests *requests = &seat->requests;
    requests->request = request;
    requests->state = REQUEST_ASKED;
    requests->awaited = true;
    if (request.reason != REASON_DUMP)
        tell_end(seat, (struct ending){request.reason, request.discard});
    seat_wake(seat);
    while (requests->state == REQUEST_ASKED && os_now_ns() < deadline_ns)
        seat_wait(seat, deadline_ns);
    requests->awaited = false;
    if (requests->state == REQUEST_ASKED)
        return false;
    bool done = requests->request.done;
    if (!done && error->size == 0)
        buffer_text(error, buffer_string(&requests->request.error));
    drop_request(requests);
    seat_wake(seat);
    return done;
}

bool seat_ask(struct seat *seat, struct request request, struct buffer *error) {
    struct requests *requests = &seat->requests;
    uint64_t deadline_ns = os_now_ns() + SEAT_PATIENCE_NS;
    seat_lock(seat);
    while (takes_requests(requests) && requests->state != REQUEST_NONE && os_now_ns() < deadline_ns)
        seat_wait(seat, deadline_ns);
    bool taken = takes_requests(requests) && requests->state == REQUEST_NONE;
    bool done = taken && submit(seat, request, deadline_ns, error);
    seat_unlock(seat);
    if (!taken) {
        /* A session that is ending anyway does all that a bare stop asks. */
        done = request.reason != REASON_DUMP && request.outputs == NULL && seat_await_vacancy(seat, deadline_ns);
        outputs_close(request.outputs);
    }
    if (!done && error->size == 0)
        buffer_text(error, "the recording did not answer: it is ending, or one of its outputs is blocked");
    return done;
}

void seat_answer(struct seat *seat) {
    seat_lock(seat);
    answer(&seat->requests);
    seat_wake(seat);
    seat_unlock(seat);
}

void seat_close_gate(struct seat *seat) {
    atomic_store(&seat->recording, NULL);
    atomic_store(&seat->follows_parks, false);
}

bool seat_drain_gate(struct seat *seat, uint64_t deadline_ns) {
    enum { LONGEST_SLEEP_MS = 100 };
    unsigned sleep_ms = 1;
    for (size_t i = 0; i < GATE_LANES; i++) {
        while (atomic_load(&seat->lanes[i].inside) != 0) {
            if (os_now_ns() > deadline_ns)
                return false;
            os_sleep_ms(sleep_ms);
            sleep_ms += sleep_ms < LONGEST_SLEEP_MS;
        }
    }
    return true;
}
