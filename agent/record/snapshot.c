#include "record/snapshot.h"

#include "base/units.h"
#include "record/tables.h"

struct pending {
    struct wait_record wait;
    bool open;
};

struct snapshot {
    struct recorder *recorder;
    struct arena *arena;
    struct calendar calendar;
    uint64_t now_ns;
    struct vector sites;      /* of struct site */
    struct vector unfinished; /* of struct thread_wait */
    struct vector pending;    /* of the site in hand */
};

/* Times are told by the wall clock as it is now, so they match the server's logs after the clock has been set. */
static struct calendar current_calendar(const struct recorder *recorder) {
    enum { STEP_MS = 2000 };
    struct calendar calendar = recorder->calendar;
    uint64_t expected_ms = calendar_unix_ms(calendar, os_now_ns()), actual_ms = os_unix_ms();
    if (max_u64(expected_ms, actual_ms) - min_u64(expected_ms, actual_ms) > STEP_MS)
        calendar.origin_unix_ms = excess_u64(calendar.origin_unix_ms + actual_ms, expected_ms);
    return calendar;
}

static void *append(struct snapshot *snapshot, struct vector *vector, size_t item_size) {
    void *item = vector_insert(vector, item_size, vector->count, NULL, MEMORY_ESSENTIAL);
    snapshot->arena->failed |= item == NULL;
    return item;
}

/* With its site's lock. False if the slot has no wait to count. */
static bool read_slot(const struct slot *slot, uint64_t now_ns, struct pending *pending) {
    enum slot_phase phase = slot_phase(slot);
    if (phase != SLOT_DONE && (phase != SLOT_OPEN || slot->wait.start_ns > now_ns))
        return false;
    *pending = (struct pending){slot->wait, phase == SLOT_OPEN};
    pending->wait.blocked_ns =
        excess_u64(pending->open && !slot->wait.at_least ? now_ns : slot->end_ns, slot->wait.start_ns);
    return true;
}

/* Returns the site's field. */
static const char *copy_site(struct snapshot *snapshot, struct live_site *site, struct tally *tally) {
    snapshot->pending.count = 0;
    os_mutex_lock(&site->mutex);
    snapshot->arena->failed |= !tally_copy(tally, &site->tally);
    for (const struct slot *slot = site->slots; slot != NULL; slot = slot->next) {
        struct pending seen;
        struct pending *pending =
            read_slot(slot, snapshot->now_ns, &seen) ? append(snapshot, &snapshot->pending, sizeof seen) : NULL;
        if (pending != NULL)
            *pending = seen;
    }
    const char *field = site->field;
    os_mutex_unlock(&site->mutex);
    return field;
}

static void take_site(struct snapshot *snapshot, struct live_site *live) {
    struct tally tally;
    const char *field = copy_site(snapshot, live, &tally);
    struct memory unlimited = {.limit_bytes = UINT64_MAX};
    const struct pending *pending = snapshot->pending.items;
    for (size_t i = 0; i < snapshot->pending.count; i++) {
        tally_add(&tally, &pending[i].wait, snapshot->recorder->threshold_ns, &unlimited);
        struct thread_wait *open = pending[i].open ? append(snapshot, &snapshot->unfinished, sizeof *open) : NULL;
        if (open != NULL)
            *open = tally_export_wait(&pending[i].wait, live->key, snapshot->calendar, snapshot->arena);
    }
    snapshot->arena->failed |= atomic_load(&unlimited.refusals) > 0;

    struct site *site =
        tally.total.waits + tally.below.waits > 0 ? append(snapshot, &snapshot->sites, sizeof *site) : NULL;
    if (site != NULL) {
        site->key = *live->key;
        site->field = field;
        tally_export(&tally, site, snapshot->calendar, snapshot->arena);
    }
    tally_free(&tally);
}

static void take_deadlocks(const struct snapshot *snapshot, struct profile *profile) {
    const struct live_deadlock *live = atomic_load(&snapshot->recorder->deadlocks);
    size_t count = 0;
    for (const struct live_deadlock *next = live; next != NULL; next = next->older)
        count++;
    ARRAY_TAKE(snapshot->arena, profile->deadlocks, count);
    for (size_t i = 0; live != NULL && i < profile->deadlocks.count; i++, live = live->older) {
        struct deadlock *deadlock = &profile->deadlocks.items[i];
        deadlock->seen_unix_ms = calendar_unix_ms(snapshot->calendar, live->seen_ns);
        ARRAY_TAKE(snapshot->arena, deadlock->threads, live->length);
        for (size_t j = 0; j < deadlock->threads.count; j++)
            deadlock->threads.items[j] =
                tally_export_wait(&live->members[j].wait, live->members[j].site, snapshot->calendar, snapshot->arena);
    }
}

static void describe(const struct snapshot *snapshot, struct recording *recording) {
    const struct recorder *recorder = snapshot->recorder;
    recording->start_unix_ms = snapshot->calendar.origin_unix_ms;
    recording->duration_ns = excess_u64(snapshot->now_ns, snapshot->calendar.origin_ns);
    recording->written_unix_ms = calendar_unix_ms(snapshot->calendar, snapshot->now_ns);
    recording->threshold_ns = recorder->threshold_ns;
    recording->memory_bytes = recorder->memory.used_bytes + recorder->slot_memory.used_bytes;
    recording->memory_limit_bytes = recorder->memory.limit_bytes + recorder->slot_memory.limit_bytes;
    recording->folded_details = recorder->memory.refusals + recorder->slot_memory.refusals;
    const struct counters *counters = &recorder->counters;
    recording->unlisted_waits = slotless_count_open(&recorder->slotless);
    recording->lost_waits = counters->lost_waits + recording->unlisted_waits;
    recording->log_dropped = counters->log_dropped;
    recording->holders = counters->holders;
    recording->earlier_waits = counters->earlier_waits;
    recording->pause_ns = counters->pause_ns;
    recording->virtual_owner_samples = counters->virtual_owner_samples;
}

bool snapshot_take(struct recorder *recorder, const struct recording *identity, uint64_t now_ns,
                   struct profile *profile) {
    *profile = (struct profile){0};
    struct snapshot snapshot = {.recorder = recorder, .arena = &profile->arena, .now_ns = now_ns};
    snapshot.calendar =
        recorder->calendar.origin_ns != 0 ? current_calendar(recorder) : (struct calendar){now_ns, os_unix_ms()};
    recorder_drain_slotless(recorder);
    for (const void *key = NULL; (key = table_older(recorder->sites, key)) != NULL;)
        take_site(&snapshot, table_value(recorder->sites, key));

    ARRAY_TAKE(snapshot.arena, profile->sites, snapshot.sites.count);
    for (size_t i = 0; i < profile->sites.count; i++)
        profile->sites.items[i] = ((struct site *)snapshot.sites.items)[i];
    ARRAY_TAKE(snapshot.arena, profile->unfinished, snapshot.unfinished.count);
    for (size_t i = 0; i < profile->unfinished.count; i++)
        profile->unfinished.items[i] = ((struct thread_wait *)snapshot.unfinished.items)[i];
    take_deadlocks(&snapshot, profile);
    if (ARRAY_TAKE(snapshot.arena, profile->recordings, 1) > 0) {
        profile->recordings.items[0] = *identity;
        describe(&snapshot, &profile->recordings.items[0]);
    }
    vector_free(&snapshot.sites);
    vector_free(&snapshot.unfinished);
    vector_free(&snapshot.pending);
    profile_rank(profile);
    return !profile->arena.failed;
}

struct amount snapshot_total(struct recorder *recorder, uint64_t now_ns, size_t *open) {
    struct amount total = {0};
    recorder_drain_slotless(recorder);
    *open = (size_t)slotless_count_open(&recorder->slotless);
    for (const void *key = NULL; (key = table_older(recorder->sites, key)) != NULL;) {
        struct live_site *site = table_value(recorder->sites, key);
        os_mutex_lock(&site->mutex);
        amount_add(&total, site->tally.total);
        for (const struct slot *slot = site->slots; slot != NULL; slot = slot->next) {
            struct pending seen;
            if (!read_slot(slot, now_ns, &seen))
                continue;
            *open += seen.open;
            if (tally_ranks(seen.wait.blocked_ns, recorder->threshold_ns))
                amount_add(&total, (struct amount){1, seen.wait.blocked_ns});
        }
        os_mutex_unlock(&site->mutex);
    }
    return total;
}

bool snapshot_next_logged(struct recorder *recorder, struct thread_wait *wait, struct arena *arena) {
    struct sited_wait logged;
    while (recorder->log != NULL && log_queue_pop(recorder->log, &logged)) {
        *wait = tally_export_wait(&logged.wait, logged.site, current_calendar(recorder), arena);
        if (wait->thread[0] == logged.wait.thread[0]) /* Without memory, the name comes out empty. */
            return true;
        atomic_fetch_add(&recorder->counters.log_dropped, 1);
    }
    return false;
}
