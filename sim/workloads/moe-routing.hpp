// What lies around the experts' products: choosing experts, sorting the tokens by them, and adding their results.
//
// A pair is a token with one of its experts. The pairs of this GPU's experts, sorted by expert, are the products' rows.
// Each expert's begin a new tile.
#pragma once

#include "sim/workloads/octets.hpp"

constexpr u32 experts_max = 512;

// Some rows of one expert. The table has room for every workgroup's, and zeros past the last.
struct Tile {
    u32 expert, rows;
};

struct Tiles {
    u32 count;
    Tile of[];
};

constexpr u32 choosing_waves = 4;

// A wavefront takes a token's best experts, and the softmax of their logits as their weights.
template <typename Item>
DEVICE void choose(const Item *logits, u32 *chosen, float *weights, u32 tokens, u32 experts, u32 top_k)
{
    constexpr u32 lane_experts = experts_max / wave_lanes, sign = 0x8000;
    const u32 token = group_id() * choosing_waves + wave_id(), lane = lane_id();
    if (token >= tokens)
        return;
    // A key is a logit's bits, in the order of integers, above the expert's number.
    const auto range = checked_range(logits + u64(token) * experts, experts * sizeof(Item));
    u32 keys[lane_experts], last = 0, own = 0;
    unrolled<lane_experts>([&](u32 i) { keys[i] = load_checked<u16>(range, (i * wave_lanes + lane) * sizeof(Item)); });
    unrolled<lane_experts>([&](u32 i) {
        const u32 expert = i * wave_lanes + lane, ordered = keys[i] ^ (keys[i] & sign ? 0xffff : sign);
        keys[i] = expert < experts ? ordered << 16 | expert : 0;
    });
#pragma nounroll
    for (u32 rank = 0; rank < top_k; rank++) {
        u32 best = 0; // the keys below the last wrap round, and so pass all that have been taken
        unrolled<lane_experts>([&](u32 i) { best = larger(best, keys[i] - last); });
        last += over_wave(best, Larger());
        own = lane == rank ? last : own;
    }
    const auto logit = [](u32 key) {
        return float(__builtin_bit_cast(Item, u16(key >> 16 ^ (key >> 31 ? sign : 0xffff))));
    };
    const float lead = logit(own) - logit(__builtin_amdgcn_readfirstlane(own));
    const float weight = lane < top_k ? __builtin_amdgcn_exp2f(log2_e * lead) : 0;
    const float total = over_wave(weight, Plus());
    if (lane < top_k) {
        chosen[token * top_k + lane] = own & 0xffff;
        weights[token * top_k + lane] = weight * __builtin_amdgcn_rcpf(total);
    }
}

// A counting sort. Each wavefront places a stretch of the pairs. Each workgroup counts all of them, so that it need not
// wait for another.
struct Sort {
    static constexpr u32 threads = experts_max, waves = threads / wave_lanes, batch = 8;
    const u32 *choices;
    u32 held; // experts

    // Calls job(pair, expert) for a wavefront's share of the pairs.
    template <typename Job> DEVICE void each_pair(u32 first, u32 end, Job job) const
    {
        const auto range = checked_range(choices, end * sizeof(u32));
        for (u32 start = first; start < end; start += batch * wave_lanes) {
            u32 experts[batch];
            unrolled<batch>([&](u32 i) {
                experts[i] = load_checked<u32>(range, (start + i * wave_lanes + lane_id()) * sizeof(u32));
            });
            unrolled<batch>([&](u32 i) {
                if (const u32 pair = start + i * wave_lanes + lane_id(); pair < end)
                    job(pair, experts[i]);
            });
        }
    }

    DEVICE static u32 take(u32 *counter)
    {
        return __scoped_atomic_fetch_add(counter, 1, __ATOMIC_RELAXED, __MEMORY_SCOPE_WRKGRP);
    }

    // The sum of the values of the threads before this one.
    DEVICE static u32 sum_before(u32 value)
    {
        SHARED u32 totals[waves];
        u32 sum = scan_lanes(value, Plus());
        if (lane_id() == wave_lanes - 1)
            totals[wave_id()] = sum;
        lds_barrier();
        unrolled<waves - 1>([&](u32 wave) { sum += wave < wave_id() ? totals[wave] : 0; });
        return sum - value;
    }

    DEVICE static void list_tiles(Tiles *tiles, u32 index, u32 load, u32 tile_m)
    {
        for (u32 done = 0; done < load; done += tile_m)
            tiles->of[index++] = {thread_id(), smaller(tile_m, load - done)};
        if (thread_id() == threads - 1)
            tiles->count = index;
    }

    // `stretch` is a wavefront's pairs.
    DEVICE void run(int *rows, u32 *tokens, Tiles *tiles, u32 pairs, u32 stretch, u32 top_k, u32 tile_m) const
    {
        // For each expert: its pairs in earlier workgroups' stretches, in each wavefront's own, and in later ones.
        SHARED u32 counts[waves + 2][threads];
        const u32 expert = thread_id(), wave = wave_id();
        unrolled<waves + 2>([&](u32 i) { counts[i][expert] = 0; });
        lds_barrier();
        for (u32 group = 0, first = wave * stretch; first < pairs; group++, first += waves * stretch) {
            u32 *counted = counts[group < group_id() ? 0 : group == group_id() ? 1 + wave : 1 + waves];
            each_pair(first, smaller(first + stretch, pairs), [&](u32, u32 chosen) {
                if (chosen < held)
                    take(counted + chosen);
            });
        }
        lds_barrier();
        u32 before[waves + 2], load = 0;
        unrolled<waves + 2>([&](u32 i) {
            before[i] = load;
            load += counts[i][expert];
        });
        const u32 first_tile = sum_before(divide_up(load, tile_m));
        unrolled<waves>([&](u32 i) { counts[1 + i][expert] = first_tile * tile_m + before[1 + i]; });
        lds_barrier();
        const u32 first = (group_id() * waves + wave) * stretch;
        each_pair(first, smaller(first + stretch, pairs), [&](u32 pair, u32 chosen) {
            int row = -1;
            if (chosen < held)
                tokens[row = take(counts[1 + wave] + chosen)] = pair / top_k;
            rows[pair] = row;
        });
        if (group_id() == 0)
            list_tiles(tiles, first_tile, load, tile_m);
    }
};

// Along x lie the pieces of a token, and along y the tokens. `down` starts with a row of zeros, which stands for the
// row -1 of an expert on another GPU.
template <typename Item>
DEVICE void add_experts(const Item *down, const int *__restrict rows, const float *__restrict weights, Item *y,
                        u32 tokens, u32 hidden, u32 piece, u32 top_k)
{
    constexpr u32 batch = 8;
    const u32 token = __builtin_amdgcn_workgroup_id_y() * __builtin_amdgcn_workgroup_size_y() +
                      __builtin_amdgcn_readfirstlane(__builtin_amdgcn_workitem_id_y());
    const u32 index = group_id() * piece + thread_id();
    if (token >= tokens || thread_id() >= piece || index >= hidden / 8)
        return;
    octet sum = 0;
    const auto add = [&]<u32 count>(u64 first) {
        vec<Item, 8> items[count];
        unrolled<count>([&](u32 i) {
            items[i] =
                *(const vec<Item, 8> *)((const u8 *)down + u64(u32(rows[first + i] + 1)) * u32(hidden * sizeof(Item)) +
                                        index * chunk_bytes);
        });
        unrolled<count * 8>([&](u32 i) {
            sum[i % 8] = __builtin_fmaf(weights[first + i / 8], float(items[i / 8][i % 8]), sum[i % 8]);
        });
    };
    u32 pair = token * top_k;
    const u32 end = pair + top_k;
#pragma nounroll
    for (; pair + batch <= end; pair += batch)
        add.template operator()<batch>(pair);
#pragma nounroll
    for (; pair + 2 <= end; pair += 2)
        add.template operator()<2>(pair);
    if (pair < end)
        add.template operator()<1>(pair);
    store(y + u64(token) * hidden, index, sum);
}
