/* Learns several figures from the same designs, and how far off its predictions of them are. It knows a design only as
 * a list of numbers, its features. Learning takes some tens of milliseconds, and a prediction microseconds. */
#pragma once

#include "server/sweeps/search/covariance.h"

/* A few figures get a covariance of their own, in this order. The others get none, unless no figure else varies. */
enum figure_rank { FIGURE_FIRST, FIGURE_SECOND, FIGURE_OTHER };

struct regression_figure {
    const double *values; /* for each design; NULL leaves the figure out */
    enum figure_rank rank;
};

struct regression_input {
    const struct places *features; /* in any units; no two designs have the same */
    const bool *unordered;         /* for each feature: it numbers names */
    bool is_grid;                  /* the designs are every combination of their axes' values */
    const struct regression_figure *figures;
    size_t figure_count;
};

struct regression;

/* Takes at least two designs. */
struct regression *regression_new(const struct regression_input *input);
void regression_free(struct regression *regression);
size_t regression_bytes(const struct regression *regression);

/* Whether the designs come near enough to this value of a feature to tell anything about it. */
bool regression_covers(const struct regression *regression, size_t feature, double value);

struct regression_estimate {
    double value; /* NaN for a figure that was left out */
    double error; /* the mean that is to be expected, as a share of the value */
};

/* Gives an estimate for each figure. */
void regression_predict(const struct regression *regression, const double *features, struct regression_estimate *out);
