/* Looks names up in the constants, the parameters, the metrics and the configuration, in that order. */
#include "schema/workload/scope.h"

#include "base/suggest.h"

#include <math.h>

enum { TEMPLATE_BYTES_MAX = 4096 };

/* The compute units that a workload gets, which in a compute partition are not all. */
#define CUS_NAME "chip.cus"

static void add_keys(GPtrArray *names, const struct settings *settings)
{
    for (size_t i = 0; settings && i < settings->count; i++)
        g_ptr_array_add(names, settings->items[i].key);
}

static bool refuse_name(const struct name_scope *scope, const char *name, struct error *err)
{
    g_auto(GStrv) keys = config_keys(scope->config->arch);
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(0, NULL, true);
    add_keys(names, &scope->plan->params);
    add_keys(names, &scope->plan->constants);
    add_keys(names, scope->metrics);
    for (char **key = keys; *key; key++)
        g_ptr_array_add(names, *key);
    return suggest_nearest(err, "name", name, (const char *const *)names->pdata);
}

static bool find(const struct name_scope *scope, const char *name, struct value *value, struct error *err)
{
    const struct settings *lists[] = {&scope->plan->constants, &scope->plan->params, scope->metrics};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        const struct value *found = lists[i] ? settings_find(lists[i], name) : NULL;
        if (found) {
            *value = *found;
            return true;
        }
    }
    *value = (struct value){.number = (double)(config_xcds(scope->config) * scope->config->chip_cus_per_xcd)};
    return g_str_equal(name, CUS_NAME) || config_get(scope->config, name, &value->number) ||
           refuse_name(scope, name, err);
}

bool scope_lookup(void *context, const char *name, const double *index, double *value, struct error *err)
{
    if (index)
        return error_set(err, ERR_INVALID, "%s[...]: only a metric can index, and only an output buffer", name);
    struct value found;
    if (!find(context, name, &found, err))
        return false;
    if (found.text)
        return error_set(err, ERR_INVALID, "%s is the text \"%.100s\", not a number", name, found.text);
    *value = found.number;
    return !isnan(*value) || error_set(err, ERR_INVALID, "%s has no value in this run", name);
}

bool scope_evaluate(const struct name_scope *scope, struct value value, bool is_size, double *number, struct error *err)
{
    if (!value.text)
        return value_number(value, number, err);
    return (is_size && value_size(value, number, err)) ||
           expr_evaluate(value.text, scope_lookup, (void *)scope, number, err);
}

static bool evaluate_field(const struct name_scope *scope, const struct field *field, bool is_size, double *number,
                           struct error *err)
{
    struct value value;
    return !field->json ||
           (json_read_value(field->json, &value, err) && scope_evaluate(scope, value, is_size, number, err)) ||
           field_blame(field, err);
}

bool scope_number(const struct name_scope *scope, const struct field *field, double *number, struct error *err)
{
    return evaluate_field(scope, field, false, number, err);
}

static bool evaluate_whole(const struct name_scope *scope, const struct field *field, bool is_size, uint64_t min,
                           uint64_t max, uint64_t *whole, struct error *err)
{
    double number = (double)*whole;
    if (!evaluate_field(scope, field, is_size, &number, err))
        return false;
    if (!number_check_whole(number, err) || !number_check_range(number, (double)min, (double)max, is_size, err)) {
        if (field_text(field))
            error_prefix(err, "\"%.200s\"", field_text(field));
        return field_blame(field, err);
    }
    *whole = (uint64_t)number;
    return true;
}

bool scope_count(const struct name_scope *scope, const struct field *field, uint64_t min, uint64_t max, uint64_t *count,
                 struct error *err)
{
    return !field->json || evaluate_whole(scope, field, false, min, max, count, err);
}

bool scope_size(const struct name_scope *scope, const struct field *field, uint64_t min, uint64_t max, uint64_t *bytes,
                struct error *err)
{
    return !field->json || evaluate_whole(scope, field, true, min, max, bytes, err);
}

bool scope_when(const struct name_scope *scope, const struct field *object, bool *holds, struct error *err)
{
    const struct field when = field_member(object, "when");
    double number = 1;
    const bool ok = scope_number(scope, &when, &number, err);
    *holds = number != 0;
    return ok;
}

static bool evaluate_element(const struct name_scope *scope, struct value value, enum scalar_type type, void *element,
                             struct error *err)
{
    if (value.text && scalar_is_literal(type, value.text))
        return scalar_parse(type, value.text, element, err);
    if (value.text && !(scalar_is_float(type) ? expr_evaluate : expr_evaluate_exact)(value.text, scope_lookup,
                                                                                     (void *)scope, &value.number, err))
        return false;
    return scalar_store_checked(type, value.number, element, err);
}

bool scope_element(const struct name_scope *scope, const struct field *field, enum scalar_type type, void *element,
                   struct error *err)
{
    struct value value;
    return (json_read_value(field->json, &value, err) && evaluate_element(scope, value, type, element, err)) ||
           field_blame(field, err);
}

static bool append_value(const struct name_scope *scope, const char *name, GString *out, struct error *err)
{
    /* A text parameter may also have a number, among the constants. A template wants the text. */
    const struct value *param = settings_find(&scope->plan->params, name);
    struct value value = param ? *param : (struct value){0};
    if (!param && !find(scope, name, &value, err))
        return false;
    char number[JSON_NUMBER_MAX];
    g_string_append(out, value.text ? value.text : json_format_number(value.number, number));
    return true;
}

static bool expand(const struct name_scope *scope, const char *text, GString *out, struct error *err)
{
    for (const char *open; (open = strchr(text, '{')) && out->len <= TEMPLATE_BYTES_MAX;) {
        const char *close = strchr(open, '}');
        if (!close)
            return error_set(err, ERR_INVALID, "\"%.100s\" lacks its \"}\"", open);
        g_string_append_len(out, text, open - text);
        g_autofree char *name = g_strndup(open + 1, (size_t)(close - open - 1));
        if (!append_value(scope, name, out, err))
            return false;
        text = close + 1;
    }
    g_string_append(out, text);
    return out->len <= TEMPLATE_BYTES_MAX ||
           error_set(err, ERR_INVALID, "the text is longer than %d bytes", TEMPLATE_BYTES_MAX);
}

char *scope_template(const struct name_scope *scope, const struct field *field, struct error *err)
{
    GString *out = g_string_new(NULL);
    const bool ok = expand(scope, field_text(field), out, err) || field_blame(field, err);
    return g_string_free(out, !ok);
}

bool scope_choice(const struct name_scope *scope, const struct field *field, const char *const *choices, int *index,
                  struct error *err)
{
    g_autofree char *text = scope_template(scope, field, err);
    return text && (choice_find("choice", text, choices, index, err) || field_blame(field, err));
}
