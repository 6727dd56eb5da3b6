/* A metric's error is how far it moves as each figure that was learned is off by its own. */
#include "server/predict/formulas.h"

#include "schema/footprint.h"
#include "schema/workload/scope.h"

#include <math.h>

struct formula_scope {
    const struct columns *columns;
    struct name_scope names;
    const cJSON *metrics;
    double *values; /* for each column */
};

/* As in a run, constants and parameters hide metrics. The scope is not tried first, since its refusals are slow. */
static bool look_up_name(void *context, const char *name, const double *index, double *value, struct error *err)
{
    struct formula_scope *scope = context;
    const struct plan *plan = scope->names.plan;
    const int column = columns_find(scope->columns, name);
    if (index || column < 0 || scope->columns->items[column].kind != COLUMN_METRIC ||
        settings_find(&plan->constants, name) || settings_find(&plan->params, name))
        return scope_lookup(&scope->names, name, index, value, err);
    *value = scope->values[column];
    return isfinite(*value) || error_set(err, ERR_INVALID, "%s is not predicted", name);
}

/* From the figures, of which the one in column `shaken` is off by its error. With none shaken, it tries every metric,
 * and marks those that it can work out. */
static void work_out(struct formula_scope *scope, const struct regression_estimate *figures, size_t shaken,
                     bool *is_worked_out)
{
    const size_t count = scope->columns->count;
    for (size_t c = 0; c < count; c++)
        scope->values[c] = figures[c].value * (c == shaken ? 1 + figures[c].error : 1);
    for (const cJSON *metric = scope->metrics->child; metric; metric = metric->next) {
        const int column = columns_find(scope->columns, metric->string);
        struct error needs_a_run;
        double value;
        if (column >= 0 && (shaken == count || is_worked_out[column]) && cJSON_IsString(metric) &&
            expr_evaluate(metric->valuestring, look_up_name, scope, &value, &needs_a_run)) {
            scope->values[column] = value;
            is_worked_out[column] = true;
        }
    }
}

static void replace_estimates(struct formula_scope *scope, struct regression_estimate *figures)
{
    const size_t count = scope->columns->count;
    g_autofree double *values = scope->values = g_new(double, count), *moved = g_new0(double, count);
    g_autofree bool *is_worked_out = g_new0(bool, count);
    work_out(scope, figures, count, is_worked_out);
    for (size_t c = 0; c < count; c++)
        if (is_worked_out[c])
            figures[c] = (struct regression_estimate){values[c], 0};
    for (size_t shaken = 0; shaken < count; shaken++) {
        if (!figures[shaken].error)
            continue;
        work_out(scope, figures, shaken, is_worked_out);
        for (size_t c = 0; c < count; c++)
            moved[c] = hypot(moved[c], values[c] - figures[c].value);
    }
    for (size_t c = 0; c < count; c++)
        if (is_worked_out[c] && moved[c] > 0)
            figures[c].error = moved[c] / fmax(fabs(figures[c].value), moved[c]);
}

void formulas_apply(const struct study *study, struct catalog *catalog, const struct design *design, size_t workload,
                    struct regression_estimate *figures)
{
    struct error unsuited;
    const struct workload *file = catalog_workload(catalog, study->sweep->workloads[workload].workload, &unsuited);
    const cJSON *metrics = file ? json_get(workload_json(file), "metrics") : NULL;
    if (!metrics)
        return;
    struct job_spec spec;
    struct plan plan = {0};
    if (sweep_job(study->sweep, design, workload, file, &spec, &unsuited) &&
        footprint_resolve(file, &spec.config, &spec.params, &plan, &unsuited))
        replace_estimates(&(struct formula_scope){&study->columns, {&spec.config, &plan, NULL}, metrics, NULL},
                          figures);
    plan_free(&plan);
    job_spec_free(&spec);
}
