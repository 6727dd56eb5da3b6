// The ways in which a wavefront multiplies. A unit takes `step_bytes` along k of `fragment` rows of two operands, a and
// b, and adds their products to a square of sums.
//
// A lane brings an Operand from byte `k_byte()` of row `row_a()` of a, and one of row `row_b()` of b. Its sums are
// those of that row of b with the rows `sum_row(item)` of a.
#pragma once

#include "sim/workloads/types.hpp"

// Feeds operands to an instruction piece by piece. Both are cut alike, so the order along k does not matter.
template <typename Piece, typename Operand, typename Sum, typename Instruction>
DEVICE Sum in_pieces(Operand a, Operand b, Sum sum, Instruction instruction)
{
    struct Pieces {
        Piece piece[sizeof(Operand) / sizeof(Piece)];
    };
#pragma unroll
    for (u32 i = 0; i < sizeof(Operand) / sizeof(Piece); i++)
        sum = instruction(__builtin_bit_cast(Pieces, a).piece[i], __builtin_bit_cast(Pieces, b).piece[i], sum);
    return sum;
}

template <typename Type, u32 size, u32 operand_bytes> struct MatrixLayout {
    static constexpr u32 fragment = size, lane_groups = wave_lanes / size, items = size / lane_groups;
    static constexpr u32 step_bytes = lane_groups * operand_bytes;
    using Operand = vec<u32, operand_bytes / 4>;
    using Sum = vec<typename Type::Item, items>;

    DEVICE static u32 row_a()
    {
        return lane_id() % size;
    }

    DEVICE static u32 row_b()
    {
        return lane_id() % size;
    }

    DEVICE static u32 k_byte()
    {
        return lane_id() / size * chunk_bytes;
    }

    DEVICE static u32 sum_row(u32 item)
    {
        constexpr u32 run = sizeof(typename Type::Item) == 8 ? 1 : 4;
        return (item / run * lane_groups + lane_id() / size) * run + item % run;
    }
};

// Without matrix cores the lanes form an 8 x 8 square, and each has one sum.
template <typename Type> struct VectorLayout {
    static constexpr u32 fragment = 8, items = 1, step_bytes = 8;
    using Operand = vec<u32, 2>;
    using Sum = vec<typename Type::Item, items>;

    DEVICE static u32 row_a()
    {
        return lane_id() / fragment;
    }

    DEVICE static u32 row_b()
    {
        return lane_id() % fragment;
    }

    DEVICE static u32 k_byte()
    {
        return 0;
    }

    DEVICE static u32 sum_row(u32)
    {
        return row_a();
    }
};

// gfx908's sums lie in registers that only the matrix core can use. Its compiler would copy them all out at once.
template <typename Sum> DEVICE Sum read_late(Sum &sum)
{
#if defined(__gfx908__)
    asm volatile("" : "+a"(sum));
#endif
    return sum;
}

// The architecture's best unit for a type, of a fragment up to `size`, which is 16 or 32.
template <typename Type, u32 size> struct Unit : Unit<Type, 16> {
};

#define UNIT(type, size, Piece, result, ...)                                                                           \
    template <> struct Unit<type, size> : __VA_ARGS__ {                                                                \
        template <typename Bytes> DEVICE static Sum multiply(Bytes x, Bytes y, Sum before)                             \
        {                                                                                                              \
            return in_pieces<Piece>(x, y, before, [](Piece a, Piece b, Sum sum) -> Sum { return result; });            \
        }                                                                                                              \
    };
#define VECTOR_UNIT(type, Piece, result) UNIT(type, 16, Piece, result, VectorLayout<type>)
#define MATRIX_UNIT(type, size, Piece, mfma)                                                                           \
    UNIT(type, size, Piece, __builtin_amdgcn_mfma_##mfma(a, b, sum, 0, 0, 0), MatrixLayout<type, size, chunk_bytes>)
#define MATRIX_UNITS(type, Piece, mfma_32, mfma_16)                                                                    \
    MATRIX_UNIT(type, 32, Piece, mfma_32) MATRIX_UNIT(type, 16, Piece, mfma_16)

template <u32 count> using halves = vec<_Float16, count>;
template <u32 count> using shorts = vec<short, count>;
template <u32 count> using bfloats = vec<__bf16, count>;
template <u32 count> using ints = vec<int, count>;

#if defined(__gfx906__)
VECTOR_UNIT(f16, halves<2>, __builtin_amdgcn_fdot2(a, b, sum.x, false))
VECTOR_UNIT(i8, int, __builtin_amdgcn_sdot4(a, b, sum.x, false))
VECTOR_UNIT(f32, float, __builtin_fmaf(a, b, sum.x))
#else
MATRIX_UNITS(f32, float, f32_32x32x2f32, f32_16x16x4f32)
#endif

#if defined(__gfx906__) || defined(__gfx908__)
VECTOR_UNIT(f64, double, __builtin_fma(a, b, sum.x))
#else
MATRIX_UNIT(f64, 16, double, f64_16x16x4f64)
#endif

#if defined(__gfx908__) || defined(__gfx90a__) || defined(__gfx942__)
MATRIX_UNITS(f16, halves<4>, f32_32x32x8f16, f32_16x16x16f16)
#endif

#if defined(__gfx908__) || defined(__gfx90a__)
MATRIX_UNITS(i8, int, i32_32x32x8i8, i32_16x16x16i8)
#endif

#if defined(__gfx908__)
MATRIX_UNITS(bf16, shorts<2>, f32_32x32x4bf16, f32_16x16x8bf16)
#elif defined(__gfx90a__) || defined(__gfx942__)
MATRIX_UNITS(bf16, shorts<4>, f32_32x32x8bf16_1k, f32_16x16x16bf16_1k)
#endif

#if defined(__gfx942__)
MATRIX_UNITS(i8, long, i32_32x32x16_i8, i32_16x16x32_i8)
MATRIX_UNITS(f8, long, f32_32x32x16_fp8_fp8, f32_16x16x32_fp8_fp8)
#elif defined(__gfx950__)
MATRIX_UNITS(f16, halves<8>, f32_32x32x16_f16, f32_16x16x32_f16)
MATRIX_UNITS(bf16, bfloats<8>, f32_32x32x16_bf16, f32_16x16x32_bf16)
MATRIX_UNITS(i8, ints<4>, i32_32x32x32_i8, i32_16x16x64_i8)
// With scales of 0 the compiler picks the instruction that has none. The small unit serves kernels that wait for
// memory.
UNIT(f8, 32, ints<8>, __builtin_amdgcn_mfma_scale_f32_32x32x64_f8f6f4(a, b, sum, 0, 0, 0, 0, 0, 0),
     MatrixLayout<f8, 32, 2 * chunk_bytes>)
MATRIX_UNIT(f8, 16, long, f32_16x16x32_fp8_fp8)
#endif
