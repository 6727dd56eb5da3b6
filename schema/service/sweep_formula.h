/* Expressions over results: constraints, objectives and filters. The syntax is that of schema/expr.h, with text in
 * quotes for comparisons. A formula is compiled once and worked out a column at a time, and a value may be missing.
 *
 * A missing value is NaN, and so is a quotient by zero. What is computed from one is missing too, unless the other side
 * of && or || decides. */
#pragma once

#include "schema/expr.h"
#include "schema/json.h"

#include <glib.h>

enum { FORMULA_NAMES_MAX = 32, FORMULA_STEPS_MAX = 256 };

struct formula {
    GPtrArray *names; /* each once, in the order of formula_run's inputs */
    GPtrArray *texts; /* what stands in quotes */
    GArray *steps;
    size_t height; /* of the stack that the steps need */
};

/* `labels` are as for expr_list_steps. Free the formula even after a failure. */
bool formula_compile(const char *text, const char *const *labels, struct formula *formula, struct error *err);
void formula_free(struct formula *formula);

/* Refuses the slips that would quietly give a wrong answer: text that none of the names can hold, and text taken for a
 * number. `values` has for each name the first in the list of what it can hold, or NULL for any number. */
bool formula_check_texts(const struct formula *formula, const cJSON *const *values, struct error *err);

/* `inputs` has `count` values for each name. */
void formula_run(const struct formula *formula, const double *const *inputs, size_t count, double *out);

/* The number that stands for a text, in any letter case. No figure is as large. */
double formula_text_code(const char *text);

static inline bool formula_holds(double value)
{
    return value > 0 || value < 0;
}
