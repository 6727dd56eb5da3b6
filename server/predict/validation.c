/* Nothing is fitted again. With P the inverse of the covariances' matrix, the residuals of a group G that is left out
 * solve P[G,G] r = coefficients[G]. */
#include "server/predict/validation.h"

#include <glib.h>
#include <math.h>

/* Leaving a value out doubles a gap. Midway in the gap as it is, the error is a quarter of that one for a smooth
 * figure, half at a knee, and 0.7 for a random walk. */
#define HALF_GAP_SHARE 0.5

/* Of two values, neither lies between others, and leaving one out misses the whole of the dimension's effect. A knee
 * anywhere between them is off by about this share of it. */
#define TWO_VALUES_SHARE 0.4

/* The error grows a little faster than the distance to the nearest design, which matters where a search has crowded its
 * designs on the front. It does not vanish next to one: a step may lie between them. */
#define SPACINGS_MIN 0.5

/* Where designs were drawn at random, the last gap may be tiny by chance. */
#define GAPS_MAX 4

struct validator {
    const struct places *places;
    const struct validated_figure *figures;
    size_t figure_count;
    double inverse[PLACES_MAX][PLACES_MAX];
    struct cholesky group;
};

/* Adds each figure's absolute residuals to an error of the dimension. Returns the designs that have the value. */
static size_t leave_out_value(struct validator *v, size_t d, double value, enum value_site site)
{
    size_t members[PLACES_MAX], count = 0;
    for (size_t i = 0; i < v->places->count; i++)
        if (v->places->at[d][i] == value)
            members[count++] = i;
    v->group.count = count;
    for (size_t i = 0; i < count; i++)
        for (size_t j = i; j < count; j++)
            v->group.rows[i][j] = v->inverse[members[i]][members[j]];
    cholesky_factorize(&v->group, 1e-12);
    for (const struct validated_figure *figure = v->figures; figure < v->figures + v->figure_count; figure++) {
        double residuals[PLACES_MAX];
        for (size_t i = 0; i < count; i++)
            residuals[i] = figure->coefficients[members[i]];
        cholesky_solve(&v->group, residuals);
        for (size_t i = 0; i < count; i++)
            figure->errors->value[site][d] += fabs(residuals[i]);
    }
    return count;
}

/* The known coordinates on either side of one, or infinities. */
static void find_neighbours(const struct places *places, size_t d, double own, double *below, double *above)
{
    *below = -INFINITY;
    *above = INFINITY;
    for (const double *other = places->at[d]; other < places->at[d] + places->count; other++) {
        *below = *other <= own ? MAX(*below, *other) : *below;
        *above = *other > own ? MIN(*above, *other) : *above;
    }
}

static void leave_out_values(struct validator *v, size_t d)
{
    double values[PLACES_MAX + 1], below;
    size_t count = 0, designs[VALUE_SITES] = {0};
    for (find_neighbours(v->places, d, -INFINITY, &below, values); isfinite(values[count]); count++)
        find_neighbours(v->places, d, values[count], &below, &values[count + 1]);
    for (size_t i = 0; i < count; i++) {
        const enum value_site site = i && i + 1 < count ? VALUE_INNER : VALUE_OUTER;
        designs[site] += leave_out_value(v, d, values[i], site);
    }
    for (size_t f = 0; f < v->figure_count; f++) {
        double *inner = &v->figures[f].errors->value[VALUE_INNER][d],
               *outer = &v->figures[f].errors->value[VALUE_OUTER][d];
        *outer /= (double)designs[VALUE_OUTER];
        *inner = designs[VALUE_INNER] ? *inner / (double)designs[VALUE_INNER] : TWO_VALUES_SHARE * *outer;
    }
}

static double distance_to_nearest(const struct places *places, const double *place, size_t but)
{
    double least = INFINITY;
    for (size_t i = 0; i < places->count; i++) {
        double squares = 0;
        for (size_t d = 0; d < places->dimensions; d++)
            squares += fmin((places->at[d][i] - place[d]) * (places->at[d][i] - place[d]), 1);
        least = i == but ? least : fmin(least, squares);
    }
    return sqrt(least);
}

/* A place that is asked for is likelier to be in a design's neighbourhood the larger that is. So a design counts by the
 * square of its distance to the nearest other. Returns the mean of that distance. */
static double weigh_designs(const struct places *places, double *shares)
{
    double total = 0, spacing = 0, place[PLACE_DIMENSIONS_MAX];
    for (size_t i = 0; i < places->count; i++) {
        for (size_t d = 0; d < places->dimensions; d++)
            place[d] = places->at[d][i];
        const double distance = distance_to_nearest(places, place, i) + 1e-9;
        total += shares[i] = distance * distance;
        spacing += shares[i] * distance;
    }
    for (size_t i = 0; i < places->count; i++)
        shares[i] /= total;
    return spacing / total;
}

double validation_spacing(const struct places *places)
{
    return weigh_designs(places, (double[PLACES_MAX]){0});
}

void validation_run(const struct places *places, const struct cholesky *factor, const struct validated_figure *figures,
                    size_t count)
{
    g_autofree struct validator *v = g_new0(struct validator, 1);
    v->places = places;
    v->figures = figures;
    v->figure_count = count;
    for (size_t i = 0; i < places->count; i++) {
        v->inverse[i][i] = 1;
        cholesky_solve(factor, v->inverse[i]);
    }
    double shares[PLACES_MAX];
    weigh_designs(places, shares);
    for (const struct validated_figure *figure = figures; figure < figures + count; figure++) {
        *figure->errors = (struct held_out_errors){0};
        for (size_t i = 0; i < places->count; i++)
            figure->errors->design += shares[i] * fabs(figure->coefficients[i] / v->inverse[i][i]);
    }
    for (size_t d = 0; d < places->dimensions; d++)
        leave_out_values(v, d);
}

/* Past the last value, it grows with the distance, in gaps like the last one. */
static void place_value(const struct places *places, size_t d, double own, struct remoteness *remoteness)
{
    double below, above, next, unused;
    find_neighbours(places, d, own, &below, &above);
    if (isinf(below)) {
        find_neighbours(places, d, above, &unused, &next);
        remoteness->value[VALUE_OUTER][d] = sqrt(fmin((above - own) / (next - above), GAPS_MAX));
    } else if (isinf(above)) {
        find_neighbours(places, d, nextafter(below, -INFINITY), &next, &unused);
        remoteness->value[VALUE_OUTER][d] = sqrt(fmin((own - below) / (below - next), GAPS_MAX));
    } else {
        const double share = (own - below) / (above - below);
        remoteness->value[VALUE_INNER][d] = HALF_GAP_SHARE * 4 * share * (1 - share);
    }
}

struct remoteness validation_remoteness(const struct places *places, double spacing, const double *place)
{
    struct remoteness remoteness = {0};
    if (spacing > 0) {
        const double spacings = fmax(distance_to_nearest(places, place, places->count) / spacing, SPACINGS_MIN);
        remoteness.design = spacings * sqrt(sqrt(spacings));
    }
    for (size_t d = 0; d < places->dimensions; d++)
        place_value(places, d, place[d], &remoteness);
    return remoteness;
}

/* A value's error includes that of a design, which must not count again for each dimension. */
double validation_error(const struct held_out_errors *errors, const struct remoteness *remoteness)
{
    const double counted = remoteness->design ? errors->design * errors->design : 0;
    double squares = counted * remoteness->design * remoteness->design;
    for (enum value_site site = 0; site < VALUE_SITES; site++)
        for (size_t d = 0; d < PLACE_DIMENSIONS_MAX; d++) {
            const double error = errors->value[site][d], times = remoteness->value[site][d];
            squares += fmax(error * error - counted, 0) * times * times;
        }
    return sqrt(squares);
}
