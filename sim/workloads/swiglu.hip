// The gated activation: SiLU of a gate times a value, rounded for the next product. A row of x holds the gates and then
// the values, which are multiplied by `scale` first.
#include "sim/workloads/octets.hpp"

template <typename Type> DEVICE void swiglu(const Half<Type> *x, float scale, GemmInput<Type> out)
{
    const u32 row = group_id(), i = octet_in_row();
    if (i >= out.octets)
        return;
    const Half<Type> *gates = x + u64(row) * out.octets * 16;
    const octet gate = load(gates, i) * scale, value = load(gates + out.octets * 8, i) * scale;
    out.put(row, i, times_sigmoid(gate, gate) * value);
}

#define SWIGLU_KERNEL(type)                                                                                            \
    KERNEL(row_threads)                                                                                                \
    swiglu_##type(const Half<type> *x, type::In *out, u8 *scales, float scale, u32 rows, u32 octets)                   \
    {                                                                                                                  \
        swiglu<type>(x, scale, {out, scales, rows, octets});                                                           \
    }

FOR_WEIGHT_TYPES(SWIGLU_KERNEL)
