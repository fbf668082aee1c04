#include "profile/callers.h"

#include "base/units.h"

static int larger_first(const void *left, const void *right) {
    const struct caller *a = left, *b = right;
    int order = compare_u64(b->blocked_ns, a->blocked_ns);
    return order != 0 ? order : stack_compare(a->example, b->example);
}

static int by_frame(const void *left, const void *right) {
    const struct caller *a = left, *b = right;
    int order = compare_u64((uintptr_t)a->frame, (uintptr_t)b->frame);
    return order != 0 ? order : larger_first(a, b);
}

static struct caller caller_of(const struct stack_share *share) {
    struct caller caller = {.example = share->stack, .blocked_ns = share->amount.blocked_ns};
    if (share->stack != NULL && share->stack->depth > 0) {
        caller.index = stack_find_application(share->stack, 1);
        if (caller.index == share->stack->depth)
            caller.index = share->stack->depth > 1 ? 1 : 0;
        caller.frame = share->stack->frames[caller.index];
    }
    return caller;
}

callers callers_of(const struct site *site, struct arena *arena) {
    callers all;
    ARRAY_TAKE(arena, all, site->stacks.count);
    for (size_t i = 0; i < all.count; i++)
        all.items[i] = caller_of(&site->stacks.items[i]);
    ARRAY_SORT(all, by_frame);
    size_t kept = 0;
    for (size_t i = 0; i < all.count; i++) {
        if (kept > 0 && all.items[kept - 1].frame == all.items[i].frame)
            all.items[kept - 1].blocked_ns += all.items[i].blocked_ns;
        else
            all.items[kept++] = all.items[i];
    }
    all.count = kept;
    ARRAY_SORT(all, larger_first);
    return all;
}

const struct frame *callers_main(const struct site *site, struct arena *arena) {
    callers all = callers_of(site, arena);
    for (size_t i = 0; i < all.count; i++)
        if (all.items[i].index > 0 && all.items[i].frame->application)
            return all.items[i].frame;
    return NULL;
}
