/* How much of an objective's variation each dimension accounts for. */
#pragma once

#include "server/search/scores.h"
#include "server/search/space.h"

/* Fills `shares` with one for each dimension, then one for their interactions. They sum to 1. False if fewer than two
 * designs have results, or the objective does not vary. `levels` has what sheet_levels gives for each dimension. */
bool importance_of(const struct space *space, uint16_t *const *levels, const struct scores *scores, size_t objective,
                   double shares[SWEEP_AXES_MAX + 1]);
