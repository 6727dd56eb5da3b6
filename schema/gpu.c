/* Configurations to and from JSON. */
#include "schema/gpu.h"

#include "schema/params.h"

static bool read_overrides(const cJSON *json, struct config *config, struct error *err)
{
    struct settings set = {0};
    const bool ok = json_read_settings(json, &set, err) && config_apply(config, &set, err);
    settings_free(&set);
    return ok || error_prefix(err, "set");
}

bool gpu_read(const cJSON *json, struct config *config, struct error *err)
{
    if (!json || cJSON_IsString(json))
        return config_init(config, json ? json->valuestring : CONFIG_DEFAULT_GPU, err);
    if (!cJSON_IsObject(json))
        return error_set(err, ERR_INVALID, "expected a GPU's name, or an object with \"base\" and \"set\"");
    if (!json_check_keys(json, (const char *const[]){"base", "set", "description", NULL}, err))
        return false;
    const char *base = cJSON_GetStringValue(json_get(json, "base"));
    if (!base)
        return error_set(err, ERR_INVALID, "base: expected the name of a preset, such as \"%s\"", CONFIG_DEFAULT_GPU);
    if (!config_init(config, base, err))
        return error_prefix(err, "base");
    return read_overrides(json_get(json, "set"), config, err);
}

/* Every numeric key, or with `base` those that differ from it. */
static cJSON *numbers_to_json(const struct config *config, const struct config *base)
{
    cJSON *json = cJSON_CreateObject();
    g_auto(GStrv) keys = config_keys(config->arch);
    for (char **key = keys; *key; key++) {
        size_t offset;
        const struct param_def *def = param_find(*key, &offset);
        const double number = param_load(def, config, offset);
        if (!base || number != param_load(def, base, offset))
            cJSON_AddNumberToObject(json, *key, number);
    }
    return json;
}

cJSON *gpu_to_json(const struct config *config)
{
    struct error err;
    struct config base;
    preset_load(preset_find(config->gpu, &err), &base);
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "base", config->gpu);
    cJSON_AddItemToObject(json, "set", numbers_to_json(config, &base));
    return json;
}

cJSON *config_to_json(const struct config *config)
{
    cJSON *json = numbers_to_json(config, NULL);
    for (size_t i = 0; i < FIXED_PARAM_COUNT; i++)
        cJSON_AddStringToObject(json, fixed_params[i].key, fixed_params[i].value);
    return json;
}
