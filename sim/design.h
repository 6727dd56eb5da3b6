/* What can be said of a design without loading any code. */
#pragma once

#include "schema/config.h"
#include "schema/plan.h"

/* Fails as every run on the design would: its keys disagree, it cannot be built, or no clock meets its power cap. */
bool sim_check_design(const struct config *config, struct error *err);

/* Fails as every run of the plan would, if the memory that it states is more than the design has. */
bool sim_check_capacity(const struct config *config, const struct plan *plan, struct error *err);
