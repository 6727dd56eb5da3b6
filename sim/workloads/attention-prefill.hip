// Attention for many queries that have a window, or keys and values of different widths.
#include "sim/workloads/prefill.hpp"

#define PREFILL_KERNEL(type, rows, dim, v_dim, keys)                                                                   \
    KERNEL(rows / wave_rows * wave_lanes)                                                                              \
    prefill_##type##_##rows##x##dim(PROBLEM_PARAMETERS, u32 v_head_dim, u32 window)                                    \
    {                                                                                                                  \
        Prefill<type, dim, v_dim, rows / wave_rows, keys, true>::run({PROBLEM_ARGUMENTS, v_head_dim, window});         \
    }

// A tile of few keys wastes little at a window's two edges.
#define PREFILL_KERNELS(type)                                                                                          \
    PREFILL_KERNEL(type, 128, 64, 64, 64)                                                                              \
    PREFILL_KERNEL(type, 128, 128, 128, 32) PREFILL_KERNEL(type, 128, 192, 128, 32)

PREFILL_KERNELS(f16)
WITH_MATRIX_CORES(PREFILL_KERNELS(bf16))
