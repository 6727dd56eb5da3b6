// Root-mean-square normalisation with a gain, fused with the residual's sum before it and the rounding after it.
//
// As in a serving engine, a workgroup passes over its row twice, and the second pass finds it in the caches. A row as
// short as a head has only 16 lanes.
#include "sim/workloads/octets.hpp"

constexpr u32 most_threads = 1024, short_rows = row_threads / dpp_lanes;

// Where it `adds`, it normalises sum = residual + scale x, and otherwise x.
template <typename Type, bool is_short, bool adds>
DEVICE void rmsnorm(const Half<Type> *x, float scale, const Half<Type> *residual, Half<Type> *sum,
                    const Half<Type> *gain, GemmInput<Type> out)
{
    const u32 row = is_short ? group_id() * short_rows + thread_id() / dpp_lanes : group_id();
    const u32 threads = is_short ? dpp_lanes : __builtin_amdgcn_workgroup_size_x();
    const u32 first = is_short ? thread_id() % dpp_lanes : thread_id();
    if (is_short && row >= out.rows)
        return;
    const u64 start = u64(row) * out.octets * 8;
    float squares = 0;
#pragma nounroll
    for (u32 i = first; i < out.octets; i += threads) {
        octet values = load(x + start, i);
        if constexpr (adds) {
            values = widened(narrowed<Half<Type>>(values * scale + load(residual + start, i)));
            store(sum + start, i, values);
        }
        unrolled<8>([&](u32 j) { squares += values[j] * values[j]; });
    }
    squares =
        is_short ? over_lanes<dpp_lanes>(squares, Plus()) : over_group(squares, Plus(), 0.0F, threads / wave_lanes);
    const float factor = inverse_rms(squares, out.octets * 8);
#pragma nounroll
    for (u32 i = first; i < out.octets; i += threads)
        out.put(row, i, load((adds ? sum : x) + start, i) * factor * load(gain, i));
}

#define RMSNORM_KERNEL(type, is_short, adds)                                                                           \
    KERNEL(most_threads)                                                                                               \
    rmsnorm_##type##_short##is_short##_adds##adds(const Half<type> *x, const Half<type> *residual, Half<type> *sum,    \
                                                  const Half<type> *gain, type::In *out, u8 *scales, float scale,      \
                                                  u32 rows, u32 octets)                                                \
    {                                                                                                                  \
        rmsnorm<type, is_short, adds>(x, scale, residual, sum, gain, {out, scales, rows, octets});                     \
    }

#define RMSNORM_KERNELS(type)                                                                                          \
    RMSNORM_KERNEL(type, 0, 0) RMSNORM_KERNEL(type, 0, 1) RMSNORM_KERNEL(type, 1, 0) RMSNORM_KERNEL(type, 1, 1)

FOR_WEIGHT_TYPES(RMSNORM_KERNELS)
