/* The types that a model is served in: from its dtype, and from the section that a quantiser wrote. */
#include "schema/model/reader.h"

/* How the weights of a section are stored. */
struct storage {
    const char *type; /* NULL where no kernel reads them */
    char name[96];    /* in the section's words */
    bool own_scales;  /* its scales are for other blocks than the kernels' */
};

static const char *text_of(const cJSON *object, const char *key)
{
    return cJSON_GetStringValue(json_get(object, key)) ?: "";
}

static struct storage storage_named(const char *name)
{
    static const struct {
        const char *name, *type;
        bool own_scales;
    } known[] = {
        {"fp8", "f8", false},      {"fbgemm_fp8", "f8", false}, {"fp8_e4m3", "f8", false},
        {"fp8_e5m2", "f8", false}, {"float8", "f8", false},     {"fp8_per_channel_per_token", "f8", false},
        {"mxfp8", "f8", true},     {"int8", "i8", false},       {"w8a8_int8", "i8", false},
        {"mxfp4", "f4", false},    {"fp4", "f4", false},        {"float4", "f4", false},
        {"nvfp4", "f4", true},
    };
    struct storage storage = {0};
    g_snprintf(storage.name, sizeof storage.name, "%.40s", *name ? name : "this quantisation");
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
        if (g_ascii_strcasecmp(name, known[i].name) == 0) {
            storage.type = known[i].type;
            storage.own_scales = known[i].own_scales;
        }
    return storage;
}

/* One tensor's format, as Quark or compressed-tensors gives it. */
static struct storage storage_of_tensor(const cJSON *format)
{
    g_autofree char *name = json_get(format, "num_bits")
                                ? g_strdup_printf("%s%g", text_of(format, "type"), json_number(format, "num_bits"))
                                : g_strdup(text_of(format, "dtype"));
    struct storage storage = storage_named(name);
    const double group = json_number(format, "group_size");
    storage.own_scales |= g_strcmp0(storage.type, "f4") == 0
                              ? group != 32
                              : group > 0 || model_is_true(json_get(format, "block_structure")) ||
                                    model_is_true(json_get(format, "block_size"));
    return storage;
}

/* The kernels multiply weights and activations of one type. */
static struct storage storage_of_scheme(const cJSON *scheme)
{
    struct storage weights = storage_of_tensor(json_get(scheme, "weights") ?: json_get(scheme, "weight"));
    const cJSON *inputs = json_get(scheme, "input_activations") ?: json_get(scheme, "input_tensors");
    if (weights.type && g_strcmp0(weights.type, storage_of_tensor(inputs).type) != 0) {
        weights.type = NULL;
        g_strlcat(weights.name, " with activations of another type", sizeof weights.name);
    }
    return weights;
}

/* `first` and all the schemes of an object. */
static struct storage storage_of_schemes(const cJSON *first, const cJSON *others)
{
    struct storage storage = storage_of_scheme(first);
    for (const cJSON *scheme = others ? others->child : NULL; scheme; scheme = scheme->next)
        if (g_strcmp0(storage_of_scheme(scheme).type, storage.type) != 0)
            return storage_named("a mixture of types");
    return storage;
}

static struct storage storage_of(const cJSON *section)
{
    const cJSON *groups = json_get(section, "config_groups"), *global = json_get(section, "global_quant_config");
    const char *sparsity = text_of(json_get(section, "sparsity_config"), "format");
    if (*sparsity && !g_str_equal(sparsity, "dense"))
        return storage_named(sparsity);
    if (groups && groups->child)
        return storage_of_schemes(groups->child, groups);
    if (model_has_value(global))
        return storage_of_schemes(global, json_get(section, "layer_quant_config"));
    const char *algorithm = text_of(section, "quant_algo");
    struct storage storage = storage_named(*algorithm ? algorithm : text_of(section, "quant_method"));
    storage.own_scales |= model_is_true(json_get(section, "weight_block_size"));
    return storage;
}

/* A wrapper may hold the key for its text model. */
static struct field first_given(const struct model_reader *r, const char *const *keys)
{
    struct field field = {0};
    for (const char *const *key = keys; *key && !model_is_true(field.json); key++) {
        field = field_member(r->text, *key);
        if (!model_is_true(field.json))
            field = field_member(r->root, *key);
    }
    return field;
}

static const char *read_half(struct model_reader *r)
{
    const struct field dtype = first_given(r, (const char *const[]){"dtype", "torch_dtype", NULL});
    const char *name = model_is_true(dtype.json) ? field_text(&dtype) ?: "" : "bfloat16";
    if (g_str_has_prefix(name, "torch."))
        name += strlen("torch.");
    if (g_str_equal(name, "float16"))
        return "f16";
    if (g_str_equal(name, "float32"))
        reader_warn(r, &dtype, "float32 weights are served in 16 bits");
    else if (!g_str_equal(name, "bfloat16") && !g_str_equal(name, "auto"))
        reader_refuse(r, &dtype, "\"%.40s\" is not covered; only bfloat16, float16 and float32 are", name);
    return "bf16";
}

void model_read_types(struct model_reader *r)
{
    const char *half = read_half(r);
    const struct field section =
        first_given(r, (const char *const[]){"quantization_config", "compression_config", "quantization", NULL});
    const bool quantised = model_is_true(section.json);
    const struct storage storage = quantised ? storage_of(section.json) : (struct storage){.type = half};
    struct error unsupported = {0};
    if (!storage.type)
        field_error(&section, &unsupported, "no kernel reads %s; set type to simulate the model in another",
                    storage.name);
    else if (storage.own_scales)
        reader_warn(r, &section, "simulated as %s, with that type's scales in place of the file's blocks",
                    storage.type);
    cJSON_AddStringToObject(r->constants, "default_type", storage.type ?: "");
    cJSON_AddStringToObject(r->constants, "unsupported_type", unsupported.message);
    /* The method mxfp4 replaces nothing but experts. */
    const bool of_experts =
        reader_constant(r, "experts") && g_str_equal(text_of(section.json, "quant_method"), "mxfp4");
    reader_put(r, "only_experts_quantised",
               quantised && storage.type && (model_spares_attention(r, &section, storage.type) || of_experts));
}
