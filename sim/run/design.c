/* The checks that every run starts with. */
#include "sim/design.h"

#include "sim/power/governor.h"
#include "sim/power/package.h"
#include "sim/run/capacity.h"

bool sim_check_design(const struct config *config, struct error *err)
{
    return config_check(config, err) && package_check(config, err) && governor_check(config, err);
}

bool sim_check_capacity(const struct config *config, const struct plan *plan, struct error *err)
{
    return capacity_check(plan_memory_bytes(plan), plan, config, err);
}
