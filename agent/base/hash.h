/* Fast 64-bit hashing and random numbers. Neither is fit for secrets. */
#ifndef JLOCKPROF_BASE_HASH_H
#define JLOCKPROF_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

static inline uint64_t hash_mix(uint64_t hash, uint64_t value) {
    unsigned __int128 product = (unsigned __int128)((hash + 0x9e3779b97f4a7c15U) ^ value) * 0xd6e8feb86659fd93U;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static inline uint64_t hash_bytes(uint64_t hash, const void *data, size_t size) {
    const unsigned char *next = data;
    uint64_t word;
    hash = hash_mix(hash, size);
    for (; size >= sizeof word; size -= sizeof word, next += sizeof word) {
        memcpy(&word, next, sizeof word);
        hash = hash_mix(hash, word);
    }
    for (word = 0; size > 0; size--)
        word = word << 8 | *next++;
    return hash_mix(hash, word);
}

static inline uint64_t hash_text(uint64_t hash, const char *text) {
    return hash_bytes(hash, text, strlen(text));
}

/* The next number of the sequence that *state, any value at first, stands in. */
static inline uint64_t hash_random(uint64_t *state) {
    *state += 0xa0761d6478bd642fU;
    return hash_mix(hash_mix(0, *state), *state);
}

#endif
