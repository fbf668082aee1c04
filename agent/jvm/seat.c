#include "jvm/seat.h"

#include "base/os.h"
#include "base/units.h"

#define GATE_PATIENCE_NS SECOND

struct seat seats[SEAT_COUNT];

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
        bool vacant = !seat->requests.occupied;
        if (vacant) {
            seat->requests.occupied = true;
            seat->requests.ending = false;
        }
        seat_unlock(seat);
        if (vacant)
            return seat;
    }
    buffer_format(error, "%d recordings are running already; stop one first", SEAT_COUNT);
    return NULL;
}

void seat_vacate(struct seat *seat) {
    seat_lock(seat);
    struct requests *requests = &seat->requests;
    /* Only if someone may be waiting: on 8 and 11, notifying crashes the JVM during Agent_OnLoad. */
    if (requests->ending || requests->dumps_done < requests->dumps_asked)
        seat_wake(seat);
    requests->occupied = false;
    buffer_finish(&requests->extras);
    requests->dumps_done = requests->dumps_asked;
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

static void leave_extras(struct requests *requests, const char *extras) {
    if (extras != NULL) {
        buffer_finish(&requests->extras);
        buffer_text(&requests->extras, extras);
    }
}

static bool takes_requests(const struct requests *requests) {
    return requests->occupied && !requests->ending;
}

bool seat_ask_dump(struct seat *seat, const char *extras) {
    struct requests *requests = &seat->requests;
    uint64_t deadline_ns = os_now_ns() + SEAT_PATIENCE_NS, ticket = UINT64_MAX;
    seat_lock(seat);
    if (takes_requests(requests)) {
        ticket = ++requests->dumps_asked;
        leave_extras(requests, extras);
        seat_wake(seat);
        while (requests->dumps_done < ticket && os_now_ns() < deadline_ns)
            seat_wait(seat, deadline_ns);
    }
    bool done = requests->dumps_done >= ticket;
    seat_unlock(seat);
    return done;
}

bool seat_tell_end(struct seat *seat, struct ending end, const char *extras) {
    struct requests *requests = &seat->requests;
    seat_lock(seat);
    bool told = takes_requests(requests);
    if (told) {
        requests->ending = true;
        requests->end = end;
        leave_extras(requests, extras);
        seat_wake(seat);
    }
    seat_unlock(seat);
    return told;
}

bool seat_await_vacancy(struct seat *seat, uint64_t deadline_ns) {
    seat_lock(seat);
    while (seat->requests.occupied && os_now_ns() < deadline_ns)
        seat_wait(seat, deadline_ns);
    bool vacant = !seat->requests.occupied;
    seat_unlock(seat);
    return vacant;
}

bool seat_ask_end(struct seat *seat, struct ending end, const char *extras) {
    bool told = seat_tell_end(seat, end, extras);
    return seat_await_vacancy(seat, os_now_ns() + SEAT_PATIENCE_NS) && (told || extras == NULL);
}

bool seat_close_gate(struct seat *seat) {
    atomic_store(&seat->recording, NULL);
    atomic_store(&seat->follows_parks, false);
    uint64_t deadline_ns = os_now_ns() + GATE_PATIENCE_NS;
    for (size_t i = 0; i < GATE_LANES; i++) {
        while (atomic_load(&seat->lanes[i].inside) != 0) {
            if (os_now_ns() > deadline_ns)
                return false;
            os_sleep_ms(1);
        }
    }
    return true;
}
