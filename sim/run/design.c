/* Offers callers the checks that every run starts with. */
#include "sim/design.h"

#include "sim/run/capacity.h"
#include "sim/run/run.h"

bool sim_check_design(const struct config *config, struct error *err)
{
    return run_check_design(config, err);
}

bool sim_check_capacity(const struct config *config, const struct plan *plan, struct error *err)
{
    return capacity_check(plan_memory_bytes(plan), plan, config, err);
}
