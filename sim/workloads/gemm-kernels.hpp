// The kernels round a Gemm. Their grid's x is the tile, y the split of k, and z the product in a batch.
#pragma once

#include "sim/workloads/gemm.hpp"

using i8_f16 = ProductType<i8::In, i8::Item, _Float16>;

template <u32 size> struct Unit<i8_f16, size> : Unit<i8, size> {
};

// A batch's matrices lie one after another. This product has `results` of the shape of C.
template <typename Type, typename Out> DEVICE Matrices<Out> in_batch(Matrices<Out> p, u32 results = 1)
{
    const u64 product = __builtin_amdgcn_workgroup_id_z(), a_rows = product * p.m, b_rows = product * p.n;
    const u32 row_bytes = bytes_of<Type>(p.k), row_scales = divide_up(p.k, 256) * 256 / block_items;
    p.a += a_rows * row_bytes;
    p.b += b_rows * row_bytes;
    p.c += a_rows * p.n * results;
    if constexpr (is_scaled<Type>) {
        p.a_scales += a_rows * row_scales;
        p.b_scales += b_rows * row_scales;
    }
    return p;
}

// The compiler is never told of more than 512, or it would allow each wavefront too few registers. See gemm-large.hip.
constexpr u32 gemm_threads(u32, u32, u32 waves_m, u32 waves_n, u32 teams)
{
    const u32 threads = waves_m * waves_n * teams * wave_lanes;
    return threads < 512 ? threads : 512;
}

// The last arguments are tile_m, tile_n, waves_m, waves_n and teams.
#define GEMM_KERNEL(type, tile, ...)                                                                                   \
    KERNEL(gemm_threads(__VA_ARGS__))                                                                                  \
    gemm_##type##_##tile(const u8 *a, const u8 *b, type::Out *c, u32 m, u32 n, u32 k)                                  \
    {                                                                                                                  \
        Gemm<type, type::Out, __VA_ARGS__>::run(in_batch<type, type::Out>({a, b, c, m, n, k, nullptr, nullptr}),       \
                                                {0, k});                                                               \
    }

#define SCALED_GEMM_KERNEL(type, tile, ...)                                                                            \
    KERNEL(gemm_threads(__VA_ARGS__))                                                                                  \
    gemm_##type##_##tile(const u8 *a, const u8 *b, type::Out *c, u32 m, u32 n, u32 k, const u8 *a_scales,              \
                         const u8 *b_scales)                                                                           \
    {                                                                                                                  \
        Gemm<type, type::Out, __VA_ARGS__>::run(in_batch<type, type::Out>({a, b, c, m, n, k, a_scales, b_scales}),     \
                                                {0, k});                                                               \
    }

#define SPLIT_GEMM_KERNEL(type, tile, ...)                                                                             \
    KERNEL(gemm_threads(__VA_ARGS__))                                                                                  \
    gemm_split_##type##_##tile(const u8 *a, const u8 *b, type::Item *partial, u32 m, u32 n, u32 k, const u8 *a_scales, \
                               const u8 *b_scales, u32 splits)                                                         \
    {                                                                                                                  \
        const u32 split = __builtin_amdgcn_workgroup_id_y();                                                           \
        Gemm<type, type::Item, __VA_ARGS__>::run(                                                                      \
            in_batch<type, type::Item>({a, b, partial + u64(m) * n * split, m, n, k, a_scales, b_scales}, splits),     \
            share_of_k(k, split, splits));                                                                             \
    }
