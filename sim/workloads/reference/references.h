/* The functions that references.def names. Each fills `result`, which starts as zeros. */
#pragma once

#include "sim/workloads/reference/inputs.h"

#define REFERENCE(name, function) void reference_##function(struct inputs *in, double *result);
#include "sim/workloads/reference/references.def"
#undef REFERENCE
