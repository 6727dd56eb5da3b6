/* What may change about a sweep once it is submitted. */
#pragma once

#include "schema/service/limit.h"

struct sweep_change {
    bool sets_priority;
    int64_t priority;
    int64_t cpu_us_max;
};

bool sweep_change_read(const cJSON *json, struct sweep_change *change, struct error *err);
