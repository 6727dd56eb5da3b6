/* A name is [baseline.][LABEL.]FIGURE. A figure is the design's (its area, a key, its GPU, a parameter's axis), or else
 * a column of the results. */
#include "server/search/goals.h"

#include "schema/suggest.h"
#include "sim/mfmasim.h"

#include <math.h>

#define BASELINE_PREFIX "baseline."

struct binder {
    struct goals *goals;
    const struct columns *columns;
    const char *labels[SWEEP_WORKLOADS_MAX + 1];
};

static double key_value(const struct term *term, const struct config *config)
{
    const double number = param_load(term->def, config, term->offset);
    if (term->def->kind != KIND_CHOICE)
        return number;
    g_auto(GStrv) choices = param_choices(term->def);
    return formula_text_code(choices[(int)number]);
}

double term_value(const struct sweep *sweep, const struct term *term, const struct design *design,
                  const struct config *config)
{
    if (term->kind == TERM_PARAM) {
        const struct value value = term->axis->values[design->at[term->axis - sweep->axes]];
        return value.text ? formula_text_code(value.text) : value.number;
    }
    if (term->kind == TERM_KEY)
        return key_value(term, config);
    return term->kind == TERM_GPU ? formula_text_code(config->gpu) : sim_area_mm2(config);
}

double goal_value(const struct sweep *sweep, const struct goal *goal, const struct design *design,
                  const struct config *config)
{
    double values[FORMULA_NAMES_MAX], result;
    const double *inputs[FORMULA_NAMES_MAX];
    for (size_t i = 0; i < goal->formula.names->len; i++) {
        const struct term *term = &goal->terms[i];
        values[i] = term->of_baseline ? term->baseline_value : term_value(sweep, term, design, config);
        inputs[i] = &values[i];
    }
    formula_run(&goal->formula, inputs, 1, &result);
    return result;
}

static bool is_result(const struct column *column)
{
    return column->kind == COLUMN_METRIC || column->kind == COLUMN_STALL || g_str_equal(column->name, "bottleneck");
}

static bool bind_figure(const struct binder *binder, const char *name, struct term *term)
{
    const struct axis *axis = sweep_find_axis(binder->goals->sweep, name);
    term->column = columns_find(binder->columns, name);
    term->def = param_find(name, &term->offset);
    term->axis = axis;
    term->kind = g_str_equal(name, "area_mm2")      ? TERM_AREA
                 : g_str_equal(name, AXIS_GPU_NAME) ? TERM_GPU
                 : term->def                        ? TERM_KEY
                 : axis && !term->of_baseline       ? TERM_PARAM
                                                    : TERM_RESULT;
    return term->kind != TERM_RESULT || (term->column >= 0 && is_result(&binder->columns->items[term->column]));
}

static bool refuse_name(const struct binder *binder, const char *name, struct error *err)
{
    if (g_str_has_prefix(name, PARAM_PREFIX))
        return error_set(err, ERR_INVALID, "%s: only a design's own axes can name a parameter", name);
    g_autoptr(GPtrArray) known = g_ptr_array_new_null_terminated(0, g_free, true);
    for (size_t i = 0; i < binder->columns->count; i++) {
        const struct column *column = &binder->columns->items[i];
        if (!is_result(column) && column->kind != COLUMN_AXIS)
            continue;
        g_ptr_array_add(known, g_strdup(column->name));
        for (const char *const *label = binder->labels; *label && is_result(column); label++)
            g_ptr_array_add(known, g_strjoin(".", *label, column->name, NULL));
    }
    for (size_t i = 0; i < PARAM_DEF_COUNT; i++)
        g_ptr_array_add(known, g_strdup(param_defs[i].key));
    return suggest_nearest(err, "name", name, (const char *const *)known->pdata);
}

static bool bind_name(const struct binder *binder, const char *name, struct term *term, struct error *err)
{
    *term = (struct term){.of_baseline = g_str_has_prefix(name, BASELINE_PREFIX), .workload = EVERY_WORKLOAD};
    name += term->of_baseline ? strlen(BASELINE_PREFIX) : 0;
    bool found = bind_figure(binder, name, term);
    for (int w = 0; !found && binder->labels[w]; w++) {
        const size_t length = strlen(binder->labels[w]);
        term->workload = w;
        found = g_str_has_prefix(name, binder->labels[w]) && name[length] == '.' &&
                bind_figure(binder, name + length + 1, term);
    }
    const struct sweep *sweep = binder->goals->sweep;
    if (found && term->of_baseline && term->kind != TERM_RESULT && term->kind != TERM_PARAM)
        term->baseline_value = term_value(sweep, term, NULL, &sweep->gpu);
    return found || refuse_name(binder, name, err);
}

/* Any GPU or choice may be named, whether or not the sweep has it. `lists` keeps the values that are made here. */
static const cJSON *first_value(const struct binder *binder, const struct term *term, cJSON *lists)
{
    if (term->kind != TERM_GPU && !(term->kind == TERM_KEY && term->def->kind == KIND_CHOICE))
        return term->column < 0 ? NULL : column_first_value(&binder->columns->items[term->column]);
    cJSON *list = cJSON_CreateArray();
    cJSON_AddItemToArray(lists, list);
    g_auto(GStrv) choices = term->kind == TERM_KEY ? param_choices(term->def) : NULL;
    for (size_t i = 0; choices ? choices[i] != NULL : i < PRESET_COUNT; i++)
        cJSON_AddItemToArray(list, cJSON_CreateString(choices ? choices[i] : presets[i].name));
    return list->child;
}

static bool bind_goal(const struct binder *binder, const char *text, struct goal *goal, struct error *err)
{
    if (!formula_compile(text, binder->labels, &goal->formula, err))
        return false;
    g_autoptr(cJSON) lists = cJSON_CreateArray();
    const cJSON *values[FORMULA_NAMES_MAX];
    for (size_t i = 0; i < goal->formula.names->len; i++) {
        struct term *term = &goal->terms[i];
        if (!bind_name(binder, goal->formula.names->pdata[i], term, err))
            return false;
        goal->needs_results |= term->kind == TERM_RESULT;
        binder->goals->needs_baseline |= term->kind == TERM_RESULT && term->of_baseline;
        values[i] = first_value(binder, term, lists);
    }
    return formula_check_texts(&goal->formula, values, err);
}

static bool bind_goals(const struct binder *binder, struct error *err)
{
    struct goals *goals = binder->goals;
    const struct sweep_aims *aims = &goals->sweep->aims;
    for (size_t i = 0; i < aims->objective_count; i++)
        if (!bind_goal(binder, aims->objectives[i].name, &goals->objectives[i], err))
            return error_prefix(err, "objectives.%.128s", aims->objectives[i].name);
    for (size_t i = 0; i < aims->constraint_count; i++) {
        if (!bind_goal(binder, aims->constraints[i], &goals->constraints[i], err))
            return error_prefix(err, "constraints[%zu]", i);
        goals->screens |= !goals->constraints[i].needs_results;
    }
    for (size_t i = 0; i < aims->solved_count; i++) {
        if (!bind_goal(binder, aims->solved[i].condition, &goals->conditions[i], err))
            return error_prefix(err, "solve.%s", aims->solved[i].key);
        if (goals->conditions[i].needs_results)
            return error_set(err, ERR_INVALID,
                             "solve.%s: is solved before simulating, so it can name only area_mm2, keys and axes",
                             aims->solved[i].key);
        goals->screens = true;
    }
    return true;
}

struct goals *goals_new(const struct sweep *sweep, const struct columns *columns, struct error *err)
{
    struct binder binder = {.goals = g_new0(struct goals, 1), .columns = columns};
    binder.goals->sweep = sweep;
    for (size_t i = 0; i < sweep->workload_count; i++)
        binder.labels[i] = sweep->workloads[i].label;
    if (bind_goals(&binder, err))
        return binder.goals;
    goals_free(binder.goals);
    return NULL;
}

static void free_goals(struct goal *goals, size_t count)
{
    for (size_t i = 0; i < count; i++)
        formula_free(&goals[i].formula);
}

void goals_free(struct goals *goals)
{
    free_goals(goals->objectives, SWEEP_OBJECTIVES_MAX);
    free_goals(goals->constraints, SWEEP_CONSTRAINTS_MAX);
    free_goals(goals->conditions, SWEEP_SOLVED_MAX);
    g_free(goals);
}
