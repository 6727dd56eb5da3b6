// C = A B', with A of m x k, B of n x k and C of m x n, all row-major.
//
// A workgroup owns one tile of C and walks along k in slabs. A slab of A and of B lies in LDS, the next one in
// registers, and the loads of the one after that are issued as those registers come free. Every LDS and global access
// of the loop is interleaved with multiplications.
//
// A skinny product has too few tiles to keep enough loads in flight. There each wavefront is a team of its own, which
// takes every so-manyth slab, and the teams' sums are added at the end.
//
// Workgroups may share out k as well. Each then writes its sums to a matrix of its own, and a second kernel adds those.
#pragma once

#include "sim/workloads/scaled.hpp"
#include "sim/workloads/slab.hpp"

// Gives each XCD a compact patch of tiles, so that its L2 sees few rows of A and B.
DEVICE vec<u32, 2> tile_of_group(u32 tiles_m, u32 tiles_n)
{
    constexpr u32 band_tiles = 4;
    const u32 tiles = tiles_m * tiles_n, xcd = group_id() % xcds;
    const u32 tile = xcd * (tiles / xcds) + smaller(xcd, tiles % xcds) + group_id() / xcds;
    return cell_in_bands(tile, tiles_m, tiles_n, band_tiles);
}

// Sums of i8 would overflow 16 bits. As a float, a result is that of operands that count in 128ths.
template <typename Out, typename Item> DEVICE Out result_of(Item sum)
{
    if constexpr (__is_same(Item, int) && !__is_same(Out, int))
        return Out(float(sum) * 0x1p-14F);
    else
        return Out(sum);
}

// A workgroup's tile of C. What is put outside the matrix fails the range check, so ragged edges need no branches.
template <typename Out> struct Target {
    Out *corner;
    u32 rows, columns, n;

    // `value` is an element, or a chunk that does not straddle the edge.
    template <typename T> DEVICE void put(u32 y, u32 x, T value) const
    {
        constexpr u32 size = sizeof(Out);
        const auto range = checked_range(corner, rows * n * size);
        store_checked(range, y * n * size + (x < columns ? x * size : nowhere), value);
    }

    DEVICE void put_chunk(u32 y, u32 x, chunk bits) const
    {
        constexpr u32 count = chunk_bytes / sizeof(Out);
        if (columns % count == 0)
            return put(y, x, bits);
#pragma nounroll
        for (u32 i = 0; i < count; i++)
            put(y, x + i, Out(__builtin_bit_cast(vec<Out, count>, bits)[i]));
    }
};

template <typename Out> struct Matrices {
    const u8 *a, *b;
    Out *c;
    u32 m, n, k;
    const u8 *a_scales, *b_scales;
};

// A stretch of k.
struct Stretch {
    u32 first, end;
};

// The workgroup's share of k, in pieces that are whole slabs of any type.
DEVICE Stretch share_of_k(u32 k, u32 split, u32 splits)
{
    constexpr u32 piece = 256;
    const u32 pieces = divide_up(k, piece);
    return {pieces * split / splits * piece, smaller(pieces * (split + 1) / splits * piece, k)};
}

template <typename Type, typename Out, u32 tile_m, u32 tile_n, u32 waves_m, u32 waves_n, u32 teams> struct Gemm {
    static constexpr u32 threads = waves_m * waves_n * wave_lanes; // of a team
    static constexpr u32 wave_m = tile_m / waves_m, wave_n = tile_n / waves_n;
    static_assert(teams == 1 || threads == wave_lanes);

    using Core = Unit<Type, (wave_m >= 32 && wave_n >= 32 ? 32 : 16)>;
    using Operand = typename Core::Operand;
    using Slab = SlabOf<Type, tile_m>;
    template <u32 rows> using Way = typename Slab::template Way<rows, threads>;
    static constexpr u32 fragment = Core::fragment, steps = Slab::bytes / Core::step_bytes;
    static constexpr u32 parts_m = wave_m / fragment, parts_n = wave_n / fragment, parts = parts_m * parts_n;
    static constexpr u32 team_bytes = (tile_m + tile_n) * Slab::pitch;
    static constexpr u32 passes_a = Way<tile_m>::passes, passes = passes_a + Way<tile_n>::passes;
    // Then B goes in as the unit's a, so that a lane's results are neighbours in a row of C.
    static constexpr bool writes_lines = teams == 1 && fragment == 32 && wave_n >= 64;

    u8 *lds;
    u32 team;
    Way<tile_m> a;
    Way<tile_n> b;
    u32 wave = teams > 1 ? 0 : wave_id(), row = wave / waves_n * wave_m, column = wave % waves_n * wave_n;
    // A lane takes neighbouring blocks in a slab's steps, so that their scales are neighbours too.
    u32 k_byte = is_scaled<Type> ? lane_id() / fragment * steps * block_bytes<Type> : Core::k_byte();
    u32 first_a = opaque(team * team_bytes + row * Slab::pitch + Slab::offset(Core::row_a(), k_byte));
    u32 first_b = opaque(team * team_bytes + (tile_m + column) * Slab::pitch + Slab::offset(Core::row_b(), k_byte));
    Scales<fragment, steps, is_scaled<Type> ? parts_m : 0> a_scales = {};
    Scales<fragment, steps, is_scaled<Type> ? parts_n : 0> b_scales = {};
    Operand operands[2][parts_m + parts_n] = {}; // of this step and the next
    typename Core::Sum sums[parts] = {};

    // Operand i of a step: the fragments of B, which the first parts all need, then those of A.
    DEVICE void read(u32 step, u32 i)
    {
        const auto at = [&](u32 byte) {
            return lds + Slab::moved(i < parts_n ? first_b : first_a, (i < parts_n ? i : i - parts_n) * fragment,
                                     step * (is_scaled<Type> ? block_bytes<Type> : Core::step_bytes) + byte);
        };
        Operand &operand = operands[step % 2][i];
        if constexpr (__is_same(Type, f6))
            unrolled<6>([&](u32 word) { operand[word] = ((const Fp6Block *)at(0))->pairs[word / 2][word % 2]; });
        else if constexpr (sizeof(Operand) > chunk_bytes)
            operand = __builtin_shufflevector(*(const chunk *)at(0), *(const chunk *)at(Core::step_bytes / 2), 0, 1, 2,
                                              3, 4, 5, 6, 7);
        else
            operand = *(const Operand *)at(0);
    }

    DEVICE void load(u32 pass, u32 start, bool wanted)
    {
        pass < passes_a ? a.load(pass, start, wanted) : b.load(pass - passes_a, start, wanted);
    }

    DEVICE void load_scales(u32 slab, bool wanted)
    {
        a_scales.load(slab, wanted);
        b_scales.load(slab, wanted);
    }

    DEVICE void refill(u32 pass, u32 start, bool wanted)
    {
        pass < passes_a ? a.store(lds, pass) : b.store(lds, pass - passes_a);
        load(pass, start, wanted);
    }

    // Multiplies the parts first..last-1 of a step, with `count` calls of `other` spread evenly before them.
    template <u32 first, u32 last, u32 count, typename Other> DEVICE void multiply(u32 step, Other other)
    {
        if constexpr (first == last) {
            unrolled<count>(other);
        } else {
#pragma unroll
            for (u32 part = first; part < last; part++) {
                do_share<last - first, count>(part - first, [&](u32 i) {
                    keep_order();
                    other(i);
                    keep_order();
                });
                const Operand x = operands[step % 2][parts_n + part / parts_n], y = operands[step % 2][part % parts_n];
                if constexpr (is_scaled<Type>) {
                    const u32 of_x = a_scales.now[part / parts_n], of_y = b_scales.now[part % parts_n];
                    sums[part] = writes_lines ? Core::multiply(y, x, sums[part], of_y, of_x, step)
                                              : Core::multiply(x, y, sums[part], of_x, of_y, step);
                } else {
                    sums[part] = writes_lines ? Core::multiply(y, x, sums[part]) : Core::multiply(x, y, sums[part]);
                }
            }
            keep_order();
        }
    }

    // On entry the first step's operands are read. On exit the same holds for the next slab.
    DEVICE void multiply_slab(u32 prefetch_start, bool prefetch)
    {
        constexpr u32 reads = parts_m + parts_n, half = parts / 2, early = passes / 2;
        // Where registers are scarce the last reads come later, when more of this step's operands are done with.
        constexpr u32 turn = sizeof(sums) + sizeof(operands) >= 192 * 4 ? parts - parts_n : half;
#pragma unroll
        for (u32 step = 0; step + 2 < steps; step++)
            multiply<0, parts, reads>(step, [&](u32 i) { read(step + 1, i); });
        multiply<0, turn, reads>(steps - 2, [&](u32 i) { read(steps - 1, i); });
        team_barrier<threads>();
        multiply<turn, parts, early>(steps - 2, [&](u32 i) { refill(i, prefetch_start, prefetch); });
        multiply<0, half, passes - early>(steps - 1, [&](u32 i) { refill(early + i, prefetch_start, prefetch); });
        team_barrier<threads>();
        multiply<half, parts, reads>(steps - 1, [&](u32 i) { read(0, i); });
    }

    // The order along k is free, so the team's last slab, which may be ragged, goes first, and the loop needs no masks.
    DEVICE void multiply_all(u32 row_bytes)
    {
        constexpr u32 stride = teams * Slab::bytes;
        const u32 first = team * Slab::bytes, last = first + (row_bytes - first - 1) / stride * stride;
        load_scales(last / Slab::bytes, true);
#pragma unroll
        for (u32 pass = 0; pass < passes; pass++)
            load(pass, last, true);
        a.keep_first(row_bytes - last);
        b.keep_first(row_bytes - last);
#pragma unroll
        for (u32 pass = 0; pass < passes; pass++) {
            refill(pass, first, first < last);
            keep_order();
        }
        team_barrier<threads>();
#pragma unroll
        for (u32 i = 0; i < parts_m + parts_n; i++)
            read(0, i);
        u32 start = first, slab = team;
        do {
            start += stride;
            a_scales.turn();
            b_scales.turn();
            load_scales(slab, start <= last);
            slab += teams;
            multiply_slab(start, start < last);
        } while (start <= last);
    }

    // Leaves the whole sums with the first team.
    DEVICE void add_teams()
    {
        using Item = typename Type::Item;
        static_assert(tile_m * tile_n * sizeof(Item) <= team_bytes);
        const auto place = [&](u32 of_team, u32 i) {
            return (Item *)(lds + of_team * team_bytes) + i * wave_lanes + lane_id();
        };
        team_barrier<threads>();
#pragma unroll
        for (u32 i = 0; i < parts * Core::items; i++)
            *place(team, i) = sums[i / Core::items][i % Core::items];
        lds_barrier();
        if (team == 0)
#pragma unroll
            for (u32 i = 0; i < (teams - 1) * parts * Core::items; i++)
                sums[i / Core::items % parts][i % Core::items] +=
                    *place(1 + i / (parts * Core::items), i % (parts * Core::items));
    }

    // Neighbouring lanes hold neighbours in a row of C.
    DEVICE void write_items(const Target<Out> &c)
    {
#pragma unroll
        for (u32 i = 0; i < parts * Core::items; i++) {
            const u32 part = i / Core::items, item = i % Core::items;
            c.put(row + part / parts_n * fragment + Core::sum_row(item),
                  column + part % parts_n * fragment + Core::row_b(), result_of<Out>(sums[part][item]));
        }
    }

    // Results pass through the wavefront's own piece of LDS, 128 bytes of a row at a time, to leave as whole lines.
    DEVICE void write_lines(const Target<Out> &c)
    {
        using Quad = vec<Out, 4>;
        constexpr u32 round_parts = slab_bytes / (fragment * sizeof(Out)), chunk_items = chunk_bytes / sizeof(Out);
        // Rows this far apart meet in a bank. Where they write half a chunk at once, one has its halves exchanged.
        constexpr u32 period = rows_across_banks * row_chunks, turned = sizeof(Quad) % chunk_bytes;
        const u32 lane = __builtin_amdgcn_mbcnt_hi(~0U, __builtin_amdgcn_mbcnt_lo(~0U, 0)); // anew, to spare a register
        u8 *own = lds + wave * fragment * slab_bytes;
        lds_barrier();
#pragma unroll
        for (u32 first = 0; first < parts; first += round_parts) {
#pragma unroll
            for (u32 i = 0; i < round_parts * 4; i++) {
                const u32 byte = (i * 8 + lane / fragment * 4) * sizeof(Out);
                const auto sum = i % 4 ? sums[first + i / 4] : read_late(sums[first + i / 4]);
                const u32 item = i % 4 * 4;
                *(Quad *)(own + slab_offset(lane % fragment, byte ^ (lane & period ? turned : 0))) =
                    Quad{result_of<Out>(sum[item]), result_of<Out>(sum[item + 1]), result_of<Out>(sum[item + 2]),
                         result_of<Out>(sum[item + 3])};
            }
            team_barrier<wave_lanes>();
#pragma unroll
            for (u32 i = 0; i < fragment; i += wave_lanes / row_chunks) {
                const u32 y = row + first / parts_n * fragment + i + lane / row_chunks;
                const u32 x = column + first % parts_n * fragment + lane % row_chunks * chunk_items;
                const chunk bits =
                    *(const chunk *)(own + slab_offset(i + lane / row_chunks, lane % row_chunks * chunk_bytes));
                c.put_chunk(y, x, turned && i & period ? chunk(bits.zwxy) : bits);
            }
            team_barrier<wave_lanes>();
        }
    }

    DEVICE static void run(const Matrices<Out> &p, Stretch k)
    {
        SHARED chunk storage[teams * team_bytes / chunk_bytes];
        const vec<u32, 2> tile = tile_of_group(divide_up(p.m, tile_m), divide_up(p.n, tile_n));
        const u32 top = tile.x * tile_m, left = tile.y * tile_n, row_bytes = bytes_of<Type>(p.k);
        const u32 rows = smaller(tile_m, p.m - top), columns = smaller(tile_n, p.n - left);
        const u32 team = teams > 1 ? wave_id() : 0, own = team * team_bytes;
        const u32 skipped = bytes_of<Type>(k.first), length = bytes_of<Type>(k.end) - skipped;
        Gemm gemm{(u8 *)storage,
                  team,
                  {p.a + u64(top) * row_bytes + skipped, rows * row_bytes - skipped, row_bytes, own},
                  {p.b + u64(left) * row_bytes + skipped, columns * row_bytes - skipped, row_bytes,
                   own + tile_m * Slab::pitch}};
        gemm.a_scales.aim(p.a_scales, p.m, top + gemm.row, k.first);
        gemm.b_scales.aim(p.b_scales, p.n, left + gemm.column, k.first);
        if (team == 0 || team * Slab::bytes < length)
            gemm.multiply_all(length);
        if constexpr (teams > 1)
            gemm.add_teams();
        const Target<Out> target{p.c + u64(top) * p.n + left, rows, columns, p.n};
        if constexpr (writes_lines)
            gemm.write_lines(target);
        else if (team == 0)
            gemm.write_items(target);
    }
};
