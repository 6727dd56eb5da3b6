/* Walks JSON. A path is put together only when an error needs it. */
#include "schema/field.h"

struct field field_member(const struct field *object, const char *key)
{
    return (struct field){.json = json_get(object->json, key), .parent = object, .key = key};
}

static struct field child_at(const struct field *parent, const cJSON *json, size_t index)
{
    return (struct field){json, parent, json && cJSON_IsObject(parent->json) ? json->string : NULL, index};
}

struct field field_first(const struct field *parent)
{
    return child_at(parent, parent->json ? parent->json->child : NULL, 0);
}

struct field field_next(const struct field *field)
{
    return child_at(field->parent, field->json->next, field->index + 1);
}

size_t field_count(const struct field *parent)
{
    return (size_t)cJSON_GetArraySize(parent->json);
}

const char *field_text(const struct field *field)
{
    return cJSON_GetStringValue(field->json);
}

static void append_path(GString *path, const struct field *field)
{
    if (!field->parent)
        return;
    append_path(path, field->parent);
    if (field->key)
        g_string_append_printf(path, "%s%.128s", path->len ? "." : "", field->key);
    else
        g_string_append_printf(path, "[%zu]", field->index);
}

bool field_blame(const struct field *field, struct error *err)
{
    g_autoptr(GString) path = g_string_new(NULL);
    append_path(path, field);
    if (path->len)
        error_prefix(err, "%s", path->str);
    return false;
}

bool field_error(const struct field *field, struct error *err, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *cause = g_strdup_vprintf(format, args);
    va_end(args);
    error_set(err, ERR_INVALID, "%s", cause);
    return field_blame(field, err);
}
