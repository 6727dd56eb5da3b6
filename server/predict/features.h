/* The numbers by which a regression knows a design: each axis, each solved key, and two that follow from several keys.
 *
 * Those two are a CU's matrix rate, and the chip's matrix rate over its HBM bandwidth. A roofline's knee runs across
 * the axes, and along these. With them, 120 designs of a GEMM give about 0.6 of the error without. */
#pragma once

#include "server/predict/ruler.h"

/* Each axis comes first, in the sweep's order. */
size_t features_count(const struct sweep *sweep);
bool features_is_unordered(const struct sweep *sweep, const struct ruler *rulers, size_t feature);

/* `applies` says for each axis whether the workload has it, and `config` is the design's. */
void features_of(const struct sweep *sweep, const struct ruler *rulers, const bool *applies,
                 const struct axis_place *places, const struct config *config, double *features);
