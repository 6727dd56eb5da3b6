#include "schema/result/sensitivity.h"

#define NAME(name, ...) #name,
static const char *const scope_names[] = {LEVER_SCOPES(NAME)}, *const effect_names[] = {LEVER_EFFECTS(NAME)};

static cJSON *trial_to_json(const struct lever_trial *trial)
{
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "key", trial->key);
    cJSON_AddStringToObject(json, "change", trial->change);
    if (trial->skipped) {
        cJSON_AddStringToObject(json, "reason", trial->skipped);
        return json;
    }
    cJSON_AddItemToObject(json, "set", json_from_settings(&trial->set));
    cJSON_AddNumberToObject(json, "speedup", trial->speedup);
    cJSON_AddStringToObject(json, "effect", effect_names[trial->effect]);
    cJSON_AddBoolToObject(json, "within_error", trial->within_error);
    cJSON_AddStringToObject(json, "bottleneck", bottleneck_name(trial->bottleneck));
    cJSON_AddNumberToObject(json, "time_us", trial->metrics.time_us);
    cJSON_AddNumberToObject(json, "time_error", trial->metrics.time_error);
    cJSON_AddNumberToObject(json, "clock_mhz", trial->metrics.clock_mhz);
    cJSON_AddNumberToObject(json, "power_w", trial->metrics.power_w);
    cJSON_AddNumberToObject(json, "energy_j", trial->metrics.energy_j);
    cJSON_AddNumberToObject(json, "area_mm2", trial->metrics.area_mm2);
    if (trial->workload_metrics.count)
        cJSON_AddItemToObject(json, "metrics", json_from_settings(&trial->workload_metrics));
    return json;
}

cJSON *sensitivity_to_json(const struct sensitivity *sensitivity)
{
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "factor", SENSITIVITY_FACTOR);
    cJSON_AddNumberToObject(json, "error", sensitivity->error);
    cJSON *lists[G_N_ELEMENTS(scope_names)];
    for (size_t i = 0; i < G_N_ELEMENTS(scope_names); i++)
        lists[i] = cJSON_AddArrayToObject(json, scope_names[i]);
    cJSON *skipped = cJSON_AddArrayToObject(json, "skipped");
    for (const struct lever_trial *trial = sensitivity->trials; trial < sensitivity->trials + sensitivity->count;
         trial++)
        cJSON_AddItemToArray(trial->skipped ? skipped : lists[trial->scope], trial_to_json(trial));
    return json;
}

void sensitivity_free(struct sensitivity *sensitivity)
{
    if (!sensitivity)
        return;
    for (size_t i = 0; i < sensitivity->count; i++) {
        g_free(sensitivity->trials[i].skipped);
        settings_free(&sensitivity->trials[i].set);
        settings_free(&sensitivity->trials[i].workload_metrics);
    }
    g_free(sensitivity->trials);
    g_free(sensitivity);
}
