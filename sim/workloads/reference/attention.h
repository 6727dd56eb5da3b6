/* Attention and the rotation before it, for the workloads that are one of them and for the layer that holds both. */
#pragma once

#include "sim/workloads/reference/inputs.h"

/* Reads the buffers q, k and v through `open`. `seq` names the number of queries in a sequence. */
void reference_attention(struct inputs *in, input_opener open, const char *seq, bool causal, double *out);

enum head_kind { HEAD_QUERY, HEAD_KEY, HEAD_VALUE };

/* The buffer q, or the cache k or v with the new tokens at its end. `rows` names the projection's output, which is read
 * through `open` and multiplied by `scale`. */
void reference_rope(struct inputs *in, input_opener open, const char *rows, double scale, enum head_kind kind,
                    double *result);
