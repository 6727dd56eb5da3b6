// The kernels of a mixture-of-experts block. They need matrix cores. The build links quantise's to them.
#if !defined(__gfx906__)
#include "sim/workloads/moe-skinny.hpp"
#include "sim/workloads/moe-tiled.hpp"

KERNEL(Sort::threads)
sort_pairs(const u32 *choices, int *rows, u32 *tokens, Tiles *tiles, u32 pairs, u32 stretch, u32 top_k, u32 held,
           u32 tile_m)
{
    Sort{choices, held}.run(rows, tokens, tiles, pairs, stretch, top_k, tile_m);
}

#define HALF_KERNELS(type)                                                                                             \
    KERNEL(choosing_waves *wave_lanes)                                                                                 \
    choose_##type(const type::In *logits, u32 *chosen, float *weights, u32 tokens, u32 experts, u32 top_k)             \
    {                                                                                                                  \
        choose(logits, chosen, weights, tokens, experts, top_k);                                                       \
    }                                                                                                                  \
    KERNEL(1024)                                                                                                       \
    add_experts_##type(const type::In *down, const int *__restrict rows, const float *__restrict weights, type::In *y, \
                       u32 tokens, u32 hidden, u32 piece, u32 top_k)                                                   \
    {                                                                                                                  \
        add_experts(down, rows, weights, y, tokens, hidden, piece, top_k);                                             \
    }

// `waves` is how many must fit on a SIMD, which limits the registers.
#define PRODUCT_KERNEL(name, threads, waves, ...)                                                                      \
    KERNEL(threads) __attribute__((amdgpu_waves_per_eu(waves))) name(GroupedProduct p)                                 \
    {                                                                                                                  \
        __VA_ARGS__::run(p);                                                                                           \
    }

#define TILE_KERNELS(type, threads, waves, Form, tile_m, tile_n)                                                       \
    PRODUCT_KERNEL(gate_up_##type##_##tile_m##x##tile_n, threads, waves, Form<type, true, tile_m, tile_n>)             \
    PRODUCT_KERNEL(down_##type##_##tile_m##x##tile_n, threads, waves, Form<type, false, tile_m, tile_n>)

// gfx908 has half the registers.
#if defined(__gfx908__)
constexpr u32 large_waves = 1;
#define WIDE_KERNEL(type)
#else
constexpr u32 large_waves = 2;
#define WIDE_KERNEL(type) PRODUCT_KERNEL(gate_up_##type##_128x512, 512, 2, Tiled<type, true, 128, 512>)
#endif

#define PRODUCT_KERNELS(type)                                                                                          \
    TILE_KERNELS(type, 512, 2, Skinny, 16, 32)                                                                         \
    TILE_KERNELS(type, 512, 2, Skinny, 32, 64)                                                                         \
    TILE_KERNELS(type, 128, 2, Tiled, 64, 128)                                                                         \
    TILE_KERNELS(type, 256, large_waves, Tiled, 128, 256)                                                              \
    WIDE_KERNEL(type)

HALF_KERNELS(f16)
HALF_KERNELS(bf16)
PRODUCT_KERNELS(f16)
PRODUCT_KERNELS(bf16)
PRODUCT_KERNELS(i8)
FROM_CDNA3(PRODUCT_KERNELS(f8))
PRODUCT_KERNELS(widened_f4)
WITH_SCALES(PRODUCT_KERNELS(scaled_f4))
#endif
