// Between floats and the 16 or 8 bits in which a model keeps its activations.
#pragma once

#include "sim/workloads/types.hpp"

template <typename T> DEVICE vec<float, 8> widened(vec<T, 8> items)
{
    return __builtin_convertvector(items, vec<float, 8>);
}

template <int count> DEVICE vec<float, count> clamped(vec<float, count> values, float limit)
{
    unrolled<count>([&](u32 i) { values[i] = __builtin_amdgcn_fmed3f(values[i], -limit, limit); });
    return values;
}

#if defined(__gfx950__)
constexpr float largest_f8 = 448;
#else
constexpr float largest_f8 = 240;
#endif

// A value beyond largest_f8 becomes NaN.
template <int count> DEVICE vec<u32, count / 4> pack_f8([[maybe_unused]] vec<float, count> values)
{
    vec<u32, count / 4> words = 0;
    FROM_CDNA3(unrolled<count / 4>([&](u32 i) {
        words[i] = __builtin_amdgcn_cvt_pk_fp8_f32(values[4 * i], values[4 * i + 1], 0, false);
        words[i] = __builtin_amdgcn_cvt_pk_fp8_f32(values[4 * i + 2], values[4 * i + 3], words[i], true);
    }));
    return words;
}

// Two floats' upper halves, which are their bf16 rounded toward zero.
DEVICE u32 upper_halves(u32 high, u32 low)
{
    return __builtin_amdgcn_perm(high, low, 0x07060302);
}

// Before gfx950 no instruction makes bf16, and the compiler's own sequence spends most of its length on NaNs.
template <int count> DEVICE vec<u32, count / 2> pack_bf16(vec<float, count> values)
{
    auto bits = __builtin_bit_cast(vec<u32, count>, values);
    bits += 0x7fff + (bits >> 16 & 1);
    vec<u32, count / 2> words;
    unrolled<count / 2>([&](u32 i) { words[i] = upper_halves(bits[2 * i + 1], bits[2 * i]); });
    return words;
}

// To the nearest, and a tie to the even one. f8 and i8 saturate, and i8 counts in 64ths.
template <typename T, int count> DEVICE vec<T, count> narrowed(vec<float, count> values)
{
    if constexpr (__is_same(T, f8::In))
        return __builtin_bit_cast(vec<T, count>, pack_f8(clamped(values, largest_f8)));
    else if constexpr (__is_same(T, i8::In))
        return __builtin_convertvector(clamped(__builtin_elementwise_roundeven(values * 64), 127), vec<T, count>);
#if !defined(__gfx950__)
    else if constexpr (__is_same(T, bf16::In))
        return __builtin_bit_cast(vec<T, count>, pack_bf16(values));
#endif
    else
        return __builtin_convertvector(values, vec<T, count>);
}

// The same two, for elements that are held as words.
template <typename Type> DEVICE vec<float, 8> unpacked(chunk bits)
{
    return widened(__builtin_bit_cast(vec<typename Type::In, 8>, bits));
}

template <typename Type, int count> DEVICE auto packed(vec<float, count> values)
{
    using In = typename Type::In;
    return __builtin_bit_cast(vec<u32, count * sizeof(In) / 4>, narrowed<In>(values));
}

// Two of attention's weights, which lie between 0 and 1, by the cheapest conversion. Before gfx950 that rounds f16
// down, and a tie of bf16 up.
template <typename Type> DEVICE u32 pack_weights(float low, float high)
{
#if defined(__gfx950__)
    return __builtin_bit_cast(u32, narrowed<typename Type::In>(vec<float, 2>{low, high}));
#else
    if constexpr (__is_same(Type, bf16))
        return upper_halves(__builtin_bit_cast(u32, high) + 0x8000, __builtin_bit_cast(u32, low) + 0x8000);
    else
        return __builtin_bit_cast(u32, __builtin_amdgcn_cvt_pkrtz(low, high));
#endif
}
