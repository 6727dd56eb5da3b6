/* What-ifs: the figures of any design in a sweep's space, from a model that is learned on the sweep's results. */
#pragma once

#include "server/predict/model.h"

struct predicting {
    struct model_shelf *shelf;
    struct store *store;
    int64_t user;
    struct study *study; /* good for nothing else afterwards */
};

/* The API's Prediction. NULL on error. */
cJSON *predict_design(const struct predicting *predicting, const struct settings *set, struct error *err);

/* The API's WhatIfAxes. It has the model learned, so that the first prediction need not wait. NULL on error. */
cJSON *predict_axes(const struct predicting *predicting, struct error *err);
