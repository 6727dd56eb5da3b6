// C = A B', with A of m x k, B of n x k and C of m x n, all row-major.
//
// A workgroup owns one tile of C and walks along k in slabs of 128 bytes: whole cache lines. A slab of A and of B lies
// in LDS, the next one in registers, and the loads of the one after that are issued as those registers come free. Every
// LDS and global access of the loop is interleaved with MFMAs.
#include "sim/workloads/gemm-types.hpp"

using chunk = vec<u32, 4>; // the 16 bytes that a lane moves at a time

constexpr u32 slab_bytes = 128, chunk_bytes = sizeof(chunk), row_chunks = slab_bytes / chunk_bytes;
constexpr u32 fragment = 32;           // rows of A or B in one MFMA
constexpr u32 steps = row_chunks / 2;  // a step takes one chunk for each half of the wavefront
constexpr u32 raw_buffer = 0x00020000; // a buffer resource's last word: 32-bit data, no swizzle
constexpr u32 dies = 8, band_tiles = 4;

// LDS rows are 128 bytes, so all start at bank 0. Turning each row's chunks by its number spreads a column over the
// banks.
DEVICE u32 lds_offset(u32 row, u32 column)
{
    return row * slab_bytes + (column ^ row % row_chunks) * chunk_bytes;
}

// Workgroups go to the dies in turn. Give each die a compact patch of tiles, so that its L2 sees few rows of A and B.
DEVICE vec<u32, 2> tile_of_group(u32 tiles_m, u32 tiles_n)
{
    const u32 tiles = tiles_m * tiles_n, die = group_id() % dies;
    const u32 tile = die * (tiles / dies) + smaller(die, tiles % dies) + group_id() / dies;
    const u32 first_row = tile / (band_tiles * tiles_n) * band_tiles, in_band = tile - first_row * tiles_n;
    const u32 band_rows = smaller(band_tiles, tiles_m - first_row);
    return {first_row + in_band % band_rows, in_band / band_rows};
}

// One operand's way from global memory to LDS. Rows past the matrix's end fail the range check and load zeros.
template <u32 rows, u32 threads> struct Stage {
    static constexpr u32 pass_rows = threads / row_chunks, passes = rows / pass_rows;
    const u8 *base;
    u32 bytes, row_bytes, offset[passes];
    u8 *place;
    chunk held[passes];

    DEVICE Stage(const u8 *matrix, u32 first_row, u32 matrix_rows, u32 row_bytes, u8 *lds)
        : base(matrix + u64(first_row) * row_bytes), bytes(smaller(rows, matrix_rows - first_row) * row_bytes),
          row_bytes(row_bytes), place(lds + lds_offset(thread_id() / row_chunks, thread_id() % row_chunks))
    {
#pragma unroll
        for (u32 i = 0; i < passes; i++)
            offset[i] = (thread_id() / row_chunks + i * pass_rows) * row_bytes + thread_id() % row_chunks * chunk_bytes;
    }

    DEVICE void load(u32 pass, u32 start, bool wanted)
    {
        const u32 range = wanted ? bytes - start : 0;
        const auto resource = __builtin_amdgcn_make_buffer_rsrc((void *)(base + start), 0, range, raw_buffer);
        held[pass] = __builtin_amdgcn_raw_buffer_load_b128(resource, offset[pass], 0, 0);
    }

    DEVICE void store(u32 pass) const
    {
        *(chunk *)(place + pass * pass_rows * slab_bytes) = held[pass];
    }

    // For the slab at the end of the rows: what lies past k belongs to the next row.
    DEVICE void clear_past_k(u32 start)
    {
        const int valid = int(row_bytes - start) - int(thread_id() % row_chunks * chunk_bytes);
#pragma unroll
        for (int word = 0; word < 4; word++) {
            const int keep = valid - word * 4;
            const u32 mask = keep >= 4 ? ~0U : keep <= 0 ? 0 : (1U << keep * 8) - 1;
#pragma unroll
            for (u32 pass = 0; pass < passes; pass++)
                held[pass][word] &= mask;
        }
    }
};

template <typename Type, u32 tile_m, u32 tile_n, u32 waves_m, u32 waves_n> struct Gemm {
    using Out = typename Type::Out;
    static constexpr u32 threads = waves_m * waves_n * wave_lanes;
    static constexpr u32 wave_m = tile_m / waves_m, wave_n = tile_n / waves_n;
    static constexpr u32 parts_m = wave_m / fragment, parts_n = wave_n / fragment, parts = parts_m * parts_n;
    static constexpr u32 lds_bytes = (tile_m + tile_n) * slab_bytes;
    static constexpr u32 passes_a = Stage<tile_m, threads>::passes, passes = passes_a + Stage<tile_n, threads>::passes;

    u8 *lds;
    Stage<tile_m, threads> a;
    Stage<tile_n, threads> b;
    u32 lane = thread_id() % wave_lanes, wave = __builtin_amdgcn_readfirstlane(thread_id() / wave_lanes);
    u32 row = wave / waves_n * wave_m, column = wave % waves_n * wave_n;
    chunk operands[2][parts_m + parts_n] = {}; // of this step and the next
    typename Type::Sum sums[parts] = {};

    // Operand i of a step: the fragments of A, then those of B.
    DEVICE void read(u32 step, u32 i)
    {
        const u8 *first = lds + (i < parts_m ? row : tile_m + column) * slab_bytes +
                          lds_offset(lane % fragment, step * 2 + lane / fragment);
        operands[step % 2][i] = *(const chunk *)(first + (i < parts_m ? i : i - parts_m) * fragment * slab_bytes);
    }

    DEVICE void store(u32 pass)
    {
        pass < passes_a ? a.store(pass) : b.store(pass - passes_a);
    }

    DEVICE void load(u32 pass, u32 start, bool wanted)
    {
        pass < passes_a ? a.load(pass, start, wanted) : b.load(pass - passes_a, start, wanted);
    }

    // Multiplies the parts first..last-1 of a step, with `count` calls of `other` spread evenly before them.
    // B goes in as the MFMA's A, so that a lane's results are neighbours in a row of C.
    template <u32 first, u32 last, u32 count, typename Other> DEVICE void multiply(u32 step, Other other)
    {
#pragma unroll
        for (u32 part = first; part < last; part++) {
#pragma unroll
            for (u32 i = 0; i < count; i++)
                if (first + i * (last - first) / count == part)
                    other(i);
            keep_order();
            sums[part] = Type::multiply(operands[step % 2][parts_m + part % parts_n],
                                        operands[step % 2][part / parts_n], sums[part]);
            keep_order();
        }
    }

    // On entry the first step's operands are read. If there is a next slab, the same holds for it on exit.
    template <bool has_next> DEVICE void multiply_slab(u32 prefetch_start, bool prefetch)
    {
        constexpr u32 reads = parts_m + parts_n, half = parts / 2;
#pragma unroll
        for (u32 step = 0; step < steps - 2; step++)
            multiply<0, parts, reads>(step, [&](u32 i) { read(step + 1, i); });
        multiply<0, half, reads>(steps - 2, [&](u32 i) { read(steps - 1, i); });
        const auto refill = [&](u32 pass) {
            if (has_next) {
                store(pass);
                load(pass, prefetch_start, prefetch);
            }
        };
        if (has_next)
            lds_barrier();
        multiply<half, parts, passes / 2>(steps - 2, refill);
        multiply<0, half, passes - passes / 2>(steps - 1, [&](u32 i) { refill(passes / 2 + i); });
        if (has_next)
            lds_barrier();
        multiply<half, parts, reads>(steps - 1, [&](u32 i) { has_next ? read(0, i) : void(); });
    }

    // The order along k is free, so the ragged slab goes first, and the loop needs no masks.
    DEVICE void multiply_all()
    {
        const u32 last = (a.row_bytes - 1) / slab_bytes * slab_bytes;
#pragma unroll
        for (u32 pass = 0; pass < passes; pass++)
            load(pass, last, true);
        a.clear_past_k(last);
        b.clear_past_k(last);
#pragma unroll
        for (u32 pass = 0; pass < passes; pass++) {
            store(pass);
            load(pass, 0, last > 0);
            keep_order();
        }
        lds_barrier();
#pragma unroll
        for (u32 i = 0; i < parts_m + parts_n; i++)
            read(0, i);
        for (u32 start = slab_bytes; start <= last; start += slab_bytes)
            multiply_slab<true>(start, start < last);
        multiply_slab<false>(0, false);
    }

    // Results pass through the wavefront's own piece of LDS, 128 bytes of a row at a time, to leave as whole lines.
    DEVICE void write(Out *c, u32 rows_left, u32 columns_left, u32 n)
    {
        using Quad = vec<Out, 4>;
        constexpr u32 round_parts = slab_bytes / (fragment * sizeof(Out)), chunk_items = chunk_bytes / sizeof(Out);
        // Sixteen lanes write 8-byte quads at once. Rows 8 apart would meet in a bank, so one has its halves exchanged.
        constexpr u32 turned = sizeof(Quad) % chunk_bytes;
        u8 *own = lds + wave * fragment * slab_bytes;
        lds_barrier();
#pragma unroll
        for (u32 first = 0; first < parts; first += round_parts) {
#pragma unroll
            for (u32 i = 0; i < round_parts * 4; i++) {
                const u32 byte = (i * 8 + lane / fragment * 4) * sizeof(Out);
                const auto &sum = sums[first + i / 4];
                const u32 item = i % 4 * 4;
                *(Quad *)(own + lds_offset(lane % fragment, byte / chunk_bytes) +
                          (byte ^ (lane & turned)) % chunk_bytes) =
                    Quad{Type::finish(sum[item]), Type::finish(sum[item + 1]), Type::finish(sum[item + 2]),
                         Type::finish(sum[item + 3])};
            }
            __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "wavefront", "local");
#pragma unroll
            for (u32 i = 0; i < fragment; i += wave_lanes / row_chunks) {
                const u32 y = row + first / parts_n * fragment + i + lane / row_chunks;
                const u32 x = column + first % parts_n * fragment + lane % row_chunks * chunk_items;
                const chunk bits = *(const chunk *)(own + lds_offset(i + lane / row_chunks, lane % row_chunks));
                const auto items = __builtin_bit_cast(vec<Out, chunk_items>, i & turned ? chunk(bits.zwxy) : bits);
                if (y < rows_left)
                    write_chunk(c + u64(y) * n + x, items, int(columns_left - x));
            }
            __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "wavefront", "local");
        }
    }

    template <typename Items> DEVICE static void write_chunk(Out *place, Items items, int room)
    {
        constexpr int count = sizeof(Items) / sizeof(Out);
        struct __attribute__((packed, aligned(sizeof(Out)))) Unaligned {
            Items items;
        };
        if (room >= count) {
            ((Unaligned *)place)->items = items;
            return;
        }
#pragma nounroll
        for (int i = 0; i < room; i++)
            place[i] = items[i];
    }

    DEVICE static void run(const u8 *a, const u8 *b, Out *c, u32 m, u32 n, u32 k)
    {
        SHARED chunk storage[lds_bytes / chunk_bytes];
        u8 *lds = (u8 *)storage;
        const vec<u32, 2> tile = tile_of_group((m + tile_m - 1) / tile_m, (n + tile_n - 1) / tile_n);
        const u32 top = tile.x * tile_m, left = tile.y * tile_n, row_bytes = k * Type::bytes;
        Gemm gemm{lds, {a, top, m, row_bytes, lds}, {b, left, n, row_bytes, lds + tile_m * slab_bytes}};
        gemm.multiply_all();
        gemm.write(c + u64(top) * n + left, m - top, n - left, n);
    }
};

#define GEMM_KERNEL(type, tile_m, tile_n, waves_m, waves_n)                                                            \
    KERNEL(waves_m * waves_n * wave_lanes)                                                                             \
    gemm_##type##_##tile_m##x##tile_n(const u8 *a, const u8 *b, type::Out *c, u32 m, u32 n, u32 k)                     \
    {                                                                                                                  \
        Gemm<type, tile_m, tile_n, waves_m, waves_n>::run(a, b, c, m, n, k);                                           \
    }

#define GEMM_KERNELS(type) GEMM_KERNEL(type, 256, 256, 2, 4) GEMM_KERNEL(type, 128, 128, 2, 2)

GEMM_KERNELS(f16)
GEMM_KERNELS(bf16)
GEMM_KERNELS(f32)
GEMM_KERNELS(i8)
#if defined(__gfx942__)
GEMM_KERNELS(f8)
#endif
