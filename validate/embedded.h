/* The files of validate/workloads, served as sim_builtin_at and sim_builtin_assets serve the built-in ones. */
#pragma once

#include "sim/mfmasim.h"

bool embedded_workload_at(size_t index, struct sim_builtin *workload);

extern const struct asset_source embedded_assets;
