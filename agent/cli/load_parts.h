/* The steps from a file's bytes to a profile, which load.c puts together. */
#ifndef JLOCKPROF_CLI_LOAD_PARTS_H
#define JLOCKPROF_CLI_LOAD_PARTS_H

#include "base/units.h"
#include "cli/load_node.h"

/* Jansson needs 40 to 250 bytes for a value, so the size alone does not bound the memory that a file takes. */
#define LOAD_LIMIT_BYTES (256 * MIB)
#define LOAD_LIMIT_VALUES UINT64_C(20000000)

/* load_json.c: the object that the bytes hold, in any Unicode encoding; or NULL, with the cause. */
json_t *load_json(const void *bytes, size_t size, struct buffer *cause);

/* load_profile.c */
void load_profile(const struct node *root, struct profile *profile);

/* load_site.c */
void load_site(const struct node *object, struct site *site);
void load_holders(struct node list, struct site *site);
/* How far a sum may be from whole, if a tool that holds numbers as doubles has rounded its parts. */
uint64_t load_rounding(uint64_t whole);

/* load_stack.c */
void load_frames(const struct node *array);
struct site_key load_site_key(const struct node *object);
/* NULL if it was not kept. */
const struct stack *load_stack(const struct node *array);
const struct holder *load_chain(const struct node *array);
struct thread_wait load_wait(const struct node *object);

#endif
