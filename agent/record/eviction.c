#include "record/eviction.h"

#include "base/units.h"
#include "profile/copy.h"
#include "record/census_stats.h"
#include "record/marks.h"
#include "record/past.h"
#include "record/tables.h"

/* Of the cap. The first is below every tier, so that room is made before anything is refused. */
enum { SHORT_PERCENT = 70, GROWTH_PERCENT = 3 };
enum { CPU_DIVISOR = 100 };

#define CPU_ALLOWANCE_NS (4 * SECOND)
#define PATIENCE_NS (100 * MILLISECOND)

static uint64_t percent_of(const struct memory *memory, uint64_t percent) {
    return memory->limit_bytes / 100 * percent;
}

uint64_t eviction_next_check_ns(struct recorder *recorder, uint64_t now_ns) {
    uint64_t used_bytes = recorder->memory.used_bytes;
    bool growing = used_bytes > recorder->eviction.checked_bytes + percent_of(&recorder->memory, 1);
    recorder->eviction.checked_bytes = used_bytes;
    return now_ns + (growing ? 50 * MILLISECOND : SECOND);
}

/* Names of threads and whole stacks of holders have quotas, which fill long before the cap does. */
bool eviction_is_due(struct recorder *recorder, uint64_t now_ns) {
    const struct eviction *state = &recorder->eviction;
    const struct memory *memory = &recorder->memory;
    bool is_short = memory->used_bytes >
                    max_u64(percent_of(memory, SHORT_PERCENT), state->left_bytes + percent_of(memory, GROWTH_PERCENT));
    bool refused = (memory->refusals > state->refusals || census_stats_full(recorder->census)) &&
                   now_ns > max_u64(state->ended_ns, recorder->calendar.origin_ns) + MINUTE;
    return (is_short || refused) && time_budget_allows(&state->cpu, now_ns);
}

void eviction_keep_out(struct recorder *recorder) {
    for (recorder->eviction.users++; recorder->eviction.under_way; recorder->eviction.users++) {
        recorder->eviction.users--;
        os_sleep_ms(1);
    }
}

void eviction_let_in(struct recorder *recorder) {
    recorder->eviction.users--;
}

bool eviction_begin(struct recorder *recorder, const struct recording *identity, uint64_t now_ns) {
    struct eviction *state = &recorder->eviction;
    uint64_t start_ns = os_now_ns(), waited_ns = 0;
    state->began_cpu_ns = os_thread_cpu_ns();
    state->under_way = true;
    while (state->users > 0) {
        if (waited_ns > PATIENCE_NS)
            return false;
        os_sleep_ms(1);
        waited_ns = os_now_ns() - start_ns;
    }
    return past_absorb(recorder, identity, now_ns + waited_ns);
}

void eviction_end(struct recorder *recorder, uint64_t now_ns) {
    struct eviction *state = &recorder->eviction;
    state->under_way = false;
    state->cpu.divisor = CPU_DIVISOR;
    state->cpu.allowance_ns = CPU_ALLOWANCE_NS;
    time_budget_spend(&state->cpu, now_ns, max_u64(os_thread_cpu_ns() - state->began_cpu_ns, MILLISECOND));
    state->ended_ns = now_ns;
}

#define MARKER(kind, type)                                              \
    static const type *keep_##kind(void *symbols, const type *symbol) { \
        symbols_mark_##kind(symbols, symbol);                           \
        return symbol;                                                  \
    }

MARKER(text, char)
MARKER(frame, struct frame)
MARKER(stack, struct stack)
MARKER(holder, struct holder)

static bool mark_slots(struct recorder *recorder, struct symbols *symbols) {
    uint64_t deadline_ns = os_now_ns() + SECOND;
    for (size_t i = 0; i < slots_count(recorder->slots); i++) {
        struct slot *slot = slots_at(recorder->slots, i);
        for (; !slot_try_lock(slot); os_sleep_ms(1))
            if (os_now_ns() > deadline_ns)
                return false;
        if (slot->site != NULL) {
            table_mark(recorder->sites, slot->site->key);
            mark_wait(symbols, &slot->wait);
            symbols_mark_frame(symbols, slot->blame.frame);
            symbols_mark_holder(symbols, slot->deferred.weight_ns > 0 ? slot->deferred.holder : NULL);
        } else {
            slot->wait.thread_group = NULL; /* It is kept for the thread's next wait. */
        }
        slot_unlock(slot);
    }
    return true;
}

static void free_site(void *value) {
    struct live_site *site = value;
    site_stats_free(&site->stats);
    lock_stats_free(&site->lock);
}

static void sweep_sites(struct recorder *recorder, struct symbols *symbols) {
    for (const void *key = NULL; (key = table_older(recorder->sites, key)) != NULL;) {
        struct live_site *site = table_value(recorder->sites, key);
        os_mutex_lock(&site->mutex);
        if (site->slotless != NULL || site->stats.total.waits > 0 || site->stats.below.waits > 0 ||
            site->lock.sampled_ns > 0 || site->lock.thread_ids.count > 0)
            table_mark(recorder->sites, key);
        os_mutex_unlock(&site->mutex);
    }
    table_sweep(recorder->sites, free_site);
    for (const void *key = NULL; (key = table_older(recorder->sites, key)) != NULL;) {
        struct live_site *site = table_value(recorder->sites, key);
        mark_key(symbols, site->key);
        os_mutex_lock(&site->mutex);
        symbols_mark_text(symbols, site->field);
        site_stats_mark(&site->stats, symbols);
        for (size_t i = 0; i < site->lock.holders.count; i++)
            symbols_mark_holder(symbols, ((const struct holder_share *)site->lock.holders.items)[i].holder);
        os_mutex_unlock(&site->mutex);
    }
}

/* After this, all that a beginning wait holds has been marked by its look-up, or is in a slot. A hit in the cache
 * marks nothing, so that is emptied, once nobody can put an unmarked thing there. */
static bool unmark(struct recorder *recorder, eviction_barrier *await_waits, void *context) {
    table_unmark(recorder->sites);
    symbols_unmark(recorder->names.symbols);
    if (!await_waits(context))
        return false;
    cache_clear(recorder->names.cache);
    if (!await_waits(context)) /* Hits in the one cache are put in the other. */
        return false;
    cache_clear(recorder->names.recent);
    return await_waits(context);
}

/* A wait goes from its slot to the log's queue and its site, so they are marked in that order. */
void eviction_sweep(struct recorder *recorder, const char *_Atomic const *kept, eviction_barrier *await_waits,
                    void *context) {
    struct symbols *symbols = recorder->names.symbols;
    if (!unmark(recorder, await_waits, context) || !mark_slots(recorder, symbols))
        return;
    const struct symbol_visitor marker = {keep_text, keep_frame, keep_stack, keep_holder, symbols};
    profile_visit_symbols(&recorder->past.earlier, &marker);
    profile_visit_symbols(&recorder->past.recent, &marker);
    symbols_mark_text(symbols, kept != NULL ? *kept : NULL);
    symbols_mark_frame(symbols, recorder->names.truncated);
    for (size_t i = 0; i < recorder->stand_ins.count; i++)
        symbols_mark_text(symbols, recorder->stand_ins.items[i].monitor_class);
    for (const struct live_deadlock *deadlock = recorder->deadlocks; deadlock != NULL; deadlock = deadlock->older) {
        for (size_t i = 0; i < deadlock->length; i++) {
            table_mark(recorder->sites, deadlock->members[i].site);
            mark_wait(symbols, &deadlock->members[i].wait);
        }
    }
    if (recorder->log != NULL)
        log_queue_mark(recorder->log, recorder->sites, symbols);
    holds_mark(recorder->holds, recorder->sites, symbols);
    census_stats_mark(recorder->census, symbols);
    sweep_sites(recorder, symbols);
    symbols_sweep(symbols);
    recorder->thread_groups = recorder->counters.holder_bytes = 0;
    recorder->eviction.left_bytes = recorder->memory.used_bytes;
    recorder->eviction.refusals = recorder->memory.refusals;
}
