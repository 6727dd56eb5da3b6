// For prefill.hpp's two products: how a wavefront multiplies, and how V reaches LDS.
#pragma once

#include "sim/workloads/pack.hpp"
#include "sim/workloads/slab.hpp"
#include "sim/workloads/units.hpp"

constexpr u32 wave_rows = 32, step_items = 16; // a step of a product takes a chunk from each half of the wavefront

using Sums = vec<float, 16>;

DEVICE u32 lane_half()
{
    return lane_id() / wave_rows;
}

// The row of a 32 x 32 product that a lane of the lower half holds in an item. The upper half's is 4 more.
DEVICE u32 item_row(u32 item)
{
    return item / 4 * 8 + item % 4;
}

// How a wavefront multiplies 32 rows in LDS by a step's operand: in `reads` pieces, each of one chunk of LDS a lane.
#if defined(__gfx906__)
template <typename Type> struct Multiplier {
    static constexpr u32 reads = 32;
    chunk operand[2]; // the lane's own, and its partner's in the other half

    DEVICE static u32 lane_row()
    {
        return lane_half() * 4;
    }

    DEVICE static vec<u32, 2> row_and_chunk(u32 read)
    {
        return {item_row(read % 16), read / 16};
    }

    DEVICE void take(chunk own)
    {
        operand[0] = own;
#pragma unroll
        for (u32 word = 0; word < 4; word++)
            operand[1][word] = from_lane_xor(u32(own[word]), wave_rows);
    }

    DEVICE void multiply(u32 read, chunk bits, Sums &sums) const
    {
        // Unit's loop, a thousand times in one kernel, would take the compiler most of a minute to unroll.
        const auto a = __builtin_bit_cast(halves<8>, bits), b = __builtin_bit_cast(halves<8>, operand[read / 16]);
        const auto dot = [](halves<2> x, halves<2> y, float sum) { return __builtin_amdgcn_fdot2(x, y, sum, false); };
        float sum = dot(a.s67, b.s67, dot(a.s45, b.s45, dot(a.s23, b.s23, dot(a.s01, b.s01, sums[read % 16]))));
        asm volatile("" : "+v"(sum)); // or the compiler would hold every chunk until the sum is used
        sums[read % 16] = sum;
    }
};
#else
template <typename Type> struct Multiplier {
    static constexpr u32 reads = 1;
    chunk operand;

    DEVICE static u32 lane_row()
    {
        return lane_id() % wave_rows;
    }

    DEVICE static vec<u32, 2> row_and_chunk(u32)
    {
        return 0;
    }

    DEVICE void take(chunk own)
    {
        operand = own;
    }

    DEVICE void multiply(u32, chunk bits, Sums &sums) const
    {
        sums = Unit<Type, 32>::multiply(bits, operand, sums);
    }
};
#endif

// V's way into LDS, transposed. A chunk there holds one element of the eight keys that a lane weighs in one step.
// Element e of `dim` has the row e % 8 * dim / 8 + e / 8, so that neighbouring lanes write neighbouring chunks.
template <u32 dim, u32 keys, u32 threads> struct ValueStage {
    // Where the banks span more than one column's eight writes, the next column must start at the other banks.
    static constexpr u32 padding = dim == 64 ? (rows_across_banks - 1) * slab_bytes : 0;
    static constexpr u32 octets = dim / 8, column_bytes = dim * chunk_bytes + padding;
    // A thread takes an octet of each of four keys, or half of one where the tile has too few.
    static constexpr u32 elements = keys / 4 * octets < threads ? 4 : 8, takers = threads * elements / 8;
    static constexpr u32 pass_keys = takers / octets * 4, passes = keys / pass_keys;
    const u8 *matrix;
    u32 bytes, row_bytes, place, offset;
    vec<u32, elements / 2> held[passes][4];

    DEVICE ValueStage(const void *matrix, u32 bytes, u32 row_bytes, u32 lds_start)
        : matrix((const u8 *)matrix), bytes(bytes), row_bytes(row_bytes)
    {
        const u32 id = thread_id() % takers, element = elements < 8 ? thread_id() / takers * elements : 0;
        const u32 octet = id / 16 % (octets / 8) * 8 + id % 8, side = id / 8 % 2, column = id / (2 * octets);
        place = opaque(lds_start + column * column_bytes + (element * octets + octet) * chunk_bytes + side * 8);
        offset = (column / 2 * step_items + side * 8 + column % 2 * 4) * row_bytes + octet * chunk_bytes + element * 2;
    }

    DEVICE void load(u32 pass, u32 key, u32 tile_start)
    {
        const u32 start = tile_start + (pass * pass_keys + key) * row_bytes;
        held[pass][key] =
            load_checked<vec<u32, elements / 2>>(checked_range(matrix + start, larger(int(bytes - start), 0)), offset);
    }

    DEVICE void store(u8 *lds, u32 pass, u32 element) const
    {
        const u32 word = element / 2, pick = element % 2 ? 0x07060302 : 0x05040100;
        const auto *rows = held[pass];
        *(vec<u32, 2> *)(lds + place + pass * pass_keys / 8 * column_bytes +
                         element * octets * chunk_bytes) = {__builtin_amdgcn_perm(rows[1][word], rows[0][word], pick),
                                                            __builtin_amdgcn_perm(rows[3][word], rows[2][word], pick)};
    }
};
