/* Which line of a set gives way, where that is not simply the least recently used.
 *
 * Beside its recency, each line has a prediction: how soon it is expected to be used again, from 0 for never. An empty
 * way goes first. After those, the victim is a line with the lowest prediction.
 *
 * RRIP is the static re-reference interval prediction of Jaleel et al. (ISCA 2010), with two bits. A line enters with 1
 * and a hit gives it 3. A miss lowers all of the set's predictions by the victim's. Of equals, the oldest goes.
 *
 * Under random replacement every line has 1. Each set draws its own numbers, so no set's choice depends on another's.
 *
 * Under both, a line that a non-temporal access brings in has 0, and such a hit changes nothing. */
#pragma once

#include "schema/config.h"

#include <glib.h>

/* In the order of the keys' choices. */
enum replacement { REPLACE_LRU, REPLACE_RANDOM, REPLACE_RRIP };

/* How many times a cache's size must pass through it to leave no trace of what it held. RRIP lowers a prediction once
 * a turn at least. Random replacement leaves e^-4 of the lines, which is 2%. */
static inline unsigned replacement_turns(int64_t replacement)
{
    return replacement == REPLACE_RANDOM ? 4 : replacement == REPLACE_RRIP ? 3 : 1;
}

/* The same for the L2s and the MALL together. */
static inline unsigned replacement_turns_of(const struct config *config)
{
    return MAX(replacement_turns(config->l2_replacement),
               config->mall_size ? replacement_turns(config->mall_replacement) : 1);
}

/* The share of its lines that a cache still has when a cycle through `load` times its size comes round. */
double replacement_kept_of_cycle(enum replacement replacement, double ways, double load);
