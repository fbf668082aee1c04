/* The locks of java.util.concurrent, as a type of lock. */
#include "base/hash.h"
#include "classfile/park_site.h"
#include "jvm/parks.h"
#include "jvm/sites.h"

/* The deepest way from lock() to park, and the caller. */
enum { PARK_FRAMES = 9 };

static struct live_site *find_site(const struct resolver *resolver, jvmtiFrameInfo caller, struct site_key key,
                                   bool takes_nothing) {
    uint64_t hash = hash_mix(hash_bytes(CACHE_PARK_SITE, &key, sizeof key), (uint64_t)caller.location);
    struct live_site *site = (struct live_site *)cache_get(resolver->names->cache, hash);
    if (site != NULL)
        return site;
    key.monitor_class = symbols_text(resolver->names->symbols, key.monitor_class, MEMORY_SITE);
    struct bytecode code = vm_read_bytecode(resolver->vm.jvmti, caller);
    site = sites_add(resolver, &key, caller.method,
                     takes_nothing ? bytecode_lock_field(code, (size_t)caller.location) : 0);
    vm_free(resolver->vm.jvmti, (void *)code.bytes);
    cache_put(resolver->names->cache, hash, site);
    return site;
}

static struct position locate(const struct resolver *resolver, const struct contention *contention) {
    jvmtiFrameInfo frames[PARK_FRAMES];
    size_t count = sites_top_frames(resolver, contention, frames, PARK_FRAMES);
    struct park_site park = PARK_SITE_START;
    for (size_t i = 0; i < count; i++) {
        const struct frame *frame = frames_resolve(resolver, frames[i], MEMORY_STATISTICS);
        if (frame == NULL)
            break;
        if (!park_site_pass(&park, frame) || i + 1 == count) {
            struct site_key key = {contention->lock_class, frame, park.kind, LABEL_NONE};
            return (struct position){find_site(resolver, frames[i], key, park.takes_nothing), i};
        }
        if (park.in_condition)
            return (struct position){0};
    }
    return (struct position){.site = recorder_site(resolver->recorder, &(struct site_key){0})};
}

static bool recognise(struct inspector *inspector, struct contention *contention, struct buffer *name) {
    (void)name;
    struct vm vm = inspector->resolver.vm;
    contention->lock = threads_park_blocker(inspector->resolver.threads, vm, contention->thread);
    contention->lock_class = inspector->follows_parks ? parks_lock_class(vm, contention->lock) : NULL;
    contention->timed =
        threads_state(inspector->resolver.threads, vm, contention->thread) & JVMTI_THREAD_STATE_WAITING_WITH_TIMEOUT;
    return contention->lock_class != NULL && !threads_is_carrier(inspector->resolver.threads, vm, contention->thread);
}

static jthread find_owner(struct inspector *inspector, const struct waiter *waiter) {
    return parks_owner(inspector->resolver.vm, waiter->lock);
}

/* Bytecode does not show who holds such a lock. The method in which others ask for it is a safe bet. */
static int32_t find_lock_frame(const struct resolver *resolver, struct holder_frames holder,
                               const struct waiter *waiter) {
    (void)resolver;
    for (size_t i = holder.stack->depth; i > 0; i--)
        if (frame_same_method(holder.stack->frames[i - 1], waiter->wait.key->frame))
            return (int32_t)i - 1;
    return LOCK_FRAME_UNKNOWN;
}

const struct lock_type synchronizer_type = {JVMTI_THREAD_STATE_PARKED, locate, recognise, find_owner, find_lock_frame};
