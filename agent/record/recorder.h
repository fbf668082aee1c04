/* The live tables of one recording. It knows nothing of the VM, and any thread may call unless noted.
 *
 * A wait is recorder_claim, recorder_begin, recorder_end. Ending only stamps the slot. The wait is added to its site
 * later and outside the application's lock: when its slot is next claimed, or by recorder_sweep.
 *
 * Locks: each site has one, for its tally and its list of slots; tables lock a stripe. None is taken inside another. */
#ifndef JLOCKPROF_RECORD_RECORDER_H
#define JLOCKPROF_RECORD_RECORDER_H

#include "base/os.h"
#include "base/table.h"
#include "options/options.h"
#include "record/cache.h"
#include "record/log_queue.h"
#include "record/slots.h"
#include "record/stack_budget.h"
#include "record/tally.h"

struct live_site {
    const struct site_key *key;
    _Atomic uint64_t last_wait_ns; /* for the stack budget */
    struct os_mutex mutex;
    struct slot *slots; /* waits that have begun and are not yet in the tally */
    const char *field;
    bool field_seen;
    struct tally tally;
};

/* Immutable once on the recorder's list. */
struct live_deadlock {
    struct live_deadlock *older;
    uint64_t seen_ns;
    size_t length;
    struct sited_wait members[];
};

/* Waits for which no slot could be had: their time is all that is known of them. */
struct slotless {
    _Atomic uint64_t open;
    _Atomic uint64_t waits, blocked_ns, max_ns;
    _Atomic uint64_t below_waits, below_blocked_ns;
};

/* Other modules may read the first group, which never changes. */
struct recorder {
    struct slots *slots;
    struct symbols *symbols;
    struct cache *cache;
    struct queues *queues;
    struct table *sites;
    struct live_site *overflow;
    const struct frame *truncated; /* ends a stack that was cut */
    struct log_queue *log;         /* NULL without log= */
    uint64_t threshold_ns;

    struct calendar calendar; /* its origin is the start of the recording; 0 before that */
    char apart[64];           /* keeps what every callback reads from the cache lines that some write */
    struct stack_budget stack_budget;
    atomic_bool stacks_skipped; /* some open wait may lack its stack */
    char apart_again[64];
    struct memory memory;
    struct slotless slotless;
    _Atomic uint64_t thread_groups;
    _Atomic uint64_t lost_waits;
    _Atomic uint64_t log_dropped;

    /* Written by the watcher alone. */
    struct live_deadlock *_Atomic deadlocks;
    _Atomic enum holder_mode holders;
    _Atomic uint64_t earlier_waits;
    _Atomic uint64_t pause_ns;
    _Atomic uint64_t virtual_owner_samples;
    _Atomic uint64_t full_heap_samples;
};

/* NULL if memory is short. */
struct recorder *recorder_create(const struct options *options);
/* No other call may be under way, and no profile from it in use. */
void recorder_destroy(struct recorder *recorder);
/* Once, before the first wait. */
void recorder_start(struct recorder *recorder, uint64_t now_ns);

/* The site for key. It is the overflow row if a new one does not fit, or a name in key is NULL for that reason. */
struct live_site *recorder_site(struct recorder *recorder, const struct site_key *key);
/* Tells which field the code at a site reads its lock from, or NULL. If the answers differ, the site has none. */
void recorder_name_field(struct live_site *site, const char *field);
/* The name with its last number folded, or NULL if there is no room for it. */
const char *recorder_thread_group(struct recorder *recorder, const char *name);

/* Holds an idle slot for the calling thread, whose token is given (0 at first). If the slot's token differs, the
 * lease is new, and the caller stores it. NULL if there is none: use recorder_begin_slotless. */
struct slot *recorder_claim(struct recorder *recorder, uint64_t token);
/* Sets the name in a claimed slot's wait. name is in modified UTF-8. */
void recorder_name_thread(struct recorder *recorder, struct slot *slot, const char *name);
/* Asks the stack budget about a claimed slot's wait, and notes the answer there. If a stack is granted, the caller
 * takes it and pays with stack_budget_pay. */
struct stack_grant recorder_ask_stack(struct recorder *recorder, struct slot *slot, struct live_site *site,
                                      uint64_t now_ns);
/* Opens the wait that the caller has described in slot->wait, and releases the slot. clock is read last. */
void recorder_begin(struct recorder *recorder, struct slot *slot, struct live_site *site, uint64_t (*clock)(void));
/* Returns the token to store. */
uint64_t recorder_begin_slotless(struct recorder *recorder, uint64_t now_ns);
/* Runs under the application's lock: no lock, no allocation. A token with no open wait is ignored. Returns true if
 * the caller must clear the token, which only a slotless one needs. */
bool recorder_end(struct recorder *recorder, uint64_t token, uint64_t now_ns);

/* Whether a thread with this token has waited during this recording, as far as can be told. */
bool recorder_knows(const struct recorder *recorder, uint64_t token);
/* For a wait that began before the recording: the watcher stands in for the thread, and moves the wait's end forward
 * each time it sees it go on. */
void recorder_begin_earlier(struct recorder *recorder, struct slot *slot, struct live_site *site, uint64_t since_ns);
void recorder_extend_earlier(struct slot *slot, uint64_t seen_ns);
void recorder_end_earlier(struct slot *slot);

/* Adds finished waits to their sites, and so to the log's queue. Returns whether there were any. */
bool recorder_sweep(struct recorder *recorder);

#endif
