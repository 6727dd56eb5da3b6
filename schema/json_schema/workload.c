/* The schema of a workload file: its shape, translated. Each keyword applies to one kind of value, as each part of a
 * shape does, so they stand side by side. */
#include "base/shape.h"
#include "schema/json_schema/parts.h"

static cJSON *translate(const struct shape *shape);

static cJSON *array_in(cJSON *schema, const char *keyword)
{
    cJSON *array = json_get(schema, keyword);
    return array ? array : cJSON_AddArrayToObject(schema, keyword);
}

static void add_type(cJSON *schema, bool allowed, const char *type)
{
    if (allowed)
        cJSON_AddItemToArray(array_in(schema, "type"), cJSON_CreateString(type));
}

static void require(cJSON *schema, const char *key)
{
    cJSON_AddItemToArray(array_in(schema, "required"), cJSON_CreateString(key));
}

/* Alternatives would all match a value that is no object, so they go under a condition. */
static cJSON *if_object(cJSON *schema)
{
    if (!json_get(schema, "if")) {
        cJSON_AddItemToObject(schema, "if", schema_literal("{'type': 'object'}"));
        cJSON_AddObjectToObject(schema, "then");
    }
    return json_get(schema, "then");
}

static void add_presence(cJSON *schema, const struct member *member)
{
    if (member->presence == PRESENCE_ONE_OF) {
        require(json_append_object(array_in(if_object(schema), "oneOf")), member->key);
    } else if (member->unless) {
        cJSON *either = array_in(json_append_object(array_in(schema, "allOf")), "anyOf");
        require(json_append_object(either), member->key);
        require(json_append_object(either), member->unless);
    } else if (member->presence == PRESENCE_REQUIRED) {
        require(schema, member->key);
    }
}

static void add_members(cJSON *schema, const struct shape *shape)
{
    g_autofree struct member *members = shape_members(shape);
    cJSON *properties = cJSON_AddObjectToObject(schema, "properties");
    for (const struct member *member = members; member->key; member++) {
        cJSON_AddItemToObject(properties, member->key, translate(member->shape));
        add_presence(schema, member);
    }
    if (!shape->map)
        cJSON_AddFalseToObject(schema, "additionalProperties");
}

static void add_limit(cJSON *schema, const char *keyword, size_t limit)
{
    if (limit)
        cJSON_AddNumberToObject(schema, keyword, (double)limit);
}

static cJSON *translate(const struct shape *shape)
{
    cJSON *schema = cJSON_CreateObject();
    add_type(schema, shape->members || shape->map, "object");
    add_type(schema, shape->list, "array");
    add_type(schema, shape->text, "string");
    add_type(schema, shape->number, "number");
    add_type(schema, shape->flag, "boolean");
    add_limit(schema, "minLength", shape->nonempty);
    add_limit(schema, "maxLength", shape->bytes_max);
    if (shape->members)
        add_members(schema, shape);
    if (shape->map) {
        cJSON_AddItemToObject(schema, "additionalProperties", translate(shape->map));
        add_limit(schema, "minProperties", shape->min);
        add_limit(schema, "maxProperties", shape->max);
    }
    if (shape->list) {
        cJSON_AddItemToObject(schema, "items", translate(shape->list));
        add_limit(schema, "minItems", shape->min);
        add_limit(schema, "maxItems", shape->max);
    }
    return schema;
}

cJSON *schema_workload_file(G_GNUC_UNUSED cJSON *defs)
{
    cJSON *schema = translate(&workload_shape);
    cJSON_AddItemToArray(
        array_in(schema, "allOf"),
        schema_literal(
            "{'if': {'required': ['launches'], 'properties': {'launches': {'contains': {'required': ['kernel']}}}},"
            " 'then': {'anyOf': [{'required': ['code']}, {'required': ['variants']}]}}"));
    return schema;
}
