// The experts' two grouped products. A workgroup takes one tile of the sorted rows, which all belong to one expert, and
// some of that expert's bands of weights.
//
// The gated product gathers its rows from the tokens. Half of a band is gates and the other half their values, so that
// a lane has both and applies SwiGLU. The other product reads those results.
#pragma once

#include "sim/workloads/moe-routing.hpp"
#include "sim/workloads/moe-units.hpp"

constexpr u32 outside = 1U << 31; // an offset that fails every range check

template <typename Out> DEVICE vec<Out, 4> rounded(vec<float, 4> values)
{
    return __builtin_convertvector(values, vec<Out, 4>);
}

DEVICE vec<float, 4> clamped(vec<float, 4> values, float most)
{
    unrolled<4>([&](u32 i) { values[i] = __builtin_amdgcn_fmed3f(values[i], -most, most); });
    return values;
}

// i8 counts in 64ths. Both 8-bit types saturate.
template <> DEVICE vec<i8::In, 4> rounded(vec<float, 4> values)
{
    return __builtin_convertvector(clamped(__builtin_elementwise_roundeven(values * 64), 127), vec<i8::In, 4>);
}

FROM_CDNA3(template <> DEVICE vec<f8::In, 4> rounded(vec<float, 4> values) {
    values = clamped(values, 240);
    const int low = __builtin_amdgcn_cvt_pk_fp8_f32(values.x, values.y, 0, false);
    return __builtin_bit_cast(vec<f8::In, 4>, __builtin_amdgcn_cvt_pk_fp8_f32(values.z, values.w, low, true));
})

struct Product {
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

// A wavefront's sums: of `parts` fragments of rows, with `bands` of weights.
template <typename Type, bool gated, u32 size, u32 parts, u32 bands> struct Sums {
    using Core = ExpertUnit<Type, size>;
    using Out = __type_pack_element<gated, Half<Type>, typename Type::In>;
    static constexpr u32 band_parts = band_rows / size, band_quads = band_parts * Core::items / 4;
    static constexpr u32 band_columns = band_rows >> gated, quad_columns = band_rows / band_quads;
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

    DEVICE vec<float, 4> result(u32 part, u32 band, u32 index, float scale)
    {
        vec<float, 4> x = quad(part, band, index, scale);
        if constexpr (gated) {
            unrolled<4>([&](u32 i) { x[i] *= __builtin_amdgcn_rcpf(1 + __builtin_amdgcn_exp2f(-1.44269504F * x[i])); });
            x *= quad(part, band, index + band_quads / 2, scale);
        }
        return x;
    }

    // Results pass through the wavefront's own piece of LDS, to leave in whole chunks. A row's padding gets zeros.
    DEVICE void write(const Product &p, const Tile &tile, u32 first_row, u32 first_band, u8 *lds)
    {
        constexpr u32 pass_rows = smaller_of(wave_lanes / out_chunks, size), quads = band_quads >> gated;
        const u32 lane = lane_id(), left = first_band * band_columns, own = lane / size * 4;
        const u32 row = lane / out_chunks, byte = lane % out_chunks * chunk_bytes, x = left * sizeof(Out) + byte;
        const u32 offset = x < p.out_pitch && row < size ? (first_row + row) * p.out_pitch + x : outside;
        const auto range = checked_range(p.out + u64(tile.first) * p.out_pitch, tile.rows * p.out_pitch);
        unrolled<parts>([&](u32 part) {
            unrolled<bands * quads>([&](u32 i) {
                const u32 column = i * quad_columns;
                const vec<Out, 4> items = rounded<Out>(result(part, i / quads, i % quads, p.scale));
                *(vec<Out, 4> *)(lds + lane % size * pitch + (own + column) * sizeof(Out)) =
                    !gated || left + column + own < p.columns ? items : vec<Out, 4>{};
            });
            team_barrier<wave_lanes>();
            unrolled<size / pass_rows>([&](u32 pass) {
                const chunk bits = *(const chunk *)(lds + (row % size + pass * pass_rows) * pitch + byte);
                __builtin_amdgcn_raw_buffer_store_b128(bits, range,
                                                       offset + (part * size + pass * pass_rows) * p.out_pitch, 0, 0);
            });
            team_barrier<wave_lanes>();
        });
    }

    static constexpr u32 smaller_of(u32 a, u32 b)
    {
        return a < b ? a : b;
    }
};

// Where a row of the tile starts in the input.
template <bool gated> DEVICE u32 row_offset(const Product &p, const Tile &tile, u32 row)
{
    if constexpr (!gated)
        return row * p.in_pitch;
    const u32 token = __builtin_amdgcn_raw_buffer_load_b32(
        checked_range(p.tokens + tile.first, tile.rows * sizeof(u32)), row * sizeof(u32), 0, 0);
    return token * p.in_pitch + (row < tile.rows ? 0 : outside);
}

struct Input {
    const u8 *start;
    u32 bytes;
};

template <bool gated> DEVICE Input input_of(const Product &p, const Tile &tile)
{
    return gated ? Input{p.in, p.in_rows * p.in_pitch}
                 : Input{p.in + u64(tile.first) * p.in_pitch, tile.rows * p.in_pitch};
}

// For decode, where an expert has few rows and the time goes into reading its weights. Each wavefront streams bands of
// its own, with the rows straight from the caches. Where that would leave the chip idle, several share out k.
template <typename Type, bool gated, u32 tile_m, u32 tile_n> struct Skinny {
    static constexpr u32 size = 16, parts = tile_m / size, bands = tile_n / band_rows;
    using Core = ExpertUnit<Type, size>;
    using Results = Sums<Type, gated, size, parts, bands>;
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
            rows[step][part].of[piece] = __builtin_amdgcn_raw_buffer_load_b128(
                range, offsets[part] + step * step_bytes + piece * Core::piece_bytes, 0, 0);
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
    DEVICE static void run(const Product &p)
    {
        extern SHARED chunk storage[];
        const u32 index = __builtin_amdgcn_workgroup_id_y();
        const Tile tile = p.tiles->of[index];
        if (!tile.rows)
            return;
        const u32 shift = __builtin_ctz(p.ways), way = wave_id() & (p.ways - 1);
        const u32 band = ((group_id() * __builtin_amdgcn_workgroup_size_x() / wave_lanes + wave_id()) >> shift) * bands;
        const u32 steps = divide_up(p.row_chunks, Weights::step_chunks);
        const u32 first = steps * way >> shift, end = band < p.bands ? steps * (way + 1) >> shift : 0;
        Skinny own;
        own.input = input_of<gated>(p, tile);
        unrolled<parts>([&](u32 part) {
            own.offsets[part] = row_offset<gated>(p, tile, part * size + lane_id() % size) + first * step_bytes +
                                lane_id() / size * Core::lane_bytes;
        });
        const u64 start = u64(tile.expert) * p.bands;
        own.weights.aim(p.weights, p.scales, start + band, start + p.bands, p.row_chunks, first * Weights::step_chunks,
                        smaller(end * Weights::step_chunks, p.row_chunks));
        own.multiply_steps(first, end);
        u8 *lds = (u8 *)storage + wave_id() * tile_m * tile_n * sizeof(float);
        if (p.ways > 1)
            own.add_ways((typename Core::Sum *)lds + lane_id(), way, p.ways);
        if (way == 0)
            own.sums.write(p, tile, 0, band, lds);
    }
};

// For prefill. The rows go through LDS in slabs, and a wavefront multiplies `wave_m` of them with two bands.
template <typename Type, bool gated, u32 tile_m, u32 tile_n, u32 wave_m> struct Tiled {
    static constexpr u32 size = 32, parts = wave_m / size, bands = 2, waves_n = tile_n / (bands * band_rows);
    static constexpr u32 waves = tile_m / wave_m * waves_n, threads = waves * wave_lanes;
    using Core = ExpertUnit<Type, size>;
    using Results = Sums<Type, gated, size, parts, bands>;
    using Rows = Stage<tile_m, threads>;
    static constexpr u32 step_bytes = Core::lane_groups * Core::token_chunks * chunk_bytes,
                         steps = slab_bytes / step_bytes;
    // A turn multiplies one fragment of rows for one step. Its operand is read `ring` - 1 turns ahead.
    static constexpr u32 turns = steps * parts, ring = Core::token_chunks > 1 ? 2 : 4;
    using Weights = WeightStream<Core, bands, steps>;

    u8 *lds;
    Rows rows;
    u32 first_row = wave_id() / waves_n * wave_m;
    u32 place = opaque(first_row * slab_bytes + slab_offset(lane_id() % size, lane_id() / size * Core::lane_bytes));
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

    // The grid is columns by tiles, so XCDs share out the columns. Where those are few, each XCD takes a run of tiles.
    DEVICE static void run(const Product &p)
    {
        constexpr u32 out_bytes = waves * Results::lds_bytes, in_bytes = tile_m * slab_bytes;
        SHARED chunk storage[(in_bytes > out_bytes ? in_bytes : out_bytes) / chunk_bytes];
        const u32 shift = __builtin_ctz(p.ways), y = __builtin_amdgcn_workgroup_id_y();
        const u32 count = p.tiles->count, run = (count + p.ways - 1) >> shift,
                  index = (group_id() & (p.ways - 1)) * run + y;
        if (y >= run || index >= count)
            return;
        const Tile tile = p.tiles->of[index];
        const Input input = input_of<gated>(p, tile);
        const u32 band = ((group_id() >> shift) * waves_n + wave_id() % waves_n) * bands;
        Tiled own{(u8 *)storage, {input.start, input.bytes, 0, 0}};
        unrolled<Rows::passes>([&](u32 pass) {
            own.rows.offset[pass] += row_offset<gated>(p, tile, thread_id() / row_chunks + pass * Rows::pass_rows);
        });
        const u64 start = u64(tile.expert) * p.bands;
        own.weights.aim(p.weights, p.scales, start + band, start + p.bands, p.row_chunks, 0, p.row_chunks);
        own.multiply_all(p.in_pitch);
        lds_barrier();
        own.sums.write(p, tile, own.first_row, band, own.lds + wave_id() * Results::lds_bytes);
    }
};
