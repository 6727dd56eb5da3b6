/* Where the time of a workload of parts goes: by part, by kind of part, and by phase. */
#pragma once

#include "base/json.h"
#include "schema/result/result.h"

struct part_sum {
    double time_us, energy_j;
    double spared_j;                   /* of that, on the average GPU, where this one has more work than the others */
    double bound_us[BOTTLENECK_COUNT]; /* the time of the steps that each one limits */
};

/* Over all the times that it runs. */
struct part_result {
    struct part_sum sum;
    const struct plan *plan;  /* borrowed: the candidate's that ran, or NULL for a wait */
    struct figures *launches; /* one per launch of that */
};

/* Of a phase's parts of that kind, or with NULL of all its parts. */
struct part_sum parts_sum(const struct result *result, const struct plan *plan, size_t phase, const char *kind);

/* The kinds of a phase's parts, the one with the most time first. The plan owns the names; free the list with g_free.
 */
const char **parts_kinds(const struct result *result, const struct plan *plan, size_t phase);

/* Adds "parts" and "phases" to a result that has any, and their launches to its "launches". */
void parts_add_to_json(cJSON *json, const struct result *result, const struct plan *plan);
