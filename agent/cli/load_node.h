/* Taking checked values out of a parsed JSON document. A reader remembers its first refusal and from then on gives
 * harmless values and empty arrays, so callers check once, at the end. A null counts as a missing value. */
#ifndef JLOCKPROF_CLI_LOAD_NODE_H
#define JLOCKPROF_CLI_LOAD_NODE_H

#include "base/buffer.h"
#include "profile/profile.h"

#include <jansson.h>

struct reader {
    struct symbols *symbols;
    struct arena *arena;
    ARRAY(const struct frame *) frames;
    struct buffer *cause;
    bool failed;
};

/* A value and the way to it, for messages. It must not outlive its parent. */
struct node {
    struct reader *reader;
    const json_t *json; /* NULL if missing */
    const struct node *parent;
    const char *key; /* NULL in an array */
    size_t index;
};

/* Gives the cause as the node's path and then the message: "sites[2].waits is missing". */
void node_refuse(struct node node, const char *format, ...) PRINTF_LIKE(2);
/* Whether nothing has been refused, and all memory was granted. */
bool node_sound(struct node node);
/* Returns the node, having refused it if it is missing. */
struct node node_required(struct node node);

struct node node_field(const struct node *object, const char *key);
struct node node_item(const struct node *array, size_t index);

/* A missing value reads as 0, false or the fallback. */
size_t node_count(struct node array);
/* At most INT64_MAX; or, under a key that ends in _unix_ms, BOUNDS_LAST_UNIX_MS. */
uint64_t node_number(struct node node);
bool node_bool(struct node node);
/* The store's copy of the text, or of fallback, which may be NULL. */
const char *node_text(struct node node, const char *fallback);
/* An index into names. */
unsigned node_choice(struct node node, const char *const *names, unsigned count, unsigned fallback);
/* A position in an array of that length, or -1 if missing. */
int32_t node_position(struct node node, size_t length);

struct amount node_amount(const struct node *object);
void node_numbers(const struct node *object, const struct number_field *fields, void *target);

#endif
