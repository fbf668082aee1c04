/* Copies of a profile that do not depend on the original, and a walk over the symbols that one refers to. */
#ifndef JLOCKPROF_PROFILE_COPY_H
#define JLOCKPROF_PROFILE_COPY_H

#include "profile/profile.h"

/* Each is given a symbol that is not NULL, and returns the one to put in its place. A stack or holder may be in no
 * store. */
struct symbol_visitor {
    const char *(*text)(void *context, const char *text);
    const struct frame *(*frame)(void *context, const struct frame *frame);
    const struct stack *(*stack)(void *context, const struct stack *stack);
    const struct holder *(*holder)(void *context, const struct holder *holder);
    void *context;
};

/* What profile_rank derives is passed over, so that must follow any change. */
void profile_visit_symbols(struct profile *profile, const struct symbol_visitor *visitor);

/* The copy borrows the same symbols, or if a store is given, has its own in that. The caller frees it, and checks its
 * arena. */
void profile_copy(const struct profile *profile, struct symbols *symbols, struct profile *copy);

#endif
