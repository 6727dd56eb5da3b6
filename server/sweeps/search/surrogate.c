/* A point's coordinates are its ranks, scaled to 0..1 where its values have an order. */
#include "server/sweeps/search/surrogate.h"

#include <math.h>

struct surrogate {
    const struct space *space;
    struct places places;
    struct covariance covariance;
    struct cholesky factor;
    double mean, variance;
    double whitened[SURROGATE_POINTS_MAX]; /* solves U'x = the values less their mean */
};

static double coordinate(const struct space *space, const struct point *point, size_t d)
{
    const struct dimension *dimension = &space->dimensions[d];
    const double rank = dimension->rank[point->at[d]];
    return dimension->ordered && dimension->count > 1 ? rank / (double)(dimension->count - 1) : rank;
}

struct surrogate *surrogate_fit(const struct space *space, const struct point *points, const double *values,
                                size_t count)
{
    struct surrogate *model = g_new0(struct surrogate, 1);
    model->space = space;
    model->places.count = count;
    model->places.dimensions = space->count;
    for (size_t i = 0; i < count; i++)
        model->mean += values[i] / (double)count;
    for (size_t i = 0; i < count; i++) {
        model->whitened[i] = values[i] - model->mean;
        for (size_t d = 0; d < space->count; d++)
            model->places.at[d][i] = coordinate(space, &points[i], d);
    }
    model->covariance = covariance_tune(COVARIANCE_SMOOTH, &model->places, model->whitened);
    covariance_factorize(&model->covariance, &model->places, &model->factor);
    model->variance = fmax(cholesky_whiten(&model->factor, model->whitened) / (double)count, 1e-300);
    return model;
}

void surrogate_free(struct surrogate *model)
{
    g_free(model);
}

struct prediction surrogate_predict(const struct surrogate *model, const struct point *point)
{
    double place[SWEEP_AXES_MAX], vector[SURROGATE_POINTS_MAX], mean = model->mean;
    for (size_t d = 0; d < model->space->count; d++)
        place[d] = coordinate(model->space, point, d);
    covariance_with(&model->covariance, &model->places, place, 0, vector);
    const double explained = cholesky_whiten(&model->factor, vector);
    for (size_t i = 0; i < model->places.count; i++)
        mean += vector[i] * model->whitened[i];
    return (struct prediction){mean, sqrt(model->variance * fmax(1 - explained, 0))};
}
