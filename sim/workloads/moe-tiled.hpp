// The experts' products for prefill. The rows go through LDS in slabs, and each wavefront multiplies all of them with
// two bands of its own.
#pragma once

#include "sim/workloads/moe-products.hpp"

template <typename Type, bool gated, u32 tile_m, u32 tile_n> struct Tiled {
    static constexpr u32 size = 32, parts = tile_m / size, bands = 2, waves = tile_n / (bands * band_rows);
    static constexpr u32 threads = waves * wave_lanes;
    using Core = ExpertUnit<Type, size>;
    using Results = ExpertSums<Type, gated, size, parts, bands>;
    using Rows = Stage<tile_m, threads>;
    static constexpr u32 step_bytes = Core::lane_groups * Core::token_chunks * chunk_bytes,
                         steps = slab_bytes / step_bytes;
    // A turn multiplies one fragment of rows for one step. Its operand is read `ring` - 1 turns ahead.
    static constexpr u32 turns = steps * parts, ring = Core::token_chunks > 1 ? 2 : 4;
    using Weights = WeightStream<Core, bands, steps>;

    u8 *lds;
    Rows rows;
    u32 place = opaque(slab_offset(lane_id() % size, lane_id() / size * Core::lane_bytes));
    Weights weights = {};
    Chunks<Core::token_chunks> operands[ring] = {};
    Results sums = {};

    DEVICE void read(u32 turn)
    {
        unrolled<Core::token_chunks>([&](u32 i) {
            operands[turn % ring].of[i] =
                *(const chunk *)(lds + slab_moved(place, turn % parts * size,
                                                  turn / parts * step_bytes + i * Core::piece_bytes));
        });
    }

    DEVICE void refill(u32 start, u32 end)
    {
        unrolled<Rows::passes>([&](u32 pass) {
            rows.store(lds, pass);
            rows.load(pass, start, start < end);
        });
    }

    // On entry the first turns' operands are read. On exit the same holds for the next slab.
    DEVICE void multiply_slab(u32 prefetch_start, u32 end)
    {
        typename Core::Ready ready[bands];
        weights.advance();
        unrolled<turns>([&](u32 turn) {
            const u32 step = turn / parts, part = turn % parts;
            if (turn + ring - 1 < turns)
                read(turn + ring - 1);
            if (part == 0)
                unrolled<bands>([&](u32 i) { ready[i] = weights.take(step, i); });
            keep_order();
            unrolled<bands>([&](u32 i) {
                sums.of[part][i] = Core::apply(ready[i], operands[turn % ring], sums.of[part][i]);
                keep_order();
                if (turn == turns - 2 && i == 0) {
                    lds_barrier();
                    refill(prefetch_start, end);
                } else if (turn == turns - 1 && i == 0) {
                    lds_barrier();
                    unrolled<ring - 1>([&](u32 next) { read(next); });
                }
                keep_order();
            });
            if (part == parts - 1)
                weights.load(step);
        });
    }

    DEVICE void multiply_all(u32 row_bytes)
    {
        unrolled<Rows::passes>([&](u32 pass) { rows.load(pass, 0, true); });
        unrolled<steps>([&](u32 step) { weights.load(step); });
        keep_order();
        refill(slab_bytes, row_bytes);
        lds_barrier();
        unrolled<ring - 1>([&](u32 turn) { read(turn); });
        u32 start = 0;
        do {
            start += slab_bytes;
            multiply_slab(start + slab_bytes, row_bytes);
        } while (start < row_bytes);
    }

    // The grid is columns by tiles, so XCDs share out the columns. Where those are few, each takes a run of tiles.
    DEVICE static void run(const GroupedProduct &p)
    {
        constexpr u32 out_bytes = waves * Results::lds_bytes, in_bytes = tile_m * slab_bytes;
        SHARED chunk storage[(in_bytes > out_bytes ? in_bytes : out_bytes) / chunk_bytes];
        const u32 shift = __builtin_ctz(p.ways), way = group_id() & (p.ways - 1), count = p.tiles->count;
        const u32 index = (count * way >> shift) + __builtin_amdgcn_workgroup_id_y();
        if (index >= count * (way + 1) >> shift)
            return;
        const PlacedTile tile = {p.tiles->of[index], index * tile_m};
        const Input input = input_of<gated>(p, tile);
        // A ragged last column overlaps the one before, which takes no longer, and keeps all workgroups alike.
        const u32 last = p.bands - smaller(p.bands, waves * bands);
        const u32 band = smaller((group_id() >> shift) * waves * bands, last) + wave_id() * bands;
        Tiled own{(u8 *)storage, {input.start, input.bytes, 0, 0}};
        unrolled<Rows::passes>([&](u32 pass) {
            own.rows.offset[pass] += row_offset<gated>(p, tile, thread_id() / row_chunks + pass * Rows::pass_rows);
        });
        const u64 start = u64(tile.expert) * p.bands;
        own.weights.aim(p.weights, p.scales, start + band, start + p.bands, p.row_chunks, 0, p.row_chunks);
        own.multiply_all(p.in_pitch);
        lds_barrier();
        own.sums.write(p, tile, band, own.lds + wave_id() * Results::lds_bytes);
    }
};
