// A slab is 128 bytes, a whole cache line, of each of some rows of a matrix. It goes through registers into LDS.
#pragma once

#include "sim/workloads/device.hpp"

constexpr u32 slab_bytes = 128, row_chunks = slab_bytes / chunk_bytes;

#if defined(__gfx950__)
constexpr u32 rows_across_banks = 2;
#else
constexpr u32 rows_across_banks = 1;
#endif

// All rows would start at the same banks. Turning each row's chunks by its number spreads a column over them.
DEVICE u32 slab_offset(u32 row, u32 byte)
{
    return row * slab_bytes + (byte ^ row / rows_across_banks % row_chunks * chunk_bytes);
}

// Moves an offset on by a row and a byte that share no bit with its own. Where they are constants, the sum goes into
// the instruction, and few registers hold addresses.
DEVICE u32 slab_moved(u32 offset, u32 row, u32 byte)
{
    const u32 step = slab_offset(row, byte), turn = step & (slab_bytes - chunk_bytes);
    return (offset ^ turn) + (step - turn);
}

// A team's way from global memory to LDS. What lies past the matrix's `bytes` fails the range check and loads zeros.
template <u32 rows, u32 threads> struct Stage {
    static constexpr u32 pass_rows = threads / row_chunks, passes = rows / pass_rows;
    const u8 *matrix;
    u32 bytes, place, offset[passes];
    chunk held[passes];

    DEVICE Stage(const void *matrix, u32 bytes, u32 row_bytes, u32 lds_start) : matrix((const u8 *)matrix), bytes(bytes)
    {
        const u32 row = thread_id() % threads / row_chunks;
        place = opaque(lds_start + slab_offset(row, own_byte()));
#pragma unroll
        for (u32 i = 0; i < passes; i++)
            offset[i] = (row + i * pass_rows) * row_bytes + own_byte();
    }

    DEVICE static u32 own_byte()
    {
        return thread_id() % row_chunks * chunk_bytes;
    }

    DEVICE void load(u32 pass, u32 start, bool wanted)
    {
        // A dword must end inside the range, and the matrix may end inside a dword: keep_first masks the rest.
        const auto range = checked_range(matrix + start, wanted ? bytes - start + 3 : 0);
        held[pass] = load_checked<chunk>(range, offset[pass]);
    }

    DEVICE void store(u8 *lds, u32 pass) const
    {
        *(chunk *)(lds + slab_moved(place, pass * pass_rows, 0)) = held[pass];
    }

    // For the slab at the end of the rows: what lies past their end belongs to the next row.
    DEVICE void keep_first(u32 valid_bytes)
    {
#pragma unroll
        for (int word = 0; word < 4; word++) {
            const int keep = int(valid_bytes - own_byte()) - word * 4;
            const u32 mask = keep >= 4 ? ~0U : keep <= 0 ? 0 : (1U << keep * 8) - 1;
#pragma unroll
            for (u32 pass = 0; pass < passes; pass++)
                held[pass][word] &= mask;
        }
    }
};

// The above as one type, for code that takes other slabs too.
struct LineSlab {
    static constexpr u32 bytes = slab_bytes, pitch = slab_bytes;
    template <u32 rows, u32 threads> using Way = Stage<rows, threads>;

    DEVICE static u32 offset(u32 row, u32 byte)
    {
        return slab_offset(row, byte);
    }

    DEVICE static u32 moved(u32 first, u32 row, u32 byte)
    {
        return slab_moved(first, row, byte);
    }
};
