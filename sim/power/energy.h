/* Energy: events times their energies, plus static power. What runs on the engine's supply scales with the square of
 * its voltage, which rises with the clock; the memory side has a supply of its own. Temperature is left out. */
#pragma once

#include "sim/timing/counters.h"

/* Of the counted work, over its whole time, at the mean clock that the counts show. */
struct energy energy_of(const struct counters *c, const struct config *config);

double energy_total_j(const struct energy *energy);

/* With nothing running, at the lowest voltage. */
double energy_idle_w(const struct config *config);
