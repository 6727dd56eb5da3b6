#include "schema/minifloat.h"

#include <math.h>
#include <string.h>

/* Which codes are no numbers. */
enum specials {
    IEEE,          /* the top exponent holds infinity and NaN */
    NEGATIVE_ZERO, /* it is the one NaN */
    TOP_MAGNITUDE, /* NaN, with either sign */
    NONE,
};

static const struct layout {
    int exponent_bits, mantissa_bits, bias;
    enum specials specials;
} layouts[] = {
    [MINIFLOAT_F16] = {5, 10, 15, IEEE},
    [MINIFLOAT_BF16] = {8, 7, 127, IEEE},
    [MINIFLOAT_FP8] = {4, 3, 8, NEGATIVE_ZERO},
    [MINIFLOAT_BF8] = {5, 2, 16, NEGATIVE_ZERO},
    [MINIFLOAT_OCP_FP8] = {4, 3, 7, TOP_MAGNITUDE},
    [MINIFLOAT_OCP_BF8] = {5, 2, 15, IEEE},
    [MINIFLOAT_FP6] = {2, 3, 1, NONE},
    [MINIFLOAT_BF6] = {3, 2, 3, NONE},
    [MINIFLOAT_FP4] = {2, 1, 1, NONE},
};

unsigned minifloat_bits(enum minifloat format)
{
    return 1 + layouts[format].exponent_bits + layouts[format].mantissa_bits;
}

unsigned minifloat_mantissa_bits(enum minifloat format)
{
    return layouts[format].mantissa_bits;
}

int minifloat_min_exponent(enum minifloat format)
{
    return 1 - layouts[format].bias;
}

static uint32_t largest_code(const struct layout *f)
{
    const uint32_t one = 1U << f->mantissa_bits, top = (one << f->exponent_bits) - 1;
    return top - (f->specials == IEEE ? one : f->specials == TOP_MAGNITUDE);
}

float minifloat_largest(enum minifloat format)
{
    return minifloat_decode(format, largest_code(&layouts[format]));
}

static double power_of_two(int exponent)
{
    const uint64_t bits = (uint64_t)(exponent + 1023) << 52;
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

float minifloat_decode(enum minifloat format, uint32_t bits)
{
    const struct layout *f = &layouts[format];
    const uint32_t one = 1U << f->mantissa_bits, sign = one << f->exponent_bits;
    const uint32_t magnitude = bits & (sign - 1), mantissa = bits & (one - 1);
    const int exponent = (int)(magnitude >> f->mantissa_bits);
    double value = exponent ? (one + mantissa) * power_of_two(exponent - f->bias - f->mantissa_bits)
                            : mantissa * power_of_two(1 - f->bias - f->mantissa_bits);
    if (magnitude > largest_code(f))
        value = mantissa ? NAN : INFINITY;
    if (f->specials == NEGATIVE_ZERO && (bits & sign) && !magnitude)
        value = NAN;
    return (float)(bits & sign ? -value : value);
}

uint32_t minifloat_encode(enum minifloat format, double value)
{
    const struct layout *f = &layouts[format];
    const uint32_t one = 1U << f->mantissa_bits, sign_bit = one << f->exponent_bits;
    const uint32_t sign = signbit(value) ? sign_bit : 0, largest = largest_code(f);
    const uint32_t overflow = f->specials == NEGATIVE_ZERO ? sign_bit : sign | (largest + (f->specials != NONE));
    if (isnan(value))
        return f->specials == IEEE ? overflow | one >> 1 : overflow;
    if (fabs(value) >= 0x1p200)
        return overflow;
    const int lowest = minifloat_min_exponent(format);
    const int exponent = fabs(value) < power_of_two(lowest) ? lowest : ilogb(value);
    /* A mantissa that rounds up to 2 carries into the exponent field. */
    const uint32_t magnitude = ((uint32_t)(exponent - lowest) << f->mantissa_bits) +
                               (uint32_t)rint(fabs(value) * power_of_two(f->mantissa_bits - exponent));
    if (magnitude > largest)
        return overflow;
    return magnitude || f->specials != NEGATIVE_ZERO ? sign | magnitude : 0;
}
