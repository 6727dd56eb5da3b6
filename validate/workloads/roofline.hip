// gpu-roofline of Dominik Ernst's gpu-benches, written from a description: a stream with some FMAs on each element.
#include "kernel.hpp"

constexpr unsigned block = 256;

// The two chains share packed instructions: the measured 96 TFLOPS at 1,401 MHz is out of reach without them.
template <int fmas> DEVICE void roofline(const float *__restrict a, const float *__restrict b, unsigned pairs)
{
    const unsigned start = blockIdx.x * block * pairs + threadIdx.x;
    two_floats sum = 0;
#pragma nounroll
    for (unsigned pair = 0; pair < pairs; pair += 2) {
        const unsigned i = start + pair * block;
        const two_floats x = {a[i], a[i + block]}, y = {b[i], b[i + block]};
        two_floats value = x - y;
#pragma unroll
        for (int trip = 0; trip < fmas; trip++)
            value = value * x + y;
        sum += value;
    }
    keep(sum);
}

#define ROOFLINE_KERNEL(fmas)                                                                                          \
    KERNEL roofline_##fmas(const float *__restrict a, const float *__restrict b, unsigned pairs)                       \
    {                                                                                                                  \
        roofline<fmas>(a, b, pairs);                                                                                   \
    }

ROOFLINE_KERNEL(0)
ROOFLINE_KERNEL(12)
ROOFLINE_KERNEL(32)
ROOFLINE_KERNEL(60)
ROOFLINE_KERNEL(126)
ROOFLINE_KERNEL(296)
ROOFLINE_KERNEL(1012)
