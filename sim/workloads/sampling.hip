// Draws a token from the softmax of each row of logits, by the Gumbel-max trick: the winner is the largest of
// logit - temperature ln(-ln u), with a uniform u for each. That needs one pass, and no sum of exponentials.
//
// Several workgroups may share out a row. A second kernel then picks among their winners.
#include "sim/workloads/reduce.hpp"

constexpr u32 threads = 256, piece = threads * 8;
constexpr float no_score = -3e38F;

struct Candidate {
    float score;
    u32 token;
};

// MurmurHash3's finaliser.
DEVICE u32 hashed(u32 x)
{
    x = (x ^ x >> 16) * 0x85ebca6bU;
    x = (x ^ x >> 13) * 0xc2b2ae35U;
    return x ^ x >> 16;
}

// Strictly between 0 and 1.
DEVICE float uniform(u32 row_key, u32 token)
{
    return float(hashed(row_key + token * 0x9e3779b9U) >> 9) * 0x1p-23F + 0x1p-24F;
}

DEVICE Candidate best_of_group(Candidate own, u32 waves)
{
    const float score = over_group(own.score, Larger(), no_score, waves);
    return {score, over_group(own.score == score ? own.token : 0, Larger(), 0U, waves)};
}

// The workgroup's x is the row, and its y the split. Scores are in bits, and lack a constant that all share.
KERNEL(threads)
sample(const _Float16 *x, Candidate *winners, u32 *tokens, float temperature, u32 seed, u32 vocabulary, u32 splits)
{
    const u32 row = group_id(), split = __builtin_amdgcn_workgroup_id_y(), row_key = hashed(hashed(seed) + row);
    // A dword must end inside the range, and a row may end inside a dword.
    const auto logits = checked_range(x + u64(row) * vocabulary, vocabulary * 2 + 2);
    const auto fetch = [&](u32 start) { return load_checked<chunk>(logits, (start + thread_id() * 8) * 2); };
    Candidate best = {no_score, 0};
    chunk next = fetch(split * piece);
    for (u32 start = split * piece; start < vocabulary; start += splits * piece) {
        const auto values = __builtin_bit_cast(vec<_Float16, 8>, next);
        next = fetch(start + splits * piece);
        unrolled<8>([&](u32 i) {
            const u32 token = start + thread_id() * 8 + i;
            const float wait = -__builtin_amdgcn_logf(uniform(row_key, token));
            const float score = values[i] * log2_e - temperature * __builtin_amdgcn_logf(wait);
            const bool wins = (score > best.score) & (token < vocabulary);
            best = {wins ? score : best.score, wins ? token : best.token};
        });
    }
    best = best_of_group(best, threads / wave_lanes);
    if (thread_id() > 0)
        return;
    if (splits > 1)
        winners[row * splits + split] = best;
    else
        tokens[row] = best.token;
}

KERNEL(wave_lanes) pick_winner(const Candidate *winners, u32 *tokens, u32 splits)
{
    const Candidate best = best_of_group(winners[group_id() * splits + smaller(thread_id(), splits - 1)], 1);
    if (thread_id() == 0)
        tokens[group_id()] = best.token;
}
