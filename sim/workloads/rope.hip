// Between the projection and attention: normalises and rotates a token's queries and keys, and puts its keys and values
// at the end of the cache.
//
// A lane has eight elements of a head, and a head a power of two of lanes. A wavefront takes one token's heads in
// several passes, which share their angles: four of queries, one of keys and one of values. The grid's x is the token,
// its y says which of the heads, and its z is the sequence.
#include "sim/workloads/pack.hpp"

constexpr u32 query_passes = 4;

using Octet = vec<float, 8>;

// Turns each pair of neighbours in a head's last rope_dim elements, by an angle that grows with the token's position
// and falls along the head. The lane's elements start at `first` of those, which is negative if they are not turned.
struct Rotation {
    vec<float, 4> cosines, sines;

    DEVICE Rotation(u32 position, int first, u32 rope_dim)
    {
        constexpr float log2_base = 13.287712F, turns_per_radian = 0.15915494F; // the base is 10,000
        const float fall = -log2_base * __builtin_amdgcn_rcpf(rope_dim);
        const float most = first < 0 ? 0 : position * turns_per_radian;
        unrolled<4>([&](u32 i) {
            const float turns =
                __builtin_amdgcn_fractf(most * __builtin_amdgcn_exp2f(float(larger(first, 0) + 2 * i) * fall));
            cosines[i] = __builtin_amdgcn_cosf(turns);
            sines[i] = __builtin_amdgcn_sinf(turns);
        });
    }

    DEVICE Octet operator()(Octet values) const
    {
        const vec<float, 4> x = values.even, y = values.odd;
        values.even = x * cosines - y * sines;
        values.odd = x * sines + y * cosines;
        return values;
    }
};

// Divides the `count` elements that a team of `lanes` holds by their root mean square. Its spare lanes hold zeros.
DEVICE Octet normalised(Octet values, Octet gain, u32 lanes, u32 count)
{
    float squares = 0;
    unrolled<8>([&](u32 i) { squares += values[i] * values[i]; });
#pragma nounroll
    for (u32 bit = 1; bit < lanes; bit *= 2)
        squares += from_lane_xor(squares, bit);
    return values * __builtin_amdgcn_rsqf(squares * __builtin_amdgcn_rcpf(count) + 1e-5F) * gain;
}

struct Token {
    const u16 *x, *q_gain, *k_gain;
    u16 *q;
    u8 *k, *v;
    float scale; // of x
    u32 tokens, context, heads, kv_heads, head_dim, rope_dim, norm, latent;
};

// An octet of 16-bit elements. Past the first `count` it is zeros.
DEVICE chunk load_octet(const u16 *items, u32 count, u32 first)
{
    return load_words<chunk_bytes>(checked_range(items, count * 2), first * 2);
}

template <typename Type, typename Cache> DEVICE void rope(const Token &t)
{
    constexpr u32 size = sizeof(typename Cache::In), no_element = nowhere / 2;
    const u32 lane_bits = 32 - __builtin_clz(t.head_dim - 1) - 3, lanes = 1 << lane_bits;
    const u32 pass_heads = wave_lanes >> lane_bits, team = lane_id() >> lane_bits, element = lane_id() % lanes * 8;
    const u32 sequence = __builtin_amdgcn_workgroup_id_z(), position = t.context + group_id();
    const u32 first_kv_head = __builtin_amdgcn_workgroup_id_y() * pass_heads, first_head = first_kv_head * query_passes;
    const u32 q_width = t.heads * t.head_dim, kv_width = t.kv_heads * t.head_dim;
    const u32 width = q_width + (t.latent ? t.latent + t.rope_dim : 2 * kv_width);
    const u64 row = u64(sequence) * t.tokens + group_id();
    const int turned = element - (t.head_dim - t.rope_dim);
    const auto place = [&](u32 head) {
        return element < t.head_dim ? (head + team) * t.head_dim + element : no_element;
    };

    // With a latent vector, the pass of keys has only its rotated part, and the pass of values the vector itself.
    const u16 *x = t.x + row * width;
    const u32 rotated_place = team == 0 && u32(turned) < t.rope_dim ? t.latent + turned : no_element;
    const u32 key_place = t.latent ? rotated_place : place(first_kv_head);
    const u32 value_place = t.latent ? lane_id() * 8 : place(first_kv_head);
    const bool has_keys = first_kv_head < t.kv_heads;
    chunk queries[query_passes];
    unrolled<query_passes>([&](u32 i) { queries[i] = load_octet(x, q_width, place(first_head + i * pass_heads)); });
    const chunk key_bits = load_octet(x + q_width, has_keys * (t.latent ? t.latent + t.rope_dim : kv_width), key_place);
    const chunk value_bits =
        load_octet(x + q_width + !t.latent * kv_width, has_keys * (t.latent ?: kv_width), value_place);
    const chunk q_gain = load_octet(t.q_gain, t.norm * t.head_dim, element);
    const chunk k_gain = load_octet(t.k_gain, t.latent ?: t.norm * t.head_dim, t.latent ? value_place : element);
    keep_order();

    const Rotation rotated(position, turned, t.rope_dim);
    const auto head_of = [&](chunk bits, chunk gain, bool norm, u32 lanes, u32 count) {
        const Octet values = unpacked<Type>(bits) * t.scale;
        return norm ? normalised(values, unpacked<Type>(gain), lanes, count) : values;
    };
    unrolled<query_passes>([&](u32 i) {
        if (first_head + i * pass_heads < t.heads)
            store_words(checked_range(t.q + row * q_width, q_width * 2), place(first_head + i * pass_heads) * 2,
                        packed<Type>(rotated(head_of(queries[i], q_gain, t.norm, lanes, t.head_dim))));
    });
    if (!has_keys)
        return;
    const u32 kv_head = first_kv_head + team * !t.latent, entry_dim = t.latent ? t.latent + t.rope_dim : t.head_dim;
    const u64 entry = (u64(sequence * t.kv_heads + kv_head) * (t.context + t.tokens) + position) * entry_dim;
    const auto join_cache = [&](u8 *cache, u32 index, Octet values) {
        *(vec<u32, 2 * size> *)(cache + (entry + index) * size) = packed<Cache>(values);
    };
    const Octet key = rotated(head_of(key_bits, k_gain, t.norm && !t.latent, lanes, t.head_dim));
    const Octet value = head_of(value_bits, k_gain, t.latent, wave_lanes, t.latent);
    if (t.latent ? key_place != no_element : key_place < kv_width)
        join_cache(t.k, t.latent ? key_place : element, key);
    if (value_place < (t.latent ?: kv_width))
        join_cache(t.latent ? t.k : t.v, t.latent ? value_place : element, value);
}

#define ROPE_KERNEL(type, cache)                                                                                       \
    KERNEL(wave_lanes) rope_##type##_##cache(Token token)                                                              \
    {                                                                                                                  \
        rope<type, cache>(token);                                                                                      \
    }

ROPE_KERNEL(f16, f16)
WITH_MATRIX_CORES(ROPE_KERNEL(bf16, bf16))
FROM_CDNA3(ROPE_KERNEL(f16, f8) ROPE_KERNEL(bf16, f8))
