// The GEMM's builds for a chip with more LDS and twice the registers.
//
// Sixteen wavefronts of 256 registers fit on no GPU that the compiler knows. So it builds these kernels for eight, and
// sim/build.mk raises their limit of threads afterwards.
#define WORKGROUPS_PASS_THEIR_LIMIT
#include "sim/workloads/gemm-kernels.hpp"

#define LARGE_TILE(KIND, type) KIND(type, 512x256, 512, 256, 4, 4, 1)

LARGE_TILE(GEMM_KERNEL, f16)
LARGE_TILE(GEMM_KERNEL, bf16)
LARGE_TILE(GEMM_KERNEL, f8)
WITH_SCALES(LARGE_TILE(SCALED_GEMM_KERNEL, f4))
