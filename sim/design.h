/* What can be said of a design without a workload. */
#pragma once

#include "schema/config.h"

/* Fails as every run on the design would: its keys disagree, it cannot be built, or no clock meets its power cap. */
bool sim_check_design(const struct config *config, struct error *err);
