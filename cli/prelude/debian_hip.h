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

/* Later HIP has these. Lanes run in step, so the mask only says whose votes count. */
#define __shfl_sync(mask, ...) __shfl(__VA_ARGS__)
#define __shfl_up_sync(mask, ...) __shfl_up(__VA_ARGS__)
#define __shfl_down_sync(mask, ...) __shfl_down(__VA_ARGS__)
#define __shfl_xor_sync(mask, ...) __shfl_xor(__VA_ARGS__)
#define __ballot_sync(mask, predicate) (__ballot(predicate) & (mask))
#define __any_sync(mask, predicate) (__ballot_sync(mask, predicate) != 0)
#define __all_sync(mask, predicate) (__ballot_sync(mask, !(predicate)) == 0)
#define __activemask() __ballot(1)

/* The library's grid barrier uses GDS, which is not simulated. Like later ROCm's on gfx942, this one counts in memory.
 * The last workgroup to arrive clears the count and starts the next round. */
extern "C" __device__ inline void __ockl_grid_sync()
{
    static __device__ unsigned arrived, round;
    __threadfence();
    __syncthreads();
    if (!(threadIdx.x | threadIdx.y | threadIdx.z)) {
        const unsigned own_round = __hip_atomic_load(&round, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_AGENT);
        const unsigned last = gridDim.x * gridDim.y * gridDim.z - 1;
        if (atomicInc(&arrived, last) == last)
            __hip_atomic_fetch_add(&round, 1, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_AGENT);
        while (__hip_atomic_load(&round, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_AGENT) == own_round)
            __builtin_amdgcn_s_sleep(1);
    }
    __syncthreads();
}

#endif
