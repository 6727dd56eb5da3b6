/* Reads and writes a sweep's criteria. */
#include "schema/sweep/objectives.h"

#include "base/suggest.h"
#include "schema/params.h"
#include "schema/workload.h"

enum { REFINE_TOP_MAX = 10000 };

G_STATIC_ASSERT((int)WORKLOAD_OBJECTIVES_MAX <= (int)SWEEP_OBJECTIVES_MAX);

const char *const sweep_refine_keys[] = {"top", NULL};
const char *const sweep_directions[] = {"min", "max", NULL};

static bool check_count(const struct field *list, size_t most, struct error *err)
{
    return field_count(list) <= most || field_error(list, err, "a sweep may have at most %zu", most);
}

static bool read_objectives(const struct field *object, struct sweep_criteria *criteria, struct error *err)
{
    static const char *const defaults[] = {"time_us", "energy_j", "area_mm2"};
    const struct field list = field_member(object, "objectives");
    if (list.json && !cJSON_IsObject(list.json))
        return field_error(&list, err, "must be an object such as {\"time_us\": \"min\"}");
    if (!check_count(&list, SWEEP_OBJECTIVES_MAX, err))
        return false;
    FIELD_FOR_EACH (member, &list) {
        int direction;
        if (!field_text(&member))
            return field_error(&member, err, "must be \"min\" or \"max\"");
        if (!choice_find("direction", field_text(&member), sweep_directions, &direction, err))
            return field_blame(&member, err);
        criteria->objectives[criteria->objective_count++] = (struct objective){g_strdup(member.key), direction};
    }
    criteria->has_default_objectives = !field_count(&list);
    for (size_t i = 0; !field_count(&list) && i < G_N_ELEMENTS(defaults); i++)
        criteria->objectives[criteria->objective_count++].name = g_strdup(defaults[i]);
    return true;
}

static bool read_expression(const struct field *field, char **text, struct error *err)
{
    *text = g_strdup(field_text(field));
    return *text || field_error(field, err, "must be an expression such as \"area_mm2 <= baseline.area_mm2\"");
}

static bool read_constraints(const struct field *object, struct sweep_criteria *criteria, struct error *err)
{
    const struct field list = field_member(object, "constraints");
    if (list.json && !cJSON_IsArray(list.json))
        return field_error(&list, err, "must be a list of expressions");
    if (!check_count(&list, SWEEP_CONSTRAINTS_MAX, err))
        return false;
    FIELD_FOR_EACH (item, &list)
        if (!read_expression(&item, &criteria->constraints[criteria->constraint_count++], err))
            return false;
    return true;
}

static bool read_solve(const struct field *object, struct sweep_criteria *criteria, struct error *err)
{
    const struct field list = field_member(object, "solve");
    if (list.json && !cJSON_IsObject(list.json))
        return field_error(&list, err, "must be an object that gives a condition for each key");
    if (!check_count(&list, SWEEP_SOLVED_MAX, err))
        return false;
    FIELD_FOR_EACH (member, &list) {
        size_t offset;
        if (!config_check_key(member.key, err))
            return field_blame(&list, err);
        if (param_find(member.key, &offset)->kind == KIND_CHOICE)
            return field_error(&member, err, "a choice has no largest value");
        struct solved_key *solved = &criteria->solved[criteria->solved_count++];
        solved->key = g_strdup(member.key);
        if (!read_expression(&member, &solved->condition, err))
            return false;
    }
    return true;
}

static bool read_refine(const struct field *object, struct sweep_criteria *criteria, struct error *err)
{
    const struct field refine = field_member(object, "refine");
    if (!refine.json)
        return true;
    criteria->refine = cJSON_IsObject(refine.json) ? REFINE_TOP : REFINE_PARETO;
    if (criteria->refine == REFINE_TOP)
        return field_check_keys(&refine, sweep_refine_keys, err) && field_require(&refine, "top", err) &&
               field_read_integer(&refine, "top", 1, REFINE_TOP_MAX, &criteria->refine_top, err);
    return (field_text(&refine) && !g_ascii_strcasecmp(field_text(&refine), "pareto")) ||
           field_error(&refine, err, "must be \"pareto\" or {\"top\": N}");
}

bool sweep_criteria_read(const struct field *object, struct sweep_criteria *criteria, struct error *err)
{
    const struct field baseline = field_member(object, "baseline");
    if (baseline.json && !cJSON_IsBool(baseline.json))
        return field_error(&baseline, err, "must be true or false");
    criteria->baseline = cJSON_IsTrue(baseline.json);
    return lets_read(object, &criteria->lets, err) && read_objectives(object, criteria, err) &&
           read_constraints(object, criteria, err) && read_solve(object, criteria, err) &&
           read_refine(object, criteria, err);
}

void sweep_criteria_adopt(struct sweep_criteria *criteria, const cJSON *workload)
{
    if (!criteria->has_default_objectives)
        return;
    while (criteria->objective_count)
        g_clear_pointer(&criteria->objectives[--criteria->objective_count].name, g_free);
    struct error checked_already;
    read_objectives(&(struct field){.json = workload}, criteria, &checked_already);
}

void sweep_criteria_add_to_json(const struct sweep_criteria *criteria, cJSON *object)
{
    lets_add_to_json(&criteria->lets, object);
    cJSON *objectives = cJSON_AddObjectToObject(object, "objectives");
    for (size_t i = 0; i < criteria->objective_count; i++)
        cJSON_AddStringToObject(objectives, criteria->objectives[i].name,
                                sweep_directions[criteria->objectives[i].maximize]);
    if (criteria->constraint_count)
        cJSON_AddItemToObject(
            object, "constraints",
            cJSON_CreateStringArray((const char *const *)criteria->constraints, (int)criteria->constraint_count));
    cJSON *solve = criteria->solved_count ? cJSON_AddObjectToObject(object, "solve") : NULL;
    for (size_t i = 0; i < criteria->solved_count; i++)
        cJSON_AddStringToObject(solve, criteria->solved[i].key, criteria->solved[i].condition);
    if (criteria->refine == REFINE_TOP)
        cJSON_AddNumberToObject(cJSON_AddObjectToObject(object, "refine"), "top", (double)criteria->refine_top);
    if (criteria->refine == REFINE_PARETO)
        cJSON_AddStringToObject(object, "refine", "pareto");
    if (criteria->baseline)
        cJSON_AddTrueToObject(object, "baseline");
}

void sweep_criteria_free(struct sweep_criteria *criteria)
{
    lets_free(&criteria->lets);
    for (size_t i = 0; i < criteria->objective_count; i++)
        g_free(criteria->objectives[i].name);
    for (size_t i = 0; i < criteria->constraint_count; i++)
        g_free(criteria->constraints[i]);
    for (size_t i = 0; i < criteria->solved_count; i++) {
        g_free(criteria->solved[i].key);
        g_free(criteria->solved[i].condition);
    }
}
