// The STREAM operations on doubles, one element to a thread, with plain reading and writing besides.
#include "sim/workloads/device.hpp"

constexpr u32 block = 256;

#define STREAM_KERNEL(name, statement)                                                                                 \
    KERNEL(block)                                                                                                      \
    stream_##name([[maybe_unused]] const double *__restrict a, [[maybe_unused]] const double *__restrict b,            \
                  [[maybe_unused]] double *__restrict c, [[maybe_unused]] double scalar, u32 n)                        \
    {                                                                                                                  \
        const u32 i = group_id() * block + thread_id();                                                                \
        if (i < n)                                                                                                     \
            statement;                                                                                                 \
    }

STREAM_KERNEL(copy, c[i] = a[i])
STREAM_KERNEL(mul, c[i] = scalar * a[i])
STREAM_KERNEL(add, c[i] = a[i] + b[i])
STREAM_KERNEL(triad, c[i] = a[i] + scalar * b[i])
STREAM_KERNEL(write, c[i] = scalar)
STREAM_KERNEL(read, asm volatile("" : : "v"(a[i])))

// Each workgroup strides through the arrays and leaves one partial sum.
KERNEL(block)
stream_dot(const double *__restrict a, const double *__restrict b, double *__restrict sums, u32 groups, u32 n)
{
    SHARED double partial[block];
    double sum = 0;
    for (u64 i = group_id() * block + thread_id(); i < n; i += groups * block)
        sum += a[i] * b[i];
    partial[thread_id()] = sum;
    for (u32 half = block / 2; half > 0; half /= 2) {
        lds_barrier();
        if (thread_id() < half)
            partial[thread_id()] += partial[thread_id() + half];
    }
    if (thread_id() == 0)
        sums[group_id()] = partial[0];
}
