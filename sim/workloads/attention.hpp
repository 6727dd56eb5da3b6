// What attention's kernels are given, and which keys a query sees.
//
// The queries that share a key head form one matrix, a row for each token and head, so they share its reads too. With
// more than one split, a workgroup sees a stretch of the keys, and a second kernel combines the partial results.
#pragma once

#include "sim/workloads/combine.hpp"
#include "sim/workloads/pack.hpp"

struct KeyRange {
    int first, end;

    DEVICE bool holds(int key) const
    {
        return u32(key - first) < u32(end - first);
    }

    // What it shares with `outer`, counted from that one's start.
    DEVICE KeyRange within(KeyRange outer) const
    {
        const auto place = [&](int key) { return smaller(larger(key, outer.first), outer.end) - outer.first; };
        return {place(first), place(end)};
    }
};

struct Problem {
    const u16 *q;
    const void *k, *v;
    u16 *out;
    float *partial;         // for each row and split, v_head_dim sums
    vec<float, 2> *weights; // and their peak, as a power of two, and total weight
    u32 batch, heads, kv_heads, seq, kv_seq, head_dim, causal, splits, v_head_dim, window;

    DEVICE KeyRange seen_by(u32 token) const
    {
        const int end = causal ? token + 1 + kv_seq - seq : kv_seq;
        return {window ? larger(end - int(window), 0) : 0, end};
    }

    // From a score to a power of two.
    DEVICE float scale() const
    {
        return log2_e * __builtin_amdgcn_rsqf(float(head_dim));
    }
};

// The arguments that every kernel starts with. All but attention.hip's then take v_head_dim and window.
#define PROBLEM_PARAMETERS                                                                                             \
    const u16 *q, const void *k, const void *v, u16 *out, float *partial, vec<float, 2> *weights, u32 batch,           \
        u32 heads, u32 kv_heads, u32 seq, u32 kv_seq, u32 head_dim, u32 causal, u32 splits
#define PROBLEM_ARGUMENTS q, k, v, out, partial, weights, batch, heads, kv_heads, seq, kv_seq, head_dim, causal, splits
