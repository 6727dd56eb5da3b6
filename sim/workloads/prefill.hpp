// O = softmax(Q K' / sqrt(head_dim)) V for many queries, in one pass over the keys with a running maximum and sum.
//
// A wavefront owns 32 rows. It computes scores and results transposed: a lane then holds one row's, half of them, and
// its weights are the second product's operand as they stand. Each product hides the staging of the other's next tile.
#pragma once

#include "sim/workloads/attention.hpp"
#include "sim/workloads/prefill-products.hpp"

// `dim` and `v_dim` are head_dim and v_head_dim rounded up. The queries' extra elements are zeros, and the results' are
// dropped. A tile has `keys` keys.
template <typename Type, u32 dim, u32 v_dim, u32 waves, u32 keys, bool windowed> struct Prefill {
    static constexpr u32 threads = waves * wave_lanes;
    static constexpr u32 key_parts = keys / 32, key_steps = keys / step_items;
    static constexpr u32 dim_parts = v_dim / 32, dim_steps = dim / step_items;
    static constexpr u32 slabs = dim * 2 / slab_bytes, tile_bytes = keys * dim * 2;
    using Keys = Stage<keys, threads>;
    using Values = ValueStage<v_dim, keys, threads>;

    float scale; // from a score to a power of two
    u32 key_bytes;
    Keys k_first;
    Values v;
    Keys k[3] = {k_first, k_first, k_first}; // for each slab
    u32 first_key = opaque(slab_offset(Multiplier<Type>::lane_row(), lane_half() * chunk_bytes));
    u32 first_value =
        opaque(tile_bytes + lane_half() * Values::column_bytes + Multiplier<Type>::lane_row() * chunk_bytes);
    chunk query[dim_steps] = {};
    Sums results[dim_parts] = {};
    float peak = no_peak, total = 0;

    DEVICE static u8 *lds()
    {
        SHARED chunk storage[(tile_bytes + keys / 8 * Values::column_bytes) / chunk_bytes];
        return (u8 *)storage;
    }

    DEVICE void load_keys(u32 job, u32 tile_start)
    {
        const u32 slab = job % slabs, start = tile_start + slab * slab_bytes;
        k[slab].load(job / slabs, start, int(k_first.bytes - start) > 0);
    }

    DEVICE void refill_keys(u32 job, u32 tile_start)
    {
        k[job % slabs].store(lds() + job % slabs * keys * slab_bytes, job / slabs);
        load_keys(job, tile_start);
    }

    // A pass has a store for each element, and then four loads.
    static constexpr u32 pass_jobs = Values::elements + 4;

    DEVICE void refill_values(u32 job, u32 tile_start)
    {
        const u32 pass = job / pass_jobs, i = job % pass_jobs;
        i < Values::elements ? v.store(lds(), pass, i) : v.load(pass, i - Values::elements, tile_start);
    }

    // sums += the matrix at `offset(row, chunk)` times `operand(step)`, with LDS reads some pieces ahead of their use.
    // `other(step, part)` runs beside each 32 x 32 block.
    template <u32 steps, u32 parts, typename Offset, typename Operand, typename Other>
    DEVICE void multiply(Sums (&sums)[parts], Offset offset, Operand operand, Other other)
    {
        constexpr u32 reads = Multiplier<Type>::reads, pieces = steps * parts * reads, ahead = 3;
        Multiplier<Type> multiplier;
        chunk bits[ahead + 1];
        const auto read = [&](u32 piece) {
            const vec<u32, 2> at = multiplier.row_and_chunk(piece % reads);
            const u32 block = piece / reads;
            if (piece < pieces)
                bits[piece % (ahead + 1)] =
                    *(const chunk *)(lds() + offset(block % parts * 32 + at.x, block / parts * 2 + at.y));
        };
        unrolled<ahead>(read);
        unrolled<steps * parts>([&](u32 block) {
            if (block % parts == 0)
                multiplier.take(operand(block / parts));
            unrolled<reads>([&](u32 i) {
                const u32 piece = block * reads + i;
                read(piece + ahead);
                keep_order();
                multiplier.multiply(i, bits[piece % (ahead + 1)], sums[block % parts]);
                keep_order();
            });
            other(block / parts, block % parts);
        });
    }

    DEVICE void score(Sums (&scores)[key_parts], u32 next_start)
    {
        multiply<dim_steps>(
            scores,
            [&](u32 row, u32 column) {
                return slab_moved(first_key, column / row_chunks * keys + row, column % row_chunks * chunk_bytes);
            },
            [&](u32 step) { return query[step]; },
            [&](u32 step, u32 part) {
                do_share<dim_steps * key_parts, Values::passes * pass_jobs>(
                    step * key_parts + part, [&](u32 job) { refill_values(job, next_start); });
            });
    }

    DEVICE static void mask(Sums (&scores)[key_parts], KeyRange seen, int key)
    {
        const int first = opaque(seen.first - key - lane_half() * 4), end = opaque(seen.end - key - lane_half() * 4);
#pragma unroll
        for (u32 i = 0; i < key_parts * 16; i++) {
            const bool visible = windowed ? KeyRange{first, end}.holds(item_row(i)) : int(item_row(i)) < end;
            scores[i / 16][i % 16] = visible ? scores[i / 16][i % 16] : -__builtin_inff();
        }
    }

    DEVICE void raise_peak(const Sums (&scores)[key_parts])
    {
        float top = peak;
#pragma unroll
        for (u32 i = 0; i < key_parts * 16; i++)
            top = __builtin_fmaxf(top, scores[i / 16][i % 16]);
        top = __builtin_fmaxf(top, from_lane_xor(top, wave_rows));
        const float shrink = __builtin_amdgcn_exp2f((peak - top) * scale);
        peak = top;
        total *= shrink;
#pragma unroll
        for (u32 part = 0; part < dim_parts; part++)
            results[part] *= shrink;
    }

    // Each step's weights are made beside the step before.
    DEVICE void weigh(const Sums (&scores)[key_parts], u32 next_start)
    {
        const float floor = peak > no_peak ? -peak * scale : 0;
        chunk weights;
        const auto make_pair = [&](u32 step, u32 word) {
            const u32 item = step % 2 * 8 + word * 2;
            const float low = __builtin_amdgcn_exp2f(__builtin_fmaf(scores[step / 2][item], scale, floor));
            const float high = __builtin_amdgcn_exp2f(__builtin_fmaf(scores[step / 2][item + 1], scale, floor));
            total = opaque(opaque(total + low) + high);
            weights[word] = pack_weights<Type>(low, high);
        };
        unrolled<4>([&](u32 word) { make_pair(0, word); });
        team_barrier<threads>();
        multiply<key_steps>(
            results,
            [&](u32 row, u32 column) {
                return (first_value ^ column % 2 * Values::column_bytes) + column / 2 * 2 * Values::column_bytes +
                       row * chunk_bytes;
            },
            [&](u32) { return weights; },
            [&](u32 step, u32 part) {
                if (step + 1 < key_steps)
                    do_share<dim_parts, 4>(part, [&](u32 word) { make_pair(step + 1, word); });
                do_share<key_steps * dim_parts, slabs * Keys::passes>(step * dim_parts + part,
                                                                      [&](u32 job) { refill_keys(job, next_start); });
            });
    }

    // Of the `count` keys, the lane's row sees `seen`, and every row of the wavefront `all_see`.
    DEVICE void attend(int count, KeyRange seen, KeyRange all_see)
    {
        unrolled<slabs * Keys::passes>([&](u32 job) { load_keys(job, 0); });
        unrolled<Values::passes * 4>([&](u32 job) { v.load(job / 4, job % 4, 0); });
        unrolled<slabs * Keys::passes>([&](u32 job) { refill_keys(job, keys * key_bytes); });
        int key = 0;
        do {
            Sums scores[key_parts] = {};
            team_barrier<threads>();
            score(scores, (key + keys) * v.row_bytes);
            if (key + int(keys) > all_see.end || (windowed && key < all_see.first))
                mask(scores, seen, key);
            raise_peak(scores);
            weigh(scores, (key + 2 * keys) * key_bytes);
            key += keys;
        } while (key < count);
        total += from_lane_xor(total, wave_rows);
    }

    // Undoes the order of V's rows: a lane has whole runs of eight elements.
    template <typename Item> DEVICE void write(Item *row, u32 head_dim, float factor)
    {
#pragma unroll
        for (u32 run = 0; run < Values::octets / 2; run++) {
            vec<float, 8> items;
#pragma unroll
            for (u32 i = 0; i < 8; i++) {
                const u32 item = i * Values::octets / 2 + run;
                items[i] = results[item / 16][item % 16];
            }
            const u32 element = (item_row(run) + lane_half() * 4) * 8;
            if (element < head_dim)
                *(vec<Item, 8> *)(row + element) = __builtin_convertvector(items * factor, vec<Item, 8>);
        }
    }

    DEVICE static void run(const Problem &p)
    {
        const u32 group = p.heads / p.kv_heads, rows = p.seq * group, tiles = divide_up(rows, waves * wave_rows);
        // An XCD keeps to one key head at a time. The last rows go first, since under a causal mask they take longest.
        const vec<u32, 2> cell = cell_in_bands(group_id(), p.batch * p.kv_heads, tiles * p.splits, xcds);
        const u32 kv_head = cell.x, split = cell.y % p.splits,
                  top = (tiles - 1 - cell.y / p.splits) * waves * wave_rows;
        const auto seen_by = [&](u32 row) { return p.seen_by(smaller(row, rows - 1) / group); };
        const KeyRange all = {seen_by(top).first, seen_by(top + waves * wave_rows - 1).end};
        const int split_keys = divide_up(windowed ? all.end - all.first : p.kv_seq, p.splits * keys) * keys;
        const int first = all.first + split * split_keys;
        const KeyRange share = {first, first + split_keys};
        const u32 count = all.within(share).end, key_bytes = p.head_dim * 2, value_bytes = p.v_head_dim * 2;
        const u64 start = u64(kv_head) * p.kv_seq + first;
        Prefill a{p.scale(),
                  key_bytes,
                  {(const u8 *)p.k + start * key_bytes, count * key_bytes, key_bytes, 0},
                  {(const u8 *)p.v + start * value_bytes, count * value_bytes, value_bytes, tile_bytes}};

        const u32 wave_top = top + wave_id() * wave_rows, row = wave_top + lane_id() % wave_rows;
        const u32 own = smaller(row, rows - 1);
        const u32 index =
            (kv_head / p.kv_heads * p.seq + own / group) * p.heads + kv_head % p.kv_heads * group + own % group;
#pragma unroll
        for (u32 step = 0; step < dim_steps; step++) {
            const u32 element = step * step_items + lane_half() * 8;
            const chunk bits = *(const chunk *)(p.q + u64(index) * p.head_dim + (element < p.head_dim ? element : 0));
            a.query[step] = element < p.head_dim ? bits : 0;
        }
        a.attend(count, seen_by(row).within(share),
                 KeyRange{seen_by(wave_top + wave_rows - 1).first, seen_by(wave_top).end}.within(share));

        if (row >= rows)
            return;
        if (p.splits == 1)
            return a.write((typename Type::Out *)p.out + u64(index) * p.v_head_dim, p.v_head_dim,
                           __builtin_amdgcn_rcpf(a.total));
        const u64 slot = u64(index) * p.splits + split;
        a.write(p.partial + slot * p.v_head_dim, p.v_head_dim, 1);
        p.weights[slot] = {a.peak * a.scale, a.total};
    }
};
