/* The manuals' pseudocode for these does not divide: its v_div_fmas scales one way only, and by another factor than
 * v_div_scale. This keeps the manuals' cases, with the factors that make the compiler's sequence exact. */
#include "sim/exec/alu/division.h"

#include "sim/exec/alu/floating.h"

struct float_limits {
    double smallest_normal, scale;
    int mantissa_digits, huge_ratio;
};

static const struct float_limits f32 = {FLT_MIN, 0x1p64, FLT_MANT_DIG, 96}, f64 = {DBL_MIN, 0x1p128, DBL_MANT_DIG, 768};

/* The exponent field. */
static int exponent_of(const struct float_limits *f, double x)
{
    const int lowest = ilogb(f->smallest_normal);
    if (!isfinite(x))
        return 3 - 2 * lowest;
    return fabs(x) < f->smallest_normal ? 0 : ilogb(x) - lowest + 1;
}

double division_scale(enum operand_type type, double value, double denominator, double numerator, uint32_t *rescale)
{
    const struct float_limits *f = type == TYPE_F32 ? &f32 : &f64;
    *rescale = false;
    if (numerator == 0 || denominator == 0)
        return NAN;
    if (exponent_of(f, numerator) - exponent_of(f, denominator) >= f->huge_ratio) {
        *rescale = true;
        return value == denominator ? value * f->scale : value;
    }
    if (fabs(denominator) < f->smallest_normal)
        return value * f->scale;
    const bool tiny_reciprocal = fabs(denominator) > 1 / f->smallest_normal;
    *rescale = fabs(numerator) < fabs(denominator) * f->smallest_normal;
    if (tiny_reciprocal)
        return !*rescale || value == denominator ? value / f->scale : value;
    if (*rescale)
        return value == numerator ? value * f->scale : value;
    return exponent_of(f, numerator) <= f->mantissa_digits ? value * f->scale : value;
}

/* A quotient that was scaled down is still large, and one that was scaled up is still small. */
static double undo_scale(const struct float_limits *f, double quotient)
{
    return fabs(quotient) >= 1 ? f->scale : 1 / f->scale;
}

float division_fmas_f32(float a, float b, float quotient, bool rescale)
{
    return rescale ? (float)(((double)a * b + quotient) * undo_scale(&f32, quotient)) : fmaf(a, b, quotient);
}

double division_fmas_f64(double a, double b, double quotient, bool rescale)
{
    const double sum = fma(a, b, quotient);
    if (!rescale)
        return sum;
    const double factor = undo_scale(&f64, quotient), result = sum * factor;
    /* A denormal result is rounded a second time. If the first rounding made a tie, what it lost breaks the tie. */
    const bool tie = fabs(sum - result / factor) == DBL_TRUE_MIN * f64.scale / 2;
    const double lost = fma(a, b, quotient - sum);
    return tie && lost != 0 ? nextafter(sum, copysign(INFINITY, lost)) * factor : result;
}

double division_fixup(enum operand_type type, double quotient, double denominator, double numerator)
{
    if (!isfinite(numerator) || !isfinite(denominator) || numerator == 0 || denominator == 0)
        return numerator / denominator;
    const double sign = copysign(1, numerator) * copysign(1, denominator);
    if (type == TYPE_F16)
        return copysign(quotient, sign);
    const struct float_limits *f = type == TYPE_F32 ? &f32 : &f64;
    if (exponent_of(f, numerator) - exponent_of(f, denominator) < ilogb(f->smallest_normal) - f->mantissa_digits)
        return copysign(0, sign);
    return copysign(isnan(quotient) ? INFINITY : quotient, sign);
}
