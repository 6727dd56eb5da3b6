/* The grid sampler: every point of the space in turn, the last axis moving fastest. */
#pragma once

#include "schema/service/sweep.h"

struct design grid_design(const struct sweep *sweep, int64_t number);
