/* The rows of a sweep that a prediction learns from: up to PLACES_MAX different designs for each workload, drawn at
 * random. They are all in the sweep's own mode, so the reruns of "refine" are not among them. */
#pragma once

#include "server/predict/ruler.h"
#include "server/sweeps/search/covariance.h"
#include "server/sweeps/view.h"

struct row_sample {
    bool applies[SWEEP_AXES_MAX]; /* the workload has the axis */
    struct places done;           /* the features of designs with results */
    double *cells;                /* theirs: PLACES_MAX for each column */
    struct places tried;       /* the features of designs that ran or failed, but not of those that cannot be built */
    double failed[PLACES_MAX]; /* 1 or 0 for each of those */
};

/* Reads three columns of all rows, and at most a few thousand whole rows of each workload. */
struct row_sampler *row_sampler_new(struct view *view, const struct ruler *rulers);
void row_sampler_free(struct row_sampler *sampler);

struct row_sample *row_sample_new(const struct row_sampler *sampler, size_t workload);
void row_sample_free(struct row_sample *sample);

/* The baseline's cells, a column after the other with one for each workload. NaN if the sweep has not run it. Free with
 * g_free. */
double *row_sampler_baseline(const struct row_sampler *sampler);
