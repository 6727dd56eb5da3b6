/* The steps within a gap are taken to be a share of the figure's change across it. */
#include "server/predict/gaps.h"

#include "server/predict/features.h"

#include <math.h>

/* Of that change, the mean error midway. A single step anywhere in the gap would make it 0.5. */
#define STEP_SHARE 0.2

/* Predicts the design with one axis moved to a listed value. False if that design has no configuration. */
static bool predict_at(const struct question *question, const struct workload_model *model, struct asked_design moved,
                       size_t axis, struct axis_place place, struct regression_estimate *figures)
{
    const struct sweep *sweep = question->study->sweep;
    moved.places[axis] = place;
    moved.design.at[axis] = place.index;
    struct config config;
    struct error unfit;
    if (!sweep_config(sweep, &moved.design, &config, &unfit))
        return false;
    double features[PLACE_DIMENSIONS_MAX];
    features_of(sweep, question->rulers, model->applies, moved.places, &config, features);
    regression_predict(model->figures, features, figures);
    return true;
}

/* As a share of their mean. */
static double change_between(double a, double b)
{
    return a == b ? 0 : fabs(a - b) / (fabs(a) + fabs(b)) * 2;
}

void gaps_raise_errors(const struct question *question, const struct workload_model *model,
                       const struct asked_design *asked, struct regression_estimate *figures)
{
    const size_t count = question->study->columns.count;
    struct regression_estimate *low = g_new(struct regression_estimate, 2 * count), *high = low + count;
    double *errors = g_new0(double, count);
    for (size_t i = 0; i < question->study->sweep->axis_count; i++) {
        const struct ruler *ruler = &question->rulers[i];
        if (!model->applies[i] || !ruler->is_whole || asked->places[i].index != AXIS_UNSET)
            continue;
        const struct ruler_gap gap = ruler_gap_at(ruler, asked->places[i]);
        if (!predict_at(question, model, *asked, i, gap.below, low) ||
            !predict_at(question, model, *asked, i, gap.above, high))
            continue;
        const double share = STEP_SHARE * 2 * sqrt(gap.share * (1 - gap.share));
        for (size_t c = 0; c < count; c++)
            errors[c] = hypot(errors[c], share * change_between(low[c].value, high[c].value));
    }
    for (size_t c = 0; c < count; c++)
        figures[c].error = fmax(figures[c].error, errors[c]);
    g_free(errors);
    g_free(low);
}
