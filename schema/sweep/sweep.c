/* Reads and writes sweep files. */
#include "schema/sweep/sweep.h"

#include "base/suggest.h"
#include "schema/gpu.h"
#include "schema/job/limit.h"
#include "schema/sweep/space.h"

const char *const sweep_keys[] = {"name",     "description",   "gpu",        "set",         "workloads",  "space",
                                  "together", "let",           "solve",      "constraints", "objectives", "sampler",
                                  "budget",   "seed",          "batch",      "refine",      "baseline",   "mode",
                                  "priority", "cpu_hours_max", "robustness", NULL};
const char *const sweep_workload_keys[] = {"workload", "params", "label", "weight", NULL};
const char *const sweep_samplers[] = {
    [SAMPLER_GRID] = "grid", [SAMPLER_RANDOM] = "random", [SAMPLER_LHS] = "lhs", [SAMPLER_SEARCH] = "search", NULL};

enum { BATCH_MAX = 1024 };

static bool read_sampler(const struct field *object, struct sweep *sweep, struct error *err)
{
    g_autofree char *name = NULL;
    int sampler = SAMPLER_GRID;
    if (!field_read_text(object, "sampler", &name, err))
        return false;
    if (name && !choice_find("sampler", name, sweep_samplers, &sampler, err))
        return error_prefix(err, "sampler");
    sweep->sampler = sampler;
    sweep->budget = sampler == SAMPLER_GRID ? 0 : SWEEP_DEFAULT_BUDGET;
    sweep->seed = 1;
    return field_read_integer(object, "budget", 1, sampler == SAMPLER_SEARCH ? SWEEP_SEARCH_BUDGET_MAX : INT32_MAX,
                              &sweep->budget, err) &&
           field_read_integer(object, "seed", 0, (int64_t)EXACT_INTEGER_MAX, &sweep->seed, err) &&
           field_read_integer(object, "batch", 1, BATCH_MAX, &sweep->batch, err);
}

static bool read_weight(const struct field *object, double *weight, struct error *err)
{
    const struct field member = field_member(object, "weight");
    struct value value;
    return !member.json ||
           (json_read_value(member.json, &value, err) && value_number(value, weight, err) &&
            number_check_range(*weight, 0, 1e15, false, err)) ||
           field_blame(&member, err);
}

static bool read_workload(const struct field *object, struct sweep_workload *entry, struct error *err)
{
    entry->weight = 1;
    if (field_text(object)) {
        entry->workload = g_strdup(field_text(object));
        return true;
    }
    if (!cJSON_IsObject(object->json))
        return field_error(object, err, "must be a workload's name, or an object with \"workload\"");
    return field_check_keys(object, sweep_workload_keys, err) && read_weight(object, &entry->weight, err) &&
           field_require(object, "workload", err) && field_read_text(object, "workload", &entry->workload, err) &&
           field_read_name(object, "label", &entry->label, err) && job_read_params(object, &entry->params, err);
}

static bool read_workloads(const struct field *object, struct sweep *sweep, struct error *err)
{
    const struct field list = field_member(object, "workloads");
    if (!cJSON_IsArray(list.json) || !field_count(&list))
        return field_error(&list, err, "must be a list of at least one workload");
    FIELD_FOR_EACH (item, &list) {
        if (sweep->workload_count == SWEEP_WORKLOADS_MAX)
            return error_set(err, ERR_TOO_LARGE, "workloads: a sweep may have at most %d", SWEEP_WORKLOADS_MAX);
        struct sweep_workload *entry = &sweep->workloads[sweep->workload_count++];
        if (!read_workload(&item, entry, err))
            return false;
        const struct field label = field_member(&item, "label");
        for (size_t i = 0; entry->label && i < item.index; i++)
            if (g_strcmp0(sweep->workloads[i].label, entry->label) == 0)
                return field_error(&label, err, "\"%s\" is used twice", entry->label);
    }
    for (size_t i = 0; i < sweep->workload_count; i++)
        if (sweep->workloads[i].weight > 0)
            return true;
    return field_error(&list, err, "at least one must have a weight above 0");
}

static bool check_solved(const struct sweep *sweep, struct error *err)
{
    for (size_t i = 0; i < sweep->criteria.solved_count; i++)
        if (sweep_find_axis(sweep, sweep->criteria.solved[i].key))
            return error_set(err, ERR_INVALID, "solve.%s: is an axis too", sweep->criteria.solved[i].key);
    return true;
}

/* How many designs pass the constraints is known only once they have been tried. */
static bool check_size(const struct sweep *sweep, struct error *err)
{
    const double designs = sweep_designs_max(sweep), jobs = designs * (double)sweep->workload_count;
    if (jobs <= SWEEP_JOBS_MAX || (sweep->criteria.constraint_count && designs <= SWEEP_CANDIDATES_MAX))
        return true;
    return error_set(err, ERR_TOO_LARGE, "space: makes %.15g jobs, and a sweep may have at most %d", jobs,
                     SWEEP_JOBS_MAX);
}

static bool read_sweep(const struct field *object, struct sweep *sweep, struct error *err)
{
    return field_check_keys(object, sweep_keys, err) && read_sampler(object, sweep, err) &&
           field_read_name(object, "name", &sweep->name, err) &&
           field_read_text(object, "description", &sweep->description, err) &&
           job_options_read(object, &sweep->options, err) &&
           (gpu_read(json_get(object->json, "gpu"), &sweep->gpu, err) || error_prefix(err, "gpu")) &&
           job_read_set(object, &sweep->set, err) && read_workloads(object, sweep, err) &&
           sweep_criteria_read(object, &sweep->criteria, err) && sweep_space_read(object, sweep, err) &&
           limit_read_hours(object, "cpu_hours_max", &sweep->cpu_us_max, err) && check_solved(sweep, err) &&
           check_size(sweep, err) && robustness_read(object, sweep, err);
}

struct sweep *sweep_read(const cJSON *json, struct error *err)
{
    const struct field *object = &(struct field){.json = json};
    struct sweep *sweep = g_new0(struct sweep, 1);
    if (read_sweep(object, sweep, err))
        return sweep;
    sweep_free(sweep);
    return NULL;
}

struct sweep *sweep_parse(const char *text, size_t size, struct error *err)
{
    g_autoptr(cJSON) json = json_parse(text, size, err);
    return json ? sweep_read(json, err) : NULL;
}

void sweep_free(struct sweep *sweep)
{
    for (size_t i = 0; i < sweep->workload_count; i++) {
        g_free(sweep->workloads[i].workload);
        g_free(sweep->workloads[i].label);
        settings_free(&sweep->workloads[i].params);
    }
    for (size_t i = 0; i < sweep->axis_count; i++)
        axis_free(&sweep->axes[i]);
    sweep_criteria_free(&sweep->criteria);
    robustness_free(&sweep->robustness);
    settings_free(&sweep->set);
    g_free(sweep->name);
    g_free(sweep->description);
    g_free(sweep);
}

static cJSON *workload_to_json(const struct sweep_workload *entry)
{
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "workload", entry->workload);
    if (entry->label)
        cJSON_AddStringToObject(json, "label", entry->label);
    if (entry->weight != 1)
        cJSON_AddNumberToObject(json, "weight", entry->weight);
    cJSON_AddItemToObject(json, "params", json_from_settings(&entry->params));
    return json;
}

cJSON *sweep_to_json(const struct sweep *sweep)
{
    cJSON *json = cJSON_CreateObject();
    if (sweep->name)
        cJSON_AddStringToObject(json, "name", sweep->name);
    if (sweep->description)
        cJSON_AddStringToObject(json, "description", sweep->description);
    cJSON_AddItemToObject(json, "gpu", gpu_file_to_json(&sweep->gpu));
    cJSON_AddItemToObject(json, "set", json_from_settings(&sweep->set));
    cJSON *workloads = cJSON_AddArrayToObject(json, "workloads");
    for (size_t i = 0; i < sweep->workload_count; i++)
        cJSON_AddItemToArray(workloads, workload_to_json(&sweep->workloads[i]));
    sweep_space_add_to_json(sweep, json);
    sweep_criteria_add_to_json(&sweep->criteria, json);
    cJSON_AddStringToObject(json, "sampler", sweep_samplers[sweep->sampler]);
    if (sweep->budget)
        cJSON_AddNumberToObject(json, "budget", (double)sweep->budget);
    cJSON_AddNumberToObject(json, "seed", (double)sweep->seed);
    if (sweep->batch)
        cJSON_AddNumberToObject(json, "batch", (double)sweep->batch);
    if (sweep->cpu_us_max)
        cJSON_AddNumberToObject(json, "cpu_hours_max", (double)sweep->cpu_us_max / US_PER_HOUR);
    robustness_add_to_json(&sweep->robustness, json);
    job_options_add_to_json(&sweep->options, json);
    return json;
}

static bool param_is_whole(const struct workload *workload, const char *name)
{
    g_autoptr(cJSON) description = workload_describe(workload);
    const cJSON *param = json_get(json_get(description, "params"), name);
    return cJSON_IsTrue(json_get(param, "integer")) ||
           g_strcmp0(cJSON_GetStringValue(json_get(param, "unit")), "bytes") == 0;
}

void sweep_settle(struct sweep *sweep, const struct workload *const *workloads)
{
    for (struct axis *axis = sweep->axes; axis < sweep->axes + sweep->axis_count; axis++) {
        bool whole = false;
        for (size_t i = 0; axis->range && !whole && i < sweep->workload_count; i++)
            whole = param_is_whole(workloads[i], axis->key);
        axis_settle(axis, whole);
    }
    const cJSON *wanted = json_get(workload_json(workloads[0]), "objectives");
    for (size_t i = 1; i < sweep->workload_count; i++)
        wanted = cJSON_Compare(wanted, json_get(workload_json(workloads[i]), "objectives"), true) ? wanted : NULL;
    if (wanted)
        sweep_criteria_adopt(&sweep->criteria, workload_json(workloads[0]));
}
