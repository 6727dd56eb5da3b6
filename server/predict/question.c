/* Axes that move together have only their listed steps, and setting one of them moves the others. */
#include "server/predict/question.h"

#include "base/suggest.h"
#include "schema/gpu.h"
#include "schema/params.h"

#include <math.h>

bool question_is_in_group(const struct sweep *sweep, size_t axis)
{
    for (size_t i = 0; i < sweep->axis_count; i++)
        if (i != axis && sweep->axes[i].leader == sweep->axes[axis].leader)
            return true;
    return false;
}

/* How many of a group's steps have the known places, counting up to two. The first of them goes to *step. */
static size_t find_steps(const struct question *question, size_t leader, const bool *known,
                         const struct axis_place *places, size_t *step)
{
    const struct sweep *sweep = question->study->sweep;
    size_t found = 0;
    for (size_t at = 0; at < sweep->axes[leader].count && found < 2; at++) {
        bool fits = true;
        for (size_t i = leader; fits && i < sweep->axis_count; i++)
            fits = sweep->axes[i].leader != leader || !known[i] ||
                   axis_place_equal(ruler_listed(&question->rulers[i], at), places[i]);
        if (fits && !found++)
            *step = at;
    }
    return found;
}

static bool refuse_group(const struct sweep *sweep, size_t leader, const char *why, struct error *err)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = leader; i < sweep->axis_count; i++)
        if (sweep->axes[i].leader == leader)
            g_string_append_printf(names, "%s%s", names->len ? " and " : "", sweep->axes[i].name);
    return error_set(err, ERR_INVALID, "%s move together, and %s", names->str, why);
}

static bool complete_group(struct question *question, size_t leader, struct error *err)
{
    const struct sweep *sweep = question->study->sweep;
    size_t step = 0;
    const size_t found = find_steps(question, leader, question->is_set, question->places, &step);
    if (found != 1)
        return refuse_group(sweep, leader,
                            found ? "several of their steps have these values; set more of them"
                                  : "none of their steps has these values",
                            err);
    for (size_t i = leader; i < sweep->axis_count; i++)
        if (sweep->axes[i].leader == leader) {
            question->places[i] = ruler_listed(&question->rulers[i], step);
            question->is_set[i] = true;
        }
    return true;
}

static bool read_setting(struct question *question, const struct setting *setting, struct error *err)
{
    const struct sweep *sweep = question->study->sweep;
    const char *names[SWEEP_AXES_MAX + 1] = {0};
    for (size_t i = 0; i < sweep->axis_count; i++)
        names[i] = sweep->axes[i].name;
    const struct axis *axis = sweep_find_axis(sweep, setting->key);
    if (!axis)
        return sweep->axis_count ? suggest_list(err, "axis", setting->key, names)
                                 : error_set(err, ERR_INVALID, "the sweep has no axes");
    const size_t i = axis - sweep->axes;
    question->is_set[i] = true;
    return ruler_find(&question->rulers[i], &sweep->gpu, setting->value, &question->places[i], err);
}

void question_make_room(struct study *study)
{
    for (struct axis *axis = study->sweep->axes; axis < study->sweep->axes + study->sweep->axis_count; axis++) {
        struct column *column = study_axis_column(study, axis);
        axis->values = g_renew(struct value, axis->values, axis->count + 1);
        column->levels = g_renew(struct level, column->levels, column->level_count + 1);
        column->levels[column->level_count++] = (struct level){.text = g_strdup(""), .value = NAN};
    }
}

bool question_read(struct question *question, const struct settings *set, struct error *err)
{
    const struct sweep *sweep = question->study->sweep;
    question_make_room(question->study);
    for (size_t i = 0; i < set->count; i++)
        if (!read_setting(question, &set->items[i], err))
            return false;
    for (size_t i = 0; i < sweep->axis_count; i++)
        if (question->is_set[i] && question_is_in_group(sweep, i) &&
            !complete_group(question, sweep->axes[i].leader, err))
            return false;
    return true;
}

static struct config baseline_gpu(const struct question *question)
{
    const struct sweep *sweep = question->study->sweep;
    const struct axis *gpus = sweep_find_axis(sweep, AXIS_GPU_NAME);
    if (!gpus || !question->is_set[gpus - sweep->axes])
        return sweep->gpu;
    const char *name = gpus->values[question->places[gpus - sweep->axes].index].text;
    struct config preset;
    struct error unknown;
    return !g_str_equal(name, sweep->gpu.gpu) && config_init(&preset, name, &unknown) ? preset : sweep->gpu;
}

/* A default may be an expression, so the workload is resolved. */
static cJSON *baseline_param(const struct question *question, const char *key, size_t index)
{
    const struct sweep *sweep = question->study->sweep;
    struct error unsuited;
    const struct workload *workload = catalog_workload(question->catalog, sweep->workloads[index].workload, &unsuited);
    if (!workload || !workload_has_param(workload, key))
        return NULL;
    const struct value *given = settings_find(&sweep->workloads[index].params, key);
    if (given)
        return json_from_value(*given);
    struct job_spec spec;
    struct candidates candidates;
    cJSON *json = NULL;
    const bool has_job = sweep_job(sweep, NULL, index, workload, &spec, &unsuited);
    spec.config = baseline_gpu(question);
    if (has_job && catalog_resolve(question->catalog, &spec, &candidates, &unsuited)) {
        const struct value *usual = settings_find(&candidates.plan->params, key);
        json = usual ? json_from_value(*usual) : NULL;
        candidates_free(&candidates);
    }
    job_spec_free(&spec);
    return json;
}

cJSON *question_baseline_value(const struct question *question, size_t axis, size_t workload)
{
    const struct sweep *sweep = question->study->sweep;
    const char *key = sweep->axes[axis].key;
    if (sweep->axes[axis].kind == AXIS_GPU)
        return cJSON_CreateString(sweep->gpu.gpu);
    size_t offset;
    const struct param_def *def = sweep->axes[axis].kind == AXIS_CONFIG ? param_find(key, &offset) : NULL;
    if (def) {
        const struct config gpu = baseline_gpu(question);
        return param_to_json(def, param_load(def, &gpu, offset));
    }
    cJSON *value = baseline_param(question, key, workload);
    for (size_t other = 0; !value && other < sweep->workload_count; other++)
        value = baseline_param(question, key, other);
    return value;
}

bool question_keeps_baseline(const struct question *question, const struct design *design, const struct config *config)
{
    const struct sweep *sweep = question->study->sweep;
    const struct config gpu = baseline_gpu(question);
    bool keeps = true;
    for (size_t i = 0, offset; keeps && i < sweep->axis_count; i++)
        if (sweep->axes[i].kind == AXIS_CONFIG && design->at[i] == AXIS_UNSET) {
            const struct param_def *def = param_find(sweep->axes[i].key, &offset);
            keeps = param_load(def, config, offset) == param_load(def, &gpu, offset);
        }
    return keeps;
}

static bool place_baseline(const struct question *question, size_t axis, size_t workload, struct axis_place *place,
                           struct error *err)
{
    const struct ruler *ruler = &question->rulers[axis];
    g_autoptr(cJSON) json = question_baseline_value(question, axis, workload);
    struct value value;
    if (!json)
        return error_set(err, ERR_INVALID, "%s: the baseline has no value for it, so it must be set",
                         ruler->axis->name);
    return (json_read_value(json, &value, err) && ruler_find(ruler, &question->study->sweep->gpu, value, place, err)) ||
           error_set(err, ERR_INVALID, "%s; that is the baseline's value, so set another", err->message);
}

/* A column's level is for expressions, which take a parameter from the first workload. */
static int index_of(const struct question *question, size_t i, size_t workload, struct axis_place place)
{
    struct axis *axis = &question->study->sweep->axes[i];
    if (place.index != AXIS_UNSET)
        return place.index;
    axis->values[axis->count] = (struct value){.number = place.number};
    struct level *level = &study_axis_column(question->study, axis)->levels[axis->count];
    level->value = workload && !isnan(level->value) ? level->value : place.number;
    return (int)axis->count;
}

void question_design(const struct question *question, size_t workload, struct asked_design *asked)
{
    const struct sweep *sweep = question->study->sweep;
    bool known[SWEEP_AXES_MAX] = {0};
    *asked = (struct asked_design){0};
    for (size_t i = 0; i < sweep->axis_count; i++) {
        struct error why;
        asked->places[i] = question->places[i];
        known[i] = question->is_set[i] || place_baseline(question, i, workload, &asked->places[i], &why);
        asked->design.at[i] = known[i] ? index_of(question, i, workload, asked->places[i]) : AXIS_UNSET;
        if (!known[i] && !asked->is_outside)
            asked->why_outside = why;
        asked->is_outside |= !known[i];
    }
    for (size_t i = 0, step; i < sweep->axis_count && !asked->is_outside; i++)
        if (sweep->axes[i].leader == i && question_is_in_group(sweep, i) &&
            !find_steps(question, i, known, asked->places, &step))
            asked->is_outside = !refuse_group(sweep, i, "none of their steps is the baseline's, so set one of them",
                                              &asked->why_outside);
}
