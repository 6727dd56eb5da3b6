/* The jobs of a sweep that are sure to fail, for reasons that take neither code nor a simulation to find. */
#pragma once

#include "server/sweeps/search/survey.h"
#include "server/sweeps/study.h"

/* Whether that is so of one job. A NULL design is the baseline. */
bool failure_is_sure(const struct study *study, struct catalog *catalog, const struct design *design, size_t workload);

struct failure_counts *failure_counts_new(const struct study *study, struct catalog *catalog);
void failure_counts_free(struct failure_counts *counts);

/* Counts a design. `fails` gets, for each workload, whether its job is sure to fail. */
void failures_count(struct failure_counts *counts, const struct design *design, bool *fails);

/* Adds a line to the study's warnings for each kind of failure. Unless all of the survey's designs were counted, the
 * numbers are scaled up. */
void failures_warn(const struct failure_counts *counts, const struct survey *survey, bool saw_all);
