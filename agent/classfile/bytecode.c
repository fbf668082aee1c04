#include "classfile/bytecode.h"

enum opcode {
    OP_ALOAD = 0x19,
    OP_ALOAD_0 = 0x2A,
    OP_ASTORE = 0x3A,
    OP_ASTORE_0 = 0x4B,
    OP_DUP = 0x59,
    OP_IINC = 0x84,
    OP_IFEQ = 0x99,
    OP_JSR = 0xA8,
    OP_TABLESWITCH = 0xAA,
    OP_LOOKUPSWITCH = 0xAB,
    OP_GETSTATIC = 0xB2,
    OP_GETFIELD = 0xB4,
    OP_CHECKCAST = 0xC0,
    OP_MONITORENTER = 0xC2,
    OP_MONITOREXIT = 0xC3,
    OP_IFNULL = 0xC6,
    OP_IFNONNULL = 0xC7,
    OP_GOTO_W = 0xC8,
};

enum { NO_LOCAL = 256 };

/* Each instruction's length as a digit, sixteen opcodes to a row; 0 where it varies. */
static const char lengths[] = "1111111111111111" /* 0x00 */
                              "2323322222111111" /* 0x10 */
                              "1111111111111111" /* 0x20 */
                              "1111112222211111" /* 0x30 */
                              "1111111111111111" /* 0x40 */
                              "1111111111111111" /* 0x50 */
                              "1111111111111111" /* 0x60 */
                              "1111111111111111" /* 0x70 */
                              "1111311111111111" /* 0x80 */
                              "1111111113333333" /* 0x90 */
                              "3333333332001111" /* 0xA0 */
                              "1133333335532311" /* 0xB0 */
                              "3311043355";      /* 0xC0 */

uint32_t bytecode_unsigned(struct bytecode code, size_t position, size_t width) {
    uint32_t value = 0;
    for (size_t i = 0; i < width && position + width <= code.size; i++)
        value = value << 8 | code.bytes[position + i];
    return value;
}

static uint64_t variable_length(struct bytecode code, size_t position) {
    size_t operands = (position + 4) / 4 * 4; /* a switch pads to a multiple of four */
    uint64_t head = operands - position;
    switch (code.bytes[position]) {
    case OP_TABLESWITCH:
        return head + 16 +
               4 * (uint64_t)(bytecode_unsigned(code, operands + 8, 4) - bytecode_unsigned(code, operands + 4, 4));
    case OP_LOOKUPSWITCH:
        return head + 8 + 8 * (uint64_t)bytecode_unsigned(code, operands + 4, 4);
    default:
        return bytecode_unsigned(code, position + 1, 1) == OP_IINC ? 6 : 4;
    }
}

size_t bytecode_length(struct bytecode code, size_t position) {
    if (position >= code.size || code.bytes[position] >= sizeof lengths - 1)
        return 0;
    uint64_t length = (uint64_t)(lengths[code.bytes[position]] - '0');
    if (length == 0)
        length = variable_length(code, position);
    return length <= code.size - position ? (size_t)length : 0;
}

bool bytecode_find_enter(struct bytecode code, size_t location, size_t *position) {
    /* Walks from the start, because an operand can look like the opcode. */
    bool found = false;
    for (size_t at = 0, length; at <= location && (length = bytecode_length(code, at)) > 0; at += length) {
        if (code.bytes[at] == OP_MONITORENTER && at + 1 >= location) {
            *position = at;
            found = true;
        }
    }
    return found;
}

/* The local variable that an aload or an astore names, given that instruction's long and first short form. */
static unsigned local_of(struct bytecode code, size_t position, unsigned long_form, unsigned short_form) {
    unsigned opcode = code.bytes[position];
    if (opcode == long_form)
        return bytecode_unsigned(code, position + 1, 1);
    return opcode >= short_form && opcode < short_form + 4 ? opcode - short_form : NO_LOCAL;
}

/* Whether a jump lands after first, up to and including last. */
static bool is_jumped_into(struct bytecode code, size_t first, size_t last) {
    for (size_t at = 0, length; (length = bytecode_length(code, at)) > 0; at += length) {
        unsigned opcode = code.bytes[at];
        int64_t target = (int64_t)at;
        if ((opcode >= OP_IFEQ && opcode <= OP_JSR) || opcode == OP_IFNULL || opcode == OP_IFNONNULL)
            target += (int16_t)bytecode_unsigned(code, at + 1, 2);
        else if (opcode == OP_GOTO_W)
            target += (int32_t)bytecode_unsigned(code, at + 1, 4);
        else
            continue;
        if (target > (int64_t)first && target <= (int64_t)last)
            return true;
    }
    return false;
}

unsigned bytecode_lock_field(struct bytecode code, size_t position) {
    /* Follows the last field read through the copies that compilers make before a monitorenter. */
    size_t read_at = 0;
    unsigned field = 0, copies_on_stack = 0, local = NO_LOCAL;
    for (size_t at = 0, length; at < position && (length = bytecode_length(code, at)) > 0; at += length) {
        unsigned opcode = code.bytes[at], stored = local_of(code, at, OP_ASTORE, OP_ASTORE_0);
        if (opcode == OP_GETFIELD || opcode == OP_GETSTATIC) {
            read_at = at;
            field = bytecode_unsigned(code, at + 1, 2);
            copies_on_stack = 1;
            local = NO_LOCAL;
        } else if (stored != NO_LOCAL && copies_on_stack > 0) {
            local = stored;
            copies_on_stack--;
        } else if ((opcode == OP_DUP && copies_on_stack > 0) ||
                   (local != NO_LOCAL && local_of(code, at, OP_ALOAD, OP_ALOAD_0) == local)) {
            copies_on_stack++;
        } else if (opcode != OP_CHECKCAST) {
            field = 0;
        }
    }
    /* In synchronized (flag ? a : b) the value comes by two ways. */
    return copies_on_stack > 0 && field != 0 && !is_jumped_into(code, read_at, position) ? field : 0;
}

unsigned bytecode_initialised_class(struct bytecode code, size_t location) {
    enum { OP_PUTSTATIC = 0xB3, OP_INVOKESTATIC = 0xB8, OP_NEW = 0xBB };
    unsigned opcode = bytecode_unsigned(code, location, 1);
    bool initialises =
        opcode == OP_GETSTATIC || opcode == OP_PUTSTATIC || opcode == OP_INVOKESTATIC || opcode == OP_NEW;
    return initialises ? bytecode_unsigned(code, location + 1, 2) : 0;
}

bool bytecode_in_block(struct bytecode code, size_t location) {
    /* A block keeps its lock in a local variable and has several exits, of which the last, for exceptions, follows all
     * of its code. So location is inside if an exit at or after it belongs to an enter before it. */
    bool entered_before[NO_LOCAL + 1] = {false};
    unsigned local = NO_LOCAL;
    for (size_t at = 0, length; (length = bytecode_length(code, at)) > 0; at += length) {
        if (code.bytes[at] == OP_MONITORENTER)
            entered_before[local] = at < location;
        else if (code.bytes[at] == OP_MONITOREXIT && at >= location && entered_before[local])
            return true;
        local = local_of(code, at, OP_ALOAD, OP_ALOAD_0);
        if (local == NO_LOCAL)
            local = local_of(code, at, OP_ASTORE, OP_ASTORE_0);
    }
    return false;
}
