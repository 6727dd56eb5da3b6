/* What others share of sim_run: the two steps by which sim/best.h spends little on a plan that is not the quickest, and
 * the run of one part. */
#pragma once

#include "sim/mfmasim.h"
#include "sim/run/cutoff.h"
#include "sim/run/subtotal.h"

/* As `outlooks_of`. The memo keeps the censuses for the run. */
struct outlook *run_outlooks(const struct config *config, const struct plan *plan, struct memo *memo);

/* As sim_run. Where the cutoff, which may be NULL, stops it, that has a time and `err` says nothing. */
bool run_with_cutoff(const struct config *config, const struct plan *plan, const struct sim_options *options,
                     struct cutoff *cutoff, struct result *result, struct error *err);

/* Runs a plan of steps as a part. The result gets its hazards, its verdict and its kernels' warnings alone.
 * Free it, and `timing->steps` if it is set, even after a failure. */
bool run_held(const struct config *config, const struct plan *plan, const struct sim_options *options,
              struct run_hold hold, struct result *result, struct run_timing *timing, struct error *err);
