/* Allocation under a cap. Any thread may call. A NULL budget means no cap. */
#ifndef JLOCKPROF_BASE_MEMORY_H
#define JLOCKPROF_BASE_MEMORY_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The share of the cap, in percent, up to which an allocation is granted. The order is what a full table gives up
 * first. */
enum memory_tier {
    MEMORY_DETAIL = 50,     /* stacks and thread names */
    MEMORY_SITE = 80,       /* new sites */
    MEMORY_STATISTICS = 90, /* histograms of known sites */
    MEMORY_ESSENTIAL = 100, /* timing waits at all */
};

struct memory {
    uint64_t limit_bytes;
    _Atomic uint64_t used_bytes;
    _Atomic uint64_t refusals;
};

/* Zeroed memory, or NULL. */
void *memory_take(struct memory *memory, size_t size, enum memory_tier tier);
/* Frees a block from memory_take. NULL is fine. */
void memory_give(void *block);
/* Whether the tier has room left. Lets a caller skip work whose result could not be kept. */
bool memory_has_room(const struct memory *memory, enum memory_tier tier);

/* An array that doubles. All zero is empty. */
struct vector {
    void *items;
    uint32_t count;
    uint32_t capacity;
};

/* Opens a zeroed gap of one item at index, which may be the count. NULL if the array cannot grow. */
void *vector_insert(struct vector *vector, size_t item_size, size_t index, struct memory *memory,
                    enum memory_tier tier);
void vector_remove(struct vector *vector, size_t item_size, size_t index);
/* Gives a vector that was copied by assignment items of its own, outside any cap. Empties it on failure. */
bool vector_detach(struct vector *vector, size_t item_size);
void vector_free(struct vector *vector);

/* Many blocks with one lifetime, for one thread. All zero is empty. */
struct arena {
    void *last;
    bool failed; /* some allocation was refused, so what was built in here is incomplete */
};

/* A zeroed array, or NULL. */
void *arena_take(struct arena *arena, size_t count, size_t item_size);
void arena_free(struct arena *arena);

#endif
