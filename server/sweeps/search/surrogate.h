/* A Gaussian process that predicts one figure over a space, from the points where it is known.
 * A fit to n points takes O(n^3), and a prediction O(n^2). Both come out the same on every machine. */
#pragma once

#include "server/sweeps/search/covariance.h"
#include "server/sweeps/search/space.h"

enum { SURROGATE_POINTS_MAX = PLACES_MAX };

struct surrogate;

/* Takes from 1 to SURROGATE_POINTS_MAX points. */
struct surrogate *surrogate_fit(const struct space *space, const struct point *points, const double *values,
                                size_t count);
void surrogate_free(struct surrogate *model);

struct prediction {
    double mean, deviation;
};

struct prediction surrogate_predict(const struct surrogate *model, const struct point *point);
