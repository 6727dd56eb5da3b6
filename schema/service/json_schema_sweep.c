/* The schema of a sweep file. The keys and choices are the reader's own lists, and `values` says what each key holds.
 */
#include "schema/service/json_schema_parts.h"
#include "schema/service/sweep.h"
#include "schema/service/sweep_aims.h"

#define VALUE "{'type': ['number', 'string', 'boolean']}"
#define NUMBER "{'type': ['number', 'string']}"
#define TEXT "{'type': 'string'}"
#define WHOLE(least) "{'type': ['integer', 'string'], 'minimum': " #least "}"
#define REF(name) "{'$ref': '#/$defs/" name "'}"

/* A key has one meaning in all of the file's objects. */
static const struct {
    const char *key, *schema;
} values[] = {
    {"name", TEXT},
    {"gpu", "{'if': {'type': 'string'}, 'then': " REF("preset") ", 'else': " REF("gpu") "}"},
    {"set", REF("set")},
    {"workloads", "{'type': 'array', 'minItems': 1, 'items': {'if': " TEXT ", 'else': " REF("workload") "}}"},
    {"workload", TEXT},
    {"label", TEXT},
    {"params", "{'type': 'object', 'additionalProperties': " VALUE "}"},
    {"weight", "{'type': ['number', 'string'], 'minimum': 0}"},
    {"space", REF("space")},
    {"min", NUMBER},
    {"max", NUMBER},
    {"step", "{'type': ['number', 'string'], 'exclusiveMinimum': 0}"},
    {"factor", "{'type': ['number', 'string'], 'exclusiveMinimum': 1}"},
    {"together", "{'type': 'array', 'items': {'type': 'array', 'items': " TEXT "}}"},
    {"solve", "{'type': 'object', 'additionalProperties': " TEXT "}"},
    {"constraints", "{'type': 'array', 'items': " TEXT "}"},
    {"objectives", "{'type': 'object', 'additionalProperties': " REF("direction") "}"},
    {"sampler", REF("sampler")},
    {"budget", WHOLE(1)},
    {"batch", WHOLE(1)},
    {"seed", WHOLE(0)},
    {"refine", "{'if': " TEXT ", 'then': " REF("front") ", 'else': " REF("refine") "}"},
    {"top", WHOLE(1)},
    {"baseline", "{'type': 'boolean'}"},
    {"mode", REF("mode")},
    {"priority", "{'type': ['integer', 'string']}"},
    {"cpu_hours_max", NUMBER},
};

/* A key that has no row may hold anything. */
static cJSON *value_schema(const char *key)
{
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
        if (g_str_equal(values[i].key, key))
            return schema_literal(values[i].schema);
    return cJSON_CreateTrue();
}

static cJSON *object_schema(const char *const *keys, const char *required)
{
    cJSON *properties, *schema = schema_object(&properties);
    for (; *keys; keys++)
        cJSON_AddItemToObject(properties, *keys, value_schema(*keys));
    cJSON_AddItemToObject(schema, "required", schema_literal(required));
    return schema;
}

static cJSON *axis_schema(cJSON *value, bool may_be_range)
{
    cJSON *schema =
        schema_literal(may_be_range ? "{'type': ['array', 'object'], 'minItems': 1, 'if': {'type': 'object'}, "
                                      "'then': " REF("range") "}"
                                    : "{'type': 'array', 'minItems': 1}");
    cJSON_AddItemToObject(schema, "items", value);
    return schema;
}

static cJSON *config_axis_schema(const struct param_def *def)
{
    return axis_schema(schema_param_value(def), def->kind != KIND_CHOICE);
}

static cJSON *space_schema(cJSON *defs)
{
    cJSON *schema = schema_config_keys(defs, "axis.", config_axis_schema);
    cJSON_AddItemToObject(json_get(schema, "properties"), AXIS_GPU_NAME, axis_schema(schema_preset_name(), false));
    cJSON_AddItemToObject(cJSON_AddObjectToObject(schema, "patternProperties"), "^param\\.",
                          axis_schema(schema_literal(VALUE), true));
    return schema;
}

static cJSON *range_schema(void)
{
    cJSON *schema = object_schema(sweep_range_keys, "['min', 'max']");
    cJSON_AddItemToObject(schema, "oneOf", schema_literal("[{'required': ['step']}, {'required': ['factor']}]"));
    return schema;
}

cJSON *schema_sweep_file(cJSON *defs)
{
    const char *const modes[] = {mode_name(MODE_EXACT), mode_name(MODE_FAST), NULL};
    cJSON_AddItemToObject(defs, "gpu", schema_gpu_file(defs));
    cJSON_AddItemToObject(defs, "preset", schema_preset_name());
    cJSON_AddItemToObject(defs, "workload", object_schema(sweep_workload_keys, "['workload']"));
    cJSON_AddItemToObject(defs, "space", space_schema(defs));
    cJSON_AddItemToObject(defs, "range", range_schema());
    cJSON_AddItemToObject(defs, "direction", schema_choice(sweep_directions));
    cJSON_AddItemToObject(defs, "sampler", schema_choice(sweep_samplers));
    cJSON_AddItemToObject(defs, "front", schema_choice((const char *const[]){"pareto", NULL}));
    cJSON_AddItemToObject(defs, "refine", object_schema(sweep_refine_keys, "['top']"));
    cJSON_AddItemToObject(defs, "mode", schema_choice(modes));
    return object_schema(sweep_keys, "['workloads', 'space']");
}
