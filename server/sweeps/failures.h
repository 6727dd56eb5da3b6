/* The jobs of a sweep that are sure to fail, for reasons that take neither code nor a simulation to find. */
#pragma once

#include "server/sweeps/search/survey.h"
#include "server/sweeps/study.h"

/* Whether that is so of one job. A NULL design is the baseline. */
bool failure_is_sure(const struct study *study, struct catalog *catalog, const struct design *design, size_t workload);

/* Adds a line to the study's warnings for each kind of failure. The counts are scaled up from the designs that
 * there is time for, until a deadline on the monotonic clock. */
void failures_warn(const struct study *study, struct catalog *catalog, const struct survey *survey,
                   int64_t deadline_us);
