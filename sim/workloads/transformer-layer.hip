// The steps of a layer that are no workload of their own. The build links the others' kernels to these.
//
// A GEMM's result is a plain sum of products, so the kernel that reads it multiplies by `scale`.
#include "sim/workloads/octets.hpp"

// In its tanh form.
template <typename Type> DEVICE void gelu(const Half<Type> *up, float scale, GemmInput<Type> out)
{
    const u32 row = group_id(), i = octet_in_row();
    if (i >= out.octets)
        return;
    const octet x = load(up, u64(row) * out.octets + i) * scale;
    out.put(row, i, times_sigmoid(x, 1.59576912F * (x + 0.044715F * x * x * x)));
}

#define GELU_KERNEL(type)                                                                                              \
    KERNEL(row_threads) gelu_##type(const Half<type> *up, type::In *out, float scale, u32 rows, u32 octets)            \
    {                                                                                                                  \
        gelu<type>(up, scale, {out, nullptr, rows, octets});                                                           \
    }

#define ADD_KERNEL(type)                                                                                               \
    KERNEL(row_threads) add_##type(const type::In *x, const type::In *change, type::In *sum, float scale, u32 octets)  \
    {                                                                                                                  \
        const u32 i = group_id() * row_threads + thread_id();                                                          \
        if (i < octets)                                                                                                \
            store(sum, i, load(x, i) + load(change, i) * scale);                                                       \
    }

ADD_KERNEL(f16)
GELU_KERNEL(f16)
WITH_MATRIX_CORES(ADD_KERNEL(bf16) GELU_KERNEL(bf16))
GELU_KERNEL(i8)
FROM_CDNA3(GELU_KERNEL(f8))
