// Between the projection and attention: normalises and rotates a token's queries and keys, and puts its keys and values
// at the end of the cache.
//
// A lane has eight elements of a head, and a head a power of two of lanes. A wavefront takes one token's heads in
// several passes, which share their angles: four of queries, one of keys and one of values. The grid's x is the token,
// its y says which of the heads, and its z is the sequence.
#include "sim/workloads/octets.hpp"

constexpr u32 query_passes = 4;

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

    DEVICE octet operator()(octet values) const
    {
        const vec<float, 4> x = values.even, y = values.odd;
        values.even = x * cosines - y * sines;
        values.odd = x * sines + y * cosines;
        return values;
    }
};

// Divides the `count` elements that a team of `lanes` holds by their root mean square. Its spare lanes hold zeros.
DEVICE octet normalised(octet values, octet gain, u32 lanes, u32 count)
{
    float squares = 0;
    unrolled<8>([&](u32 i) { squares += values[i] * values[i]; });
#pragma nounroll
    for (u32 bit = 1; bit < lanes; bit *= 2)
        squares += from_lane_xor(squares, bit);
    return values * inverse_rms(squares, count) * gain;
}

template <typename Cache> struct Projection {
    const u16 *x, *q_gain, *k_gain;
    u16 *q;
    typename Cache::In *k, *v;
    float scale; // of x
    u32 tokens, context, heads, kv_heads, head_dim, rope_dim, norm, latent;
};

// With a latent vector, the pass of keys has only the rotated elements, and the pass of values the vector itself.
template <typename Type, typename Cache> struct Rope {
    static constexpr u32 no_element = nowhere / 2;

    const Projection<Cache> &p;
    u32 lane_bits = 32 - __builtin_clz(p.head_dim - 1) - 3, lanes = 1 << lane_bits,
        pass_heads = wave_lanes >> lane_bits;
    u32 team = lane_id() >> lane_bits, element = lane_id() % lanes * 8;
    int turned = element - (p.head_dim - p.rope_dim);
    u32 sequence = __builtin_amdgcn_workgroup_id_z(), position = p.context + group_id();
    u32 first_kv_head = __builtin_amdgcn_workgroup_id_y() * pass_heads;
    u32 q_width = p.heads * p.head_dim, k_width = p.latent ? p.latent + p.rope_dim : p.kv_heads * p.head_dim;
    u32 v_width = p.latent ?: k_width;
    u64 row = u64(sequence) * p.tokens + group_id();
    u32 key_place = !p.latent                               ? place(first_kv_head)
                    : team == 0 && u32(turned) < p.rope_dim ? p.latent + turned
                                                            : no_element;
    u32 value_place = p.latent ? lane_id() * 8 : place(first_kv_head);

    // Where the lane's octet lies among a token's heads of one kind, in the pass that starts at `head`.
    DEVICE u32 place(u32 head) const
    {
        return element < p.head_dim ? (head + team) * p.head_dim + element : no_element;
    }

    DEVICE u32 first_head(u32 pass) const
    {
        return first_kv_head * query_passes + pass * pass_heads;
    }

    // Past the first `count` elements it gives zeros.
    DEVICE static chunk load_octet(const u16 *items, u32 count, u32 first)
    {
        return load_checked<chunk>(checked_range(items, count * 2), first * 2);
    }

    DEVICE octet scaled(chunk bits) const
    {
        return unpacked<Type>(bits) * p.scale;
    }

    DEVICE octet head(chunk bits, chunk gain, bool norm) const
    {
        return norm ? normalised(scaled(bits), unpacked<Type>(gain), lanes, p.head_dim) : scaled(bits);
    }

    DEVICE void join_cache(octet key, chunk value, chunk gain) const
    {
        const u32 kv_head = sequence * p.kv_heads + (p.latent ? 0 : first_kv_head + team);
        const u64 entry = (u64(kv_head) * (p.context + p.tokens) + position) * (p.latent ? k_width : p.head_dim);
        const octet values =
            p.latent ? normalised(scaled(value), unpacked<Type>(gain), wave_lanes, p.latent) : scaled(value);
        if (key_place < k_width)
            store(p.k + entry + (p.latent ? key_place : element), 0, key);
        if (value_place < v_width)
            store(p.latent ? p.k + entry + value_place : p.v + entry + element, 0, values);
    }

    DEVICE void run() const
    {
        const u16 *x = p.x + row * (q_width + k_width + (p.latent ? 0 : v_width));
        const bool has_keys = first_kv_head < p.kv_heads;
        chunk queries[query_passes];
        unrolled<query_passes>([&](u32 i) { queries[i] = load_octet(x, q_width, place(first_head(i))); });
        const chunk key = load_octet(x + q_width, has_keys * k_width, key_place);
        const chunk value = load_octet(x + q_width + (p.latent ? 0 : k_width), has_keys * v_width, value_place);
        const chunk q_gain = load_octet(p.q_gain, p.norm * p.head_dim, element);
        const chunk k_gain = load_octet(p.k_gain, p.latent ?: p.norm * p.head_dim, p.latent ? value_place : element);
        keep_order();

        const Rotation rotated(position, turned, p.rope_dim);
        unrolled<query_passes>([&](u32 i) {
            if (first_head(i) < p.heads)
                store_checked(checked_range(p.q + row * q_width, q_width * 2), place(first_head(i)) * 2,
                              packed<Type>(rotated(head(queries[i], q_gain, p.norm))));
        });
        if (has_keys)
            join_cache(rotated(head(key, k_gain, p.norm && !p.latent)), value, k_gain);
    }
};

#define ROPE_KERNEL(type, cache)                                                                                       \
    KERNEL(wave_lanes) rope_##type##_##cache(Projection<cache> projection)                                             \
    {                                                                                                                  \
        Rope<type, cache>{projection}.run();                                                                           \
    }

ROPE_KERNEL(f16, f16)
WITH_MATRIX_CORES(ROPE_KERNEL(bf16, bf16))
FROM_CDNA3(ROPE_KERNEL(f16, f8) ROPE_KERNEL(bf16, f8))
