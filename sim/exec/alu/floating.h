/* Floating-point operations that rows of the instruction table name. */
#pragma once

#include "schema/minifloat.h"
#include "sim/exec/alu/integer.h"

#include <float.h>
#include <math.h>

enum rounding { ROUND_NEAREST_EVEN, ROUND_UP, ROUND_DOWN, ROUND_TOWARD_ZERO };

enum { MODE_DX10_CLAMP = 1 << 8, MODE_IEEE = 1 << 9, MODE_FP16_OVERFLOW = 1 << 23 };

/* MODE has one field of each kind for 32 bits, and one for 16 and 64. */
static inline enum rounding mode_rounding(uint32_t mode, unsigned bits)
{
    return mode >> (bits == 32 ? 0 : 2) & 3;
}

static inline bool mode_flushes_inputs(uint32_t mode, unsigned bits)
{
    return !bit_at(mode, bits == 32 ? 4 : 6);
}

static inline bool mode_flushes_results(uint32_t mode, unsigned bits)
{
    return !bit_at(mode, bits == 32 ? 5 : 7);
}

/* Rounds to nearest and keeps denormals, in every width. */
static inline bool mode_is_plain(uint32_t mode)
{
    return (mode & 0xff) == 0xf0;
}

#define DEFINE_BIT_CAST(name, from, to)                                                                                \
    LANE_INLINE to name(from value)                                                                                    \
    {                                                                                                                  \
        to result;                                                                                                     \
        memcpy(&result, &value, sizeof result);                                                                        \
        return result;                                                                                                 \
    }
DEFINE_BIT_CAST(as_float, uint32_t, float)
DEFINE_BIT_CAST(as_double, uint64_t, double)
DEFINE_BIT_CAST(float_bits, float, uint32_t)
DEFINE_BIT_CAST(double_bits, double, uint64_t)
#undef DEFINE_BIT_CAST

/* Hosts differ in the sign and payload of the NaNs that they produce, so a result has only one NaN. */
LANE_INLINE uint32_t float_result(float value)
{
    return isnan(value) ? 0x7fc00000 : float_bits(value);
}

LANE_INLINE uint64_t double_result(double value)
{
    return isnan(value) ? 0x7ff8000000000000 : double_bits(value);
}

/* minifloat_decode for F16, in a form that vectorises and keeps a NaN signalling. */
LANE_INLINE float half_to_float(uint32_t half)
{
    const int32_t rest = (int32_t)(half & 0x7fff);
    const uint32_t normal = ((uint32_t)rest << 13) + (112U << 23) + (-(uint32_t)(rest >= 0x7c00) & 112U << 23);
    const uint32_t denormal = float_bits((float)rest * 0x1p-24F), is_denormal = -(uint32_t)(rest < 0x400);
    return as_float((half & 0x8000) << 16 | (denormal & is_denormal) | (normal & ~is_denormal));
}

static inline double clamp_to_unit(double value, uint32_t mode)
{
    if (isnan(value))
        return mode & MODE_DX10_CLAMP ? 0 : value;
    return value > 1 ? 1 : value > 0 ? value : 0;
}

/* Rounded and saturated as MODE says. */
uint32_t half_result(double value, uint32_t mode);
uint32_t half_toward_zero(double value, bool clamp, uint32_t mode);

/* Values of any float type. */
double float_from_bits(uint64_t bits, enum operand_type type);
uint64_t float_to_bits(double value, enum operand_type type, uint32_t mode);

LANE_INLINE uint32_t flush_f16_bits(uint32_t bits)
{
    return bits & 0x7c00 ? bits : bits & 0x8000;
}

LANE_INLINE uint32_t flush_f32_bits(uint32_t bits)
{
    return bits & 0x7f800000 ? bits : bits & 0x80000000;
}

LANE_INLINE uint64_t flush_bits(uint64_t bits, unsigned width)
{
    if (width == 64)
        return bits & 0x7ff0000000000000 ? bits : bits & 0x8000000000000000;
    return width == 32 ? flush_f32_bits(bits) : flush_f16_bits(bits);
}

/* For the instructions that have no denormals in any mode. */
LANE_INLINE float flush(float value)
{
    return as_float(flush_f32_bits(float_bits(value)));
}

LANE_INLINE float mad_f32(float a, float b, float c)
{
    return flush(flush(flush(a) * flush(b)) + flush(c));
}

float mad_f16(float a, float b, float c, uint32_t mode);
float dot_f16(uint32_t a, uint32_t b, float sum);

/* A quiet NaN loses to any number; in IEEE mode a signalling one wins. -0 is less than +0. */
#define DEFINE_EXTREME(name, type, bits_of, from_bits, quiet_bit, beats, merge_zeros)                                  \
    LANE_INLINE type name(type a, type b, uint32_t mode)                                                               \
    {                                                                                                                  \
        const bool signals =                                                                                           \
            (isnan(a) && !bit_at(bits_of(a), quiet_bit)) || (isnan(b) && !bit_at(bits_of(b), quiet_bit));              \
        if (signals && mode & MODE_IEEE)                                                                               \
            return NAN;                                                                                                \
        return a == b ? from_bits(bits_of(a) merge_zeros bits_of(b)) : a beats b || isnan(b) ? a : b;                  \
    }
DEFINE_EXTREME(minimumf, float, float_bits, as_float, 22, <, |)
DEFINE_EXTREME(maximumf, float, float_bits, as_float, 22, >, &)
DEFINE_EXTREME(minimum, double, double_bits, as_double, 51, <, |)
DEFINE_EXTREME(maximum, double, double_bits, as_double, 51, >, &)
#undef DEFINE_EXTREME

float medianf(float a, float b, float c, uint32_t mode);

/* x - floor(x), at most 1 - ulp. */
double fraction(double x, double ulp);
double frexp_mantissa(double x);
int frexp_exponent(double x);

/* The bit of v_cmp_class's mask that stands for the value. */
unsigned float_class(uint64_t bits, enum operand_type type);

/* Truncates and saturates. NaN gives 0. */
LANE_INLINE int64_t to_integer(double value, int64_t low, int64_t high)
{
    return isnan(value) ? 0 : value <= (double)low ? low : value >= (double)high ? high : (int64_t)value;
}

static inline int64_t to_snorm16(double value)
{
    return to_integer(roundeven(value * INT16_MAX), -INT16_MAX, INT16_MAX);
}

static inline int64_t to_unorm16(double value)
{
    return to_integer(roundeven(value * UINT16_MAX), 0, UINT16_MAX);
}

uint32_t to_byte_float(enum minifloat format, float value, uint32_t mode);

/* The low two bytes, as two floats. */
uint64_t widen_byte_floats(enum minifloat format, uint32_t bytes);

/* Adds the top of `random` below the last of `mantissa_bits`, and truncates there. */
float round_stochastically(float value, uint32_t random, unsigned mantissa_bits);
