// Attention for few queries, whose time is that of reading the cache. It works on tiles of 16 x 16.
//
// Keys pass through LDS, since a line's bytes must go to distant lanes. Values need not: a lane loads a few
// neighbouring elements of as many keys as its operand holds, and transposes them in its registers. A latent cache's
// values are the keys in LDS. With an 8-bit cache the queries and weights are rounded to 8 bits too, for the matrix
// cores' sake.
//
// A workgroup has four wavefronts. With narrow heads each takes every fourth tile of keys, and they merge their results
// at the end. With wide heads they are one team: each scores a tile of rows, if there are so many, and weighs a quarter
// of every row's values.
#pragma once

#include "sim/workloads/decode-registers.hpp"
#include "sim/workloads/decode-share.hpp"
#include "sim/workloads/units.hpp"

constexpr u32 decode_waves = 4;

// `dim` and `v_dim` are head_dim and v_head_dim rounded up, but a wider value is cut into slices of v_dim.
template <typename Type, typename Cache, u32 rows, u32 dim, u32 v_dim, bool latent> struct Decode {
    static constexpr u32 size = sizeof(typename Cache::In), lane_keys = chunk_bytes / size;
    static constexpr u32 keys = 4 * lane_keys, key_parts = keys / side, row_tiles = rows / side;
    static constexpr u32 team = dim > 128 ? decode_waves : 1, teams = decode_waves / team, threads = team * wave_lanes;
    static constexpr u32 steps = dim * size / (4 * chunk_bytes), lane_dims = v_dim / team / side, runs = lane_dims / 4;
    static constexpr u32 key_chunks = dim * size / chunk_bytes, key_lanes = key_chunks & -key_chunks;
    static constexpr u32 pass_keys = threads / key_lanes, key_passes = key_chunks / key_lanes;
    static constexpr u32 passes = keys / pass_keys * key_passes;
    static constexpr u32 pitch = key_chunks + 2; // two more chunks spread a column over the banks
    static constexpr u32 staged_keys = team > 1 ? keys : side;

    // Where every wavefront scores, the products set the time. They then hide the shrinking and the next tile's stores.
    static constexpr bool compute_bound = row_tiles == decode_waves;

    struct Storage {
        union {
            chunk keys[teams][staged_keys * pitch];
            Quad results[teams][4][wave_lanes];
        };
        chunk weights[row_tiles][team > 1 ? wave_lanes : 1];
        alignas(Quad) float shrinks[teams][rows];
        vec<float, 2> peaks_and_totals[teams][rows];
    };

    DEVICE static Storage &lds()
    {
        SHARED Storage storage;
        return storage;
    }

    const Share<Type, rows> &share;
    const Problem &p = share.p;
    u32 own_team = team > 1 ? 0 : wave_id(), member = team > 1 ? wave_id() : 0;
    bool scoring = row_tiles == team || member < row_tiles;
    u32 own_row = member * side + lane_column();
    u32 column = __builtin_amdgcn_workgroup_id_z() * v_dim + (member * side + lane_column()) * lane_dims;
    u32 key_bytes = p.head_dim * size, value_bytes = p.v_head_dim * size;
    u32 staged_key = thread_id() % threads / key_lanes, staged_chunk = thread_id() % key_lanes;
    chunk *tile = lds().keys[own_team];
    Softmax<Type, Cache> softmax = {p.scale()};
    chunk query[steps] = {}, held_keys[passes] = {};
    Values<size, lane_dims> values = {};
    Quad results[row_tiles][lane_dims] = {};

    DEVICE void load_query(chunk (&octets)[dim / 32]) const
    {
        const auto range = share.queries(p.q, p.head_dim * 2);
        const u32 first = lane_quad() * lane_keys;
        const u32 offset = scoring ? share.offset(own_row, p.head_dim * 2) + first * 2 : nowhere;
        unrolled<dim / 32>([&](u32 i) {
            const u32 element = i * 8 / lane_keys * keys + i * 8 % lane_keys;
            octets[i] = load_checked<chunk>(range, first + element < p.head_dim ? offset : nowhere, element * 2);
        });
    }

    DEVICE void take_query(const chunk (&octets)[dim / 32])
    {
        const auto rounded = [&](u32 i) { return packed<Cache>(unpacked<Type>(octets[i])); };
        unrolled<steps>([&](u32 step) {
            if constexpr (size == 2)
                query[step] = octets[step];
            else
                query[step] = __builtin_shufflevector(rounded(2 * step), rounded(2 * step + 1), 0, 1, 2, 3);
        });
    }

    DEVICE void load_keys(u32 pass, u32 key)
    {
        const u32 offset = (key + staged_key) * key_bytes + staged_chunk * chunk_bytes;
        held_keys[pass] =
            load_checked<chunk>(share.cache(p.k, key_bytes), offset + pass % key_passes * key_lanes * chunk_bytes,
                                pass / key_passes * pass_keys * key_bytes);
    }

    // Stores a pass of the tile that is held, and loads that of the tile at `next`.
    DEVICE void refill_keys(u32 pass, u32 next)
    {
        chunk *place = tile + staged_key * pitch + staged_chunk;
        place[pass / key_passes * pass_keys % staged_keys * pitch + pass % key_passes * key_lanes] = held_keys[pass];
        load_keys(pass, next);
    }

    DEVICE void load_values(u32 key)
    {
        values.load(share.cache(p.v, value_bytes), key * value_bytes + column * size, value_bytes);
    }

    DEVICE void read_values()
    {
        values.read((const u8 *)tile + (member * side + lane_column()) * lane_dims * size, pitch * chunk_bytes);
    }

    // Scores the keys in LDS, with reads some steps ahead of their use.
    DEVICE void score(Quad *scores) const
    {
        constexpr u32 parts = staged_keys / side, count = parts * steps, ahead = 4;
        const chunk *place = tile + lane_column() * pitch + lane_quad();
        chunk bits[count];
        const auto read = [&](u32 i) {
            if (i < count)
                bits[i] = place[i % parts * side * pitch + i / parts * 4];
        };
        unrolled<ahead>(read);
        unrolled<count>([&](u32 i) {
            read(i + ahead);
            keep_order();
            scores[i % parts] = Unit<Cache, side>::multiply(bits[i], query[i / parts], scores[i % parts]);
        });
    }

    // Frees the values' registers for those of the tile at `next`.
    DEVICE void refill_values(chunk (&operands)[lane_dims], u32 next)
    {
        unrolled<lane_dims>([&](u32 i) {
            operands[i] = values.transposed(i);
            asm volatile("" : "+v"(operands[i])); // or the compiler would put it off until after the loads
        });
        keep_order();
        load_values(next);
    }

    DEVICE void weigh(chunk own_weights, u32 next)
    {
        chunk weights[row_tiles], operands[lane_dims];
        Quad shrinks[row_tiles];
        if (!latent)
            refill_values(operands, next);
        keep_order();
        team_barrier<threads>();
        unrolled<row_tiles>([&](u32 i) {
            weights[i] = team > 1 ? lds().weights[i][lane_id()] : own_weights;
            shrinks[i] = ((const Quad *)lds().shrinks[own_team])[i * 4 + lane_quad()];
            unrolled<compute_bound ? 1 : lane_dims>([&](u32 element) { results[i][element] *= shrinks[i]; });
        });
        keep_order();
        unrolled<lane_dims>([&](u32 element) {
            const chunk operand = latent ? values.transposed(element) : operands[element];
            unrolled<row_tiles>([&](u32 i) {
                results[i][element] = Unit<Cache, side>::multiply(weights[i], operand, results[i][element]);
                if (compute_bound && element + 1 < lane_dims)
                    shrink_unpacked(results[i][element + 1], shrinks[i]);
            });
            if (compute_bound) {
                do_share<lane_dims, passes>(element, [&](u32 pass) { refill_keys(pass, next + keys); });
                keep_order();
            }
        });
    }

    DEVICE void attend_to_tile(int key, KeyRange seen, KeyRange all_see)
    {
        constexpr u32 staged_passes = passes * staged_keys / keys;
        constexpr bool registers_are_short = row_tiles == 2;
        const u32 next = key + teams * keys;
        Quad scores[key_parts] = {};
        chunk weights = 0;
        unrolled<keys / staged_keys>([&](u32 part) {
            if (!compute_bound)
                unrolled<staged_passes>([&](u32 i) { refill_keys(part * staged_passes + i, next); });
            keep_order();
            team_barrier<threads>();
            if (scoring)
                score(scores + part);
        });
        if (latent && !registers_are_short)
            read_values();
        if (scoring) {
            if (key < all_see.first || key + int(keys) > all_see.end)
                softmax.mask(scores, seen, key);
            weights = softmax.weights_of(scores, lds().shrinks[own_team][own_row]);
            if (team > 1)
                lds().weights[member][lane_id()] = weights;
        }
        if (latent && registers_are_short)
            read_values();
        weigh(weights, next);
    }

    DEVICE void attend()
    {
        int key = own_team * keys;
        chunk octets[dim / 32];
        load_query(octets);
        keep_order();
        unrolled<passes>([&](u32 pass) { load_keys(pass, key); });
        keep_order();
        if (!latent)
            load_values(key);
        keep_order();
        take_query(octets);
        const KeyRange seen = share.seen_by(own_row), all_see = share.seen_by_all();
        if (compute_bound)
            unrolled<passes>([&](u32 pass) { refill_keys(pass, key + keys); });
        do {
            attend_to_tile(key, seen, all_see);
            key += teams * keys;
        } while (key < int(share.count()));
        const vec<float, 2> peak_and_total = softmax.finish();
        if (scoring)
            lds().peaks_and_totals[own_team][own_row] = peak_and_total;
        lds_barrier();
    }

    // The run-th four elements of the lane's item-th row.
    DEVICE Quad run_of(u32 item, u32 run) const
    {
        const Quad *sums = results[item / 4] + run * 4;
        return {sums[0][item % 4], sums[1][item % 4], sums[2][item % 4], sums[3][item % 4]};
    }

    DEVICE static Partial partial(Quad sums, u32 team_index, u32 row)
    {
        const vec<float, 2> weight = lds().peaks_and_totals[team_index][row];
        return {sums, weight.x, weight.y};
    }

    DEVICE void write_rows() const
    {
        unrolled<row_tiles * 4>([&](u32 item) {
            const u32 row = lane_key(item) + lane_quad() * 4;
            Partial parts[runs];
            unrolled<runs>([&](u32 run) { parts[run] = partial(run_of(item, run), 0, row); });
            share.write(row, column, parts);
        });
    }

    // Each wavefront merges one of a lane's four rows.
    DEVICE void merge_teams() const
    {
        const u32 row = lane_quad() * 4 + own_team;
        Partial parts[runs];
        unrolled<runs>([&](u32 run) {
            if (run > 0)
                lds_barrier();
            unrolled<4>([&](u32 item) { lds().results[own_team][item][lane_id()] = run_of(item, run); });
            lds_barrier();
            const auto from = [&](u32 i) { return partial(lds().results[i][own_team][lane_id()], i, row); };
            parts[run] = from(0);
            parts[run].merge({from(1), from(2), from(3)});
        });
        share.write(row, column, parts);
    }

    DEVICE static void run(const Problem &p, Quotients quotients)
    {
        const Share<Type, rows> share(p, quotients);
        Decode decode{share};
        decode.attend();
        if constexpr (team > 1)
            decode.write_rows();
        else
            decode.merge_teams();
    }
};
