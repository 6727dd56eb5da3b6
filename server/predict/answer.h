/* The figures of one design on one workload: those of a stored result if there is one, and else predicted ones. */
#pragma once

#include "server/predict/model.h"
#include "server/predict/question.h"

struct answering {
    struct store *store;
    const struct question *question;
    const struct sweep_model *model;
    const char *const *private; /* the labels of workloads that the user may not read */
    double *values, *errors;    /* a column after the other, with a cell for each workload; NaN and 0 at the start */
};

/* Fills in the workload's cells, and adds the members of a PredictedWorkload but for its figures to `json`. A design
 * that gets no figures is no failure: it gets a reason. */
bool answer_workload(const struct answering *answering, size_t workload, cJSON *json, struct error *err);
