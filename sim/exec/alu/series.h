/* Transcendental functions from the four basic operations, good to about 1e-14. The C library picks its code by the
 * host's processor, and the last bit with it. */
#pragma once

#include <stdint.h>

double series_exp2(double x);
double series_log2(double x);

/* Of 2 pi x. */
double series_sin_turns(double x);
double series_cos_turns(double x);

/* v_trig_preop_f64: the 53 bits of 2 / pi that step `segment` of reducing x needs, scaled. */
double two_over_pi_segment(double x, uint32_t segment);
