// The experts' products for decode, where an expert has few rows and the time goes into reading its weights.
//
// Each wavefront streams bands of its own, with the rows straight from the caches. Where that would leave the chip
// idle, several share out k.
#pragma once

#include "sim/workloads/moe-products.hpp"

template <typename Type, bool gated, u32 tile_m, u32 tile_n> struct Skinny {
    static constexpr u32 size = 16, parts = tile_m / size, bands = tile_n / band_rows;
    using Core = ExpertUnit<Type, size>;
    using Results = ExpertSums<Type, gated, size, parts, bands>;
    static constexpr u32 depth = Core::token_chunks > 2 || parts > 2 ? 2 : 4;
    static constexpr u32 step_bytes = Core::lane_groups * Core::token_chunks * chunk_bytes;
    using Weights = WeightStream<Core, bands, depth>;

    Input input;
    u32 offsets[parts];
    Weights weights;
    Chunks<Core::token_chunks> rows[depth][parts];
    Results sums;

    DEVICE void load(u32 step, bool wanted)
    {
        const auto range = checked_range(input.start, wanted ? input.bytes : 0);
        weights.load(step);
        unrolled<parts * Core::token_chunks>([&](u32 i) {
            const u32 part = i / Core::token_chunks, piece = i % Core::token_chunks;
            rows[step][part].of[piece] =
                load_checked<chunk>(range, offsets[part] + step * step_bytes + piece * Core::piece_bytes);
        });
        keep_order();
    }

    DEVICE void multiply(u32 step)
    {
        unrolled<Weights::parts>([&](u32 i) {
            const auto ready = weights.take(step, i);
            unrolled<parts>(
                [&](u32 part) { sums.of[part][i] = Core::apply(ready, rows[step][part], sums.of[part][i]); });
        });
        keep_order();
    }

    DEVICE void multiply_steps(u32 first, u32 end)
    {
        unrolled<depth>([&](u32 step) { load(step, first + step < end); });
        for (u32 next = first + depth; next < end; next += depth) {
            weights.advance();
            unrolled<parts>([&](u32 part) { offsets[part] = opaque(offsets[part] + depth * step_bytes); });
            unrolled<depth>([&](u32 step) {
                multiply(step);
                load(step, next + step < end);
            });
        }
        unrolled<depth>([&](u32 step) { multiply(step); });
    }

    // Leaves the whole sums with the first of the wavefronts, whose pieces of LDS follow each other.
    DEVICE void add_ways(typename Core::Sum *own, u32 way, u32 ways)
    {
        constexpr u32 count = parts * Weights::parts;
        const auto sum = [&](u32 i) -> auto & { return sums.of[i / Weights::parts][i % Weights::parts]; };
        if (way > 0)
            unrolled<count>([&](u32 i) { own[i * wave_lanes] = sum(i); });
        lds_barrier();
#pragma nounroll
        for (u32 other = 1; way == 0 && other < ways; other++)
            unrolled<count>([&](u32 i) { sum(i) += own[(other * count + i) * wave_lanes]; });
    }

    // The grid is columns by tiles. Each wavefront needs LDS for its sums.
    DEVICE static void run(const GroupedProduct &p)
    {
        extern SHARED chunk storage[];
        const u32 index = __builtin_amdgcn_workgroup_id_y();
        const PlacedTile tile = {p.tiles->of[index], index * tile_m};
        if (!tile.rows)
            return;
        const u32 shift = __builtin_ctz(p.ways), way = wave_id() & (p.ways - 1);
        const u32 band = ((group_id() * __builtin_amdgcn_workgroup_size_x() / wave_lanes + wave_id()) >> shift) * bands;
        const u32 steps = divide_up(p.row_chunks, Weights::step_chunks);
        const u32 first = steps * way >> shift, end = steps * (way + 1) >> shift;
        Skinny own;
        own.input = input_of<gated>(p, tile);
        unrolled<parts>([&](u32 part) {
            const u32 row = part * size + lane_id() % size;
            own.offsets[part] = row_offset<gated>(p, tile, row) + first * step_bytes +
                                lane_id() / size * Core::lane_bytes + (row < tile.rows ? 0 : nowhere);
        });
        const u64 start = u64(tile.expert) * p.bands;
        own.weights.aim(p.weights, p.scales, start + band, start + p.bands, p.row_chunks, first * Weights::step_chunks,
                        smaller(end * Weights::step_chunks, p.row_chunks));
        own.multiply_steps(first, end);
        u8 *lds = (u8 *)storage + wave_id() * tile_m * tile_n * sizeof(float);
        if (p.ways > 1)
            own.add_ways((typename Core::Sum *)lds + lane_id(), way, p.ways);
        if (way == 0)
            own.sums.write(p, tile, band, lds);
    }
};
