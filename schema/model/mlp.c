/* A model's MLPs: dense ones, experts, and which layers have which. */
#include "schema/model/reader.h"

/* Files use these for one another. */
static const char *const expert_keys[] = {"n_routed_experts", "num_experts", "num_local_experts"};

static int64_t count_experts(struct model_reader *r)
{
    const char *own = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(expert_keys); i++)
        own = reader_knows(r, expert_keys[i]) ? expert_keys[i] : own;
    int64_t experts = own ? reader_optional(r, own, 0, 0) : 0;
    bool stated = own && model_has_value(json_get(r->text->json, own));
    for (size_t i = 0; i < G_N_ELEMENTS(expert_keys); i++) {
        const struct field field = field_member(r->text, expert_keys[i]);
        if (!model_has_value(field.json))
            continue;
        const int64_t count = reader_whole_number(r, &field, 0);
        if (!own && count > 1)
            reader_refuse(r, &field, "this family has no experts, so the model is not covered");
        else if (stated && count != experts)
            reader_refuse(r, &field, "%d is not the %d that another key gives", (int)count, (int)experts);
        else if (own) {
            experts = count;
            stated = true;
        }
    }
    return experts;
}

static int64_t count_expert_layers(struct model_reader *r)
{
    const struct field kinds = reader_field(r, "mlp_layer_types"), dense = reader_field(r, "mlp_only_layers");
    if (model_has_value(kinds.json))
        return reader_count_layers(r, &kinds, "dense", "sparse");
    bool is_dense[MODEL_LAYERS_MAX] = {0};
    if (model_has_value(dense.json) && !cJSON_IsArray(dense.json))
        reader_refuse(r, &dense, "expected a list of layers");
    FIELD_FOR_EACH (entry, &dense) {
        const int64_t layer = reader_whole_number(r, &entry, 0);
        if (layer < MODEL_LAYERS_MAX)
            is_dense[layer] = true;
    }
    /* DeepSeek counts its period from the first layer, and Qwen from before it. */
    const int64_t period = reader_optional(r, "moe_layer_freq", 1, 1),
                  step = reader_optional(r, "decoder_sparse_step", 1, 1);
    int64_t count = 0;
    for (int64_t layer = reader_optional(r, "first_k_dense_replace", 0, 0); layer < reader_constant(r, "layers");
         layer++)
        count += !is_dense[layer] && layer % period == 0 && (layer + 1) % step == 0;
    return count;
}

static void read_experts(struct model_reader *r, int64_t experts)
{
    const char *ffn_key = reader_knows(r, "moe_intermediate_size") ? "moe_intermediate_size" : "intermediate_size";
    const int64_t top_k = experts ? reader_size(r, "num_experts_per_tok") : 0,
                  ffn = experts ? reader_size(r, ffn_key) : 0;
    const int64_t gated_ffn = experts ? reader_optional(r, "shared_expert_intermediate_size", 0, 0) : 0;
    const struct field field = reader_field(r, "num_experts_per_tok"), method = reader_field(r, "topk_method");
    if (top_k > experts)
        reader_refuse(r, &field, "%d is more than the %d experts", (int)top_k, (int)experts);
    reader_put(r, "experts", experts);
    reader_put(r, "top_k", top_k);
    reader_put(r, "expert_ffn", ffn);
    reader_put(r, "shared_ffn", gated_ffn + ffn * reader_optional(r, "n_shared_experts", 0, 0));
    reader_put(r, "shared_gate", gated_ffn > 0);
    reader_put(r, "router_bias", experts && g_strcmp0(field_text(&method), "noaux_tc") == 0);
}

static void warn_of_activation(struct model_reader *r)
{
    const struct field given = field_member(r->text, "hidden_act");
    const struct field field = reader_knows(r, "hidden_act") ? reader_field(r, "hidden_act") : given;
    const char *name = field_text(&field) ?: "silu";
    if (!g_str_equal(name, "silu") && !g_str_equal(name, "swish"))
        reader_warn(r, &field, "the MLP's gate is timed with SiLU in place of %.40s", name);
}

void model_read_mlp(struct model_reader *r)
{
    const int64_t experts = count_experts(r), expert_layers = experts ? count_expert_layers(r) : 0;
    const int64_t dense_layers = reader_put(r, "dense_layers", reader_constant(r, "layers") - expert_layers);
    reader_put(r, "ffn",
               dense_layers ? reader_size(r, "intermediate_size") : reader_optional(r, "intermediate_size", 0, 0));
    reader_put(r, "mlp_bias", reader_flag(r, "mlp_bias") || reader_has_trait(r, TRAIT_EXPERT_BIAS));
    read_experts(r, expert_layers ? experts : 0);
    warn_of_activation(r);
}
