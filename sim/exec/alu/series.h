/* Transcendental functions from the four basic operations, good to far more than a float holds. The C library picks its
 * code by the host's processor, and the last bit with it. */
#pragma once

#include "sim/exec/alu/floating.h"

LANE_INLINE double series_exp2(float x)
{
    /* Magnitudes compare as integers. At 500 a float has long since overflowed or vanished. */
    const int32_t size = (int32_t)(float_bits(x) & INT32_MAX), bound = (int32_t)float_bits(500);
    const double bounded = as_float((float_bits(x) & 0x80000000) | (uint32_t)MIN(size, bound));
    const double shifted = bounded + 0x1.8p52, y = (bounded - (shifted - 0x1.8p52)) * M_LN2;
    double sum = 1;
#pragma GCC unroll 10
    for (int n = 10; n > 0; n--)
        sum = 1 + sum * (y * (1.0 / n));
    const uint32_t finite = select_bits(size < 0x7f800000, float_bits(1), select_bits(x < 0, 0, float_bits(x)));
    return sum * as_double((double_bits(shifted) + 1023) << 52) * as_float(finite);
}

double series_log2(double x);

/* Of 2 pi x. */
double series_sin_turns(double x);
double series_cos_turns(double x);

/* v_trig_preop_f64: the 53 bits of 2 / pi that step `segment` of reducing x needs, scaled. */
double two_over_pi_segment(double x, uint32_t segment);
