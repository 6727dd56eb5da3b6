#include "schema/minifloat.h"

#include <math.h>
#include <string.h>

static const struct layout {
    int exponent_bits, mantissa_bits, bias;
    bool ieee; /* the top exponent holds infinity and NaN; otherwise "negative zero" is the one NaN */
} layouts[] = {
    [MINIFLOAT_F16] = {5, 10, 15, true},
    [MINIFLOAT_BF16] = {8, 7, 127, true},
    [MINIFLOAT_FP8] = {4, 3, 8, false},
    [MINIFLOAT_BF8] = {5, 2, 16, false},
};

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
    if (f->ieee && magnitude >= sign - one)
        value = mantissa ? NAN : INFINITY;
    if (!f->ieee && (bits & sign) && !magnitude)
        value = NAN;
    return (float)(bits & sign ? -value : value);
}

uint32_t minifloat_encode(enum minifloat format, double value)
{
    const struct layout *f = &layouts[format];
    const uint32_t one = 1U << f->mantissa_bits, sign_bit = one << f->exponent_bits;
    const uint32_t sign = signbit(value) ? sign_bit : 0, infinity = sign_bit - one;
    const uint32_t overflow = f->ieee ? sign | infinity : sign_bit;
    if (isnan(value))
        return f->ieee ? overflow | one >> 1 : overflow;
    if (fabs(value) >= 0x1p200)
        return overflow;
    const int lowest = 1 - f->bias;
    const int exponent = fabs(value) < power_of_two(lowest) ? lowest : ilogb(value);
    /* A mantissa that rounds up to 2 carries into the exponent field. */
    const uint32_t magnitude = ((uint32_t)(exponent - lowest) << f->mantissa_bits) +
                               (uint32_t)rint(fabs(value) * power_of_two(f->mantissa_bits - exponent));
    if (magnitude >= (f->ieee ? infinity : sign_bit))
        return overflow;
    return magnitude || f->ieee ? sign | magnitude : 0;
}
