/* Mends Debian 12's HIP 5.2 headers, which expect what clang has since dropped. It is included before the source. */
#ifdef __HIP__

#define __AMDGCN_WAVEFRONT_SIZE 64

/* These two name intrinsics that are gone. */
#define atomicInc mfmasim_replaced_atomic_inc
#define atomicDec mfmasim_replaced_atomic_dec
#include <hip/hip_runtime.h>
#undef atomicInc
#undef atomicDec

__device__ inline unsigned atomicInc(unsigned *address, unsigned limit)
{
    return __builtin_amdgcn_atomic_inc32(address, limit, __ATOMIC_RELAXED, "agent");
}

__device__ inline unsigned atomicDec(unsigned *address, unsigned limit)
{
    return __builtin_amdgcn_atomic_dec32(address, limit, __ATOMIC_RELAXED, "agent");
}

/* hip_fp16.h calls these, which clang's own headers used to define. */
__device__ inline _Float16 __llvm_amdgcn_rcp_f16(_Float16 x)
{
    return __builtin_amdgcn_rcph(x);
}

__device__ inline __2f16 __llvm_amdgcn_rcp_2f16(__2f16 x)
{
    return {__llvm_amdgcn_rcp_f16(x.x), __llvm_amdgcn_rcp_f16(x.y)};
}

#endif
