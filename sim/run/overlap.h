/* Launches as work on a schedule, where streams overlap. */
#pragma once

#include "sim/run/subtotal.h"
#include "sim/schedule.h"

/* What a launch that gave these counts asks of the chip. */
struct sim_work overlap_work_of(const struct launch *launch, const struct counters *counters,
                                const struct config *config);

/* Gives the steps of a device that has finished, and how they overlap. Free `timing->steps` even after a failure. */
bool overlap_time_steps(const struct device *device, struct run_timing *timing, struct error *err);
