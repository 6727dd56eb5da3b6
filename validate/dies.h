/* The silicon of real GPUs, beside the model's estimate. That needs no simulation. */
#pragma once

#include "base/json.h"

/* A list: each GPU's `measured` and `simulated` mm2, `error_percent`, `source`, and whether it is `held_out`. */
cJSON *dies_compare(struct error *err);
