/* Which trial of the baseline a trial is measured against: the last one that is not after it.
 *
 * The baseline is a sweep's first trial. It comes again at the head of each draw of the guesses, and in exact mode at
 * the head of the reruns that "refine" makes. A sweep that was stored without that rerun has the first trial
 * throughout. */
#pragma once

#include "server/sweeps/goals/result_table.h"

/* Of a table that starts with the baseline. */
size_t baseline_of_trial(const struct sweep *sweep, const struct result_table *table, size_t trial);
