#include "record/recorder.h"

#include "base/hash.h"
#include "base/units.h"

/* Shares of the memory cap. */
enum { CACHE_DIVISOR = 64, LOG_DIVISOR = 16, QUEUES_DIVISOR = 256 };

/* A slotless token is the start time with this bit below it. */
enum { SLOTLESS = 1 };

static void set_up_site(void *value, const void *key) {
    struct live_site *site = value;
    site->key = key;
    os_mutex_init(&site->mutex);
}

static struct live_site *find_site(struct recorder *recorder, const struct site_key *key) {
    if (key->monitor_class == NULL || key->frame == NULL)
        return NULL;
    const void *interned = table_intern(recorder->sites, key, sizeof *key, MEMORY_SITE);
    return interned != NULL ? table_value(recorder->sites, interned) : NULL;
}

struct live_site *recorder_site(struct recorder *recorder, const struct site_key *key) {
    struct live_site *site = find_site(recorder, key);
    return site != NULL ? site : recorder->overflow;
}

void recorder_name_field(struct live_site *site, const char *field) {
    os_mutex_lock(&site->mutex);
    site->field = !site->field_seen || site->field == field ? field : NULL;
    site->field_seen = true;
    os_mutex_unlock(&site->mutex);
}

struct recorder *recorder_create(const struct options *options) {
    struct recorder *recorder = memory_take(NULL, sizeof *recorder, MEMORY_ESSENTIAL);
    if (recorder == NULL)
        return NULL;
    struct memory *memory = &recorder->memory;
    memory->limit_bytes = options->memory_bytes;
    recorder->threshold_ns = options->threshold_ns;
    recorder->holders = options->holders == SWITCH_ON ? HOLDERS_ON : HOLDERS_OFF;
    recorder->slots = slots_create(memory);
    recorder->symbols = symbols_create(memory);
    recorder->cache = cache_create(memory, min_u64(options->memory_bytes / CACHE_DIVISOR, 16 * MIB));
    recorder->queues = queues_create(memory, min_u64(options->memory_bytes / QUEUES_DIVISOR, MIB));
    recorder->sites = table_create(memory, sizeof(struct live_site), set_up_site);
    if (options->log != NULL)
        recorder->log = log_queue_create(memory, min_u64(options->memory_bytes / LOG_DIVISOR, 64 * MIB));
    if (recorder->symbols != NULL && recorder->sites != NULL) {
        struct site_key key = {
            .monitor_class = symbols_text(recorder->symbols, "(overflow)", MEMORY_ESSENTIAL),
            .frame = symbols_marker(recorder->symbols, "[other sites]"),
            .label = LABEL_OVERFLOW,
        };
        recorder->overflow = find_site(recorder, &key);
        recorder->truncated = symbols_marker(recorder->symbols, "[truncated]");
    }
    if (recorder->slots != NULL && recorder->cache != NULL && recorder->queues != NULL && recorder->overflow != NULL &&
        recorder->truncated != NULL && (options->log == NULL || recorder->log != NULL))
        return recorder;
    recorder_destroy(recorder);
    return NULL;
}

void recorder_destroy(struct recorder *recorder) {
    if (recorder == NULL)
        return;
    for (const void *key = NULL; recorder->sites != NULL && (key = table_older(recorder->sites, key)) != NULL;)
        tally_free(&((struct live_site *)table_value(recorder->sites, key))->tally);
    table_destroy(recorder->sites);
    log_queue_destroy(recorder->log);
    for (struct live_deadlock *deadlock = recorder->deadlocks, *older; deadlock != NULL; deadlock = older) {
        older = deadlock->older;
        memory_give(deadlock);
    }
    queues_destroy(recorder->queues);
    cache_destroy(recorder->cache);
    symbols_destroy(recorder->symbols);
    slots_destroy(recorder->slots);
    memory_give(recorder);
}

void recorder_start(struct recorder *recorder, uint64_t now_ns) {
    recorder->calendar = (struct calendar){now_ns, os_unix_ms()};
}

static void count(_Atomic uint64_t *counter, uint64_t more) {
    atomic_fetch_add_explicit(counter, more, memory_order_relaxed);
}

static void unlink_slot(struct slot *slot) {
    *(slot->previous != NULL ? &slot->previous->next : &slot->site->slots) = slot->next;
    if (slot->next != NULL)
        slot->next->previous = slot->previous;
    slot->site = NULL;
}

/* Makes a held slot idle, if its wait is over. Leaving the list and joining the tally are one step, so that a
 * snapshot sees each wait once. */
static void settle(struct recorder *recorder, struct slot *slot) {
    enum slot_phase phase = slot_phase(slot);
    if (phase != SLOT_DONE && phase != SLOT_ABANDONED)
        return;
    struct live_site *site = slot->site;
    os_mutex_lock(&site->mutex);
    if (phase == SLOT_DONE) {
        slot->wait.blocked_ns = excess_u64(slot->end_ns, slot->wait.start_ns);
        tally_add(&site->tally, &slot->wait, recorder->threshold_ns, &recorder->memory);
        if (slot->deferred.weight_ns > 0 && tally_ranks(slot->wait.blocked_ns, recorder->threshold_ns))
            tally_add_sample(&site->tally, slot->deferred, &recorder->memory);
    }
    unlink_slot(slot);
    os_mutex_unlock(&site->mutex);
    slot->deferred.weight_ns = 0;
    slot_set_phase(slot, SLOT_IDLE);

    if (phase == SLOT_DONE && recorder->log != NULL && tally_ranks(slot->wait.blocked_ns, recorder->threshold_ns) &&
        !log_queue_push(recorder->log, site->key, &slot->wait))
        count(&recorder->log_dropped, 1);
}

/* For the leasing thread. Once the phase is set, the slot may be someone else's. */
static void close_wait(struct slot *slot, enum slot_phase phase) {
    queue_leave(slot->joined);
    slot_set_phase(slot, phase);
}

static struct slot *hold_own_slot(struct recorder *recorder, uint64_t token) {
    struct slot *slot = slots_find(recorder->slots, token);
    if (slot == NULL)
        return NULL;
    if (slot_is_open_for(slot, token)) {
        close_wait(slot, SLOT_ABANDONED);
        count(&recorder->lost_waits, 1); /* Now, because a report may come before the slot is settled. */
    }
    if (!slot_try_hold(slot))
        return NULL;
    if (slot_token(slot) == token)
        return slot;
    slot_release(slot);
    return NULL;
}

struct slot *recorder_claim(struct recorder *recorder, uint64_t token) {
    struct slot *slot = hold_own_slot(recorder, token);
    if (slot == NULL)
        slot = slots_lease(recorder->slots, token != 0);
    if (slot != NULL)
        settle(recorder, slot);
    return slot;
}

struct stack_grant recorder_ask_stack(struct recorder *recorder, struct slot *slot, struct live_site *site,
                                      uint64_t now_ns) {
    uint64_t random = hash_mix(hash_mix(slot_token(slot), now_ns), slot->wait.start_ns);
    struct stack_grant grant = stack_budget_ask(&recorder->stack_budget, &site->last_wait_ns, now_ns, random);
    slot->wait.stack = NULL;
    slot->wait.stack_skipped = grant.period == 0;
    slot->wait.stack_weight = grant.period > 0 ? grant.period - 1 : 0;
    return grant;
}

static void link_slot(struct recorder *recorder, struct slot *slot, struct live_site *site) {
    slot->joined = queues_join(recorder->queues, slot->wait.instance, &slot->wait.queue_length);
    os_mutex_lock(&site->mutex);
    slot->site = site;
    slot->previous = NULL;
    slot->next = site->slots;
    if (slot->next != NULL)
        slot->next->previous = slot;
    site->slots = slot;
    os_mutex_unlock(&site->mutex);
}

void recorder_begin(struct recorder *recorder, struct slot *slot, struct live_site *site, uint64_t (*clock)(void)) {
    slot->wait.at_least = false;
    link_slot(recorder, slot, site);
    slot->wait.start_ns = clock(); /* Nobody reads it until the slot is open. */
    bool skipped = slot->wait.stack_skipped;
    slot_set_phase(slot, SLOT_OPEN);
    slot_release(slot);
    if (!skipped)
        return;
    /* With the fence in watch_list_long: either that sees this slot open, or this sees the flag that it cleared. */
    atomic_thread_fence(memory_order_seq_cst);
    if (!atomic_load_explicit(&recorder->stacks_skipped, memory_order_relaxed))
        atomic_store(&recorder->stacks_skipped, true);
}

uint64_t recorder_begin_slotless(struct recorder *recorder, uint64_t now_ns) {
    count(&recorder->slotless.open, 1);
    return now_ns << 1 | SLOTLESS;
}

static void end_slotless(struct recorder *recorder, uint64_t start_ns, uint64_t now_ns) {
    struct slotless *slotless = &recorder->slotless;
    if (start_ns < recorder->calendar.origin_ns) /* An earlier recording's. */
        return;
    uint64_t blocked_ns = excess_u64(now_ns, start_ns), max_ns = atomic_load(&slotless->max_ns);
    bool ranked = tally_ranks(blocked_ns, recorder->threshold_ns);
    count(ranked ? &slotless->waits : &slotless->below_waits, 1);
    count(ranked ? &slotless->blocked_ns : &slotless->below_blocked_ns, blocked_ns);
    while (ranked && blocked_ns > max_ns && !atomic_compare_exchange_weak(&slotless->max_ns, &max_ns, blocked_ns)) {
    }
    if (ranked && recorder->log != NULL)
        count(&recorder->log_dropped, 1);
    atomic_fetch_sub(&slotless->open, 1);
}

bool recorder_end(struct recorder *recorder, uint64_t token, uint64_t now_ns) {
    if (token & SLOTLESS) {
        end_slotless(recorder, token >> 1, now_ns);
        return true;
    }
    struct slot *slot = slots_find(recorder->slots, token);
    if (slot != NULL && slot_is_open_for(slot, token)) {
        slot->end_ns = now_ns;
        close_wait(slot, SLOT_DONE);
    }
    return false;
}

bool recorder_knows(const struct recorder *recorder, uint64_t token) {
    return token & SLOTLESS ? token >> 1 >= recorder->calendar.origin_ns : slots_find(recorder->slots, token) != NULL;
}

void recorder_begin_earlier(struct recorder *recorder, struct slot *slot, struct live_site *site, uint64_t since_ns) {
    slot->wait.at_least = true;
    slot->timed = false;
    slot->wait.stack_skipped = false;
    slot->wait.stack_weight = 0;
    slot->wait.start_ns = slot->end_ns = since_ns;
    link_slot(recorder, slot, site);
    count(&recorder->earlier_waits, 1);
    slot_set_phase(slot, SLOT_OPEN);
    slot_release(slot);
}

void recorder_extend_earlier(struct slot *slot, uint64_t seen_ns) {
    os_mutex_lock(&slot->site->mutex);
    slot->end_ns = seen_ns;
    os_mutex_unlock(&slot->site->mutex);
}

void recorder_end_earlier(struct slot *slot) {
    close_wait(slot, SLOT_DONE);
}

bool recorder_sweep(struct recorder *recorder) {
    bool found = false;
    for (size_t i = 0; i < slots_count(recorder->slots); i++) {
        struct slot *slot = slots_at(recorder->slots, i);
        if (slot_phase(slot) >= SLOT_DONE && slot_try_hold(slot)) {
            settle(recorder, slot);
            slot_release(slot);
            found = true;
        }
    }
    return found;
}
