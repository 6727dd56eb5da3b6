/* Each conversion passes through a double, which holds any element times any scale exactly. */
#include "sim/exec/alu/narrow.h"

static double factor_of(uint32_t scale)
{
    return scale_value(bit_field(scale, 30, 23));
}

double widen(enum minifloat format, uint32_t code, uint32_t scale)
{
    return minifloat_decode(format, code) * factor_of(scale);
}

/* FP16_OVFL saturates the 8-bit formats, even from infinity, and F16 from finite values. */
static uint32_t encode(enum minifloat format, double value, uint32_t mode)
{
    if (format == MINIFLOAT_F16)
        return round_to_half(value, ROUND_NEAREST_EVEN, mode & MODE_FP16_OVERFLOW);
    if (mode & MODE_FP16_OVERFLOW && minifloat_bits(format) == 8 && fabs(value) > minifloat_largest(format))
        value = copysign(minifloat_largest(format), value);
    return minifloat_encode(format, isnan(value) ? NAN : value);
}

uint32_t narrow(enum minifloat format, double value, uint32_t scale, uint32_t mode)
{
    return encode(format, value / factor_of(scale), mode);
}

uint32_t narrow_randomly(enum minifloat format, double value, uint32_t random, uint32_t scale, uint32_t mode)
{
    value /= factor_of(scale);
    if (!isfinite(value) || value == 0)
        return encode(format, value, mode);
    const int mantissa_bits = (int)minifloat_mantissa_bits(format), dropped = FLT_MANT_DIG - 1 - mantissa_bits;
    const double ulp = ldexp(1, MAX(ilogb(value), minifloat_min_exponent(format)) - mantissa_bits);
    const double ulps = floor(fabs(value) / ulp + ldexp(random >> (32 - dropped), -dropped));
    return encode(format, copysign(ulps * ulp, value), mode);
}

uint32_t narrow_pair(enum minifloat format, float first, float second, uint32_t scale, uint32_t mode)
{
    return narrow(format, second, scale, mode) << minifloat_bits(format) | narrow(format, first, scale, mode);
}

uint32_t nibbles_randomly(float first, float second, uint32_t random, uint32_t scale)
{
    return narrow_randomly(MINIFLOAT_FP4, second, next_random(random), scale, 0) << 4 |
           narrow_randomly(MINIFLOAT_FP4, first, random, scale, 0);
}

uint32_t widen_pair(enum minifloat from, enum minifloat to, uint32_t codes, uint32_t scale, uint32_t mode)
{
    return join16(encode(to, widen(from, codes >> minifloat_bits(from), scale), mode),
                  encode(to, widen(from, codes, scale), mode));
}

uint64_t widen_pair_to_f32(enum minifloat format, uint32_t codes, uint32_t scale)
{
    return join32(float_result((float)widen(format, codes >> minifloat_bits(format), scale)),
                  float_result((float)widen(format, codes, scale)));
}
