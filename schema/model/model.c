#include "schema/model/model.h"

#include "schema/model/reader.h"

/* Keys that change a model's shape. They are refused where they are set and the family does not read them. */
static const struct {
    const char *keys, *feature;
} foreign[] = {
    {"attention_bias qkv_bias mlp_bias bias use_bias lm_head_bias", "this bias"},
    {"kv_lora_rank q_lora_rank", "latent attention"},
    {"index_topk index_n_heads sparse_attention_config sparse_config", "sparse attention"},
    {"attention_chunk_size dual_chunk_attention_config", "attention in chunks"},
    {"interleaved_sliding_window", "this list of windows"},
    {"use_bidirectional_attention", "attention in both directions"},
    {"is_encoder_decoder add_cross_attention cross_attention_layers", "cross-attention"},
    {"hybrid_override_pattern layers_block_type linear_attn_config ssm_cfg mamba_d_state", "a hybrid of layers"},
    {"block_configs per_layer_config num_key_value_heads_per_layer", "a shape for each layer"},
    {"num_kv_shared_layers", "a cache that layers share"},
    {"n_shared_experts shared_expert_intermediate_size shared_intermediate_size", "a shared expert"},
    {"draft_vocab_size", "a draft model"},
};

static void refuse_foreign_keys(struct model_reader *r)
{
    for (size_t i = 0; i < G_N_ELEMENTS(foreign); i++) {
        g_auto(GStrv) keys = g_strsplit(foreign[i].keys, " ", -1);
        for (char **key = keys; *key; key++) {
            const struct field field = field_member(r->text, *key);
            if (model_is_true(field.json) && !reader_knows(r, *key))
                reader_refuse(r, &field, "%s is not covered in this family", foreign[i].feature);
        }
    }
    const struct field causal = field_member(r->text, "is_causal");
    if (cJSON_IsFalse(causal.json))
        reader_refuse(r, &causal, "attention in both directions is not covered");
}

static void warn_of_omissions(struct model_reader *r)
{
    static const char *const sizes[] = {"num_hidden_layers", "hidden_size", "num_attention_heads", "intermediate_size",
                                        "vocab_size"};
    const struct field vision = field_member(r->root, "vision_config"),
                       drafts = field_member(r->text, "num_nextn_predict_layers");
    if (r->text != r->root || model_has_value(vision.json))
        reader_warn(r, r->text != r->root ? r->text : &vision, "only the text model is simulated");
    if (model_is_true(drafts.json))
        reader_warn(r, &drafts, "the layers for speculative decoding are left out");
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        const struct field field = reader_field(r, sizes[i]);
        if (!json_get(r->text->json, sizes[i]))
            reader_warn(r, &field, "the file lacks it, so it is the family's default of %d", field.json->valueint);
    }
}

/* A wrapper may say so for its text model. */
static bool is_tied(struct model_reader *r)
{
    static const char key[] = "tie_word_embeddings";
    const cJSON *outer = json_get(r->root->json, key);
    const bool own = reader_flag(r, key);
    return model_is_true(outer) || (own && (!outer || json_get(r->text->json, key)));
}

static void read_model(struct model_reader *r)
{
    const struct field field = reader_field(r, "num_hidden_layers");
    const int64_t layers = reader_size(r, field.key);
    if (layers > MODEL_LAYERS_MAX)
        reader_refuse(r, &field, "%d is past the limit of %d layers", (int)layers, MODEL_LAYERS_MAX);
    refuse_foreign_keys(r);
    warn_of_omissions(r);
    reader_put(r, "layers", MIN(layers, MODEL_LAYERS_MAX));
    reader_put(r, "hidden", reader_size(r, "hidden_size"));
    reader_put(r, "vocabulary", reader_size(r, "vocab_size"));
    reader_put(r, "tied", is_tied(r));
    reader_put(r, "norms", reader_has_trait(r, TRAIT_FOUR_NORMS) ? 4 : 2);
    model_read_attention(r);
    model_read_mlp(r);
    model_read_types(r);
}

cJSON *model_constants(const cJSON *config, GPtrArray *warnings, struct error *err)
{
    const struct field root = {.json = config}, inner = field_member(&root, "text_config");
    const struct field *text = model_has_value(inner.json) ? &inner : &root;
    if (!cJSON_IsObject(text->json)) {
        field_error(text, err, "expected a JSON object");
        return NULL;
    }
    const struct family *family = family_find(&root, text, err);
    if (!family)
        return NULL;
    g_autoptr(cJSON) defaults = cJSON_Parse(family->defaults), constants = cJSON_CreateObject();
    struct model_reader reader = {&root, text, family, defaults, constants, warnings, err, false};
    read_model(&reader);
    return reader.failed ? NULL : g_steal_pointer(&constants);
}

bool model_is_config(const cJSON *json)
{
    return (json_get(json, "model_type") || json_get(json, "architectures") || json_get(json, "text_config")) &&
           !json_get(json, "launches") && !json_get(json, "parts");
}

cJSON *model_parse_json(const char *text, size_t size, struct error *err)
{
    cJSON *json = json_parse(text, size, err);
    if (json || !size || !g_utf8_validate_len(text, size, NULL))
        return json;
    /* The first branch passes over strings, closed or not. */
    g_autoptr(GRegex) python =
        g_regex_new("\"(?:[^\"\\\\]++|\\\\.)*+\"?(*SKIP)(*FAIL)|-?Infinity|NaN", G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
    g_autofree char *plain = g_regex_replace_literal(python, text, (gssize)size, 0, "null", 0, NULL);
    struct error again;
    g_autoptr(cJSON) config = plain ? json_parse(plain, strlen(plain), &again) : NULL;
    return model_is_config(config) ? g_steal_pointer(&config) : NULL;
}
