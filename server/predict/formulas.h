/* Works out a workload's own metrics from predicted figures, as a run does from simulated ones, so that they agree. */
#pragma once

#include "server/predict/regression.h"
#include "server/sweeps/study.h"

/* `figures` has one for each column. A metric keeps its estimate if its expression needs what only a run has: an output
 * buffer, a phase, or the choice that is "best". */
void formulas_apply(const struct study *study, struct catalog *catalog, const struct design *design, size_t workload,
                    struct regression_estimate *figures);
