/* What a sweep's rows say as a whole, as the API gives it. Both return NULL on error. */
#pragma once

#include "server/sweeps/study.h"

/* How many designs are feasible and on the front, each axis's importance, and the hypervolume as designs were run.
 * Unless `where` is NULL, it is all of the designs that have a row for which that holds. */
cJSON *analysis_of(struct store *store, const struct study *study, const char *where, struct error *err);

/* The unchanged GPU's area, and its figures on each workload where the store has them, as the user may see them. */
cJSON *baseline_of(struct store *store, int64_t user, const struct study *study, enum mode mode, struct error *err);
