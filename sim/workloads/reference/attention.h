/* Attention, for the workload of that name and for the layer that holds it. */
#pragma once

#include "sim/workloads/reference/inputs.h"

/* Reads the buffers q, k and v through `open`. `seq` names the number of queries in a sequence. */
void reference_attention(struct inputs *in, input_opener open, const char *seq, bool causal, double *out);
