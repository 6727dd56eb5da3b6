// Rounds 16-bit activations for a product of a narrower type.
#include "sim/workloads/octets.hpp"

template <typename Type> DEVICE void quantise(const Half<Type> *x, GemmInput<Type> out)
{
    const u32 row = group_id(), i = octet_in_row();
    if (i < out.octets)
        out.put(row, i, load(x + u64(row) * out.octets * 8, i));
}

#define QUANTISE_KERNEL(type)                                                                                          \
    KERNEL(row_threads) quantise_##type(const Half<type> *x, type::In *out, u8 *scales, u32 rows, u32 octets)          \
    {                                                                                                                  \
        quantise<type>(x, {out, scales, rows, octets});                                                                \
    }

FOR_NARROW_TYPES(QUANTISE_KERNEL)
