/* Cross-validation of a Gaussian process.
 *
 * Leaving out one design tells the error at another design of the same kind. On a grid it tells nothing about a value
 * between two of an axis's, since the design's neighbours all share its values. So each value of each dimension is also
 * left out, with all designs that have it. */
#pragma once

#include "server/sweeps/search/covariance.h"

/* A value lies between others, or has them all on one side. */
enum value_site { VALUE_INNER, VALUE_OUTER, VALUE_SITES };

/* Mean absolute errors, in the targets' units. */
struct held_out_errors {
    double design;
    double value[VALUE_SITES][PLACE_DIMENSIONS_MAX];
};

struct validated_figure {
    const double *coefficients; /* the inverse of the covariances' matrix, times its targets */
    struct held_out_errors *errors;
};

/* Fills in the errors of figures that share the factor of one covariance. */
void validation_run(const struct places *places, const struct cholesky *factor, const struct validated_figure *figures,
                    size_t count);

/* The mean distance from a place to the nearest other. */
double validation_spacing(const struct places *places);

/* How hard a place is to predict, against the designs and values that were left out. */
struct remoteness {
    double design;
    double value[VALUE_SITES][PLACE_DIMENSIONS_MAX]; /* 0 at a known value */
};

/* `spacing` is 0 for a whole grid, where a place is new only by its values. */
struct remoteness validation_remoteness(const struct places *places, double spacing, const double *place);

double validation_error(const struct held_out_errors *errors, const struct remoteness *remoteness);
