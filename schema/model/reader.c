#include "schema/model/reader.h"

bool model_has_value(const cJSON *json)
{
    return json && !cJSON_IsNull(json) && !json_get(json, "__float__"); /* as transformers 5 writes those two */
}

bool model_is_true(const cJSON *json)
{
    if (!model_has_value(json))
        return false;
    if (cJSON_IsString(json))
        return *json->valuestring;
    return cJSON_IsNumber(json) ? json->valuedouble != 0 : cJSON_IsTrue(json) || json->child;
}

bool reader_has_trait(const struct model_reader *r, enum family_trait trait)
{
    return r->family->traits & trait;
}

bool reader_knows(const struct model_reader *r, const char *key)
{
    return json_get(r->defaults, key) != NULL;
}

struct field reader_field(const struct model_reader *r, const char *key)
{
    struct field field = field_member(r->text, key);
    if (!field.json || !reader_knows(r, key))
        field.json = json_get(r->defaults, key);
    return field;
}

void reader_refuse(struct model_reader *r, const struct field *field, const char *format, ...)
{
    g_autofree char *message = FORMAT_ARGUMENTS(format);
    if (!r->failed)
        field_error(field, r->err, "%s", message);
    r->failed = true;
}

void reader_warn(struct model_reader *r, const struct field *field, const char *format, ...)
{
    g_autofree char *message = FORMAT_ARGUMENTS(format);
    struct error located;
    field_error(field, &located, "%s", message);
    g_ptr_array_add(r->warnings, g_strdup(located.message));
}

int64_t reader_whole_number(struct model_reader *r, const struct field *field, int64_t least)
{
    const double number = cJSON_GetNumberValue(field->json);
    if (number >= (double)least && number <= INT32_MAX && number == (double)(int64_t)number)
        return (int64_t)number;
    reader_refuse(r, field, "expected a whole number from %d to %d", (int)least, INT32_MAX);
    return 1;
}

int64_t reader_size(struct model_reader *r, const char *key)
{
    const struct field field = reader_field(r, key);
    return reader_whole_number(r, &field, 1);
}

int64_t reader_optional(struct model_reader *r, const char *key, int64_t least, int64_t if_null)
{
    const struct field field = reader_field(r, key);
    return model_has_value(field.json) ? reader_whole_number(r, &field, least) : if_null;
}

bool reader_flag(struct model_reader *r, const char *key)
{
    const struct field field = reader_field(r, key);
    if (model_has_value(field.json) && !cJSON_IsBool(field.json) && !cJSON_IsNumber(field.json))
        reader_refuse(r, &field, "expected true or false");
    return model_is_true(field.json);
}

int64_t reader_count_layers(struct model_reader *r, const struct field *list, const char *first, const char *second)
{
    const int64_t layers = reader_constant(r, "layers");
    int64_t count = 0;
    if (!cJSON_IsArray(list->json) || (int64_t)field_count(list) != layers)
        reader_refuse(r, list, "expected a list with an entry for each of the %d layers", (int)layers);
    FIELD_FOR_EACH (entry, list) {
        const char *kind = field_text(&entry) ?: "";
        count += g_str_equal(kind, second);
        if (!g_str_equal(kind, first) && !g_str_equal(kind, second))
            reader_refuse(r, &entry, "\"%.80s\" is not covered; only %s and %s are", kind, first, second);
    }
    return count;
}

int64_t reader_put(struct model_reader *r, const char *name, int64_t value)
{
    cJSON_AddNumberToObject(r->constants, name, (double)value);
    return value;
}

int64_t reader_constant(const struct model_reader *r, const char *name)
{
    return (int64_t)json_number(r->constants, name);
}
