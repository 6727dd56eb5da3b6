/* Whether a workload fits in the device's memory. */
#pragma once

#include "sim/run/device.h"

/* What the buffers, the device variables and the scratch memory take together. A capture does not say when its program
 * freed a buffer, so there each counts from its first use to its last, and the fullest moment decides. */
double capacity_used_bytes(const struct device *device);

/* Fails with ERR_FAILED, and gives both sizes. */
bool capacity_check(double used_bytes, const struct plan *plan, const struct config *config, struct error *err);
