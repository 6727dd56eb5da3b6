/* A Gaussian process for each figure, over its logarithm if it is always positive. Each takes the likeliest of the few
 * covariances that were tuned, so a time and a rate that is its inverse get the same one, and stay each other's
 * inverse.
 */
#include "server/predict/regression.h"

#include "base/series.h"
#include "server/predict/validation.h"

#include <glib.h>
#include <math.h>

enum { COVARIANCES_MAX = 5 };

/* How far past the designs' range a feature may lie, as a share of that range. */
#define REACH 0.25

/* Lists whose correlation is above this say the same. */
#define MIRRORED 0.9999

struct feature_range {
    double low, high;
    bool unordered;
    int dimension; /* or -1 if it does not vary, or only mirrors an earlier feature */
};

struct learned_figure {
    double mean; /* NaN if it is left out */
    bool is_logarithm, is_never_negative;
    double *targets, *coefficients; /* NULL if it does not vary */
    size_t covariance;
    double misfit;
    struct held_out_errors errors;
};

struct regression {
    struct feature_range ranges[PLACE_DIMENSIONS_MAX];
    size_t feature_count;
    struct places places;
    double spacing;
    struct covariance covariances[COVARIANCES_MAX];
    size_t covariance_count;
    size_t figure_count;
    struct learned_figure figures[];
};

static bool mirrors(const double *a, const double *b, size_t count)
{
    double aa = 0, ab = 0, bb = 0;
    for (size_t i = 1; i < count; i++) {
        aa += (a[i] - a[0]) * (a[i] - a[0]);
        ab += (a[i] - a[0]) * (b[i] - b[0]);
        bb += (b[i] - b[0]) * (b[i] - b[0]);
    }
    return fabs(ab) > MIRRORED * sqrt(aa * bb);
}

/* Rounded, so that one value is the same however it was worked out. */
static double coordinate(const struct feature_range *range, double value)
{
    return range->unordered ? value : round((value - range->low) / (range->high - range->low) * 0x1p30) / 0x1p30;
}

static void add_feature(struct regression *regression, const double *values, bool unordered)
{
    struct places *places = &regression->places;
    struct feature_range *range = &regression->ranges[regression->feature_count++];
    *range = (struct feature_range){INFINITY, -INFINITY, unordered, -1};
    for (size_t i = 0; i < places->count; i++) {
        range->low = fmin(range->low, values[i]);
        range->high = fmax(range->high, values[i]);
    }
    bool is_new = range->high - range->low > 1e-9;
    for (size_t d = 0; is_new && !unordered && d < places->dimensions; d++)
        is_new = !mirrors(values, places->at[d], places->count);
    if (!is_new)
        return;
    range->dimension = (int)places->dimensions++;
    for (size_t i = 0; i < places->count; i++)
        places->at[range->dimension][i] = coordinate(range, values[i]);
}

static struct learned_figure start_figure(const double *values, size_t count)
{
    double least = INFINITY, most = -INFINITY;
    for (size_t i = 0; values && i < count; i++) {
        least = fmin(least, values[i]);
        most = fmax(most, values[i]);
    }
    if (!values || most - least <= 1e-12 * fabs(most))
        return (struct learned_figure){.mean = values ? values[0] : NAN};
    struct learned_figure figure = {.is_logarithm = least > 0,
                                    .is_never_negative = least >= 0,
                                    .targets = g_new(double, count),
                                    .misfit = INFINITY};
    for (size_t i = 0; i < count; i++) {
        figure.targets[i] = figure.is_logarithm ? series_log(values[i]) : values[i];
        figure.mean += figure.targets[i] / (double)count;
    }
    for (size_t i = 0; i < count; i++)
        figure.targets[i] -= figure.mean;
    return figure;
}

static void tune(struct regression *regression, const struct regression_figure *given)
{
    const double *tuned[COVARIANCES_MAX];
    size_t count = 0;
    for (enum figure_rank rank = FIGURE_FIRST; rank <= FIGURE_OTHER; rank++)
        for (size_t f = 0; f < regression->figure_count && count < (rank == FIGURE_OTHER ? 1 : COVARIANCES_MAX); f++) {
            const double *targets = regression->figures[f].targets;
            bool wanted = targets && given[f].rank == rank;
            for (size_t c = 0; wanted && c < count; c++)
                wanted = !mirrors(targets, tuned[c], regression->places.count);
            if (wanted) {
                regression->covariances[count] = covariance_tune(COVARIANCE_ROUGH, &regression->places, targets);
                tuned[count++] = targets;
            }
        }
    regression->covariance_count = count;
}

static void choose_covariances(struct regression *regression, const struct cholesky *factors)
{
    for (struct learned_figure *figure = regression->figures; figure < regression->figures + regression->figure_count;
         figure++)
        for (size_t c = 0; figure->targets && c < regression->covariance_count; c++) {
            const double misfit = covariance_misfit(&factors[c], figure->targets);
            figure->covariance = misfit < figure->misfit ? c : figure->covariance;
            figure->misfit = fmin(misfit, figure->misfit);
        }
}

static void solve_figures(struct regression *regression, size_t covariance, const struct cholesky *factor)
{
    g_autofree struct validated_figure *solved = g_new(struct validated_figure, regression->figure_count);
    size_t count = 0;
    for (struct learned_figure *figure = regression->figures; figure < regression->figures + regression->figure_count;
         figure++)
        if (figure->targets && figure->covariance == covariance) {
            figure->coefficients = g_steal_pointer(&figure->targets);
            cholesky_solve(factor, figure->coefficients);
            solved[count++] = (struct validated_figure){figure->coefficients, &figure->errors};
        }
    if (count)
        validation_run(&regression->places, factor, solved, count);
}

struct regression *regression_new(const struct regression_input *input)
{
    struct regression *regression = g_malloc0(sizeof *regression + input->figure_count * sizeof *regression->figures);
    regression->places.count = input->features->count;
    for (size_t i = 0; i < input->features->dimensions; i++)
        add_feature(regression, input->features->at[i], input->unordered[i]);
    regression->spacing = input->is_grid ? 0 : validation_spacing(&regression->places);
    regression->figure_count = input->figure_count;
    for (size_t f = 0; f < input->figure_count; f++)
        regression->figures[f] = start_figure(input->figures[f].values, regression->places.count);
    tune(regression, input->figures);
    struct cholesky *factors = g_new(struct cholesky, COVARIANCES_MAX);
    for (size_t c = 0; c < regression->covariance_count; c++)
        covariance_factorize(&regression->covariances[c], &regression->places, &factors[c]);
    choose_covariances(regression, factors);
    for (size_t c = 0; c < regression->covariance_count; c++)
        solve_figures(regression, c, &factors[c]);
    g_free(factors);
    return regression;
}

void regression_free(struct regression *regression)
{
    for (size_t f = 0; regression && f < regression->figure_count; f++)
        g_free(regression->figures[f].coefficients);
    g_free(regression);
}

size_t regression_bytes(const struct regression *regression)
{
    size_t bytes = regression ? sizeof *regression : 0;
    for (size_t f = 0; regression && f < regression->figure_count; f++)
        bytes += sizeof *regression->figures +
                 (regression->figures[f].coefficients ? regression->places.count * sizeof(double) : 0);
    return bytes;
}

bool regression_covers(const struct regression *regression, size_t feature, double value)
{
    const struct feature_range *range = &regression->ranges[feature];
    if (!range->unordered || range->dimension < 0) {
        const double reach = REACH * (range->high - range->low) + 1e-9;
        return value >= range->low - reach && value <= range->high + reach;
    }
    for (size_t i = 0; i < regression->places.count; i++)
        if (regression->places.at[range->dimension][i] == value)
            return true;
    return false;
}

static struct regression_estimate estimate(const struct learned_figure *figure, const double *covariances, size_t count,
                                           const struct remoteness *remoteness)
{
    double value = figure->mean;
    for (size_t i = 0; i < count; i++)
        value += covariances[i] * figure->coefficients[i];
    const double error = validation_error(&figure->errors, remoteness);
    if (figure->is_logarithm)
        return (struct regression_estimate){series_exp(value), error};
    value = figure->is_never_negative ? fmax(value, 0) : value;
    return (struct regression_estimate){value, error ? error / fmax(fabs(value), error) : 0};
}

void regression_predict(const struct regression *regression, const double *features, struct regression_estimate *out)
{
    const struct places *places = &regression->places;
    double place[PLACE_DIMENSIONS_MAX], covariances[COVARIANCES_MAX][PLACES_MAX];
    for (size_t i = 0; i < regression->feature_count; i++)
        if (regression->ranges[i].dimension >= 0)
            place[regression->ranges[i].dimension] = coordinate(&regression->ranges[i], features[i]);
    for (size_t c = 0; c < regression->covariance_count; c++)
        covariance_with(&regression->covariances[c], places, place, 0, covariances[c]);
    const struct remoteness remoteness = validation_remoteness(places, regression->spacing, place);
    for (size_t f = 0; f < regression->figure_count; f++) {
        const struct learned_figure *figure = &regression->figures[f];
        out[f] = figure->coefficients ? estimate(figure, covariances[figure->covariance], places->count, &remoteness)
                                      : (struct regression_estimate){figure->mean, 0};
    }
}
