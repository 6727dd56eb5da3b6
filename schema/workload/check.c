/* The shape of a workload file: which keys each object has, and what each holds. The file's root is at the bottom. */
#include "schema/suggest.h"
#include "schema/workload/steps.h"

enum { NAME_BYTES_MAX = 128, TEXT_BYTES_MAX = 4096, NAMES_MAX = 256, CONSTANTS_MAX = 32, VARIANTS_MAX = 1024 };

typedef bool checker(const struct field *field, struct error *err);

/* Tables of these end in a row of zeros. */
struct member {
    const char *key;
    checker *check;
    bool required;
};

static bool check_members(const struct field *field, const struct member *members, struct error *err)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new_null_terminated(1, NULL, true);
    for (const struct member *member = members; member->key; member++)
        g_ptr_array_add(keys, (char *)member->key);
    if (!field_check_keys(field, (const char *const *)keys->pdata, err))
        return false;
    for (const struct member *member = members; member->key; member++) {
        const struct field child = field_member(field, member->key);
        if (member->required && !field_require(field, member->key, err))
            return false;
        if (child.json && !member->check(&child, err))
            return false;
    }
    return true;
}

static bool check_items(const struct field *field, size_t min, size_t max, checker *check, struct error *err)
{
    const size_t count = field_count(field);
    if (count < min || count > max)
        return field_error(field, err, "has %zu entries, but must have %zu to %zu", count, min, max);
    FIELD_FOR_EACH (item, field) {
        if (item.key && (!*item.key || strlen(item.key) > NAME_BYTES_MAX))
            return field_error(field, err, "a name must have 1 to %d bytes", NAME_BYTES_MAX);
        if (!check(&item, err))
            return false;
    }
    return true;
}

static bool check_list(const struct field *field, size_t min, size_t max, checker *check, struct error *err)
{
    return cJSON_IsArray(field->json) ? check_items(field, min, max, check, err)
                                      : field_error(field, err, "expected a list");
}

static bool check_map(const struct field *field, size_t min, size_t max, checker *check, struct error *err)
{
    return cJSON_IsObject(field->json) ? check_items(field, min, max, check, err)
                                       : field_error(field, err, "expected a JSON object");
}

/* Checks that the object has exactly one of the first `count` members. */
static bool check_one_of(const struct field *field, const struct member *members, size_t count, struct error *err)
{
    if (!check_members(field, members, err))
        return false;
    g_autoptr(GString) keys = g_string_new(NULL);
    size_t present = 0;
    for (size_t i = 0; i < count; i++) {
        present += json_get(field->json, members[i].key) != NULL;
        g_string_append_printf(keys, "%s\"%s\"", i ? ", " : "", members[i].key);
    }
    return present == 1 || field_error(field, err, "needs exactly one of %s", keys->str);
}

static bool check_text(const struct field *field, struct error *err)
{
    if (!field_text(field))
        return field_error(field, err, "expected a string");
    return strlen(field_text(field)) <= TEXT_BYTES_MAX ||
           field_error(field, err, "is longer than %d bytes", TEXT_BYTES_MAX);
}

static bool check_word(const struct field *field, struct error *err)
{
    return check_text(field, err) && (*field_text(field) || field_error(field, err, "is empty"));
}

static bool check_name(const struct field *field, struct error *err)
{
    return check_word(field, err) && (strlen(field_text(field)) <= NAME_BYTES_MAX ||
                                      field_error(field, err, "is longer than %d bytes", NAME_BYTES_MAX));
}

static bool check_flag(const struct field *field, struct error *err)
{
    return cJSON_IsBool(field->json) || field_error(field, err, "expected true or false");
}

static bool check_value(const struct field *field, struct error *err)
{
    struct value value;
    if (!json_read_value(field->json, &value, err))
        return field_blame(field, err);
    return !value.text || check_text(field, err);
}

static bool check_expression(const struct field *field, struct error *err)
{
    if (field_text(field))
        return expr_check(field_text(field), NULL, NULL, err) || field_blame(field, err);
    return cJSON_IsNumber(field->json) || cJSON_IsBool(field->json) ||
           field_error(field, err, "expected a number or an expression");
}

static bool check_size(const struct field *field, struct error *err)
{
    double bytes;
    const struct value value = {.text = cJSON_GetStringValue(field->json)};
    return (value.text && value_size(value, &bytes, err)) || check_expression(field, err);
}

static bool check_identifier(const struct field *field, struct error *err)
{
    return expr_is_identifier(field->key) ||
           field_error(field, err, "a name is a letter or '_', then letters, digits and '_'");
}

static bool check_definition(const struct field *field, struct error *err)
{
    return check_identifier(field, err) && check_expression(field, err);
}

static bool check_definitions(const struct field *field, struct error *err)
{
    return check_map(field, 0, NAMES_MAX, check_definition, err);
}

/* Architectures that the simulator lacks are allowed, so that one file can serve other tools and versions. */
static bool check_arch(const struct field *field, const char *name, struct error *err)
{
    return g_ascii_strncasecmp(name, "gfx", 3) == 0 ||
           field_error(field, err, "expected an architecture such as %s", arch_name(ARCH_COUNT - 1));
}

static bool check_arch_item(const struct field *field, struct error *err)
{
    return check_text(field, err) && check_arch(field, field_text(field), err);
}

static bool check_arch_code(const struct field *field, struct error *err)
{
    return check_arch(field, field->key, err) && check_word(field, err);
}

/* Choices ignore letter case, so two that differ only in case could not be told apart. */
static bool check_distinct(const struct field *choices, struct error *err)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    FIELD_FOR_EACH (choice, choices) {
        char number[JSON_NUMBER_MAX];
        const char *name = choice_name(&choice, number);
        if (!g_hash_table_add(seen, g_ascii_strdown(name, -1)))
            return field_error(choices, err, "\"%s\" appears twice; letter case does not count", name);
    }
    return true;
}

static bool check_code(const struct field *field, struct error *err)
{
    if (cJSON_IsObject(field->json))
        return check_items(field, 0, NAMES_MAX, check_arch_code, err) && check_distinct(field, err);
    return field_text(field) ? check_word(field, err)
                             : field_error(field, err, "expected a file, or a map from architecture to file");
}

static bool check_constant(const struct field *field, struct error *err)
{
    if (g_str_equal(field->key, ARCH_CONSTANT))
        return check_list(field, 1, NAMES_MAX, check_arch_item, err);
    if (g_str_equal(field->key, SUITS_CONSTANT))
        return check_expression(field, err);
    return check_identifier(field, err) && check_value(field, err);
}

static bool check_choice(const struct field *field, struct error *err)
{
    if (field->key)
        return check_map(field, 0, CONSTANTS_MAX, check_constant, err);
    return cJSON_IsNumber(field->json) || check_name(field, err);
}

static bool check_choices(const struct field *field, struct error *err)
{
    return (cJSON_IsObject(field->json) ? check_map : check_list)(field, 1, NAMES_MAX, check_choice, err) &&
           check_distinct(field, err);
}

static bool check_param_type(const struct field *field, struct error *err)
{
    int index;
    return check_text(field, err) &&
           (choice_find("parameter type", field_text(field), (const char *const[]){"mfma", NULL}, &index, err) ||
            field_blame(field, err));
}

static bool check_param(const struct field *field, struct error *err)
{
    static const struct member members[] = {
        {"default", check_value, false},   {"min", check_size, false},  {"max", check_size, false},
        {"integer", check_flag, false},    {"unit", check_text, false}, {"choices", check_choices, false},
        {"type", check_param_type, false}, {"help", check_text, false}, {0},
    };
    if (!check_identifier(field, err))
        return false;
    if (!cJSON_IsObject(field->json))
        return check_value(field, err);
    if (!check_members(field, members, err))
        return false;
    const cJSON *json = field->json;
    const bool ranged = json_get(json, "min") || json_get(json, "max"), listed = json_get(json, "choices") != NULL;
    if (ranged + listed + (json_get(json, "type") != NULL) > 1)
        return field_error(field, err, "may have a range, \"choices\" or a \"type\", but only one of them");
    return listed || json_get(json, "default") || field_error(field, err, "\"default\" is missing");
}

static bool check_params(const struct field *field, struct error *err)
{
    return check_map(field, 0, NAMES_MAX, check_param, err);
}

static bool check_variant(const struct field *field, struct error *err)
{
    static const struct member members[] = {
        {"code", check_code, false}, {"params", check_params, false}, {"description", check_text, false}, {0}};
    const cJSON *root = field->parent->parent->json;
    if (!check_members(field, members, err))
        return false;
    if (json_get(json_get(field->json, "params"), VARIANT_PARAM) || json_get(json_get(root, "params"), VARIANT_PARAM))
        return field_error(field->parent, err, "the parameter \"%s\" picks one, and cannot be declared", VARIANT_PARAM);
    return json_get(field->json, "code") || json_get(root, "code") || field_error(field, err, "\"code\" is missing");
}

static bool check_variants(const struct field *field, struct error *err)
{
    return check_map(field, 1, VARIANTS_MAX, check_variant, err) && check_distinct(field, err);
}

static bool check_requirement(const struct field *field, struct error *err)
{
    static const struct member members[] = {{"that", check_expression, true}, {"else", check_word, true}, {0}};
    return check_members(field, members, err);
}

static bool check_requirements(const struct field *field, struct error *err)
{
    return check_list(field, 0, NAMES_MAX, check_requirement, err);
}

static bool check_init(const struct field *field, struct error *err)
{
    static const struct member members[] = {
        {"fill", check_expression, false}, {"file", check_word, false}, {"cycle", check_size, false}, {0}};
    if (cJSON_IsObject(field->json))
        return check_one_of(field, members, 3, err);
    return field_text(field) ||
           field_error(field, err, "expected \"zero\", \"random\", \"iota\", or an object such as {\"fill\": 1}");
}

static bool check_expect(const struct field *field, struct error *err)
{
    static const struct member members[] = {
        {"fill", check_expression, false},
        {"file", check_word, false},
        {"reference", check_word, false},
        {"rtol", check_expression, false},
        {"atol", check_expression, false},
        {"when", check_expression, false},
        {0},
    };
    return check_one_of(field, members, 3, err);
}

static bool check_buffer(const struct field *field, struct error *err)
{
    static const struct member members[] = {
        {"type", check_word, true},    {"count", check_expression, true}, {"init", check_init, false},
        {"output", check_flag, false}, {"expect", check_expect, false},   {0},
    };
    return check_members(field, members, err);
}

static bool check_buffers(const struct field *field, struct error *err)
{
    return check_map(field, 0, PLAN_BUFFERS_MAX, check_buffer, err);
}

static bool check_arg(const struct field *field, struct error *err)
{
    if (field_text(field))
        return true;
    if (!cJSON_IsObject(field->json))
        return field_error(field, err, "expected a buffer's name, or a typed value such as {\"i32\": 1}");
    struct member members[TYPE_COUNT + 3] = {{"buffer", check_word, false}};
    for (enum scalar_type type = 0; type < TYPE_COUNT; type++)
        members[type + 1] = (struct member){scalar_name(type), check_expression, false};
    members[TYPE_COUNT + 1] = (struct member){"offset", check_expression, false};
    return check_one_of(field, members, TYPE_COUNT + 1, err);
}

static bool check_args(const struct field *field, struct error *err)
{
    return check_list(field, 0, PLAN_ARGS_MAX, check_arg, err);
}

static bool check_dimensions(const struct field *field, struct error *err)
{
    return check_list(field, 1, 3, check_expression, err);
}

static bool check_launch(const struct field *field, struct error *err)
{
    static const struct member members[] = {
        {"kernel", check_word, true},        {"grid", check_dimensions, true},
        {"block", check_dimensions, true},   {"args", check_args, false},
        {"lds", check_size, false},          {"warmup", check_expression, false},
        {"repeat", check_expression, false}, {"cache", check_word, false},
        {"when", check_expression, false},   {0},
    };
    return check_members(field, members, err);
}

static bool check_launches(const struct field *field, struct error *err)
{
    return check_list(field, 1, PLAN_LAUNCHES_MAX, check_launch, err);
}

bool workload_check(const cJSON *json, struct error *err)
{
    const struct member members[] = {
        {"name", check_name, false},
        {"description", check_text, false},
        {"code", check_code, !json_get(json, "variants")},
        {"params", check_params, false},
        {"variants", check_variants, false},
        {"let", check_definitions, false},
        {"require", check_requirements, false},
        {"flops", check_expression, false},
        {"buffers", check_buffers, false},
        {"launches", check_launches, true},
        {"metrics", check_definitions, false},
        {0},
    };
    return check_members(&(struct field){.json = json}, members, err);
}
