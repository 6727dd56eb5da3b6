// Copies each token's row of a table. A token is a 32-bit fraction of the vocabulary, so that any random word is one.
#include "sim/workloads/device.hpp"

constexpr u32 threads = 256, loads = 4;

// The workgroup's x is the row, and its y counts the pieces along it.
KERNEL(threads) embedding(const u32 *tokens, const u8 *table, u8 *out, u32 vocabulary, u32 row_bytes)
{
    const u64 id = u64(tokens[group_id()]) * vocabulary >> 32;
    const auto from = checked_range(table + id * row_bytes, row_bytes);
    const auto to = checked_range(out + u64(group_id()) * row_bytes, row_bytes);
    const u32 first = (__builtin_amdgcn_workgroup_id_y() * loads * threads + thread_id()) * chunk_bytes;
    chunk held[loads];
    unrolled<loads>([&](u32 i) { held[i] = load_checked<chunk>(from, first + i * threads * chunk_bytes); });
    unrolled<loads>([&](u32 i) { store_checked(to, first + i * threads * chunk_bytes, held[i]); });
}
