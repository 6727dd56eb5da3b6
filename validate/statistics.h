/* How far simulated figures are from measured ones, and how alike they rank. */
#pragma once

#include <stddef.h>

struct pair {
    double measured, simulated;
};

/* Signed, as a share of the measured figure. */
double error_percent(struct pair pair);

/* What needs more pairs than there are is NaN. */
struct statistics {
    size_t count;
    double mean_percent, worst_percent; /* of the absolute errors */
    double mean_difference;             /* absolute, in the figures' unit */
    double tau;                         /* Kendall's tau-b, which allows for ties */
};

struct statistics statistics_of(const struct pair *pairs, size_t count);
