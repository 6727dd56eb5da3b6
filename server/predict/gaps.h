/* What a prediction cannot know between two of an axis's listed values.
 *
 * Work is dealt out in whole rounds and tiles, and fits a cache or does not. So along a count or a size, a figure moves
 * in steps. Listed values are mostly powers of two, which all fall alike on those steps, so no cross-validation on them
 * shows the steps. */
#pragma once

#include "server/predict/model.h"
#include "server/predict/question.h"

/* Raises the errors of the design's figures, one for each column, to what such steps may come to. */
void gaps_raise_errors(const struct question *question, const struct workload_model *model,
                       const struct asked_design *asked, struct regression_estimate *figures);
