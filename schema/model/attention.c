/* A model's attention: its heads, its window and the longest context. */
#include "schema/model/reader.h"

#include <math.h>

/* transformers 5 renamed rope_scaling. */
static struct field rope_section(const struct model_reader *r)
{
    const struct field scaling = field_member(r->text, "rope_scaling");
    return model_is_true(scaling.json) ? scaling : field_member(r->text, "rope_parameters");
}

static int64_t rotated_dims(struct model_reader *r, int64_t head_dim)
{
    static const char key[] = "partial_rotary_factor";
    const struct field rope = rope_section(r), inner = field_member(&rope, key);
    const struct field share = model_has_value(inner.json) ? inner : reader_field(r, key);
    if (!reader_knows(r, key) || !model_has_value(share.json))
        return head_dim;
    const double dims = cJSON_GetNumberValue(share.json) * (double)head_dim;
    if (dims >= 2 && dims <= (double)head_dim)
        return (int64_t)dims;
    reader_refuse(r, &share, "expected a share of the head, of at most 1 and at least two of its elements");
    return head_dim;
}

/* Its head_dim, where a file has one, is only the rotated part. */
static void read_latent_heads(struct model_reader *r)
{
    const int64_t rope_dim = reader_put(r, "rope_dim", reader_size(r, "qk_rope_head_dim"));
    reader_put(r, "head_dim", reader_size(r, "qk_nope_head_dim") + rope_dim);
    reader_put(r, "v_head_dim", reader_size(r, "v_head_dim"));
    reader_put(r, "q_rank", reader_optional(r, "q_lora_rank", 0, 0));
    reader_put(r, "kv_rank", reader_size(r, "kv_lora_rank"));
}

static void read_plain_heads(struct model_reader *r)
{
    const int64_t head_dim =
        reader_optional(r, "head_dim", 1, reader_constant(r, "hidden") / reader_constant(r, "heads"));
    const struct field heads = reader_field(r, "num_attention_heads");
    if (!head_dim)
        reader_refuse(r, &heads, "there are more heads than hidden_size has elements, and no head_dim");
    reader_put(r, "rope_dim", rotated_dims(r, head_dim));
    reader_put(r, "head_dim", head_dim);
    reader_put(r, "v_head_dim", head_dim);
    reader_put(r, "q_rank", 0);
    reader_put(r, "kv_rank", 0);
}

static void read_heads(struct model_reader *r)
{
    const int64_t heads = reader_put(r, "heads", reader_size(r, "num_attention_heads"));
    const int64_t kv_heads = reader_put(r, "kv_heads", reader_optional(r, "num_key_value_heads", 1, heads));
    const struct field field = reader_field(r, "num_key_value_heads");
    if (heads % kv_heads)
        reader_refuse(r, &field, "%d does not divide the %d of num_attention_heads", (int)kv_heads, (int)heads);
    (reader_knows(r, "kv_lora_rank") ? read_latent_heads : read_plain_heads)(r);
}

static bool has_window_by_rule(struct model_reader *r, int64_t layer)
{
    if (reader_has_trait(r, TRAIT_ALTERNATES))
        return layer % 2 == 0 && layer < reader_optional(r, "max_window_layers", 0, MODEL_LAYERS_MAX);
    if (reader_knows(r, "sliding_window_pattern"))
        return (layer + 1) % reader_size(r, "sliding_window_pattern") != 0;
    return layer >= reader_optional(r, "max_window_layers", 0, 0);
}

static void read_window(struct model_reader *r)
{
    const bool is_off = reader_knows(r, "use_sliding_window") && !reader_flag(r, "use_sliding_window");
    const int64_t window = is_off ? 0 : reader_optional(r, "sliding_window", 0, 0);
    const struct field kinds = field_member(r->text, "layer_types"), given = field_member(r->text, "sliding_window");
    int64_t count = 0;
    if (model_has_value(kinds.json))
        count = reader_count_layers(r, &kinds, "full_attention", "sliding_attention");
    else
        for (int64_t layer = 0; window && layer < reader_constant(r, "layers"); layer++)
            count += has_window_by_rule(r, layer);
    if (count && !window)
        reader_refuse(r, &kinds, "it has sliding_attention, but the model has no sliding_window in use");
    if (!reader_knows(r, "sliding_window") && model_is_true(given.json) &&
        !cJSON_IsFalse(json_get(r->text->json, "use_sliding_window")))
        reader_warn(r, &given, "this family has no window, so the key is ignored");
    reader_put(r, "window", count ? window : 0);
    reader_put(r, "window_layers", count);
}

/* The scalings of Llama 3 and Phi-3 are already in max_position_embeddings, and others may be. */
static int64_t longest_context(struct model_reader *r)
{
    static const char *const stretching[] = {"linear", "dynamic", "yarn", "deepseek_yarn", NULL};
    const double stated = (double)reader_optional(r, "max_position_embeddings", 0, 0);
    const cJSON *rope = rope_section(r).json;
    const char *kind = cJSON_GetStringValue(json_get(rope, "rope_type") ?: json_get(rope, "type"));
    if (!kind || !g_strv_contains(stretching, kind) || reader_has_trait(r, TRAIT_SCALED_POSITIONS))
        return (int64_t)stated;
    const double original = json_number(rope, "original_max_position_embeddings");
    return (int64_t)fmin(fmax(stated, (original > 0 ? original : stated) * json_number(rope, "factor")), INT32_MAX);
}

void model_read_attention(struct model_reader *r)
{
    read_heads(r);
    read_window(r);
    reader_put(r, "positions", longest_context(r));
    const bool bias = reader_flag(r, "attention_bias");
    reader_put(r, "qkv_bias", bias || reader_flag(r, "qkv_bias") || reader_has_trait(r, TRAIT_QKV_BIAS));
    reader_put(r, "out_bias",
               reader_knows(r, "attention_out_bias") ? reader_flag(r, "attention_out_bias")
                                                     : bias && !reader_has_trait(r, TRAIT_NO_OUT_BIAS));
    reader_put(r, "qk_norm", reader_has_trait(r, TRAIT_QK_NORM) || reader_flag(r, "use_qk_norm"));
    reader_put(r, "sinks", reader_has_trait(r, TRAIT_SINKS));
    const struct field cap = reader_field(r, "attn_logit_softcapping");
    if (model_is_true(cap.json))
        reader_warn(r, &cap, "attention is timed without the tanh that caps its logits");
}
