// How a wavefront takes an expert's weights, and multiplies them with the tokens' rows.
//
// Weights go straight from memory into registers. For that, engines shuffle them when a model is loaded: an expert's
// matrix is [bands of 32 rows][chunks along k][32][16 bytes], so that the lanes of a load read neighbouring chunks. A
// chunk of FP4 is one block, and its scale lies at the same place in an array of bytes.
#pragma once

#include "sim/workloads/scaled.hpp"

constexpr u32 band_rows = 32, band_chunk_bytes = band_rows * chunk_bytes;

// FP4 weights with FP8 tokens on the scaled MFMAs, or widened in registers to meet FP16 tokens.
struct scaled_f4 : f8 {
};
struct widened_f4 : f16 {
};

template <u32 count> struct Chunks {
    chunk of[count];
};

// In a step each lane brings `weight_chunks` of a row of weights, and `token_chunks` of a token's row.
template <typename Type, u32 size> struct ExpertUnit : Unit<Type, size> {
    using Base = Unit<Type, size>;
    using Sum = typename Base::Sum;
    static constexpr bool has_scales = false;
    static constexpr u32 weight_chunks = sizeof(typename Base::Operand) / chunk_bytes, token_chunks = weight_chunks;
    static constexpr u32 lane_bytes = chunk_bytes, piece_bytes = Base::lane_groups * chunk_bytes;
    using Ready = Chunks<weight_chunks>;

    DEVICE static Ready prepare(Chunks<weight_chunks> weights, u32)
    {
        return weights;
    }

    DEVICE static Sum apply(Ready weights, Chunks<token_chunks> tokens, Sum sum)
    {
        return Base::multiply(weights, tokens, sum);
    }
};

template <u32 size> struct ExpertUnit<widened_f4, size> : Unit<f16, size> {
    using Base = Unit<f16, size>;
    using Sum = typename Base::Sum;
    static constexpr bool has_scales = true;
    static constexpr u32 weight_chunks = 1, token_chunks = 4;
    static constexpr u32 lane_bytes = token_chunks * chunk_bytes, piece_bytes = chunk_bytes;
    using Ready = Chunks<token_chunks>;

    // As FP16, an E2M1 magnitude has only an upper byte, and one permutation looks up four of them.
    DEVICE static u32 upper_bytes(u32 magnitudes, u32 signs)
    {
        return __builtin_amdgcn_perm(0x46444240, 0x3e3c3800, magnitudes & 0x07070707) | (signs & 0x80808080);
    }

    DEVICE static Ready prepare(Chunks<1> weights, u32 scale)
    {
        const halves<2> factor = _Float16(__builtin_bit_cast(float, scale << 23));
        Ready wide;
        unrolled<4>([&](u32 word) {
            const u32 bits = weights.of[0][word], even = upper_bytes(bits, bits << 4),
                      odd = upper_bytes(bits >> 4, bits);
            unrolled<4>([&](u32 i) {
                const u32 pair = __builtin_amdgcn_perm(odd, even, 0x040c000c + i * 0x01000100);
                wide.of[word][i] = __builtin_bit_cast(u32, __builtin_bit_cast(halves<2>, pair) * factor);
            });
        });
        return wide;
    }

    DEVICE static Sum apply(Ready weights, Chunks<token_chunks> tokens, Sum sum)
    {
        return Base::multiply(weights, tokens, sum);
    }
};

#if defined(__gfx950__)
template <u32 size> struct ExpertUnit<scaled_f4, size> : MatrixLayout<f8, size, chunk_bytes> {
    using Sum = typename MatrixLayout<f8, size, chunk_bytes>::Sum;
    static constexpr bool has_scales = true;
    static constexpr u32 weight_chunks = 1, token_chunks = 2;
    static constexpr u32 lane_bytes = chunk_bytes, piece_bytes = wave_lanes / size * chunk_bytes;
    struct Ready {
        chunk block;
        u32 scale;
    };

    DEVICE static Ready prepare(Chunks<1> weights, u32 scale)
    {
        return {weights.of[0], scale};
    }

    DEVICE static Sum apply(Ready weights, Chunks<token_chunks> tokens, Sum sum)
    {
        constexpr u32 fp4 = 4, fp8 = 0, one = 127;
        const ints<8> a = as_operand(weights.block), b = __builtin_bit_cast(ints<8>, tokens);
        if constexpr (size == 32)
            return __builtin_amdgcn_mfma_scale_f32_32x32x64_f8f6f4(a, b, sum, fp4, fp8, 0, weights.scale, 0, one);
        else
            return __builtin_amdgcn_mfma_scale_f32_16x16x128_f8f6f4(a, b, sum, fp4, fp8, 0, weights.scale, 0, one);
    }
};
#endif

// A wavefront's bands of weights, with `depth` steps of them in registers or on their way. Past the end of k they are
// zeros, so the tokens' rows need no mask there.
template <typename Core, u32 bands, u32 depth> struct WeightStream {
    static constexpr u32 band_parts = band_rows / Core::fragment, parts = bands * band_parts;
    static constexpr u32 step_chunks = Core::lane_groups * Core::weight_chunks; // of a row
    __amdgpu_buffer_rsrc_t ranges[bands], scale_ranges[bands];
    u32 offset, scale_offset;
    Chunks<Core::weight_chunks> held[depth][parts];
    u32 scales[depth][parts];

    // Its share of k is from the chunk `first` to before `end`.
    DEVICE void aim(const chunk *weights, const u8 *block_scales, u64 band, u64 end_band, u32 row_chunks, u32 first,
                    u32 end)
    {
        unrolled<bands>([&](u32 i) {
            const u64 start = (band + i) * row_chunks * band_rows;
            const u32 count = band + i < end_band ? end * band_rows : 0;
            ranges[i] = checked_range(weights + start, count * chunk_bytes);
            scale_ranges[i] = checked_range(block_scales + start, count);
        });
        scale_offset = (first + lane_id() / Core::fragment) * band_rows + lane_id() % Core::fragment;
        offset = scale_offset * chunk_bytes;
    }

    DEVICE void load(u32 step)
    {
        unrolled<parts>([&](u32 part) {
            const u32 index = step * step_chunks * band_rows + part % band_parts * Core::fragment;
            unrolled<Core::weight_chunks>([&](u32 i) {
                held[step][part].of[i] = load_checked<chunk>(
                    ranges[part / band_parts], offset + index * chunk_bytes + i * Core::lane_groups * band_chunk_bytes);
            });
            scales[step][part] =
                Core::has_scales ? load_checked<u8>(scale_ranges[part / band_parts], scale_offset + index) : 0;
        });
    }

    DEVICE void advance()
    {
        offset = opaque(offset + depth * step_chunks * band_chunk_bytes);
        if constexpr (Core::has_scales)
            scale_offset = opaque(scale_offset + depth * step_chunks * band_rows);
    }

    DEVICE typename Core::Ready take(u32 step, u32 part) const
    {
        return Core::prepare(held[step][part], scales[step][part]);
    }
};
