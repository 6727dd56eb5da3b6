/* What a server and its workers need to run the cases as ordinary jobs. The files of validate/workloads are built into
 * the program but not listed; a job names one as "validate:NAME". */
#pragma once

#include "sim/mfmasim.h"

/* What a job calls the workload of a case. Free with g_free. */
char *case_workload_id(const char *workload);

/* Finds the file that such an id names, unless it is a built-in's. */
bool case_workload_find(const char *id, struct sim_builtin *found);

/* The code of the built-in workloads, and of those files. */
extern const struct asset_source program_assets;
