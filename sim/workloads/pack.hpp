// Between floats and the 16 or 8 bits in which attention keeps its queries, keys, values and weights.
#pragma once

#include "sim/workloads/types.hpp"

// Before gfx950 no instruction makes bf16, so a tie rounds away from zero, which takes a third of the instructions.
template <typename Type> DEVICE u32 pack_pair(float low, float high)
{
#if !defined(__gfx950__)
    if constexpr (__is_same(Type, bf16))
        return __builtin_amdgcn_perm(__builtin_bit_cast(u32, high) + 0x8000, __builtin_bit_cast(u32, low) + 0x8000,
                                     0x07060302);
#endif
    return __builtin_bit_cast(u32, __builtin_convertvector(vec<float, 2>{low, high}, vec<typename Type::In, 2>));
}

// Two weights, which lie between 0 and 1, by the cheapest conversion.
template <typename Type> DEVICE u32 pack_weights(float low, float high)
{
#if !defined(__gfx950__)
    if constexpr (__is_same(Type, f16))
        return __builtin_bit_cast(u32, __builtin_amdgcn_cvt_pkrtz(low, high));
#endif
    return pack_pair<Type>(low, high);
}

template <typename Type, int count> DEVICE auto packed(vec<float, count> values)
{
    vec<u32, count * sizeof(typename Type::In) / 4> words = 0;
    unrolled<count / 2>([&](u32 i) {
        const float low = values[2 * i], high = values[2 * i + 1];
        if constexpr (!__is_same(Type, f8))
            words[i] = pack_pair<Type>(low, high);
        FROM_CDNA3(else if (i % 2) words[i / 2] = __builtin_amdgcn_cvt_pk_fp8_f32(low, high, words[i / 2], true);
                   else words[i / 2] = __builtin_amdgcn_cvt_pk_fp8_f32(low, high, 0, false);)
    });
    return words;
}

template <typename Type> DEVICE vec<float, 8> unpacked(chunk bits)
{
    return __builtin_convertvector(__builtin_bit_cast(vec<typename Type::In, 8>, bits), vec<float, 8>);
}

// An offset that lies outside every checked range, even with a row's bytes added.
constexpr u32 nowhere = 1U << 31;

template <u32 bytes> DEVICE vec<u32, bytes / 4> load_words(__amdgpu_buffer_rsrc_t range, u32 offset, u32 uniform = 0)
{
    if constexpr (bytes == 4)
        return __builtin_amdgcn_raw_buffer_load_b32(range, offset, uniform, 0);
    else if constexpr (bytes == 8)
        return __builtin_amdgcn_raw_buffer_load_b64(range, offset, uniform, 0);
    else
        return __builtin_amdgcn_raw_buffer_load_b128(range, offset, uniform, 0);
}

template <int count> DEVICE void store_words(__amdgpu_buffer_rsrc_t range, u32 offset, vec<u32, count> words)
{
    if constexpr (count == 2)
        __builtin_amdgcn_raw_buffer_store_b64(words, range, offset, 0, 0);
    else
        __builtin_amdgcn_raw_buffer_store_b128(words, range, offset, 0, 0);
}
