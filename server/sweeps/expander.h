/* Turns one sweep into jobs, a step at a time: the baseline, then the sampler's designs, then the baseline again and
 * the designs to refine. A rerun over the guesses has the baseline and its designs for each draw in turn. Each step is
 * one write, which also records where the sweep stands, so a restart neither repeats nor skips a design. */
#pragma once

#include "server/sweeps/search/explorer.h"
#include "server/sweeps/study.h"

struct expander;

/* NULL on error. */
struct expander *expander_new(struct store *store, int64_t id, struct error *err);
void expander_free(struct expander *expander);

/* Sets *over at the last step. */
bool expander_step(struct expander *expander, bool *over, struct error *err);

/* The jobs of a sweep that has this many designs. Until a front is known, one design stands for its refinement. */
int64_t expected_jobs(const struct goals *goals, int64_t designs);
