// The GEMM's data types. Each multiplies 16 bytes a lane of two operands into a 32 x 32 block of sums.
#pragma once

#include "sim/workloads/device.hpp"

// Feeds the 16 bytes to an MFMA piece by piece. Both operands are cut alike, so the order along k does not matter.
template <typename Piece, typename Sum, typename Mfma>
DEVICE Sum in_pieces(vec<u32, 4> a, vec<u32, 4> b, Sum sum, Mfma mfma)
{
    struct Pieces {
        Piece piece[16 / sizeof(Piece)];
    };
#pragma unroll
    for (u32 i = 0; i < 16 / sizeof(Piece); i++)
        sum = mfma(__builtin_bit_cast(Pieces, a).piece[i], __builtin_bit_cast(Pieces, b).piece[i], sum);
    return sum;
}

// Rounds to nearest even.
DEVICE u16 to_bf16(float value)
{
    const u32 bits = __builtin_bit_cast(u32, value);
    return u16((bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

#define GEMM_TYPE(name, element_bytes, Piece, mfma, Item, Result, convert)                                             \
    struct name {                                                                                                      \
        static constexpr u32 bytes = element_bytes;                                                                    \
        using Sum = vec<Item, 16>;                                                                                     \
        using Out = Result;                                                                                            \
        DEVICE static Sum multiply(vec<u32, 4> a, vec<u32, 4> b, Sum sum)                                              \
        {                                                                                                              \
            return in_pieces<Piece>(                                                                                   \
                a, b, sum, [](Piece x, Piece y, Sum z) { return __builtin_amdgcn_mfma_##mfma(x, y, z, 0, 0, 0); });    \
        }                                                                                                              \
        DEVICE static Out finish(Item value)                                                                           \
        {                                                                                                              \
            return convert(value);                                                                                     \
        }                                                                                                              \
    };

using half4 = vec<_Float16, 4>;
using short4 = vec<short, 4>;

GEMM_TYPE(f16, 2, half4, f32_32x32x8f16, float, _Float16, _Float16)
GEMM_TYPE(bf16, 2, short4, f32_32x32x8bf16_1k, float, u16, to_bf16)
GEMM_TYPE(f32, 4, float, f32_32x32x2f32, float, float, float)
#if defined(__gfx942__)
GEMM_TYPE(i8, 1, long, i32_32x32x16_i8, int, int, int)
GEMM_TYPE(f8, 1, long, f32_32x32x16_fp8_fp8, float, _Float16, _Float16)
#else
GEMM_TYPE(i8, 1, int, i32_32x32x8i8, int, int, int)
#endif
