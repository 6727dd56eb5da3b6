/* The shape of a workload file: which keys each object has, and what each holds. The file's root is at the bottom. */
#include "base/shape.h"
#include "base/suggest.h"
#include "schema/workload/steps.h"

enum { TEXT_BYTES_MAX = 4096, NAMES_MAX = 256, CONSTANTS_MAX = 64, VARIANTS_MAX = 1024 };

static bool check_expression(const struct field *field, struct error *err)
{
    return !field_text(field) || expr_check(field_text(field), NULL, NULL, err) || field_blame(field, err);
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

/* Architectures that the simulator lacks are allowed, so that one file can serve other tools and versions. */
static bool check_arch(const struct field *field, struct error *err)
{
    return g_ascii_strncasecmp(field->key ? field->key : field_text(field), "gfx", 3) == 0 ||
           field_error(field, err, "expected an architecture such as %s", arch_name(ARCH_COUNT - 1));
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

static bool check_param_type(const struct field *field, struct error *err)
{
    int index;
    return choice_find("parameter type", field_text(field), (const char *const[]){"mfma", NULL}, &index, err) ||
           field_blame(field, err);
}

static bool check_param(const struct field *field, struct error *err)
{
    const cJSON *json = field->json;
    const bool ranged = json_get(json, "min") || json_get(json, "max"), listed = json_get(json, "choices") != NULL;
    return ranged + listed + (json_get(json, "type") != NULL) <= 1 ||
           field_error(field, err, "may have a range, \"choices\" or a \"type\", but only one of them");
}

static bool check_variant(const struct field *field, struct error *err)
{
    const cJSON *root = field->parent->parent->json;
    if (json_get(json_get(field->json, "params"), VARIANT_PARAM) || json_get(json_get(root, "params"), VARIANT_PARAM))
        return field_error(field->parent, err, "the parameter \"%s\" picks one, and cannot be declared", VARIANT_PARAM);
    return json_get(field->json, "code") || json_get(root, "code") || field_error(field, err, "\"code\" is missing");
}

/* Refuses `key` in an object that lacks `other`. */
static bool check_needs(const struct field *field, const char *key, const char *other, struct error *err)
{
    return !json_get(field->json, key) || json_get(field->json, other) ||
           field_error(field, err, "\"%s\" needs \"%s\"", key, other);
}

/* Refuses an object that has both. */
static bool check_apart(const struct field *field, const char *key, const char *other, struct error *err)
{
    return !json_get(field->json, key) || !json_get(field->json, other) ||
           field_error(field, err, "may have \"%s\" or \"%s\", but not both", key, other);
}

static bool check_init(const struct field *field, struct error *err)
{
    return check_needs(field, "pointers", "file", err);
}

static bool check_buffer(const struct field *field, struct error *err)
{
    return check_needs(field, "module", "variable", err) && check_apart(field, "variable", "address", err);
}

static bool check_arg(const struct field *field, struct error *err)
{
    return check_needs(field, "plus", "buffer", err) && check_needs(field, "size", "struct", err);
}

static bool check_transfer(const struct field *field, struct error *err)
{
    static const char *const sources[] = {"from", "fill", "file"};
    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++)
        if (!check_apart(field, "rows", sources[i], err) || !check_apart(field, "slices", sources[i], err))
            return false;
    return check_init(field, err) && check_apart(field, "fill", "file", err) &&
           check_apart(field, "fill", "from", err) && check_apart(field, "file", "from", err);
}

static bool check_step(const struct field *field, struct error *err)
{
    static const char *const of_collectives[] = {"collective", "bytes", "gpus", "repeat", "loop",
                                                 "stream",     "after", "when", NULL};
    if (!json_get(field->json, "collective"))
        return check_needs(field, "bytes", "collective", err) && check_needs(field, "gpus", "collective", err);
    FIELD_FOR_EACH (member, field)
        if (!g_strv_contains(of_collectives, member.key))
            return check_apart(field, "collective", member.key, err);
    return field_require(field, "bytes", err) && field_require(field, "gpus", err);
}

static bool check_direction(const struct field *field, struct error *err)
{
    return g_str_equal(field_text(field), "min") || g_str_equal(field_text(field), "max") ||
           field_error(field, err, "must be \"min\" or \"max\"");
}

static bool check_sharer(const struct field *field, struct error *err)
{
    const cJSON *param = json_get(json_get(field->parent->parent->json, "params"), field_text(field));
    return cJSON_IsTrue(json_get(param, "integer")) ||
           field_error(field, err, "must name a parameter that is an \"integer\"");
}

static bool check_part(const struct field *field, struct error *err)
{
    return check_needs(field, "params", "workload", err) && check_needs(field, "cached", "workload", err) &&
           check_needs(field, "reuse_bytes", "workload", err);
}

/* A file of collectives alone needs no code, and one of parts has neither code nor buffers. */
static bool check_root(const struct field *root, struct error *err)
{
    static const char *const of_kernels[] = {"launches", "code",         "variants", "modules",
                                             "buffers",  "code_address", "live",     "routing"};
    const struct field launches = field_member(root, "launches");
    for (size_t i = 0; i < G_N_ELEMENTS(of_kernels); i++)
        if (!check_apart(root, "parts", of_kernels[i], err))
            return false;
    bool needs_code = json_get(root->json, "buffers") || json_get(root->json, "modules");
    FIELD_FOR_EACH (launch, &launches)
        needs_code |= json_get(launch.json, "kernel") != NULL;
    return check_needs(root, "phases", "parts", err) &&
           (!needs_code || json_get(root->json, "variants") || field_require(root, "code", err));
}

static const char *type_name_at(size_t index)
{
    return index < TYPE_COUNT ? scalar_name(index) : NULL;
}

// clang-format off
#define TEXT .text = true, .bytes_max = TEXT_BYTES_MAX
#define WORD TEXT, .nonempty = true
#define NAME .text = true, .nonempty = true, .bytes_max = SHAPE_NAME_BYTES_MAX
#define VALUE TEXT, .number = true, .flag = true, .expected = "a number or a string"
#define EXPRESSION .text = true, .number = true, .flag = true, .expected = "a number or an expression"

static const struct shape text = {TEXT}, word = {WORD}, value = {VALUE};
static const struct shape flag = {.flag = true, .expected = "true or false"};
static const struct shape expression = {EXPRESSION, .rule = check_expression}, size = {EXPRESSION, .rule = check_size};
static const struct shape definitions = {MAP(&expression, 0, NAMES_MAX), .key_rule = check_identifier};

static const struct shape code = {WORD, MAP(&word, 0, NAMES_MAX), .key_rule = check_arch, .rule = check_distinct,
    .expected = "a file, or a map from architecture to file"};

static const struct shape constants = {MAP(&value, 0, CONSTANTS_MAX), .key_rule = check_identifier, MEMBERS(
    OPTIONAL(ARCH_CONSTANT, SHAPE(LIST(SHAPE(TEXT, .rule = check_arch), 1, NAMES_MAX))),
    OPTIONAL(SUITS_CONSTANT, &expression))};

static const struct shape choices = {LIST(SHAPE(NAME, .number = true), 1, NAMES_MAX), .map = &constants,
    .rule = check_distinct};

static const struct shape param = {VALUE, .rule = check_param, MEMBERS(
    REQUIRED("default", &value, .unless = "choices"),
    OPTIONAL("min", &size),
    OPTIONAL("max", &size),
    OPTIONAL("integer", &flag),
    OPTIONAL("unit", &text),
    OPTIONAL("choices", &choices),
    OPTIONAL("type", SHAPE(TEXT, .rule = check_param_type)),
    OPTIONAL("help", &text))};

static const struct shape params = {MAP(&param, 0, NAMES_MAX), .key_rule = check_identifier};

static const struct shape variant = {.rule = check_variant, MEMBERS(
    OPTIONAL("code", &code),
    OPTIONAL("params", &params),
    OPTIONAL("description", &text))};

static const struct shape requirement = {MEMBERS(
    REQUIRED("that", &expression),
    REQUIRED("else", &word, .unless = "warn"),
    OPTIONAL("warn", &word))};

static const struct shape routing = {MEMBERS(
    REQUIRED("tokens", &expression),
    REQUIRED("experts", &expression),
    REQUIRED("top_k", &expression),
    OPTIONAL("gpus", &expression),
    OPTIONAL("tile", &expression),
    OPTIONAL("skew", &expression),
    OPTIONAL("seed", &expression))};

static const struct shape module = {MEMBERS(
    REQUIRED("code", &code),
    OPTIONAL("address", &expression))};

static const struct shape pointers = {MAP(&expression, 0, PLAN_BUFFERS_MAX)};

static const struct shape init = {.text = true, .rule = check_init,
    .expected = "\"zero\", \"random\", \"iota\", or an object such as {\"fill\": 1}", MEMBERS(
    ONE_OF("fill", &expression),
    ONE_OF("file", &word),
    ONE_OF("cycle", &size),
    ONE_OF("routing", &word),
    OPTIONAL("pointers", &pointers))};

static const struct shape expect = {MEMBERS(
    ONE_OF("fill", &expression),
    ONE_OF("file", &word),
    ONE_OF("reference", &word),
    ONE_OF("routing", &word),
    OPTIONAL("rtol", &expression),
    OPTIONAL("atol", &expression),
    OPTIONAL("when", &expression))};

static const struct shape buffer = {.rule = check_buffer, MEMBERS(
    REQUIRED("type", &word),
    REQUIRED("count", &expression),
    OPTIONAL("init", &init),
    OPTIONAL("output", &flag),
    OPTIONAL("expect", &expect),
    OPTIONAL("address", &expression),
    OPTIONAL("fine_grained", &flag),
    OPTIONAL("host", &flag),
    OPTIONAL("variable", &word),
    OPTIONAL("module", &word))};

#define POINTER_OR_VALUE .text = true, .rule = check_arg, \
    .expected = "a buffer's name, or a typed value such as {\"i32\": 1}"

static const struct shape struct_field = {POINTER_OR_VALUE, MEMBERS(
    ONE_OF("buffer", &word),
    ONE_OF(NULL, &expression, .key_at = type_name_at),
    OPTIONAL("plus", &size),
    OPTIONAL("offset", &expression))};

static const struct shape arg = {POINTER_OR_VALUE, MEMBERS(
    ONE_OF("buffer", &word),
    ONE_OF("local", &size),
    ONE_OF(NULL, &expression, .key_at = type_name_at),
    ONE_OF("struct", SHAPE(LIST(&struct_field, 0, PLAN_FIELDS_MAX))),
    OPTIONAL("plus", &size),
    OPTIONAL("size", &size),
    OPTIONAL("offset", &expression))};

static const struct shape place = {.text = true, .expected = "a buffer's name, or {\"buffer\": NAME, \"plus\": BYTES}",
    MEMBERS(
    REQUIRED("buffer", &word),
    OPTIONAL("plus", &size))};

static const struct shape stride = {MEMBERS(
    REQUIRED("count", &expression),
    REQUIRED("pitch", &size))};

static const struct shape transfer = {.rule = check_transfer, MEMBERS(
    REQUIRED("to", &place),
    OPTIONAL("bytes", &size),
    OPTIONAL("rows", &stride),
    OPTIONAL("slices", &stride),
    OPTIONAL("from", &place),
    OPTIONAL("fill", &expression),
    OPTIONAL("file", &word),
    OPTIONAL("type", &word),
    OPTIONAL("pointers", &pointers),
    OPTIONAL("bypass_caches", &flag))};

static const struct shape transfers = {LIST(&transfer, 0, PLAN_TRANSFERS_MAX)};

static const struct shape dimensions = {LIST(&expression, 1, 3)};

static const struct shape loop = {MEMBERS(
    REQUIRED("launches", &expression),
    REQUIRED("repeat", &expression))};

static const struct shape launch = {.rule = check_step, MEMBERS(
    REQUIRED("kernel", &word, .unless = "collective"),
    REQUIRED("grid", &dimensions, .unless = "collective"),
    REQUIRED("block", &dimensions, .unless = "collective"),
    OPTIONAL("collective", &word),
    OPTIONAL("bytes", &size),
    OPTIONAL("gpus", &expression),
    OPTIONAL("remainder", &dimensions),
    OPTIONAL("args", SHAPE(LIST(&arg, 0, PLAN_ARGS_MAX))),
    OPTIONAL("lds", &size),
    OPTIONAL("warmup", &expression),
    OPTIONAL("repeat", &expression),
    OPTIONAL("cache", &word),
    OPTIONAL("module", &word),
    OPTIONAL("before", &transfers),
    OPTIONAL("between", &transfers),
    OPTIONAL("loop", &loop),
    OPTIONAL("stream", &expression),
    OPTIONAL("after", SHAPE(LIST(&expression, 0, PLAN_LAUNCHES_MAX))),
    OPTIONAL("when", &expression))};

static const struct shape memory = {MEMBERS(
    REQUIRED("bytes", SHAPE(MAP(&size, 1, NAMES_MAX))),
    OPTIONAL("shared_by", SHAPE(WORD, .rule = check_sharer)))};

#define WORKLOAD_MEMBERS \
    OPTIONAL("name", SHAPE(NAME)), \
    OPTIONAL("description", &text), \
    OPTIONAL("code", &code), \
    OPTIONAL("code_address", &expression), \
    OPTIONAL("modules", SHAPE(MAP(&module, 0, PLAN_MODULES_MAX))), \
    OPTIONAL("live", &flag), \
    OPTIONAL("warning", SHAPE(WORD, LIST(&word, 1, NAMES_MAX), .expected = "a string or a list of strings")), \
    OPTIONAL("params", &params), \
    OPTIONAL("variants", SHAPE(MAP(&variant, 1, VARIANTS_MAX), .rule = check_distinct)), \
    OPTIONAL("let", &definitions), \
    OPTIONAL("require", SHAPE(LIST(&requirement, 0, NAMES_MAX))), \
    OPTIONAL("routing", &routing), \
    OPTIONAL("flops", &expression), \
    OPTIONAL("memory", &memory), \
    OPTIONAL("buffers", SHAPE(MAP(&buffer, 0, PLAN_BUFFERS_MAX))), \
    REQUIRED("launches", SHAPE(LIST(&launch, 1, PLAN_LAUNCHES_MAX)), .unless = "parts"), \
    OPTIONAL("metrics", &definitions), \
    OPTIONAL("objectives", SHAPE(MAP(SHAPE(TEXT, .rule = check_direction), 1, WORKLOAD_OBJECTIVES_MAX)))

static const struct shape range = {MEMBERS(
    REQUIRED("name", SHAPE(NAME)),
    REQUIRED("from", &expression),
    REQUIRED("to", &expression))};

static const struct shape part = {.rule = check_part, MEMBERS(
    REQUIRED("name", SHAPE(NAME)),
    OPTIONAL("kind", SHAPE(NAME)),
    ONE_OF("workload", SHAPE(WORD, .rule = check_root, .expected = "a name, a path or a workload", MEMBERS(WORKLOAD_MEMBERS))),
    ONE_OF("wait_us", &expression),
    OPTIONAL("params", SHAPE(MAP(&value, 0, NAMES_MAX), .key_rule = check_identifier)),
    OPTIONAL("times", &expression),
    OPTIONAL("when", &expression),
    OPTIONAL("each", &range),
    OPTIONAL("cached", SHAPE(LIST(&word, 0, NAMES_MAX))),
    OPTIONAL("reuse_bytes", &size))};

const struct shape workload_shape = {.rule = check_root, MEMBERS(
    WORKLOAD_MEMBERS,
    OPTIONAL("phases", SHAPE(MAP(&definitions, 1, PLAN_PHASES_MAX), .key_rule = check_identifier)),
    OPTIONAL("parts", SHAPE(LIST(&part, 1, PLAN_PARTS_MAX))))};
// clang-format on

bool workload_check(const cJSON *json, struct error *err)
{
    return shape_check(&workload_shape, &(struct field){.json = json}, err);
}
