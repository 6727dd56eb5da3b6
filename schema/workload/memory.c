/* Searches the parameters of a workload that states its "memory": for the most that fits, and for the fewest GPUs. */
#include "schema/footprint.h"
#include "schema/workload/steps.h"

#include <math.h>

struct memory_trial {
    const struct workload *workload;
    const struct config *config;
    const struct settings *params;
    const char *name; /* of the parameter that varies */
};

/* A value that is refused does not fit. */
static bool fits(const struct memory_trial *trial, double value, bool checks)
{
    struct settings params = {0};
    settings_add_all(&params, trial->params);
    settings_add(&params, trial->name, (struct value){.number = value});
    struct plan plan;
    struct error ignored;
    const bool ok = resolve_sizes(trial->workload, trial->config, &params, checks, &plan, &ignored) &&
                    plan_memory_bytes(&plan) <= (double)config_hbm_bytes(trial->config);
    plan_free(&plan);
    settings_free(&params);
    return ok;
}

/* A bound of the parameter, if the file gives it as a number. */
static double bound_of(const struct memory_trial *trial, const char *key, double otherwise)
{
    const double bound = json_number(json_get(json_get(workload_json(trial->workload), "params"), trial->name), key);
    return isnan(bound) ? otherwise : bound;
}

/* Where nothing fits it is the least, whose run then says by how much. */
static double most_that_fits(const struct memory_trial *trial)
{
    double low = bound_of(trial, "min", 1), high = bound_of(trial, "max", UINT32_MAX);
    while (low < high) {
        const double middle = ceil((low + high) / 2);
        if (fits(trial, middle, false))
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

bool memory_settle_max(const struct workload *workload, const struct config *config, const struct settings *given,
                       struct settings *settled, struct error *err)
{
    const cJSON *json = workload_json(workload);
    struct memory_trial trial = {workload, config, given, NULL};
    for (const cJSON *param = json_get(json, "memory") && json_get(json, "params") ? json_get(json, "params")->child
                                                                                   : NULL;
         param; param = param->next) {
        const struct value *value = settings_find(given, param->string);
        if (!value || !value->text || g_ascii_strcasecmp(value->text, MAX_CHOICE) != 0 ||
            !cJSON_IsTrue(json_get(param, "integer")))
            continue;
        if (trial.name)
            return error_set(err, ERR_INVALID, "params: %s and %s cannot both be \"" MAX_CHOICE "\"", trial.name,
                             param->string);
        trial.name = param->string;
    }
    settings_add_all(settled, given);
    if (trial.name)
        settings_add(settled, trial.name, (struct value){.number = most_that_fits(&trial)});
    return true;
}

char *memory_advice(const struct workload *workload, const struct config *config, const struct settings *params,
                    const struct plan *plan)
{
    const struct memory_trial trial = {
        workload, config, params,
        cJSON_GetStringValue(json_get(json_get(workload_json(workload), "memory"), "shared_by"))};
    const struct value *now = trial.name ? settings_find(&plan->params, trial.name) : NULL;
    if (!now || plan_memory_bytes(plan) <= (double)config_hbm_bytes(config))
        return NULL;
    const int most = (int)CLAMP(bound_of(&trial, "max", COLLECTIVE_GPUS_MAX), 1, COLLECTIVE_GPUS_MAX);
    for (int gpus = 1; gpus <= most; gpus++)
        if (gpus > now->number && fits(&trial, gpus, true))
            return g_strdup_printf("The least %s that holds it is %d", trial.name, gpus);
    return g_strdup_printf("No %s up to %d holds it", trial.name, most);
}

bool footprint_resolve(const struct workload *workload, const struct config *config, const struct settings *params,
                       struct plan *plan, struct error *err)
{
    *plan = (struct plan){0};
    struct settings settled = {0};
    const bool ok = memory_settle_max(workload, config, params, &settled, err) &&
                    resolve_sizes(workload, config, &settled, true, plan, err);
    if (ok)
        plan->memory_advice = memory_advice(workload, config, &settled, plan);
    settings_free(&settled);
    return ok;
}
