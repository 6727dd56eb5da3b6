/* Gives each parameter its value: the user's, else the variant's, else the file's default. */
#include "base/suggest.h"
#include "schema/workload/steps.h"

#include <math.h>

/* One parameter while it is resolved. */
struct param {
    const struct field *declaration;
    struct value value;
    bool given;     /* by the user, who meant a number rather than an expression if it is neither */
    bool has_value; /* only a parameter with choices may lack one, and takes the first that suits */
};

static struct field param_default(const struct field *declaration)
{
    return cJSON_IsObject(declaration->json) ? field_member(declaration, "default") : *declaration;
}

const char *choice_name(const struct field *choice, char number[JSON_NUMBER_MAX])
{
    if (choice->key)
        return choice->key;
    return field_text(choice) ? field_text(choice) : json_format_number(choice->json->valuedouble, number);
}

const char *value_text(struct value value, char number[JSON_NUMBER_MAX])
{
    return value.text ? value.text : json_format_number(value.number, number);
}

/* A wrong value is blamed on the parameter, even where a variant declares it. */
static bool blame(struct resolver *r, const char *name)
{
    return error_prefix(r->err, "params.%s", name);
}

static bool define(struct resolver *r, struct settings *list, const struct field *field, struct value value)
{
    if (settings_find(&r->plan->params, field->key) || settings_find(&r->plan->constants, field->key))
        return field_error(field, r->err, "a parameter or constant already has this name");
    settings_add(list, field->key, value);
    return true;
}

bool resolve_constant(struct resolver *r, const struct field *field, struct value value)
{
    return define(r, &r->plan->constants, field, value);
}

static bool is_size(const struct field *declaration)
{
    return g_strcmp0(cJSON_GetStringValue(json_get(declaration->json, "unit")), "bytes") == 0;
}

bool choice_named(const struct field *choices, const char *name, struct field *chosen)
{
    FIELD_FOR_EACH (choice, choices) {
        char number[JSON_NUMBER_MAX];
        if (g_ascii_strcasecmp(name, choice_name(&choice, number)) == 0) {
            *chosen = choice;
            return true;
        }
    }
    return false;
}

static bool refuse_choice(const struct field *choices, const char *name, struct error *err)
{
    g_auto(GStrv) names = g_new0(char *, field_count(choices) + 1);
    char number[JSON_NUMBER_MAX];
    FIELD_FOR_EACH (choice, choices)
        names[choice.index] = g_strdup(choice_name(&choice, number));
    return suggest_list(err, "choice", name, (const char *const *)names);
}

static bool is_available(const struct resolver *r, const struct field *choice)
{
    const struct field archs = field_member(choice, ARCH_CONSTANT);
    struct field found;
    return !archs.json || choice_named(&archs, arch_name(r->scope.config->arch), &found);
}

/* Where none suits, the first stands. */
static bool choose_default(struct resolver *r, const struct field *choices, struct field *chosen)
{
    *chosen = field_first(choices);
    FIELD_FOR_EACH (choice, choices) {
        const struct field condition = field_member(&choice, SUITS_CONSTANT);
        double suits = 1;
        if (!scope_number(&r->scope, &condition, &suits, r->err))
            return false;
        if (suits != 0 && is_available(r, &choice)) {
            *chosen = choice;
            break;
        }
    }
    return true;
}

/* A choice that is a number may also be given by another spelling or an expression. */
static bool choose(struct resolver *r, const struct param *param, const struct field *choices, struct field *chosen)
{
    if (!param->has_value)
        return choose_default(r, choices, chosen);
    char text[JSON_NUMBER_MAX], computed[JSON_NUMBER_MAX];
    const char *name = value_text(param->value, text);
    double number;
    return choice_named(choices, name, chosen) ||
           (scope_evaluate(&r->scope, param->value, is_size(param->declaration), &number, r->err) &&
            choice_named(choices, json_format_number(number, computed), chosen)) ||
           refuse_choice(choices, name, r->err) || blame(r, param->declaration->key);
}

struct value text_or_number(const char *text)
{
    char canonical[JSON_NUMBER_MAX];
    const double number = g_ascii_strtod(text, NULL);
    const bool numeric = isfinite(number) && g_str_equal(text, json_format_number(number, canonical));
    return numeric ? (struct value){.number = number} : (struct value){.text = (char *)text};
}

static bool define_choice(struct resolver *r, const struct field *declaration, const struct field *chosen)
{
    char number[JSON_NUMBER_MAX];
    return define(r, &r->plan->params, declaration, text_or_number(choice_name(chosen, number)));
}

static bool refuse_arch(struct resolver *r, const struct field *declaration, const struct field *choice)
{
    const struct config *config = r->scope.config;
    g_autoptr(GString) others = g_string_new(NULL);
    FIELD_FOR_EACH (other, choice->parent)
        if (is_available(r, &other))
            g_string_append_printf(others, "%s%s", others->len ? ", " : ", which has ", other.key);
    error_set(r->err, ERR_INVALID, "%s is not available on %s (%s)%s", choice->key, config->gpu,
              arch_name(config->arch), others->str);
    return blame(r, declaration->key);
}

static bool resolve_choice(struct resolver *r, const struct param *param)
{
    const struct field choices = field_member(param->declaration, "choices");
    struct field chosen;
    if (!choose(r, param, &choices, &chosen) || !define_choice(r, param->declaration, &chosen))
        return false;
    if (!is_available(r, &chosen))
        return refuse_arch(r, param->declaration, &chosen);
    FIELD_FOR_EACH (constant, &chosen) {
        if (g_str_equal(constant.key, ARCH_CONSTANT) || g_str_equal(constant.key, SUITS_CONSTANT))
            continue;
        struct value value;
        if (!json_read_value(constant.json, &value, r->err) || !resolve_constant(r, &constant, value))
            return false;
    }
    return true;
}

static bool resolve_mfma(struct resolver *r, const struct param *param)
{
    const struct config *config = r->scope.config;
    char text[JSON_NUMBER_MAX];
    enum mfma_id id;
    if (!config_find_mfma(config, value_text(param->value, text), &id, r->err))
        return blame(r, param->declaration->key);
    const struct value spelling = {.text = (char *)mfma_defs[id].on[config->arch].name};
    return define(r, &r->plan->params, param->declaration, spelling);
}

/* Whether "2 * n" is text or a number shows only where it is used, so a constant of the same name holds the number. */
static bool resolve_text(struct resolver *r, const struct param *param)
{
    char text[JSON_NUMBER_MAX];
    const struct value value = text_or_number(value_text(param->value, text));
    double number;
    const bool numeric = value.text && scope_evaluate(&r->scope, value, false, &number, r->err);
    if (!define(r, &r->plan->params, param->declaration, value))
        return false;
    if (numeric)
        settings_add(&r->plan->constants, param->declaration->key, (struct value){.number = number});
    return true;
}

static bool read_bound(struct resolver *r, const struct field *declaration, const char *key, double *bound)
{
    const struct field field = field_member(declaration, key);
    struct value value;
    return !field.json ||
           (json_read_value(field.json, &value, r->err) &&
            scope_evaluate(&r->scope, value, is_size(declaration), bound, r->err)) ||
           field_blame(&field, r->err);
}

static bool resolve_number(struct resolver *r, const struct param *param)
{
    const struct field *declaration = param->declaration;
    const bool size = is_size(declaration), whole = size || cJSON_IsTrue(json_get(declaration->json, "integer"));
    double number, min = -INFINITY, max = INFINITY;
    if (!read_bound(r, declaration, "min", &min) || !read_bound(r, declaration, "max", &max))
        return false;
    if (!scope_evaluate(&r->scope, param->value, size, &number, r->err)) {
        if (param->given)
            (size ? value_size : value_number)(param->value, &number, r->err);
        else
            error_prefix(r->err, "the default \"%.200s\"", param->value.text);
        return blame(r, declaration->key);
    }
    if (!number_check_range(number, min, max, size, r->err) || (whole && !number_check_whole(number, r->err)))
        return blame(r, declaration->key);
    return define(r, &r->plan->params, declaration, (struct value){.number = number + 0.0}); /* never -0 */
}

static bool resolve_param(struct resolver *r, const struct field *declaration, const struct field *fallback,
                          const struct settings *given)
{
    const struct value *value = settings_find(given, declaration->key);
    struct param param = {declaration, .given = value != NULL, .has_value = value || fallback->json};
    if (value)
        param.value = *value;
    else if (fallback->json && !json_read_value(fallback->json, &param.value, r->err))
        return false;
    if (json_get(declaration->json, "choices"))
        return resolve_choice(r, &param);
    if (json_get(declaration->json, "type"))
        return resolve_mfma(r, &param);
    return field_text(declaration) ? resolve_text(r, &param) : resolve_number(r, &param);
}

static bool resolve_variant(struct resolver *r, const struct settings *given)
{
    const struct value *value = settings_find(given, VARIANT_PARAM);
    const struct field declaration = {.parent = &r->root, .key = VARIANT_PARAM};
    const struct param param = {&declaration, value ? *value : (struct value){0}, .has_value = value != NULL};
    return choose(r, &param, &r->variants, &r->variant) && define_choice(r, &declaration, &r->variant);
}

static bool check_given(struct resolver *r, const struct settings *given, const struct field *common,
                        const struct field *own)
{
    g_autoptr(GPtrArray) known = g_ptr_array_new_null_terminated(1, NULL, true);
    FIELD_FOR_EACH (declaration, common)
        g_ptr_array_add(known, (char *)declaration.key);
    FIELD_FOR_EACH (declaration, own)
        g_ptr_array_add(known, (char *)declaration.key);
    if (r->variants.json)
        g_ptr_array_add(known, VARIANT_PARAM);
    const char *const *names = (const char *const *)known->pdata;
    for (size_t i = 0; i < given->count; i++)
        if (!g_strv_contains(names, given->items[i].key))
            return suggest_nearest(r->err, "parameter", given->items[i].key, names) || error_prefix(r->err, "params");
    return true;
}

bool resolve_params(struct resolver *r, const struct settings *given)
{
    if (r->variants.json && !resolve_variant(r, given))
        return false;
    const struct field common = field_member(&r->root, "params"), own = field_member(&r->variant, "params");
    if (!check_given(r, given, &common, &own))
        return false;
    FIELD_FOR_EACH (declaration, &common) {
        /* A variant's plain value replaces the default alone; its object replaces the whole declaration. */
        const struct field override = field_member(&own, declaration.key);
        const struct field fallback = param_default(override.json ? &override : &declaration);
        if (!resolve_param(r, cJSON_IsObject(override.json) ? &override : &declaration, &fallback, given))
            return false;
    }
    FIELD_FOR_EACH (declaration, &own) {
        const struct field fallback = param_default(&declaration);
        if (!json_get(common.json, declaration.key) && !resolve_param(r, &declaration, &fallback, given))
            return false;
    }
    return true;
}
