/* The clock at which a launch, run back to back, fits under the power cap.
 *
 * The engine clock reaches the simulation only through the memory side, whose nanoseconds become more or fewer cycles.
 * So the clock is steered while the launch runs: a short first stretch is the probe, and each longer stretch corrects
 * it. At the end, the counts are carried the last few per cent to the clock that fits the whole launch. */
#pragma once

#include "sim/timing/counters.h"

/* Fails with ERR_INVALID where no clock could meet the cap. */
bool governor_check(const struct config *config, struct error *err);

/* Fails with ERR_FAILED where the counted work passes the cap even at the lowest clock. */
bool governor_check_fit(const struct counters *c, const struct config *config, struct error *err);

/* The highest clock at which the counted work fits, or else the lowest. With no cap, the configuration's. */
double governor_solve(const struct counters *c, const struct config *config);
/* The one clock at which launches and waits fit that take turns too quickly for it to follow them. They use `other_j`
 * besides. */
double governor_solve_together(const struct counters *each, size_t count, double other_j, const struct config *config);
/* The same from the counts of a launch that is under way. */
double governor_steer(const struct counters *so_far, const struct config *config);

/* Warns where the cap has pushed the clock below any at which real chips work. */
void governor_warn(const struct config *config, struct result *result);

/* An estimate of the counts at another clock. It is good for small steps. A wait, which has no instructions, keeps its
 * time. */
struct counters governor_project(const struct counters *c, const struct config *config, double clock_mhz);

/* Whether the counts were taken too far from that clock for the estimate, so that the launch must run again. */
bool governor_too_far(const struct counters *c, const struct config *config, double clock_mhz);

/* An estimate of the share of the time that would be saved if the cap did not hold the clock down. */
double governor_cap_cost(const struct counters *c, const struct config *config);

/* The power that the clock is steered to; 0 if it is pinned. */
double governor_limit_w(const struct config *config);
