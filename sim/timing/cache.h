/* The tags of a set-associative cache with LRU replacement. It holds no data and knows no time of its own.
 * Storage starts as zeros, which mean empty, so an untouched part of a large cache costs no memory. */
#pragma once

#include "sim/timing/ticks.h"

#include <stdbool.h>
#include <stddef.h>

/* Spreads lines over any number of buckets. Consecutive lines go round the buckets; if `hashed`, each lap starts at
 * a random one, so that a stride of a power of two does not crowd a few. */
struct spread {
    uint32_t buckets;
    bool hashed;
    uint64_t reciprocal;
};

struct spread spread_of(uint32_t buckets, bool hashed);

static inline uint32_t spread_bucket(const struct spread *spread, uint32_t line)
{
    const uint32_t lap = (uint32_t)((unsigned __int128)spread->reciprocal * ((uint64_t)line + 1) >> 64);
    uint32_t bucket = line - lap * spread->buckets;
    if (spread->hashed) {
        const uint32_t scrambled = lap * 0x9e3779b1U;
        bucket += (uint32_t)((uint64_t)((scrambled ^ scrambled >> 15) * 0x85ebca6bU) * spread->buckets >> 32);
    }
    return bucket >= spread->buckets ? bucket - spread->buckets : bucket;
}

enum cache_kind {
    CACHE_TAGS_ONLY, /* a power of two of sets, indexed by the low bits */
    CACHE_TIMED,     /* the same, and each line has a state byte and a ready time */
    CACHE_SHARED,    /* timed, with any number of sets and a hashed index */
};

struct cache {
    struct spread sets;
    uint32_t ways, padded_ways, set_bytes;
    uint8_t *storage; /* per set: tags, recencies, states, ready times */
    void *allocation;
};

/* Holds `lines`, rounded down to whole ways. False where the host lacks the memory. */
bool cache_init(struct cache *cache, uint64_t lines, uint32_t ways, enum cache_kind kind);
void cache_destroy(struct cache *cache);
void cache_clear(struct cache *cache);

#define NO_LINE UINT32_MAX

struct cache_slot {
    uint8_t *set;
    uint16_t way;
    bool hit;
    uint32_t evicted; /* after a miss: the line that was in the slot, or NO_LINE */
};

/* Makes the line the most recent of its set, in place of the oldest if it is absent. State and time stay as they were.
 */
struct cache_slot cache_touch(struct cache *cache, uint32_t line);

/* Looks without changing anything. */
struct cache_slot cache_peek(const struct cache *cache, uint32_t line);

static inline uint8_t *cache_set(const struct cache *cache, uint32_t line)
{
    return cache->storage + (size_t)spread_bucket(&cache->sets, line) * cache->set_bytes;
}

static inline uint8_t *cache_state(const struct cache *cache, struct cache_slot slot)
{
    return slot.set + cache->padded_ways * 5 + slot.way;
}

static inline ticks *cache_ready(const struct cache *cache, struct cache_slot slot)
{
    return (ticks *)(slot.set + cache->padded_ways * 6) + slot.way;
}

/* Calls `visit` for each line whose state has a bit of `mask`. */
void cache_visit(const struct cache *cache, uint8_t mask, void (*visit)(void *context, uint32_t line, uint8_t state),
                 void *context);
