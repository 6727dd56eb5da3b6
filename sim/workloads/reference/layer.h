/* The transformer layer, a buffer at a time. Each is worked out from what the device left in the buffers before it. So
 * rounding errors do not add up, each tolerance is that of one step, and a failure names the launch. */
#pragma once

#include "sim/workloads/reference/inputs.h"

#define LAYER_BUFFERS(X)                                                                                               \
    X(normed)                                                                                                          \
    X(qkv) X(q) X(k) X(v) X(attended) X(quantised) X(projected) X(residual) X(renormed) X(up) X(active) X(down) X(y)

#define X(buffer) void reference_layer_##buffer(struct inputs *in, double *result);
LAYER_BUFFERS(X)
#undef X
