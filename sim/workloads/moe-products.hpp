// The experts' two grouped products. A workgroup takes one tile of the sorted rows, which all belong to one expert, and
// some of that expert's bands of weights.
//
// The gated product gathers its rows from the tokens. Half of a band is gates and the other half their values, so that
// a lane has both and applies SwiGLU. The other product reads those results.
#pragma once

#include "sim/workloads/moe-routing.hpp"
#include "sim/workloads/moe-units.hpp"

struct GroupedProduct {
    const u8 *in;
    const chunk *weights;
    const u8 *scales;
    u8 *out;
    const Tiles *__restrict tiles;
    const u32 *tokens; // of the sorted rows
    float scale;       // of the sums
    u32 in_rows, in_pitch, out_pitch, columns;
    u32 bands, row_chunks; // of an expert's weights
    u32 ways;              // skinny: wavefronts that share out k. Tiled: XCDs that share out the tiles.
};

// A workgroup's tile, with the first of its sorted rows.
struct PlacedTile : Tile {
    u32 first;
};

// A wavefront's sums: of `parts` fragments of rows, with `bands` of weights.
template <typename Type, bool gated, u32 size, u32 parts, u32 bands> struct ExpertSums {
    using Core = ExpertUnit<Type, size>;
    using Out = __type_pack_element<gated, Half<Type>, typename Type::In>;
    static constexpr u32 band_parts = band_rows / size, band_quads = band_parts * Core::items / 4;
    static constexpr u32 band_columns = band_rows >> gated, quad_columns = band_rows / band_quads;
    static constexpr u32 quads = band_quads >> gated; // of the result, for each band
    static constexpr u32 out_chunks = bands * band_columns * sizeof(Out) / chunk_bytes;
    static constexpr u32 pitch = (out_chunks + 1) * chunk_bytes, lds_bytes = size * pitch;
    typename Core::Sum of[parts][bands * band_parts] = {};

    // Four neighbours in a row of the result.
    DEVICE vec<float, 4> quad(u32 part, u32 band, u32 index, float scale)
    {
        auto &kept = of[part][band * band_parts + index * 4 / Core::items];
        const u32 item = index * 4 % Core::items;
        const auto sum = item ? kept : read_late(kept);
        return vec<float, 4>{float(sum[item]), float(sum[item + 1]), float(sum[item + 2]), float(sum[item + 3])} *
               scale;
    }

    // The wavefront's quads of the result, two at a time.
    DEVICE octet pair(u32 part, u32 first, u32 skipped, float scale)
    {
        const auto at = [&](u32 i) { return quad(part, i / quads, i % quads + skipped, scale); };
        return __builtin_shufflevector(at(first), at(smaller(first + 1, bands * quads - 1)), 0, 1, 2, 3, 4, 5, 6, 7);
    }

    DEVICE vec<Out, 8> results(u32 part, u32 first, float scale)
    {
        const octet x = pair(part, first, 0, scale);
        return narrowed<Out>(gated ? times_sigmoid(x, x) * pair(part, first, gated * quads, scale) : x);
    }

    // Results pass through the wavefront's own piece of LDS, to leave in whole chunks. A row's padding gets zeros.
    DEVICE void write(const GroupedProduct &p, const PlacedTile &tile, u32 first_band, u8 *lds)
    {
        constexpr u32 pass_rows = out_chunks * size < wave_lanes ? size : wave_lanes / out_chunks;
        const u32 lane = lane_id(), left = first_band * band_columns, own = lane / size * 4;
        const u32 row = lane / out_chunks, byte = lane % out_chunks * chunk_bytes, x = left * sizeof(Out) + byte;
        const u32 offset = x < p.out_pitch && row < size ? row * p.out_pitch + x : nowhere;
        const auto range = checked_range(p.out + u64(tile.first) * p.out_pitch, tile.rows * p.out_pitch);
        unrolled<parts>([&](u32 part) {
            vec<Out, 8> items;
            unrolled<bands * quads>([&](u32 i) {
                const u32 column = own + i * quad_columns;
                items = i % 2 ? items : results(part, i, p.scale);
                *(vec<Out, 4> *)(lds + lane % size * pitch + column * sizeof(Out)) = gated && left + column >= p.columns
                                                                                         ? vec<Out, 4>{}
                                                                                     : i % 2 ? items.hi
                                                                                             : items.lo;
            });
            team_barrier<wave_lanes>();
            unrolled<size / pass_rows>([&](u32 pass) {
                const chunk bits = *(const chunk *)(lds + (row % size + pass * pass_rows) * pitch + byte);
                store_checked(range, offset + (part * size + pass * pass_rows) * p.out_pitch, bits);
            });
            team_barrier<wave_lanes>();
        });
    }
};

// Where a row of the tile starts in the input. Past the tile's end, the first token's stands in.
template <bool gated> DEVICE u32 row_offset(const GroupedProduct &p, const PlacedTile &tile, u32 row)
{
    if constexpr (!gated)
        return row * p.in_pitch;
    const u32 token =
        load_checked<u32>(checked_range(p.tokens + tile.first, tile.rows * sizeof(u32)), row * sizeof(u32));
    return token * p.in_pitch;
}

struct Input {
    const u8 *start;
    u32 bytes;
};

template <bool gated> DEVICE Input input_of(const GroupedProduct &p, const PlacedTile &tile)
{
    return gated ? Input{p.in, p.in_rows * p.in_pitch}
                 : Input{p.in + u64(tile.first) * p.in_pitch, tile.rows * p.in_pitch};
}
