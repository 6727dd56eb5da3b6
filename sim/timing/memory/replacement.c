#include "sim/timing/memory/cache.h"

#include <math.h>

enum { FIXED_POINT_STEPS = 64 };

enum { PREDICTED_NEVER, PREDICTED_LATE, PREDICTED_SOON = 3 };

/* How many lines the set has taken in. It follows the predictions. */
static uint32_t *fills_of(const struct cache *cache, uint8_t *set)
{
    return (uint32_t *)(cache_prediction(cache, (struct cache_slot){.set = set}) + cache->padded_ways);
}

/* The lowest goes first. Random replacement goes round the set from the way that it has `drawn`. */
LANE_INLINE unsigned rank_of(const struct cache *cache, struct cache_slot slot, unsigned drawn)
{
    const unsigned place = cache->replacement == REPLACE_RRIP ? (unsigned)*cache_recency(cache, slot)
                                                              : slot.way - drawn + (slot.way < drawn ? cache->ways : 0);
    return cache_holds_line(slot) ? (1U + *cache_prediction(cache, slot)) << 16 | place << 8 | slot.way : slot.way;
}

/* The first in rank that is ready, or else the first of all; or -1 if that depends on a time that is not yet known. */
static int choose_victim(const struct cache *cache, uint8_t *set, uint32_t line, ticks now)
{
    const unsigned drawn = (unsigned)((mix_pair(*fills_of(cache, set), line) >> 32) * cache->ways >> 32);
    unsigned first = UINT_MAX, first_ready = UINT_MAX, first_unknown = UINT_MAX;
    for (struct cache_slot slot = {.set = set}; slot.way < cache->ways; slot.way++) {
        const unsigned rank = rank_of(cache, slot, drawn);
        const ticks ready = now == NEVER ? 0 : *cache_ready(cache, slot);
        first = MIN(first, rank);
        first_ready = MIN(first_ready, ready <= now ? rank : UINT_MAX);
        first_unknown = MIN(first_unknown, ready >= TIME_UNKNOWN ? rank : UINT_MAX);
    }
    return first_unknown < first_ready ? -1 : (int)((first_ready < UINT_MAX ? first_ready : first) & UINT8_MAX);
}

static void lower_predictions(const struct cache *cache, uint8_t *set, uint8_t by)
{
    uint8_t *predictions = cache_prediction(cache, (struct cache_slot){.set = set});
    for (unsigned way = 0; by && way < cache->ways; way++)
        predictions[way] -= MIN(predictions[way], by);
}

struct cache_slot cache_claim_predicted(const struct cache *cache, uint8_t *set, uint32_t line, ticks now, bool renews)
{
    const bool is_rrip = cache->replacement == REPLACE_RRIP;
    const int found = ways_find(set, cache->padded_ways, line + 1),
              way = found >= 0 ? found : choose_victim(cache, set, line, now);
    if (way < 0)
        return (struct cache_slot){0};
    struct cache_slot slot = {set, (uint16_t)way, found >= 0, line};
    uint8_t *prediction = cache_prediction(cache, slot);
    if (!slot.hit) {
        slot.evicted = cache_line(slot);
        if (is_rrip && cache_holds_line(slot))
            lower_predictions(cache, set, *prediction);
        *prediction = PREDICTED_NEVER;
        ways_set_tag(set, slot.way, line + 1);
        ++*fills_of(cache, set);
    }
    if (renews) {
        *prediction = is_rrip && slot.hit ? PREDICTED_SOON : PREDICTED_LATE;
        ways_renew(cache_recency(cache, (struct cache_slot){.set = set}), cache->padded_ways, slot.way,
                   *cache_recency(cache, slot), (int8_t)(cache->ways - 1));
    }
    return slot;
}

/* Evicting by age, a set loses all its lines as soon as it has one too many. At random, a line outlives each miss of
 * its set with 1 - 1 / ways. */
double replacement_kept_of_cycle(enum replacement replacement, double ways, double load)
{
    double kept = 0;
    if (load <= 1)
        return 1;
    switch (replacement) {
    case REPLACE_LRU:
    case REPLACE_RRIP: return fmax(1 - (load - 1) * (ways + 1) / load, 0);
    case REPLACE_RANDOM:
        for (int i = 0; i < FIXED_POINT_STEPS; i++)
            kept = exp(-(1 - kept) * load);
    }
    return kept;
}
