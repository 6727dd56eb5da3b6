/* Makes a workload file of a model's config.json. Only the config.json is ever stored, so it follows the built-in from
 * release to release. */
#include "schema/model/model.h"
#include "base/shape.h"
#include "schema/workload/steps.h"

#define LLM_WORKLOAD "llm"
#define UNSUPPORTED_CHOICE "as shipped"

/* With no other name, it is called like "llama-32x4096". Free with g_free. */
static char *name_of(const cJSON *config, const char *fallback_name, const cJSON *constants)
{
    const char *const names[] = {cJSON_GetStringValue(json_get(config, "name")), fallback_name};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (names[i] && *names[i] && strlen(names[i]) <= SHAPE_NAME_BYTES_MAX && g_utf8_validate(names[i], -1, NULL))
            return g_strdup(names[i]);
    const char *type = cJSON_GetStringValue(json_get(config, "model_type"));
    return g_strdup_printf("%s-%.0fx%.0f",
                           type && g_str_is_ascii(type) && strlen(type) < SHAPE_NAME_BYTES_MAX / 2 ? type : "model",
                           json_number(constants, "layers"), json_number(constants, "hidden"));
}

/* A type that has no kernels is a default of its own, which is refused with the reason. */
static void refuse_by_default(cJSON *file, cJSON *types, const char *reason)
{
    cJSON *choice = cJSON_Duplicate(types->child, true), *requirement = cJSON_CreateObject();
    cJSON_SetNumberValue(json_get(choice, "type_id"), 0);
    cJSON_DeleteItemFromObjectCaseSensitive(choice, SUITS_CONSTANT);
    cJSON_AddItemToObject(types, UNSUPPORTED_CHOICE, choice);
    cJSON_AddStringToObject(requirement, "that", "type_id");
    cJSON_AddStringToObject(requirement, "else", reason);
    cJSON_InsertItemInArray(json_get(file, "require"), 0, requirement);
}

/* The file knows the shipped type by its number. */
static void put_model(cJSON *file, const char *name, cJSON *constants)
{
    cJSON *params = json_get(file, "params"), *types = json_get(json_get(params, "type"), "choices"),
          *models = cJSON_CreateObject();
    g_autoptr(cJSON) type = cJSON_DetachItemFromObjectCaseSensitive(constants, "default_type"),
                     reason = cJSON_DetachItemFromObjectCaseSensitive(constants, "unsupported_type");
    const cJSON *shipped = json_get(types, type->valuestring);
    cJSON_AddNumberToObject(constants, "shipped", shipped ? json_number(shipped, "type_id") : 0);
    if (!shipped)
        refuse_by_default(file, types, reason->valuestring);
    cJSON_AddItemToObject(models, name, constants);
    cJSON_ReplaceItemInObjectCaseSensitive(json_get(params, "model"), "choices", models);
    cJSON_ReplaceItemInObjectCaseSensitive(file, "name", cJSON_CreateString(name));
}

cJSON *llm_with_model(const cJSON *config, const char *fallback_name, const struct asset_source *builtins,
                      struct error *err)
{
    struct asset builtin;
    if (!builtins->open(builtins->context, LLM_WORKLOAD, ASSET_WORKLOAD, 0, &builtin, err))
        return NULL;
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_null_terminated(1, g_free, true);
    g_autoptr(cJSON) file = json_parse((const char *)builtin.data, builtin.size, err);
    cJSON *constants = file ? model_constants(config, warnings, err) : NULL;
    if (!constants)
        return NULL;
    g_autofree char *name = name_of(config, fallback_name, constants);
    put_model(file, name, constants);
    if (warnings->len)
        json_add_strings(file, "warning", (char *const *)warnings->pdata);
    return g_steal_pointer(&file);
}
