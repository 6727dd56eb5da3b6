/* Block-scaled matrices, in the layout that the GEMM takes. */
#pragma once

#include "sim/workloads/reference/inputs.h"

enum { BLOCK_ITEMS = 32 }; /* that share a scale */

/* A row's scales for each 128 elements lie together, and then come the next row's. */
static inline uint64_t blocks_scale_index(uint64_t rows, uint64_t row, uint64_t block)
{
    return (block / 4 * rows + row) * 4 + block % 4;
}

/* Rows are padded to a multiple of 256 elements. */
static inline uint64_t blocks_scale_count(uint64_t rows, uint64_t length)
{
    return rows * 8 * ((length + 255) / 256);
}

/* What the buffers out_scales and out must hold for `values`, a matrix of `rows` x `width`, as FP4. */
void blocks_scale(struct inputs *in, const double *values, double *scales);
void blocks_pack(struct inputs *in, const double *values, double *bytes);
