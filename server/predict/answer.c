/* All that can be known of a design is tried before a guess: the screen, its job, its package and the store. */
#include "server/predict/answer.h"

#include "server/predict/features.h"
#include "server/predict/formulas.h"
#include "server/predict/gaps.h"
#include "server/results/privacy.h"
#include "server/store/lookup.h"
#include "server/sweeps/fields.h"
#include "server/sweeps/goals/screen.h"
#include "sim/design.h"
#include "sim/mfmasim.h"

#include <math.h>

struct workload_answer {
    const struct answering *all;
    const struct study *study;
    size_t workload;
    struct asked_design asked;
    struct config config;
    struct new_job job;
    int64_t row_job;
    bool is_private, is_simulated;
    char *reason; /* why it has no figures, or NULL */
};

/* Returns false. */
G_GNUC_PRINTF(2, 3) static bool decline(struct workload_answer *answer, const char *format, ...)
{
    answer->reason = FORMAT_ARGUMENTS(format);
    return false;
}

static bool decline_as_failed(struct workload_answer *answer, const char *error)
{
    return decline(answer, "this design fails: %s", answer->is_private ? privacy_filter_error("failed", error) : error);
}

static size_t cell_at(const struct workload_answer *answer, const char *column)
{
    return columns_find(&answer->study->columns, column) * answer->study->sweep->workload_count + answer->workload;
}

/* A design outside the space has only a stored result to hope for, and none if the space decides its solved keys. */
static bool admit(struct workload_answer *answer)
{
    const struct sweep *sweep = answer->study->sweep;
    struct asked_design *asked = &answer->asked;
    if (asked->is_outside && sweep->criteria.solved_count)
        return decline(answer, "%s", asked->why_outside.message);
    const char *obstacle = asked->is_outside ? NULL : screen_design(answer->study->goals, &asked->design);
    if (obstacle)
        return decline(answer, "the sweep leaves this design out, since it fails \"%s\"", obstacle);
    struct error why;
    if (!sweep_config(sweep, &asked->design, &answer->config, &why) ||
        (answer->all->model->is_current && !sim_check_design(&answer->config, &why)))
        return decline(answer, "this design fails: %s", why.message);
    return question_keeps_baseline(answer->all->question, &asked->design, &answer->config) ||
           decline(answer, "%s", asked->why_outside.message);
}

static bool look_up(struct workload_answer *answer, struct error *err)
{
    const struct study *study = answer->study;
    struct store *store = answer->all->store;
    g_autofree char *figures = NULL, *failure = NULL;
    if (!study_job(study, answer->all->question->catalog, &answer->asked.design, answer->workload,
                   study->sweep->options.mode, &answer->job, err))
        return false;
    if (answer->job.spec && (!store_find_figures(store, answer->job.input_hash, &figures, err) ||
                             !store_find_row_job(store, study->id, answer->job.input_hash, &answer->row_job, err) ||
                             !store_find_failure(store, study->id, answer->job.input_hash, &failure, err)))
        return false;
    answer->is_simulated = figures != NULL;
    if (figures) {
        const struct own_columns own = own_columns_of(&study->columns);
        const struct stored_row row = {.label = answer->job.label, .state = "done", .figures = figures};
        fields_to_cells(&study->columns, &own, &row, answer->all->values + answer->workload,
                        study->sweep->workload_count);
    } else if (failure || answer->job.error) {
        decline_as_failed(answer, failure ?: answer->job.error);
    }
    return true;
}

static bool is_predictable(struct workload_answer *answer, const struct workload_model *model, const double *features)
{
    const struct sweep *sweep = answer->study->sweep;
    struct regression_estimate failure = {0};
    if (model->failures)
        regression_predict(model->failures, features, &failure);
    if (failure.value >= 0.5)
        return decline(answer, "the designs nearest to this one failed");
    for (size_t i = 0; i < sweep->axis_count; i++)
        if (!regression_covers(model->figures, i, features[i])) {
            g_autofree char *value = column_spell(answer->all->question->rulers[i].column,
                                                  sweep->axes[i].values[answer->asked.design.at[i]]);
            return decline(answer, "no design with a result has %s at or near %s", sweep->axes[i].name, value);
        }
    return true;
}

static void hold_below(struct regression_estimate *figure, double limit)
{
    figure->value = figure->value > limit ? limit : figure->value;
}

/* A regression overshoots where a figure runs into a limit, and does not know that energy is power times time. */
static void apply_what_is_known(const struct workload_answer *answer, struct regression_estimate *figures)
{
    const struct config *config = &answer->config;
    const struct columns *columns = &answer->study->columns;
    struct regression_estimate *power = &figures[columns_find(columns, "power_w")];
    figures[columns_find(columns, "area_mm2")] = (struct regression_estimate){sim_area_mm2(config), 0};
    figures[columns_find(columns, "cost_usd")] = (struct regression_estimate){sim_cost_usd(config), 0};
    hold_below(&figures[columns_find(columns, "clock_mhz")], config->chip_clock_mhz);
    if (config->power_cap_w > 0 && config->power_regime == REGIME_SUSTAINED)
        hold_below(power, config->power_cap_w);
    figures[columns_find(columns, "energy_j")].value =
        power->value * figures[columns_find(columns, "time_us")].value / 1e6;
    formulas_apply(answer->study, answer->all->question->catalog, &answer->asked.design, answer->workload, figures);
}

static bool predict(struct workload_answer *answer)
{
    const struct study *study = answer->study;
    const struct workload_model *model = &answer->all->model->workloads[answer->workload];
    if (answer->asked.is_outside)
        return decline(answer, "%s", answer->asked.why_outside.message);
    if (!model->figures)
        return decline(answer, "a prediction needs the results of %zu different designs, and the sweep has %zu",
                       model->designs_needed, model->designs);
    double features[PLACE_DIMENSIONS_MAX];
    features_of(study->sweep, answer->all->question->rulers, model->applies, answer->asked.places, &answer->config,
                features);
    if (!is_predictable(answer, model, features))
        return false;
    g_autofree struct regression_estimate *estimates = g_new(struct regression_estimate, study->columns.count);
    regression_predict(model->figures, features, estimates);
    gaps_raise_errors(answer->all->question, model, &answer->asked, estimates);
    for (size_t c = 0; c < study->columns.count; c++)
        if (g_str_equal(study->columns.items[c].unit, "share"))
            hold_below(&estimates[c], 1);
    if (answer->all->model->is_current)
        apply_what_is_known(answer, estimates);
    for (size_t c = 0, at = answer->workload; c < study->columns.count; c++, at += study->sweep->workload_count) {
        answer->all->values[at] = estimates[c].value;
        answer->all->errors[at] = estimates[c].error;
    }
    return true;
}

static void add_between(const struct workload_answer *answer, cJSON *names)
{
    const struct sweep *sweep = answer->study->sweep;
    for (size_t i = 0; !answer->reason && !answer->is_simulated && i < sweep->axis_count; i++)
        if (answer->all->model->workloads[answer->workload].applies[i] && answer->asked.places[i].index == AXIS_UNSET)
            cJSON_AddItemToArray(names, cJSON_CreateString(sweep->axes[i].name));
}

/* Expressions read the design from its cells. */
static void add_design(const struct workload_answer *answer, cJSON *set)
{
    const struct sweep *sweep = answer->study->sweep;
    const struct design *design = &answer->asked.design;
    double *values = answer->all->values;
    values[cell_at(answer, "design")] = 0;
    values[cell_at(answer, "state")] = answer->reason ? ROW_FAILED : ROW_DONE;
    for (size_t i = 0; i < sweep->axis_count; i++) {
        const struct axis *axis = &sweep->axes[i];
        const bool is_unset = design->at[i] == AXIS_UNSET;
        values[cell_at(answer, axis->name)] = is_unset ? NAN : (double)design->at[i];
        cJSON_AddItemToObject(set, axis->name,
                              is_unset ? question_baseline_value(answer->all->question, i, answer->workload)
                                       : json_from_value(axis->values[design->at[i]]));
    }
    for (size_t i = 0; i < design->solved_count; i++) {
        values[cell_at(answer, sweep->criteria.solved[i].key)] = design->solved[i];
        cJSON_AddNumberToObject(set, sweep->criteria.solved[i].key, design->solved[i]);
    }
}

bool answer_workload(const struct answering *answering, size_t workload, cJSON *json, struct error *err)
{
    const struct study *study = answering->question->study;
    const char *label = study->sweep->workloads[workload].label;
    struct workload_answer answer = {.all = answering,
                                     .study = study,
                                     .workload = workload,
                                     .is_private = g_strv_contains(answering->private, label)};
    question_design(answering->question, workload, &answer.asked);
    const bool ok = !admit(&answer) || !answering->model->is_current || look_up(&answer, err);
    if (!answer.reason && !answer.is_simulated)
        predict(&answer);
    cJSON_AddStringToObject(json, "workload", label);
    add_design(&answer, cJSON_AddObjectToObject(json, "set"));
    cJSON_AddBoolToObject(json, "simulated", answer.is_simulated);
    cJSON_AddNumberToObject(json, "designs", (double)answering->model->workloads[workload].designs);
    add_between(&answer, cJSON_AddArrayToObject(json, "between"));
    cJSON_AddItemToObject(json, "row_job",
                          answer.row_job ? cJSON_CreateNumber((double)answer.row_job) : cJSON_CreateNull());
    cJSON_AddItemToObject(json, "reason", answer.reason ? cJSON_CreateString(answer.reason) : cJSON_CreateNull());
    cJSON_AddRawToObject(json, "job", answer.job.spec && !answer.is_private ? answer.job.spec : "null");
    new_job_free(&answer.job);
    g_free(answer.reason);
    return ok;
}
