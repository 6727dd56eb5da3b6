// Block-scaled operands, as in the Open Compute Project's microscaling (MX) formats: each 32 elements along k are
// packed into a block, and share a scale of one byte.
#pragma once

#include "sim/workloads/slab.hpp"
#include "sim/workloads/units.hpp"

constexpr u32 block_items = 32;

struct Fp6Block {
    vec<u32, 2> pairs[3];
};

using f6 = ProductType<Fp6Block, float, _Float16>;    // E2M3
using f4 = ProductType<vec<u32, 4>, float, _Float16>; // E2M1

template <typename Type> constexpr bool is_scaled = __is_same(Type, f6) || __is_same(Type, f4);
template <typename Type> constexpr u32 block_bytes = sizeof(typename Type::In);

template <typename Type> DEVICE u32 bytes_of(u32 items)
{
    return (is_scaled<Type> ? items / block_items : items) * sizeof(typename Type::In);
}

// The scales of a wavefront's fragments, for one slab and the next. They go straight into registers. For that they lie
// in memory as [k / 128][rows][4], so that a fragment's are in one line.
template <u32 fragment, u32 steps, u32 parts> struct Scales {
    static constexpr u32 word_blocks = 4, slab_words = wave_lanes / fragment * steps / word_blocks;
    const u8 *start;
    u32 slab_stride, offset, now[parts], next[parts];

    DEVICE void aim(const u8 *scales, u32 rows, u32 first_row, u32 first_k)
    {
        const u32 block = lane_id() / fragment * steps;
        start = scales + u64(first_k / block_items) * rows;
        slab_stride = slab_words * word_blocks * rows;
        offset = (block / word_blocks * rows + first_row + lane_id() % fragment) * word_blocks + block % word_blocks;
    }

    DEVICE void load(u32 slab, bool wanted)
    {
        const auto range = checked_range(start + u64(slab) * slab_stride, wanted ? slab_stride : 0);
#pragma unroll
        for (u32 part = 0; part < parts; part++) {
            const u32 at = offset + part * fragment * word_blocks;
            next[part] = steps == word_blocks ? load_checked<u32>(range, at) : load_checked<u16>(range, at);
        }
    }

    DEVICE void turn()
    {
#pragma unroll
        for (u32 part = 0; part < parts; part++)
            now[part] = next[part];
    }
};

// Of a type that has none.
template <u32 fragment, u32 steps> struct Scales<fragment, steps, 0> {
    DEVICE void aim(const u8 *, u32, u32, u32)
    {
    }
    DEVICE void load(u32, bool)
    {
    }
    DEVICE void turn()
    {
    }
};

// FP6's blocks do not divide a line, so its slabs have a length of their own. Padding spreads a column over the banks.
template <u32 blocks> struct PaddedSlab {
    static constexpr u32 bytes = blocks * block_bytes<f6>, pitch = bytes + alignof(f6::In),
                         chunks = bytes / chunk_bytes;

    DEVICE static u32 offset(u32 row, u32 byte)
    {
        return row * pitch + byte;
    }

    DEVICE static u32 moved(u32 first, u32 row, u32 byte)
    {
        return first + offset(row, byte);
    }

    // As Stage. The threads take chunks in order, so each is in the same columns again after a period of passes.
    template <u32 rows, u32 threads> struct Way {
        static constexpr u32 passes = rows * chunks / threads, period = 3, period_rows = period * threads / chunks;
        static_assert(passes % period == 0);
        const u8 *matrix;
        u32 size, places[period], offsets[passes];
        chunk held[passes];

        DEVICE Way(const u8 *matrix, u32 size, u32 row_bytes, u32 lds_start) : matrix(matrix), size(size)
        {
#pragma unroll
            for (u32 pass = 0; pass < passes; pass++) {
                const u32 row = own_chunk(pass) / chunks;
                places[pass % period] = opaque(lds_start + offset(row, own_byte(pass)));
                offsets[pass] = (row + pass / period * period_rows) * row_bytes + own_byte(pass);
            }
        }

        DEVICE static u32 own_chunk(u32 pass)
        {
            return pass % period * threads + thread_id() % threads;
        }

        DEVICE static u32 own_byte(u32 pass)
        {
            return own_chunk(pass) % chunks * chunk_bytes;
        }

        DEVICE void load(u32 pass, u32 start, bool wanted)
        {
            const auto range = checked_range(matrix + start, wanted ? size - start : 0);
            held[pass] = load_checked<chunk>(range, offsets[pass]);
        }

        DEVICE void store(u8 *lds, u32 pass) const
        {
            const auto place = (vec<u32, 2> *)(lds + moved(places[pass % period], pass / period * period_rows, 0));
            place[0] = held[pass].lo;
            place[1] = held[pass].hi;
        }

        DEVICE void keep_first(u32 valid_bytes)
        {
#pragma unroll
            for (u32 i = 0; i < passes * 4; i++)
                held[i / 4][i % 4] &= own_byte(i / 4) + i % 4 * 4 < valid_bytes ? ~0U : 0;
        }
    };
};

template <typename Type, u32 tile_m> struct SlabOf : LineSlab {
};

// The largest tile has registers and LDS for only half as much.
template <u32 tile_m> struct SlabOf<f6, tile_m> : PaddedSlab<(tile_m < 256 ? 8 : 4)> {
};

#if defined(__gfx950__)
#define WITH_SCALES(...) __VA_ARGS__

DEVICE ints<8> as_operand(chunk bits)
{
    return __builtin_shufflevector(ints<4>(bits), ints<4>(bits), 0, 1, 2, 3, -1, -1, -1, -1);
}

DEVICE ints<8> as_operand(vec<u32, 6> bits)
{
    return ints<8>(__builtin_shufflevector(bits, bits, 0, 1, 2, 3, 4, 5, -1, -1));
}

// A lane brings one block to a step, and the step's number picks its scale's byte.
template <typename Type, u32 size, u32 format> struct ScaledUnit : MatrixLayout<Type, size, chunk_bytes> {
    using Operand = vec<u32, block_bytes<Type> / 4>;
    using Sum = typename ScaledUnit::MatrixLayout::Sum;
    static constexpr u32 step_bytes = wave_lanes / size * block_bytes<Type>;

    template <u32 byte = 3> DEVICE static Sum multiply(Operand x, Operand y, Sum sum, u32 of_x, u32 of_y, u32 step)
    {
        if constexpr (byte > 0)
            if (step < byte)
                return multiply<byte - 1>(x, y, sum, of_x, of_y, step);
        const ints<8> a = as_operand(x), b = as_operand(y);
        if constexpr (size == 32)
            return __builtin_amdgcn_mfma_scale_f32_32x32x64_f8f6f4(a, b, sum, format, format, byte, of_x, byte, of_y);
        else
            return __builtin_amdgcn_mfma_scale_f32_16x16x128_f8f6f4(a, b, sum, format, format, byte, of_x, byte, of_y);
    }
};

template <u32 size> struct Unit<f6, size> : ScaledUnit<f6, size, 2> {
};

template <u32 size> struct Unit<f4, size> : ScaledUnit<f4, size, 4> {
};
#else
#define WITH_SCALES(...)
#endif
