// A decoding workgroup's share of the problem: its rows and keys, where its queries lie, and where its results go.
#pragma once

#include "sim/workloads/attention.hpp"

// The host's divisions, which would lengthen a short launch.
struct Quotients {
    static constexpr u32 fraction_bits = 22;
    u32 group;      // heads / kv_heads
    u32 per_group;  // 2^22 / group, rounded up
    u32 split_keys; // the most keys that a tile's rows see, over splits, rounded up
};

// The grid's x counts key heads and tiles of rows, its y the splits, and its z the slices of a wide value.
template <typename Type, u32 tile_rows> struct Share {
    const Problem &p;
    u32 group, per_group, rows, kv_head = group_id(), split = __builtin_amdgcn_workgroup_id_y();
    u32 top = 0, top_token = 0, bottom_token = 0;
    u64 top_index; // of the first row, in q and out
    KeyRange keys;

    DEVICE Share(const Problem &p, Quotients q) : p(p), group(q.group), per_group(q.per_group), rows(p.seq * group)
    {
        // All arguments are asked for at once, or each line of them would be a miss of its own.
        asm volatile("" ::"s"(p.q), "s"(p.partial), "s"(p.heads), "s"(q.split_keys));
        u32 index = kv_head * group;
        if (__builtin_expect(p.seq > 1 || rows > tile_rows, 0)) {
            // A key head's tiles go to one XCD, whose L2 then serves all but the first. The longest go first.
            const u32 tiles = divide_up(rows, tile_rows);
            const vec<u32, 2> cell = cell_in_bands(group_id(), p.batch * p.kv_heads, tiles, xcds);
            kv_head = cell.x;
            top = (tiles - 1 - cell.y) * tile_rows;
            top_token = top / group;
            bottom_token = (smaller(top + tile_rows, rows) - 1) / group;
            index =
                kv_head * group + kv_head / p.kv_heads * (p.seq - 1) * p.heads + top + top_token * (p.heads - group);
        }
        top_index = index;
        const KeyRange all = {p.seen_by(top_token).first, p.seen_by(bottom_token).end};
        keys.first = smaller<int>(all.first + split * q.split_keys, all.end);
        keys.end = smaller<int>(keys.first + q.split_keys, all.end);
    }

    DEVICE u32 count() const
    {
        return keys.end - keys.first;
    }

    // Rows count from the tile's top, and keys from the share's first.
    DEVICE u32 tokens_above(u32 row) const
    {
        return (top - top_token * group + row) * per_group >> Quotients::fraction_bits;
    }

    DEVICE KeyRange seen_by(u32 row) const
    {
        return p.seen_by(top_token + tokens_above(row)).within(keys);
    }

    DEVICE KeyRange seen_by_all() const
    {
        return KeyRange{p.seen_by(bottom_token).first, p.seen_by(top_token).end}.within(keys);
    }

    DEVICE __amdgpu_buffer_rsrc_t cache(const void *matrix, u32 row_bytes) const
    {
        return checked_range((const u8 *)matrix + (u64(kv_head) * p.kv_seq + keys.first) * row_bytes,
                             count() * row_bytes);
    }

    // The tile's part of a buffer that has `row_bytes` for each query, and a row's offset in it.
    DEVICE __amdgpu_buffer_rsrc_t queries(const void *buffer, u32 row_bytes) const
    {
        return checked_range((const u8 *)buffer + top_index * row_bytes, nowhere);
    }

    DEVICE u32 offset(u32 row, u32 row_bytes) const
    {
        const u32 bytes = opaque((row + tokens_above(row) * (p.heads - group)) * row_bytes);
        return top + row < rows ? bytes : nowhere;
    }

    // Writes runs of four elements of a row, which start at `column`.
    template <u32 runs> DEVICE void write(u32 row, u32 column, const Partial (&parts)[runs]) const
    {
        if (column >= p.v_head_dim)
            return;
        if (p.splits == 1) {
            const float factor = __builtin_amdgcn_rcpf(parts[0].total);
            vec<float, 4 * runs> values;
            unrolled<4 * runs>([&](u32 i) { values[i] = parts[i / 4].sums[i % 4] * factor; });
            return store_checked(queries(p.out, p.v_head_dim * 2), offset(row, p.v_head_dim * 2) + column * 2,
                                 packed<Type>(values));
        }
        const u32 row_bytes = p.splits * p.v_head_dim * 4;
        const u32 start = offset(row, row_bytes) + (split * p.v_head_dim + column) * 4;
        unrolled<runs>([&](u32 i) {
            store_checked(queries(p.partial, row_bytes), start + i * chunk_bytes,
                          __builtin_bit_cast(chunk, parts[i].sums));
        });
        if (column == 0)
            store_checked(queries(p.weights, p.splits * 8), offset(row, p.splits * 8) + split * 8,
                          __builtin_bit_cast(vec<u32, 2>, vec<float, 2>{parts[0].peak, parts[0].total}));
    }
};
