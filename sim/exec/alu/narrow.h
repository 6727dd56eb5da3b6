/* Conversions with a scale, and with stochastic rounding. A scale is the bits of a float, whose exponent alone counts.
 */
#pragma once

#include "sim/exec/alu/floating.h"

enum { UNSCALED = 0x3f800000 };

/* The value of an E8M0 byte. */
LANE_INLINE double scale_value(uint32_t byte)
{
    return byte == 0xff ? NAN : as_double((uint64_t)(byte + 1023 - 127) << 52);
}

/* The value times the scale. Bits above the format's are ignored. */
double widen(enum minifloat format, uint32_t code, uint32_t scale);

/* The value over the scale, rounded to nearest. */
uint32_t narrow(enum minifloat format, double value, uint32_t scale, uint32_t mode);

/* The same, but adds the top of `random` below the last bit that the format keeps, and truncates there. */
uint32_t narrow_randomly(enum minifloat format, double value, uint32_t random, uint32_t scale, uint32_t mode);

/* In a pair, the first element takes the low bits. */
uint32_t narrow_pair(enum minifloat format, float first, float second, uint32_t scale, uint32_t mode);
uint32_t nibbles_randomly(float first, float second, uint32_t random, uint32_t scale);
uint32_t widen_pair(enum minifloat from, enum minifloat to, uint32_t codes, uint32_t scale, uint32_t mode);
uint64_t widen_pair_to_f32(enum minifloat format, uint32_t codes, uint32_t scale);
