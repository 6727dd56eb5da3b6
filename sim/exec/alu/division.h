/* The three instructions that turn a reciprocal and Newton's method into a correctly rounded division. */
#pragma once

#include "sim/isa/operand.h"

/* `value` is the numerator or the denominator. Sets `rescale` if the quotient will be off by the scale. */
double division_scale(enum operand_type type, double value, double denominator, double numerator, uint32_t *rescale);

float division_fmas_f32(float a, float b, float quotient, bool rescale);
double division_fmas_f64(double a, double b, double quotient, bool rescale);

double division_fixup(enum operand_type type, double quotient, double denominator, double numerator);
