#include "jvm/bytecode.h"

#include <stdint.h>

enum opcode {
    OP_IINC = 0x84,
    OP_TABLESWITCH = 0xAA,
    OP_LOOKUPSWITCH = 0xAB,
    OP_MONITORENTER = 0xC2,
};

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

/* 0 beyond the end of the code. */
static uint32_t unsigned_at(struct bytecode code, size_t position, size_t width) {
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
        return head + 16 + 4 * (uint64_t)(unsigned_at(code, operands + 8, 4) - unsigned_at(code, operands + 4, 4));
    case OP_LOOKUPSWITCH:
        return head + 8 + 8 * (uint64_t)unsigned_at(code, operands + 4, 4);
    default:
        return unsigned_at(code, position + 1, 1) == OP_IINC ? 6 : 4;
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
