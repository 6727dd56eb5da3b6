/* Reads a result off a device that has finished. */
#pragma once

#include "sim/run/subtotal.h"

/* The figures of a launch that gave these counts. */
struct figures report_launch(const struct launch *launch, const struct counters *counters, const struct config *config);

/* Fills in the figures of each launch, and of each collective unless that is NULL, and gives their sum. */
struct subtotal report_steps(const struct plan *plan, const struct run_timing *timing, const struct config *config,
                             struct figures *launches, struct figures *collectives);

/* The figures of the whole, and the warnings about the workload and the design. */
void report_total(const struct plan *plan, const struct subtotal *subtotal, const struct config *config,
                  struct result *result);

/* Both of those. */
void report_figures(const struct device *device, const struct run_timing *timing, struct result *result);

void report_kernel_warnings(const struct device *device, struct result *result);

/* The output buffers, and those that `keep` marks unless it is NULL. */
bool report_buffers(const struct device *device, const bool *keep, struct result *result, struct error *err);
