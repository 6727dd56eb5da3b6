// What the benchmarks' kernels share, beyond plain HIP.
#pragma once

#define KERNEL extern "C" __global__ void
#define DEVICE __device__ __forceinline__

using two_floats = float __attribute__((ext_vector_type(2)));
using four_floats = float __attribute__((ext_vector_type(4)));

DEVICE unsigned global_id()
{
    return blockIdx.x * blockDim.x + threadIdx.x;
}

// Makes the compiler produce a value that nothing stores.
template <typename T> DEVICE void keep(T value)
{
    asm volatile("" : : "v"(value));
}
