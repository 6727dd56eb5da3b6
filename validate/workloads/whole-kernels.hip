// The micro-benchmarks that the Akita project timed on an MI300X, written from a description of each.
#include "warm-up.hpp"

KERNEL empty()
{
}

KERNEL cache_bandwidth(const four_floats *__restrict data, float *__restrict totals, int window, int passes)
{
    const four_floats *mine = data + blockIdx.x * window;
    four_floats sum = 0;
    for (int pass = 0; pass < passes; pass++)
        for (int i = threadIdx.x; i < window; i += blockDim.x)
            sum += mine[i];
    totals[global_id()] = sum.x + sum.y + sum.z + sum.w;
}

KERNEL mixbench(float *data, int n, int fmas)
{
    const int i = global_id();
    if (i >= n)
        return;
    float value = data[i];
#pragma nounroll
    for (int trip = 0; trip < fmas; trip++)
        value = value * 0.999f + 0.5f;
    data[i] = value;
}

KERNEL shared_memory(float *__restrict totals, int iterations)
{
    constexpr int size = 12288;
    __shared__ float shared[size];
    for (int i = threadIdx.x; i < size; i += blockDim.x)
        shared[i] = i;
    __syncthreads();
    float sum = 0;
    for (int iteration = 0; iteration < iterations; iteration++)
        for (int i = threadIdx.x; i < size; i += blockDim.x) {
            sum += shared[i];
            shared[i] = sum;
        }
    totals[threadIdx.x] = sum;
}

template <typename T> DEVICE void fma_loop(T *__restrict totals, int fmas)
{
    const T factor = T(0.999), term = T(0.001);
    T a = threadIdx.x, b = a + 1, c = a + 2, d = a + 3;
#pragma nounroll
    for (int done = 0; done < fmas; done += 4) {
        a = a * factor + term;
        b = b * factor + term;
        c = c * factor + term;
        d = d * factor + term;
    }
    totals[threadIdx.x] = a + b + c + d;
}

KERNEL fma_f32(float *__restrict totals, int fmas)
{
    fma_loop(totals, fmas);
}

KERNEL fma_f64(double *__restrict totals, int fmas)
{
    fma_loop(totals, fmas);
}

KERNEL atomics(int *__restrict counter, int adds)
{
    for (int i = 0; i < adds; i++)
        atomicAdd(counter, 1);
}
