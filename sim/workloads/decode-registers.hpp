// What decode.hpp keeps in a lane's registers: a row's running softmax, and a tile's values.
#pragma once

#include "sim/workloads/attention.hpp"

constexpr u32 side = 16; // of a product

using Quad = vec<float, 4>;

// A lane has four rows of a product, in one column. Scores are transposed, so a lane has four keys of one row.
DEVICE u32 lane_column()
{
    return lane_id() % side;
}

DEVICE u32 lane_quad()
{
    return lane_id() / side;
}

// The key of a tile that the lanes of the first quad have as their i-th. Each further quad's is 4 more.
DEVICE u32 lane_key(u32 i)
{
    return i / 4 * side + i % 4;
}

// A packed multiplication would wait for the product before it.
DEVICE void shrink_unpacked(Quad &sums, Quad factors)
{
    unrolled<4>([&](u32 i) { sums[i] = opaque(sums[i] * factors[i]); });
}

// A lane has as many keys of a tile as fill an operand.
template <typename Type, typename Cache> struct Softmax {
    static constexpr u32 size = sizeof(typename Cache::In), lane_keys = chunk_bytes / size, key_parts = lane_keys / 4;
    float scale, peak = no_peak, total = 0;

    DEVICE static void mask(Quad (&scores)[key_parts], KeyRange seen, int key)
    {
        const int first = key + lane_quad() * 4;
        unrolled<lane_keys>([&](u32 i) {
            scores[i / 4][i % 4] = seen.holds(first + lane_key(i)) ? scores[i / 4][i % 4] : -__builtin_inff();
        });
    }

    // Raises the row's peak, says how far its results must shrink, and gives the weights as an operand.
    DEVICE chunk weights_of(const Quad (&scores)[key_parts], float &results_shrink)
    {
        constexpr float headroom = size == 1 ? 7 : 0; // weights go up to 2^7, so that f8 keeps the small ones
        float top = peak;
        unrolled<lane_keys>([&](u32 i) { top = __builtin_fmaxf(top, scores[i / 4][i % 4]); });
        top = __builtin_fmaxf(top, from_lane_xor(top, side));
        top = __builtin_fmaxf(top, from_lane_xor(top, 2 * side));
        const float shrink = __builtin_amdgcn_exp2f((peak - top) * scale), floor = headroom - top * scale;
        results_shrink = shrink;
        peak = top;
        total *= shrink;
        vec<float, lane_keys> weights;
        unrolled<lane_keys>([&](u32 i) {
            weights[i] = __builtin_amdgcn_exp2f(__builtin_fmaf(scores[i / 4][i % 4], scale, floor));
            total += weights[i];
        });
        if constexpr (size == 1)
            return pack_f8(weights);
        chunk words;
        unrolled<4>([&](u32 i) { words[i] = pack_weights<Type>(weights[2 * i], weights[2 * i + 1]); });
        return words;
    }

    // The row's peak, as a power of two, and its total weight.
    DEVICE vec<float, 2> finish() const
    {
        const float half = total + from_lane_xor(total, side);
        return {peak * scale, half + from_lane_xor(half, 2 * side)};
    }
};

// `lane_dims` neighbouring elements, of `size` bytes, of each of the lane's keys.
template <u32 size, u32 lane_dims> struct Values {
    static constexpr u32 lane_keys = chunk_bytes / size;
    using Run = vec<u32, lane_dims * size / 4>;
    Run values[lane_keys];

    // `first` is where the lane's elements lie in the tile's first key.
    DEVICE void load(__amdgpu_buffer_rsrc_t cache, u32 first, u32 row_bytes)
    {
        const u32 offset = first + lane_quad() * 4 * row_bytes;
        unrolled<lane_keys>([&](u32 i) { values[i] = load_checked<Run>(cache, offset, lane_key(i) * row_bytes); });
    }

    DEVICE void read(const u8 *first, u32 row_bytes)
    {
        const u8 *place = first + lane_quad() * 4 * row_bytes;
        unrolled<lane_keys>([&](u32 i) { values[i] = *(const Run *)(place + lane_key(i) * row_bytes); });
    }

    // One element of each of the lane's keys.
    DEVICE chunk transposed(u32 element) const
    {
        const u32 word = element * size / 4;
        const auto pair = [&](u32 i) {
            if constexpr (size == 2)
                return values[i][word];
            else
                return __builtin_amdgcn_perm(values[2 * i + 1][word], values[2 * i][word],
                                             element % 4 < 2 ? 0x05010400 : 0x07030602);
        };
        chunk operand;
        unrolled<4>([&](u32 i) {
            operand[i] = __builtin_amdgcn_perm(pair(2 * i + 1), pair(2 * i), element % 2 ? 0x07060302 : 0x05040100);
        });
        return operand;
    }
};
