#include "classfile/call_pair.h"

#include "base/text.h"
#include "classfile/constant_pool.h"

enum { INVOKEVIRTUAL = 0xB6, INVOKESTATIC = 0xB8, INVOKEINTERFACE = 0xB9 };

static bool fits(unsigned a, unsigned b) {
    return a == 0 || b == 0 || a == b;
}

/* A block that ends before location may have given back something else, such as a statement and not its connection.
 * That is assumed if another call gives before the next one takes. */
struct call_pair call_pair_find(struct bytecode code, struct bytecode pool, size_t location, const char *takes,
                                const char *gives, bool same_object) {
    struct call_pair pair = {0};
    struct buffer name = {0};
    bool taken = false, given = false;
    for (size_t at = 0, length; at < code.size && (length = bytecode_length(code, at)) > 0; at += length) {
        if (code.bytes[at] < INVOKEVIRTUAL || code.bytes[at] > INVOKEINTERFACE)
            continue;
        buffer_clear(&name);
        bool plain = constant_pool_add_method(&name, pool, bytecode_unsigned(code, at + 1, 2));
        bool take = text_in_list(buffer_string(&name), takes), give = text_in_list(buffer_string(&name), gives);
        /* Only without arguments is the object the last value before the call. */
        unsigned field = (take || give || at == location) && plain && code.bytes[at] != INVOKESTATIC
                             ? bytecode_lock_field(code, at)
                             : 0;
        bool pairs = give && (!same_object || fits(field, pair.field));
        pair.called = at == location ? field : pair.called;
        if (at < location) {
            given = !take && (given || pairs);
            pair.field = take ? field : pair.field;
            taken |= take;
        } else {
            taken &= !(take && given);
            pair.holds |= taken && pairs;
            pair.gives |= give && at > location && (!same_object || fits(field, pair.called));
        }
    }
    buffer_finish(&name);
    return pair;
}
