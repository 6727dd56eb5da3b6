// The GEMM's builds for a few tokens against a model's weights.
//
// Four wavefronts share out k, and so keep enough loads in flight with one workgroup on a CU. The tiles are wider than
// the other skinny ones, so that A is read from the L2 less often.
#include "sim/workloads/gemm-kernels.hpp"

#define TILES(KIND, type)                                                                                              \
    KIND(type, 16x32, 16, 32, 1, 1, 4)                                                                                 \
    KIND(type, 32x32, 32, 32, 1, 1, 4) KIND(type, 64x32, 64, 32, 1, 1, 4) KIND(type, 64x64x4, 64, 64, 1, 1, 4)
#define GEMM_KERNELS(KIND, type) TILES(KIND, type) TILES(SPLIT_GEMM_KERNEL, type)

#if !defined(__gfx906__) && !defined(__gfx908__)
GEMM_KERNELS(GEMM_KERNEL, f16)
GEMM_KERNELS(GEMM_KERNEL, bf16)
GEMM_KERNELS(GEMM_KERNEL, i8)
TILES(GEMM_KERNEL, i8_f16)
FROM_CDNA3(GEMM_KERNELS(GEMM_KERNEL, f8))
WITH_SCALES(GEMM_KERNELS(SCALED_GEMM_KERNEL, f4))
#endif
