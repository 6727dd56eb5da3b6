/* The values at which a slider for an axis may stop: the listed ones, the baseline's, and round ones between them. */
#pragma once

#include "server/predict/question.h"

/* A list of the API's WhatIfAxis. */
cJSON *stops_of_axes(const struct question *question);
