// The GEMM's builds for the GPUs that exist.
#include "sim/workloads/gemm-kernels.hpp"

constexpr u32 adding_threads = 256;

// A thread adds up one element of C, with several loads in flight.
template <typename Item, typename Out> DEVICE void add_splits(const Item *partial, Out *c, u64 count, u32 splits)
{
    constexpr u32 batch = 8;
    const u64 first = u64(group_id()) * adding_threads;
    const u32 bytes = smaller<u64>(count - first, adding_threads) * sizeof(Item), offset = thread_id() * sizeof(Item);
    partial += __builtin_amdgcn_workgroup_id_z() * count * splits;
    c += __builtin_amdgcn_workgroup_id_z() * count;
    Item sum = 0;
    for (u32 start = 0; start < splits; start += batch)
        unrolled<batch>([&](u32 i) {
            const auto range = checked_range(partial + (start + i) * count + first, start + i < splits ? bytes : 0);
            sum += load_checked<Item>(range, offset);
        });
    if (offset < bytes)
        c[first + thread_id()] = result_of<Out>(sum);
}

#define ADDING_KERNEL(type)                                                                                            \
    KERNEL(adding_threads) add_splits_##type(const type::Item *partial, type::Out *c, u64 count, u32 splits)           \
    {                                                                                                                  \
        add_splits(partial, c, count, splits);                                                                         \
    }

#define SMALL_TILES(KIND, type)                                                                                        \
    KIND(type, 64x64, 64, 64, 2, 2, 1) KIND(type, 32x16, 32, 16, 1, 1, 4) KIND(type, 16x16, 16, 16, 1, 1, 8)
#define TILES_TO_128(KIND, type) KIND(type, 128x128, 128, 128, 2, 2, 1) SMALL_TILES(KIND, type) ADDING_KERNEL(type)

// The largest tile's sums fit in the registers only with 32 bits each, and beside a matrix core's few operands.
#define TILES(KIND, type) WITH_MATRIX_CORES(KIND(type, 256x256, 256, 256, 2, 4, 1)) TILES_TO_128(KIND, type)
#define GEMM_KERNELS(KIND, type) TILES(KIND, type) SMALL_TILES(SPLIT_GEMM_KERNEL, type)

GEMM_KERNELS(GEMM_KERNEL, f16)
WITH_MATRIX_CORES(GEMM_KERNELS(GEMM_KERNEL, bf16))
GEMM_KERNELS(GEMM_KERNEL, f32)
TILES_TO_128(GEMM_KERNEL, f64)
SMALL_TILES(SPLIT_GEMM_KERNEL, f64)
GEMM_KERNELS(GEMM_KERNEL, i8)
TILES(GEMM_KERNEL, i8_f16)
FROM_CDNA3(GEMM_KERNELS(GEMM_KERNEL, f8))
WITH_SCALES(GEMM_KERNELS(SCALED_GEMM_KERNEL, f6) GEMM_KERNELS(SCALED_GEMM_KERNEL, f4))
