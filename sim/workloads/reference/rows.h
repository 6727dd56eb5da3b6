/* What happens to a model's rows between its products, for the workloads that do one such step and for the layer. */
#pragma once

#include "sim/workloads/reference/inputs.h"

/* Divides each row of `width` by its root mean square, and multiplies by the buffer `gain`. */
void reference_normalise(struct inputs *in, const char *gain, uint64_t width, double *values, uint64_t count);

double reference_silu(double x);

/* A GEMM's input counts in steps of 1 / `one`. Only i8's values come near the limit. */
void reference_count_in_steps(struct inputs *in, double *values);
