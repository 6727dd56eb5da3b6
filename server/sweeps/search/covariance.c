/* The smooth shape is rational quadratic. The rough one falls as a Matern 3/2 does near 0, and adds a trend and a
 * random walk along each dimension. Weights are found by coordinate search on the marginal likelihood of a sample. */
#include "server/sweeps/search/covariance.h"

#include "base/series.h"

#include <glib.h>
#include <math.h>

enum { TUNING_PLACES = 96, STEPS_MAX = 3 };

/* Of a rough covariance's weight, times the square of its dimension's widest gap. A few values are as likely with no
 * tie between them, and then a figure would fall back to its mean between any two. */
#define GAP_WEIGHT_MAX 0.25

struct weight_range {
    double start, low, high;
};

static const struct shape_ranges {
    struct weight_range dimension, roughness, noise;
} shape_ranges[] = {
    [COVARIANCE_SMOOTH] = {.dimension = {0.125, 1.0 / 512, 64}, .noise = {1e-3, 1e-6, 1}},
    [COVARIANCE_ROUGH] = {{0.125, 1.0 / 8192, 64}, {1e-2, 1e-8, 1}, {1e-5, 1e-8, 1}},
};

/* It stops a little past the known range, so that the numbers of names do not swamp the rest. */
static double trend_at(double coordinate)
{
    return MIN(coordinate, 1.25) - 0.5;
}

static void roughen(const double *roughness, const struct places *places, const double *place, size_t first,
                    double *restrict out)
{
    for (size_t i = first; i < places->count; i++) {
        const double distance = sqrt(out[i]);
        out[i] = (1 + 3 * distance) / ((1 + distance) * (1 + distance) * (1 + distance));
    }
    for (size_t d = 0; d < places->dimensions; d++) {
        const double *others = places->at[d], own = place[d], weight = roughness[d];
        for (size_t i = first; i < places->count; i++) {
            const double nearness = 1 - fabs(others[i] - own);
            out[i] += weight * MAX(nearness, 0) + trend_at(others[i]) * trend_at(own);
        }
    }
}

void covariance_with(const struct covariance *covariance, const struct places *places, const double *place,
                     size_t first, double *restrict out)
{
    memset(out + first, 0, (places->count - first) * sizeof *out);
    for (size_t d = 0; d < places->dimensions; d++) {
        const double *others = places->at[d], own = place[d], weight = covariance->weights[d];
        for (size_t i = first; i < places->count; i++) {
            const double square = (others[i] - own) * (others[i] - own);
            out[i] += weight * MIN(square, 1);
        }
    }
    if (covariance->shape == COVARIANCE_ROUGH)
        roughen(covariance->weights + places->dimensions, places, place, first, out);
    else
        for (size_t i = first; i < places->count; i++)
            out[i] = 1 / ((1 + out[i]) * (1 + out[i]));
}

void covariance_factorize(const struct covariance *covariance, const struct places *places, struct cholesky *factor)
{
    double place[PLACE_DIMENSIONS_MAX];
    factor->count = places->count;
    for (size_t i = 0; i < places->count; i++) {
        for (size_t d = 0; d < places->dimensions; d++)
            place[d] = places->at[d][i];
        covariance_with(covariance, places, place, i, factor->rows[i]);
    }
    cholesky_factorize(factor, covariance->weights[covariance->count - 1]);
}

double covariance_misfit(const struct cholesky *factor, const double *targets)
{
    double whitened[PLACES_MAX];
    memcpy(whitened, targets, factor->count * sizeof *whitened);
    const double variance = fmax(cholesky_whiten(factor, whitened) / (double)factor->count, 1e-300);
    return (double)factor->count * series_log(variance) + factor->log_determinant;
}

struct covariance_tuning {
    struct covariance covariance;
    struct places places;
    double targets[PLACES_MAX];
    struct cholesky factor;
    double highest[PLACE_DIMENSIONS_MAX]; /* of each dimension's weight */
    double least;                         /* misfit so far */
};

static struct weight_range range_of(const struct covariance_tuning *tuning, size_t index)
{
    const struct shape_ranges *ranges = &shape_ranges[tuning->covariance.shape];
    if (index < tuning->places.dimensions)
        return (struct weight_range){ranges->dimension.start, ranges->dimension.low, tuning->highest[index]};
    return index + 1 < tuning->covariance.count ? ranges->roughness : ranges->noise;
}

static double misfit(struct covariance_tuning *tuning)
{
    covariance_factorize(&tuning->covariance, &tuning->places, &tuning->factor);
    return covariance_misfit(&tuning->factor, tuning->targets);
}

/* Scales one weight for as long as that helps. False if it did not at all. */
static bool descend(struct covariance_tuning *tuning, size_t index, double factor)
{
    const struct weight_range range = range_of(tuning, index);
    int steps = 0;
    for (double *weight = &tuning->covariance.weights[index]; steps < STEPS_MAX; steps++) {
        const double before = *weight;
        *weight *= index < tuning->places.dimensions ? factor : factor * factor;
        const double found = *weight >= range.low && *weight <= range.high ? misfit(tuning) : INFINITY;
        if (!(found < tuning->least)) {
            *weight = before;
            break;
        }
        tuning->least = found;
    }
    return steps > 0;
}

static void take_evenly(struct covariance_tuning *tuning, const struct places *places, const double *targets)
{
    const size_t kept = tuning->places.count = MIN(places->count, TUNING_PLACES);
    tuning->places.dimensions = places->dimensions;
    for (size_t i = 0; i < kept; i++) {
        tuning->targets[i] = targets[i * places->count / kept];
        for (size_t d = 0; d < places->dimensions; d++)
            tuning->places.at[d][i] = places->at[d][i * places->count / kept];
    }
}

static double widest_gap(const double *values, size_t count)
{
    double widest = 0;
    for (size_t i = 0; i < count; i++) {
        double gap = INFINITY;
        for (size_t j = 0; j < count; j++)
            gap = values[j] > values[i] ? MIN(gap, values[j] - values[i]) : gap;
        widest = isfinite(gap) ? MAX(widest, gap) : widest;
    }
    return MIN(widest, 1);
}

struct covariance covariance_tune(enum covariance_shape shape, const struct places *places, const double *targets)
{
    static const double factors[] = {4, 2};
    struct covariance_tuning *tuning = g_new0(struct covariance_tuning, 1);
    const size_t count = (shape == COVARIANCE_ROUGH ? 2 : 1) * places->dimensions + 1;
    tuning->covariance = (struct covariance){.shape = shape, .count = count};
    take_evenly(tuning, places, targets);
    for (size_t d = 0; d < places->dimensions; d++) {
        const double gap = shape == COVARIANCE_ROUGH ? widest_gap(places->at[d], places->count) : 0;
        tuning->highest[d] = fmin(shape_ranges[shape].dimension.high, gap ? GAP_WEIGHT_MAX / (gap * gap) : INFINITY);
    }
    for (size_t i = 0; i < count; i++)
        tuning->covariance.weights[i] = range_of(tuning, i).start;
    tuning->least = misfit(tuning);
    for (size_t pass = 0; pass < G_N_ELEMENTS(factors); pass++)
        for (size_t i = 0; i < count; i++)
            if (!descend(tuning, i, 1 / factors[pass]))
                descend(tuning, i, factors[pass]);
    const struct covariance tuned = tuning->covariance;
    g_free(tuning);
    return tuned;
}
