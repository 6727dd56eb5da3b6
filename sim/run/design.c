/* Offers callers the check that every run starts with. */
#include "sim/design.h"

#include "sim/run/run.h"

bool sim_check_design(const struct config *config, struct error *err)
{
    return run_check_design(config, err);
}
