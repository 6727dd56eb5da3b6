// The steps of a layer that are no workload of their own. The build links the others' kernels to these.
//
// A GEMM's result is a plain sum of products, so the kernel that reads it multiplies by `scale`.
#include "sim/workloads/octets.hpp"

// Turns each pair of neighbours by an angle that grows with the token's position and falls along the head.
DEVICE octet rotated(octet values, u32 position, u32 first_pair, u32 head_dim)
{
    constexpr float log2_base = 13.287712F, turns_per_radian = 0.15915494F; // the base is 10,000
    const float fall = -2 * log2_base * __builtin_amdgcn_rcpf(head_dim);
    unrolled<4>([&](u32 i) {
        const float turns =
            __builtin_amdgcn_fractf(position * turns_per_radian * __builtin_amdgcn_exp2f((first_pair + i) * fall));
        const float cosine = __builtin_amdgcn_cosf(turns), sine = __builtin_amdgcn_sinf(turns);
        const float x = values[2 * i], y = values[2 * i + 1];
        values[2 * i] = x * cosine - y * sine;
        values[2 * i + 1] = x * sine + y * cosine;
    });
    return values;
}

// Sorts a token's heads into the queries and the ends of the two caches. The workgroup's x is the row.
template <typename T>
DEVICE void place_heads(const T *qkv, T *q, T *k, T *v, float scale, u32 heads, u32 kv_heads, u32 head_dim, u32 tokens,
                        u32 context)
{
    const u32 head_octets = head_dim / 8, octets = (heads + 2 * kv_heads) * head_octets, row = group_id();
    const u32 i = octet_in_row();
    if (i >= octets)
        return;
    const u32 head = i / head_octets, in_head = i % head_octets, position = context + row % tokens;
    const bool is_query = head < heads, is_value = head >= heads + kv_heads;
    const u32 kv_head = row / tokens * kv_heads + head - heads - (is_value ? kv_heads : 0);
    const u64 place = is_query ? u64(row) * heads + head : u64(kv_head) * (context + tokens) + position;
    store(is_query   ? q
          : is_value ? v
                     : k,
          place * head_octets + in_head,
          rotated(load(qkv, u64(row) * octets + i) * scale, is_value ? 0 : position, in_head * 4, head_dim));
}

// In its tanh form.
template <typename Type> DEVICE void gelu(const Half<Type> *up, float scale, GemmInput<Type> out)
{
    const u32 row = group_id(), i = octet_in_row();
    if (i >= out.octets)
        return;
    const octet x = load(up, u64(row) * out.octets + i) * scale;
    out.put(row, i, times_sigmoid(x, 1.59576912F * (x + 0.044715F * x * x * x)));
}

#define GELU_KERNEL(type)                                                                                              \
    KERNEL(row_threads) gelu_##type(const Half<type> *up, type::In *out, float scale, u32 rows, u32 octets)            \
    {                                                                                                                  \
        gelu<type>(up, scale, {out, nullptr, rows, octets});                                                           \
    }

#define HALF_KERNELS(type)                                                                                             \
    KERNEL(row_threads)                                                                                                \
    place_heads_##type(const type::In *qkv, type::In *q, type::In *k, type::In *v, float scale, u32 heads,             \
                       u32 kv_heads, u32 head_dim, u32 tokens, u32 context)                                            \
    {                                                                                                                  \
        place_heads(qkv, q, k, v, scale, heads, kv_heads, head_dim, tokens, context);                                  \
    }                                                                                                                  \
    KERNEL(row_threads) add_##type(const type::In *x, const type::In *change, type::In *sum, float scale, u32 octets)  \
    {                                                                                                                  \
        const u32 i = group_id() * row_threads + thread_id();                                                          \
        if (i < octets)                                                                                                \
            store(sum, i, load(x, i) + load(change, i) * scale);                                                       \
    }

HALF_KERNELS(f16)
GELU_KERNEL(f16)
WITH_MATRIX_CORES(HALF_KERNELS(bf16) GELU_KERNEL(bf16))
GELU_KERNEL(i8)
FROM_CDNA3(GELU_KERNEL(f8))
