// Sums and maxima over lanes and over a workgroup. Every lane gets a result, and all must be active.
#pragma once

#include "sim/workloads/device.hpp"

struct Plus {
    template <typename T> DEVICE T operator()(T a, T b) const
    {
        return a + b;
    }
};

struct Larger {
    template <typename T> DEVICE T operator()(T a, T b) const
    {
        return larger(a, b);
    }
};

constexpr u32 dpp_lanes = 16; // that exchange values without the LDS

// A lane gets 0 if it has no source, or if `rows` lacks the bit of its 16 lanes.
template <u32 control, u32 rows = 0xf, typename T> DEVICE T from_dpp(T value)
{
    return __builtin_bit_cast(T,
                              __builtin_amdgcn_update_dpp(0, __builtin_bit_cast(int, value), control, rows, 0xf, true));
}

// Over each 4 or 16 neighbouring lanes.
template <u32 lanes, typename T, typename Join> DEVICE T over_lanes(T value, Join join)
{
    constexpr u32 swap_neighbours = 0xb1, swap_pairs = 0x4e, mirror_8 = 0x141, mirror_16 = 0x140;
    value = join(value, from_dpp<swap_neighbours>(value));
    value = join(value, from_dpp<swap_pairs>(value));
    if constexpr (lanes == dpp_lanes) {
        value = join(value, from_dpp<mirror_8>(value));
        value = join(value, from_dpp<mirror_16>(value));
    }
    return value;
}

// Lane i gets the result for lanes 0 to i. 0 must change nothing.
template <typename T, typename Join> DEVICE T scan_lanes(T value, Join join)
{
    constexpr u32 shift_right = 0x110, broadcast_15 = 0x142, broadcast_31 = 0x143;
    value = join(value, from_dpp<shift_right + 1>(value));
    value = join(value, from_dpp<shift_right + 2>(value));
    value = join(value, from_dpp<shift_right + 4>(value));
    value = join(value, from_dpp<shift_right + 8>(value));
    value = join(value, from_dpp<broadcast_15, 0xa>(value));
    return join(value, from_dpp<broadcast_31, 0xc>(value));
}

// 0 must change nothing.
template <typename T, typename Join> DEVICE T over_wave(T value, Join join)
{
    const int scanned = __builtin_bit_cast(int, scan_lanes(value, join));
    return __builtin_bit_cast(T, __builtin_amdgcn_readlane(scanned, wave_lanes - 1));
}

// `nothing` is what changes no result. Each pair of T and Join has its own LDS, which one call may use.
template <typename T, typename Join> DEVICE T over_group(T value, Join join, T nothing, u32 waves)
{
    SHARED vec<T, wave_lanes / dpp_lanes> parts[dpp_lanes];
    ((T *)parts)[thread_id() / dpp_lanes] = over_lanes<dpp_lanes>(value, join);
    lds_barrier();
    const u32 wave = lane_id() % dpp_lanes;
    const auto part = parts[smaller(wave, waves - 1)];
    return over_lanes<dpp_lanes>(wave < waves ? join(join(part.x, part.y), join(part.z, part.w)) : nothing, join);
}
