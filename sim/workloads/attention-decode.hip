// Attention for few queries, for wide heads, and over an 8-bit or latent cache.
#include "sim/workloads/decode.hpp"

// Where LDS allows one wavefront on a SIMD, the compiler claims over half of its registers, whatever the kernel uses.
// So the kernels that need no more than half say that their workgroups may be twice as large. On gfx908 that would
// leave them a quarter, and the rest only for sums.
#if defined(__gfx908__)
inline constexpr u32 most_shared_sums = 0;
#else
inline constexpr u32 most_shared_sums = 32 * 512;
#endif

#define DECODE_KERNEL(name, type, cache, rows, dim, v_dim, latent)                                                     \
    KERNEL((rows * v_dim > most_shared_sums ? 1 : 2) * decode_waves * wave_lanes)                                      \
    name##_##type##_##cache##_##rows##x##dim(PROBLEM_PARAMETERS, u32 v_head_dim, u32 window, u32 group, u32 per_group, \
                                             u32 split_keys)                                                           \
    {                                                                                                                  \
        Decode<type, cache, rows, dim, v_dim, latent>::run({PROBLEM_ARGUMENTS, v_head_dim, window},                    \
                                                           {group, per_group, split_keys});                            \
    }

#define DECODE_KERNELS(type, cache)                                                                                    \
    DECODE_KERNEL(decode, type, cache, 16, 64, 64, false)                                                              \
    DECODE_KERNEL(decode, type, cache, 16, 128, 128, false)                                                            \
    DECODE_KERNEL(decode, type, cache, 16, 256, 256, false)                                                            \
    DECODE_KERNEL(decode, type, cache, 16, 576, 256, false)                                                            \
    DECODE_KERNEL(latent, type, cache, 16, 576, 512, true)                                                             \
    DECODE_KERNEL(latent, type, cache, 32, 576, 512, true)                                                             \
    FROM_CDNA3(DECODE_KERNEL(latent, type, cache, 64, 576, 512, true))

#define KERNELS(type)                                                                                                  \
    DECODE_KERNELS(type, type)                                                                                         \
    FROM_CDNA3(DECODE_KERNEL(decode, type, type, 64, 256, 256, false) DECODE_KERNELS(type, f8))

WITH_MATRIX_CORES(KERNELS(bf16) KERNELS(f16))
