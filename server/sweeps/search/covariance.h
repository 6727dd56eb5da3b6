/* How alike a figure is at two places, for the Gaussian processes of `search` and of `predict`. It is learned from the
 * places where the figure is known, and comes out the same on every machine. */
#pragma once

#include "server/sweeps/search/cholesky.h"

#include <stdbool.h>

enum { PLACES_MAX = CHOLESKY_ROWS_MAX, PLACE_DIMENSIONS_MAX = 40 };

/* A coordinate runs from about 0 to 1. Values that have no order are whole numbers, and count as all one apart. */
struct places {
    size_t count, dimensions;
    double at[PLACE_DIMENSIONS_MAX][PLACES_MAX];
};

enum covariance_shape {
    COVARIANCE_SMOOTH, /* carries trends far, as a search needs to */
    COVARIANCE_ROUGH,  /* follows power laws, knees, and the steps of one dimension, such as dispatch rounds */
};

struct covariance {
    enum covariance_shape shape;
    size_t count; /* of weights */
    /* Each dimension's weight; if it is rough, each one's roughness; and the noise, as a share of the variance. */
    double weights[2 * PLACE_DIMENSIONS_MAX + 1];
};

/* `targets` are the figure at each place, less its mean. */
struct covariance covariance_tune(enum covariance_shape shape, const struct places *places, const double *targets);

/* Between one place and the known ones from `first` on. */
void covariance_with(const struct covariance *covariance, const struct places *places, const double *place,
                     size_t first, double *restrict out);

/* Factorizes the matrix of the places' covariances. */
void covariance_factorize(const struct covariance *covariance, const struct places *places, struct cholesky *factor);

/* Twice the negative log likelihood of the targets, less a constant. */
double covariance_misfit(const struct cholesky *factor, const double *targets);
