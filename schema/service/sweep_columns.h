/* The columns of a sweep's results. The CSV header, the terminal's table and the dashboard all follow this one list. */
#pragma once

#include "schema/service/sweep.h"

#define STALL_PREFIX "stall."
#define SORT_BY_FINISH "finished"

/* Refuses a workload with a metric that could not have a column of its own. */
bool sweep_check_metric_names(const struct workload *workload, struct error *err);

/* An array of {"name", "kind", "unit", "main"}. The kinds are "job", "axis", "metric" and "stall"; a short table shows
 * the main columns. `workloads` are the sweep's. */
cJSON *sweep_columns(const struct sweep *sweep, const struct workload *const *workloads);

/* What a result adds to its row: a flat object of its metrics, stall shares, bottleneck, warnings, mode and model. */
cJSON *sweep_figures(const cJSON *result);
