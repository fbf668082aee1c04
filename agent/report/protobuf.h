/* The part of the Protocol Buffers wire format that pprof needs. A message is its fields, in any order. */
#ifndef JLOCKPROF_REPORT_PROTOBUF_H
#define JLOCKPROF_REPORT_PROTOBUF_H

#include "base/buffer.h"

#include <stdint.h>

/* A number without a field: an item of a packed array. */
void protobuf_add_varint(struct buffer *out, uint64_t value);
void protobuf_add_number(struct buffer *out, unsigned field, uint64_t value);
/* Moves a string, a packed array or a message from contents to a field of out, with its error if it has one. */
void protobuf_move(struct buffer *out, unsigned field, struct buffer *contents);

#endif
