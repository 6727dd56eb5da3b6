/* A workload is its file's JSON, checked. This file makes one and answers questions about it. */
#include "schema/workload.h"

#include "schema/model/model.h"
#include "schema/workload/steps.h"

struct workload {
    cJSON *json;  /* always has a "name" */
    cJSON *model; /* the config.json that it stands for, or NULL */
};

struct workload *workload_read(const cJSON *json, const char *fallback_name, struct error *err)
{
    if (!workload_check(json, err))
        return NULL;
    struct workload *workload = g_new0(struct workload, 1);
    workload->json = cJSON_Duplicate(json, true);
    if (!json_get(json, "name")) {
        g_autofree char *name = g_utf8_make_valid(fallback_name ? fallback_name : "workload", -1);
        cJSON_AddStringToObject(workload->json, "name", name);
    }
    return workload;
}

struct workload *workload_parse(const char *text, size_t size, const char *fallback_name, struct error *err)
{
    g_autoptr(cJSON) json = json_parse(text, size, err);
    return json ? workload_read(json, fallback_name, err) : NULL;
}

struct workload *workload_open(const cJSON *json, const char *fallback_name, const struct asset_source *builtins,
                               struct error *err)
{
    if (!model_is_config(json))
        return workload_read(json, fallback_name, err);
    g_autoptr(cJSON) file = llm_with_model(json, fallback_name, builtins, err);
    struct workload *workload = file ? workload_read(file, NULL, err) : NULL;
    if (workload) {
        workload->model = cJSON_Duplicate(json, true);
        cJSON_DeleteItemFromObjectCaseSensitive(workload->model, "name");
        cJSON_AddStringToObject(workload->model, "name", workload_name(workload));
    }
    return workload;
}

void workload_free(struct workload *workload)
{
    if (workload) {
        cJSON_Delete(workload->json);
        cJSON_Delete(workload->model);
    }
    g_free(workload);
}

const cJSON *workload_source(const struct workload *workload)
{
    return workload->model ?: workload->json;
}

const cJSON *workload_json(const struct workload *workload)
{
    return workload->json;
}

const char *workload_name(const struct workload *workload)
{
    return json_get(workload->json, "name")->valuestring;
}

bool workload_has_param(const struct workload *workload, const char *name)
{
    const cJSON *variants = json_get(workload->json, "variants");
    for (const cJSON *variant = variants ? variants->child : NULL; variant; variant = variant->next)
        if (g_str_equal(name, VARIANT_PARAM) || json_get(json_get(variant, "params"), name))
            return true;
    return json_get(json_get(workload->json, "params"), name) != NULL;
}

/* Sets "choices" to a plain list, whose first entry is the default unless there is one or it has a condition. */
static void describe_choices(cJSON *json, const struct field *choices)
{
    cJSON *list = cJSON_CreateArray();
    FIELD_FOR_EACH (choice, choices)
        cJSON_AddItemToArray(list, choice.key ? cJSON_CreateString(choice.key) : cJSON_Duplicate(choice.json, false));
    if (!json_get(json, "default"))
        cJSON_AddItemToObject(json, "default",
                              json_get(choices->json->child, SUITS_CONSTANT)
                                  ? cJSON_CreateString("the first that suits")
                                  : cJSON_Duplicate(list->child, false));
    cJSON_DeleteItemFromObjectCaseSensitive(json, "choices");
    cJSON_AddItemToObject(json, "choices", list);
}

static cJSON *describe_declaration(const struct field *declaration)
{
    const bool plain = !cJSON_IsObject(declaration->json);
    cJSON *json = plain ? cJSON_CreateObject() : cJSON_Duplicate(declaration->json, true);
    if (plain)
        cJSON_AddItemToObject(json, "default", cJSON_Duplicate(declaration->json, false));
    const struct field choices = field_member(declaration, "choices");
    if (choices.json)
        describe_choices(json, &choices);
    return json;
}

/* Adds the parameters of the file or a variant that are not there yet. */
static void describe_declarations(cJSON *params, const struct field *owner)
{
    const struct field declarations = field_member(owner, "params");
    FIELD_FOR_EACH (declaration, &declarations)
        if (!json_get(params, declaration.key))
            cJSON_AddItemToObject(params, declaration.key, describe_declaration(&declaration));
}

cJSON *workload_describe(const struct workload *workload)
{
    const struct field root = {.json = workload->json}, description = field_member(&root, "description"),
                       variants = field_member(&root, "variants"), first_variant = field_first(&variants);
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "name", workload_name(workload));
    cJSON_AddStringToObject(json, "description", description.json ? field_text(&description) : "");
    cJSON *params = cJSON_AddObjectToObject(json, "params");
    if (variants.json)
        describe_choices(cJSON_AddObjectToObject(params, VARIANT_PARAM), &variants);
    describe_declarations(params, &root);
    describe_declarations(params, &first_variant);
    cJSON_AddItemToObject(json, "objectives", cJSON_Duplicate(json_get(workload->json, "objectives"), true));
    const cJSON *metrics = json_get(workload->json, "metrics");
    cJSON_AddItemToObject(json, "metrics", metrics ? cJSON_Duplicate(metrics, true) : cJSON_CreateObject());
    return json;
}
