// Root-mean-square normalisation with a gain, fused with the residual's sum before it and the rounding after it.
//
// A row has a workgroup, or 16 lanes if it is as short as a head. Up to 16,384 elements stay in registers, so that
// they are read once. A longer row is read twice.
#include "sim/workloads/octets.hpp"

constexpr u32 most_threads = 1024;

// Where it `adds`, it normalises sum = residual + scale x, and otherwise x.
template <typename Type, bool is_short, u32 share, bool adds>
DEVICE void rmsnorm(const Half<Type> *x, float scale, const Half<Type> *residual, Half<Type> *sum,
                    const Half<Type> *gain, GemmInput<Type> out)
{
    constexpr u32 short_rows = row_threads / dpp_lanes;
    const u32 row = is_short ? group_id() * short_rows + thread_id() / dpp_lanes : group_id();
    const u32 threads = is_short ? dpp_lanes : __builtin_amdgcn_workgroup_size_x();
    const u32 first = is_short ? thread_id() % dpp_lanes : thread_id();
    if (is_short && row >= out.rows)
        return;
    const u64 start = u64(row) * out.octets * 8;
    // Lanes past the row's end read its last octet again, which spares the loads a branch.
    const auto fetch = [&](const Half<Type> *from, u32 j) {
        return load((const Half<Type> *)((const u8 *)from + smaller(first + j * threads, out.octets - 1) * chunk_bytes),
                    0);
    };
    const auto value = [&](u32 j) {
        return adds ? fetch(x + start, j) * scale + fetch(residual + start, j) : fetch(x + start, j);
    };
    constexpr bool keeps = share <= 2;
    octet values[share], gains[share];
    float squares = 0;
    unrolled<share>([&](u32 j) {
        values[j] = value(j);
        if constexpr (keeps)
            gains[j] = fetch(gain, j);
        float own = 0;
        unrolled<8>([&](u32 i) { own += values[j][i] * values[j][i]; });
        squares += first + j * threads < out.octets ? own : 0;
    });
    squares =
        is_short ? over_lanes<dpp_lanes>(squares, Plus()) : over_group(squares, Plus(), 0.0F, threads / wave_lanes);
    const float factor = __builtin_amdgcn_rsqf(squares * __builtin_amdgcn_rcpf(out.octets * 8) + 1e-5F);
    unrolled<share>([&](u32 j) {
        const u32 i = first + j * threads;
        if (i >= out.octets)
            return;
        const octet own = keeps ? values[j] : value(j);
        if constexpr (adds)
            store(sum + start, i, own);
        out.put(row, i, own * factor * (keeps ? gains[j] : fetch(gain, j)));
    });
}

#define RMSNORM_KERNEL(type, shape, adds, ...)                                                                         \
    KERNEL(most_threads)                                                                                               \
    rmsnorm_##type##_##shape##_##adds(const Half<type> *x, const Half<type> *residual, Half<type> *sum,                \
                                      const Half<type> *gain, type::In *out, u8 *scales, float scale, u32 rows,        \
                                      u32 octets)                                                                      \
    {                                                                                                                  \
        rmsnorm<type, __VA_ARGS__, adds>(x, scale, residual, sum, gain, {out, scales, rows, octets});                  \
    }

// The shape is the octets in a thread's share.
#define RMSNORM_SHAPES(type, adds)                                                                                     \
    RMSNORM_KERNEL(type, 1, adds, true, 1)                                                                             \
    RMSNORM_KERNEL(type, 2, adds, false, 2) RMSNORM_KERNEL(type, 8, adds, false, 8)
#define RMSNORM_KERNELS(type) RMSNORM_SHAPES(type, 0) RMSNORM_SHAPES(type, 1)

FOR_WEIGHT_TYPES(RMSNORM_KERNELS)
