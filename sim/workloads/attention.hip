// Attention over 16-bit keys and values of one width, up to 128, and the kernels that combine any attention's splits.
// The build links the other attention-*.hip to these.
#include "sim/workloads/prefill.hpp"

#define ATTENTION_KERNEL(type, rows, dim, keys)                                                                        \
    KERNEL(rows / wave_rows * wave_lanes) attention_##type##_##rows##x##dim(PROBLEM_PARAMETERS)                        \
    {                                                                                                                  \
        Prefill<type, dim, dim, rows / wave_rows, keys, false>::run({PROBLEM_ARGUMENTS, head_dim, 0});                 \
    }

#define ATTENTION_KERNELS(type)                                                                                        \
    ATTENTION_KERNEL(type, 128, 128, 64)                                                                               \
    ATTENTION_KERNEL(type, 128, 64, 128)                                                                               \
    ATTENTION_KERNEL(type, 32, 128, 32)                                                                                \
    ATTENTION_KERNEL(type, 32, 64, 64) COMBINE_KERNEL(type, 1) COMBINE_KERNEL(type, 8)

ATTENTION_KERNELS(f16)
WITH_MATRIX_CORES(ATTENTION_KERNELS(bf16))
// It has twice the keys in LDS, and each is staged for twice the rows.
FROM_CDNA3(ATTENTION_KERNEL(f16, 256, 128, 128) ATTENTION_KERNEL(bf16, 256, 128, 128))
