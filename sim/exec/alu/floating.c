/* The floating-point operations that are too long, or too rare, to compile into a lane loop. */
#include "sim/exec/alu/floating.h"

double float_from_bits(uint64_t bits, enum operand_type type)
{
    return type == TYPE_F64 ? as_double(bits) : type == TYPE_F32 ? as_float(bits) : half_to_float(bits);
}

uint64_t float_to_bits(double value, enum operand_type type, uint32_t mode)
{
    if (type == TYPE_F16)
        return half_result(value, mode);
    return type == TYPE_F64 ? double_result(value) : float_result((float)value);
}

static float flushed_half(float value, uint32_t mode)
{
    return half_to_float(flush_f16_bits(half_result(value, mode)));
}

float mad_f16(float a, float b, float c, uint32_t mode)
{
    const float product = flushed_half(flushed_half(a, mode) * flushed_half(b, mode), mode);
    return flushed_half(product + flushed_half(c, mode), mode);
}

float medianf(float a, float b, float c, uint32_t mode)
{
    const float low = minimumf(a, b, mode);
    if (isnan(a) || isnan(b) || isnan(c))
        return minimumf(low, c, mode);
    return maximumf(low, minimumf(maximumf(a, b, mode), c, mode), mode);
}

double fraction(double x, double ulp)
{
    const double rest = x - floor(x);
    return rest > 1 - ulp ? 1 - ulp : rest;
}

double frexp_mantissa(double x)
{
    int exponent;
    return frexp(x, &exponent);
}

int frexp_exponent(double x)
{
    return isfinite(x) && x != 0 ? ilogb(x) + 1 : 0;
}

unsigned float_class(uint64_t bits, enum operand_type type)
{
    const unsigned width = type_bits(type), mantissa_bits = width == 64 ? 52 : width == 32 ? 23 : 10;
    const uint64_t rest = bits & low_ones(width - 1), infinity = low_ones(width - 1) & ~low_ones(mantissa_bits);
    if (rest > infinity)
        return bit_at(rest, mantissa_bits - 1);
    /* Zero, denormal, normal, infinite: outward from bits 5 and 6. */
    const unsigned rank = (rest != 0) + (rest >> mantissa_bits != 0) + (rest == infinity);
    return bit_at(bits, width - 1) ? 5 - rank : 6 + rank;
}
