// For the kernels between a model's products, in which a thread works on eight neighbouring elements of a row.
#pragma once

#include "sim/workloads/pack.hpp"
#include "sim/workloads/reduce.hpp"
#include "sim/workloads/scaled.hpp"

using octet = vec<float, 8>;

template <typename T> DEVICE octet load(const T *items, u64 index)
{
    return widened<T>(((const vec<T, 8> *)items)[index]);
}

template <typename T> DEVICE void store(T *items, u64 index, octet values)
{
    ((vec<T, 8> *)items)[index] = narrowed<T>(values);
}

// A matrix that a GEMM of this type takes as its A.
template <typename Type> struct GemmInput {
    typename Type::In *items;
    u8 *scales;
    u32 rows, octets;

    DEVICE void put(u32 row, u32 i, octet values) const
    {
        store(items + u64(row) * octets * 8, i, values);
    }
};

#if defined(__gfx950__)
// Four neighbouring lanes hold a block. Its scale is the power of two that brings its largest magnitude to between 4
// and 8, as in the microscaling specification.
template <> DEVICE void GemmInput<f4>::put(u32 row, u32 i, octet values) const
{
    constexpr u32 fraction_bits = 23, largest_exponent = 2;
    const float peak = over_lanes<4>(__builtin_reduce_max(__builtin_elementwise_abs(values)), Larger());
    const u32 exponent = larger(__builtin_bit_cast(u32, peak) >> fraction_bits, largest_exponent) - largest_exponent;
    const float scale = __builtin_bit_cast(float, exponent << fraction_bits);
    u32 word = __builtin_amdgcn_cvt_scalef32_pk_fp4_f32(0, values[0], values[1], scale, 0);
    word = __builtin_amdgcn_cvt_scalef32_pk_fp4_f32(word, values[2], values[3], scale, 1);
    word = __builtin_amdgcn_cvt_scalef32_pk_fp4_f32(word, values[4], values[5], scale, 2);
    word = __builtin_amdgcn_cvt_scalef32_pk_fp4_f32(word, values[6], values[7], scale, 3);
    ((u32 *)items + u64(row) * octets)[i] = word;
    if (i % 4 == 0)
        scales[(u64(i / 16) * rows + row) * 4 + i / 4 % 4] = exponent;
}
#endif

constexpr u32 row_threads = 256;

// In a grid whose x is the row, and whose y counts the workgroups along it.
DEVICE u32 octet_in_row()
{
    return __builtin_amdgcn_workgroup_id_y() * row_threads + thread_id();
}

// One over the root mean square of `count` elements, from the sum of their squares.
DEVICE float inverse_rms(float squares, u32 count)
{
    constexpr float epsilon = 1e-5F;
    return __builtin_amdgcn_rsqf(squares * __builtin_amdgcn_rcpf(count) + epsilon);
}

// x / (1 + e^-slope)
DEVICE octet times_sigmoid(octet x, octet slope)
{
    unrolled<8>([&](u32 i) { x[i] *= __builtin_amdgcn_rcpf(1 + __builtin_amdgcn_exp2f(-log2_e * slope[i])); });
    return x;
}

// KERNELS(type) for each type of a model's weights.
#define FOR_NARROW_TYPES(KERNELS) KERNELS(i8) FROM_CDNA3(KERNELS(f8)) WITH_SCALES(KERNELS(f4))
#define FOR_WEIGHT_TYPES(KERNELS) KERNELS(f16) WITH_MATRIX_CORES(KERNELS(bf16)) FOR_NARROW_TYPES(KERNELS)

// The activations of a model whose weights have this type.
template <typename Type> struct HalfOf {
    using Item = _Float16;
};

template <> struct HalfOf<bf16> {
    using Item = __bf16;
};

template <typename Type> using Half = typename HalfOf<Type>::Item;
