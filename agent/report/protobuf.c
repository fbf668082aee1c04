#include "report/protobuf.h"

enum { WIRE_VARINT = 0, WIRE_COUNTED = 2, WIRE_TYPE_BITS = 3 };

void protobuf_add_varint(struct buffer *out, uint64_t value) {
    unsigned char bytes[10];
    size_t size = 0;
    for (; value >= 0x80; value >>= 7)
        bytes[size++] = (unsigned char)(value | 0x80);
    bytes[size++] = (unsigned char)value;
    buffer_add(out, bytes, size);
}

void protobuf_add_number(struct buffer *out, unsigned field, uint64_t value) {
    protobuf_add_varint(out, field << WIRE_TYPE_BITS | WIRE_VARINT);
    protobuf_add_varint(out, value);
}

void protobuf_move(struct buffer *out, unsigned field, struct buffer *contents) {
    buffer_fail(out, contents->error);
    protobuf_add_varint(out, field << WIRE_TYPE_BITS | WIRE_COUNTED);
    protobuf_add_varint(out, contents->size);
    buffer_add(out, contents->data, contents->size);
    buffer_clear(contents);
}
