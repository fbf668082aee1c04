#include "profile/culprits.h"

#include "base/hash.h"
#include "base/units.h"

enum level { WHOLE, WITHOUT_LIBRARY_TOP, WITHOUT_CALLER, CALLEE_AND_CALLER, WITH_CALLER, LOCK_FRAME_ALONE };

bool culprits_known(const struct lock *lock) {
    return lock->sum.holder_samples >= ENOUGH_SAMPLES && lock->sum.holders.count > 0;
}

/* The frame that took the lock or, if that is not known, the application's second. */
static size_t anchor_of(const struct link *link) {
    const struct stack *stack = link->stack;
    if (link->lock_frame >= 0)
        return (size_t)link->lock_frame;
    size_t first = stack_find_application(stack, 0), second = stack_find_application(stack, first + 1);
    return second < stack->depth ? second : first < stack->depth ? first : (size_t)min_u64(stack->depth - 1, 4);
}

struct frame_range culprit_range(const struct culprit *culprit, const struct link *link) {
    const struct stack *stack = link->stack;
    size_t anchor = anchor_of(link), caller = stack_find_application(stack, anchor + 1);
    size_t to = caller < stack->depth ? caller + 1 : anchor + 1;
    switch ((enum level)culprit->level) {
    case WHOLE:
        return (struct frame_range){0, to};
    case WITHOUT_LIBRARY_TOP:
        return (struct frame_range){(size_t)min_u64(stack_find_application(stack, 0), anchor), to};
    case WITHOUT_CALLER:
        return (struct frame_range){0, anchor + 1};
    case CALLEE_AND_CALLER:
        return (struct frame_range){anchor > 0 ? anchor - 1 : 0, to};
    case WITH_CALLER:
        return (struct frame_range){anchor, to};
    case LOCK_FRAME_ALONE:
        break;
    }
    return (struct frame_range){anchor, anchor + 1};
}

bool culprit_has_state(const struct culprit *culprit, const struct link *link) {
    return culprit_range(culprit, link).from == 0 && (culprit->stateless >> (link - culprit->example->links) & 1) == 0;
}

struct member {
    uint64_t hash;
    size_t rank; /* among the lock's holders */
    struct culprit culprit;
};

/* The first frame counts by its method alone: its line is wherever the sample happened to fall. */
static uint64_t hash_shared_frames(const struct culprit *culprit) {
    uint64_t hash = 0;
    for (size_t i = 0; i < culprit->example->length; i++) {
        const struct link *link = &culprit->example->links[i];
        struct frame_range range = culprit_range(culprit, link);
        const struct frame *const *frames = link->stack->frames + range.from;
        hash = hash_mix(hash_mix(hash, (uintptr_t)frames[0]->class_name), (uintptr_t)frames[0]->method);
        hash = hash_bytes(hash, frames + 1, (range.to - range.from - 1) * sizeof(struct frame *));
    }
    return hash;
}

static int by_hash(const void *a, const void *b) {
    return compare_u64(((const struct member *)a)->hash, ((const struct member *)b)->hash);
}

static void add_member(void *left, const void *right) {
    struct member *sum = left;
    const struct member *more = right;
    struct culprit a = sum->culprit, b = more->culprit;
    if (more->rank < sum->rank)
        *sum = *more;
    sum->culprit.blocked_ns = a.blocked_ns + b.blocked_ns;
    const struct link *as = a.example->links, *bs = b.example->links;
    sum->culprit.several_threads = a.several_threads || b.several_threads || as->thread != bs->thread;
    for (size_t i = 0; i < a.example->length && i < b.example->length; i++)
        if (!culprit_has_state(&a, &as[i]) || !culprit_has_state(&b, &bs[i]) || as[i].state != bs[i].state)
            sum->culprit.stateless |= 1U << i;
}

static int larger_first(const void *left, const void *right) {
    const struct member *a = left, *b = right;
    int order = compare_u64(b->culprit.blocked_ns, a->culprit.blocked_ns);
    return order != 0 ? order : compare_u64(a->rank, b->rank);
}

culprits culprits_of(const struct lock *lock, size_t groups, unsigned percent, struct arena *arena) {
    culprits result = {0};
    ARRAY(struct member) members;
    if (!culprits_known(lock) || ARRAY_TAKE(arena, members, lock->sum.holders.count) == 0)
        return result;
    uint64_t wanted_ns = max_u64(scale_u64(site_attributed_ns(&lock->sum), percent, 100), 1), covered_ns = 0;
    for (unsigned level = WHOLE; level <= LOCK_FRAME_ALONE && covered_ns < wanted_ns; level++) {
        members.count = lock->sum.holders.count;
        for (size_t i = 0; i < members.count; i++) {
            struct culprit culprit = {lock->sum.holders.items[i].holder, lock->sum.holders.items[i].blocked_ns, level,
                                      0, false};
            members.items[i] = (struct member){hash_shared_frames(&culprit), i, culprit};
        }
        ARRAY_FOLD(members, by_hash, add_member);
        ARRAY_SORT(members, larger_first);
        covered_ns = 0;
        for (size_t i = 0; i < groups && i < members.count; i++)
            covered_ns += members.items[i].culprit.blocked_ns;
    }
    ARRAY_TAKE(arena, result, members.count);
    for (size_t i = 0; i < result.count; i++)
        result.items[i] = members.items[i].culprit;
    return result;
}
