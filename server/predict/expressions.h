/* Works out a sweep's "let", objectives and constraints from predicted figures, as it does from simulated ones. */
#pragma once

#include "server/sweeps/study.h"

/* Each has a column after the other, with a cell for each workload. */
struct predicted_cells {
    const double *baseline;
    double *values, *errors;
};

/* Fills in the cells of names of "let" and of objectives, and adds to `unmet` each constraint that the figures fail. */
void expressions_predict(const struct study *study, struct predicted_cells cells, cJSON *unmet);
