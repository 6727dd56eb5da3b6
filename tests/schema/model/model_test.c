/* config.json: the constants must give the published counts of weights, and what they cannot describe is refused. */
#include "schema/model/model.h"
#include "tests/support/suite.h"

#define JSON(...) "{" #__VA_ARGS__ "}"
#define SIZES(layers, hidden, heads, ffn, vocabulary)                                                                  \
    "\"num_hidden_layers\": " #layers ", \"hidden_size\": " #hidden ", \"num_attention_heads\": " #heads               \
    ", \"intermediate_size\": " #ffn ", \"vocab_size\": " #vocabulary
#define MODEL(type, sizes, ...) "{\"model_type\": \"" #type "\", " sizes ", " #__VA_ARGS__ "}"
#define SMALL(type, ...) "{\"model_type\": \"" #type "\", " SIZES(12, 1024, 32, 4096, 1000) ", " #__VA_ARGS__ "}"

/* The warnings come one to a line. */
static cJSON *constants_of(const char *text, char **warned, struct error *err)
{
    g_autoptr(cJSON) config = model_parse_json(text, strlen(text), err);
    ck_assert_msg(model_is_config(config), "%s", config ? "not a config" : err->message);
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_null_terminated(1, g_free, true);
    cJSON *constants = model_constants(config, warnings, err);
    *warned = g_strjoinv("\n", (char **)warnings->pdata);
    return constants;
}

#define C(name) json_number(constants, #name)

static double attention_weights(const cJSON *constants)
{
    const double q = C(heads) * C(head_dim), kv = 2 * C(kv_heads) * C(head_dim);
    const double out = (C(heads) * C(v_head_dim) + C(out_bias)) * C(hidden);
    if (C(kv_rank) == 0)
        return (C(hidden) + C(qkv_bias)) * (q + kv) + 2 * C(qk_norm) * C(head_dim) + C(sinks) * C(heads) + out;
    return (C(q_rank) > 0 ? C(q_rank) * (C(hidden) + 1 + q) : C(hidden) * q) + C(hidden) * (C(kv_rank) + C(rope_dim)) +
           C(kv_rank) * (1 + C(heads) * (C(head_dim) - C(rope_dim) + C(v_head_dim))) + out;
}

static double mlp_weights(const cJSON *constants, double ffn)
{
    return ffn > 0 ? 3 * C(hidden) * ffn + C(mlp_bias) * (2 * ffn + C(hidden)) : 0;
}

static double weights_of(const cJSON *constants)
{
    const double router = C(hidden) + C(mlp_bias) + C(router_bias);
    const double experts = C(experts) * (mlp_weights(constants, C(expert_ffn)) + router) +
                           mlp_weights(constants, C(shared_ffn)) + C(shared_gate) * C(hidden);
    return (2 - C(tied)) * C(vocabulary) * C(hidden) + C(hidden) +
           C(layers) * (attention_weights(constants) + C(norms) * C(hidden)) +
           C(dense_layers) * mlp_weights(constants, C(ffn)) + (C(layers) - C(dense_layers)) * experts;
}

// clang-format off
static const struct {
    const char *config;
    double weights;
} published[] = {
    {MODEL(llama, SIZES(32, 4096, 32, 14336, 128256), "num_key_value_heads": 8), 8030261248},
    {MODEL(llama, SIZES(80, 8192, 64, 28672, 128256), "num_key_value_heads": 8, "head_dim": null), 70553706496},
    {MODEL(llama, SIZES(126, 16384, 128, 53248, 128256), "num_key_value_heads": 8), 405853388800},
    {MODEL(mistral, SIZES(32, 4096, 32, 14336, 32000), "sliding_window": 4096), 7241732096},
    {MODEL(mixtral, SIZES(32, 4096, 32, 14336, 32000), "num_local_experts": 8), 46702792704},
    {MODEL(qwen2, SIZES(28, 3584, 28, 18944, 152064), "num_key_value_heads": 4), 7615616512},
    {MODEL(qwen2_moe, SIZES(24, 2048, 16, 5632, 151936), "num_experts": 60), 14315784192},
    {MODEL(qwen3, SIZES(36, 2560, 32, 9728, 151936), "num_key_value_heads": 8, "tie_word_embeddings": true), 4022468096},
    {MODEL(qwen3_moe, SIZES(94, 4096, 64, 12288, 151936), "head_dim": 128, "moe_intermediate_size": 1536), 235093634560},
    {MODEL(deepseek_v2, SIZES(27, 2048, 16, 10944, 102400), "q_lora_rank": null, "moe_intermediate_size": 1408,
           "num_experts_per_tok": 6, "first_k_dense_replace": 1), 15706484224},
    {MODEL(deepseek_v3, SIZES(61, 7168, 128, 18432, 129280), "head_dim": 64), 671026419200},
    {MODEL(gpt_oss, SIZES(36, 2880, 64, 2880, 201088), "num_local_experts": 128), 116829156672},
    {MODEL(phi3, SIZES(32, 3072, 32, 8192, 32064), "sliding_window": 2047), 3821079552},
    {MODEL(gemma, SIZES(28, 3072, 16, 24576, 256000), "head_dim": 256), 8537680896},
    {MODEL(gemma2, SIZES(42, 3584, 16, 14336, 256000), "num_key_value_heads": 8), 9241705984},
    {MODEL(gemma3_text, SIZES(26, 1152, 4, 6912, 262144), "num_key_value_heads": 1), 999885952},
    {MODEL(glm4, SIZES(40, 4096, 32, 13696, 151552), "num_key_value_heads": 2), 9400279040},
};

#define FP8_SCHEME {"weights": {"type": "float", "num_bits": 8}, "input_activations": {"type": "float", "num_bits": 8}}
#define EXPANDED(...) SMALL(__VA_ARGS__)

/* Without a warning, there must be none. */
static const struct {
    const char *config, *constants, *warning;
} readings[] = {
    {SMALL(llama, "unknown": [1, {}], "num_key_value_heads": null, "rope_scaling": null, "num_local_experts": null),
     JSON("kv_heads": 32, "head_dim": 32, "rope_dim": 32, "v_head_dim": 32, "positions": 2048, "dense_layers": 12,
          "experts": 0, "default_type": "bf16", "unsupported_type": ""), NULL},
    {"\xef\xbb\xbf" SMALL(mistral, "a": "\"NaN", "limit": [0, -Infinity, NaN], "sliding_window": Infinity), JSON("window": 0), NULL},
    {SMALL(llama, "max_position_embeddings": {"__float__": "Infinity"}), JSON("positions": 0), NULL},
    {JSON("architectures": ["Qwen3ForCausalLM"]), JSON("qk_norm": 1, "ffn": 22016), "hidden_size: the file lacks it"},
    {SMALL(llama, "attention_bias": true, "mlp_bias": true), JSON("qkv_bias": 1, "out_bias": 1, "mlp_bias": 1), NULL},
    {SMALL(seed_oss, "head_dim": 64), JSON("qkv_bias": 1, "out_bias": 0), NULL},
    {SMALL(phi3, "rope_parameters": {"partial_rotary_factor": 0.75}), JSON("rope_dim": 24), NULL},
    {SMALL(glm4_moe, "use_qk_norm": true), JSON("rope_dim": 16, "qk_norm": 1, "router_bias": 1, "shared_ffn": 1408), NULL},
    {SMALL(kimi_k2, "num_nextn_predict_layers": 1), JSON("head_dim": 192, "kv_rank": 512), "speculative decoding"},

    {SMALL(mistral, "x": 0), JSON("window": 4096, "window_layers": 12), NULL},
    {SMALL(mistral, "sliding_window": null), JSON("window": 0, "window_layers": 0), NULL},
    {SMALL(llama, "sliding_window": 64), JSON("window": 0), "sliding_window: this family has no window"},
    {SMALL(qwen2, "sliding_window": 64, "max_window_layers": 4), JSON("window": 0), NULL},
    {SMALL(qwen2, "use_sliding_window": true, "max_window_layers": 4), JSON("window": 4096, "window_layers": 8), NULL},
    {SMALL(qwen2_moe, "use_sliding_window": true, "max_window_layers": 5), JSON("window_layers": 3), NULL},
    {SMALL(qwen3_moe, "use_sliding_window": true, "max_window_layers": 12), JSON("window_layers": 12), NULL},
    {SMALL(gpt_oss, "x": 0), JSON("window": 128, "window_layers": 6, "dense_layers": 0, "expert_ffn": 4096), NULL},
    {SMALL(gemma2, "x": 0), JSON("window_layers": 6), "attn_logit_softcapping: "},
    {SMALL(gemma3_text, "sliding_window_pattern": 4), JSON("window_layers": 9), "SiLU in place of gelu"},
    {MODEL(mistral, SIZES(2, 64, 8, 64, 64), "layer_types": ["full_attention", "sliding_attention"]), JSON("window_layers": 1), NULL},

    {SMALL(qwen3, "max_position_embeddings": 40960,
           "rope_scaling": {"rope_type": "yarn", "factor": 4, "original_max_position_embeddings": 32768}), JSON("positions": 131072), NULL},
    {SMALL(llama, "rope_scaling": {"type": "linear", "factor": 2}), JSON("positions": 4096), NULL},
    {SMALL(llama, "rope_scaling": {"rope_type": "llama3", "factor": 8}), JSON("positions": 2048), NULL},

    {SMALL(qwen3_moe, "decoder_sparse_step": 3, "mlp_only_layers": [0, 2, 2, 99]), JSON("dense_layers": 9), NULL},
    {SMALL(qwen3_moe, "num_local_experts": 16), JSON("experts": 16), NULL},
    {SMALL(qwen3_moe, "num_experts": 0), JSON("experts": 0, "top_k": 0, "dense_layers": 12), NULL},
    {SMALL(deepseek_v3, "moe_layer_freq": 2, "n_shared_experts": null), JSON("dense_layers": 8, "shared_ffn": 0), NULL},
    {SMALL(deepseek_v3, "first_k_dense_replace": 20), JSON("dense_layers": 12, "experts": 0, "router_bias": 0), NULL},

    {JSON("model_type": "gemma3", "torch_dtype": "float16", "text_config": {"rope_scaling": {"rope_type": "linear", "factor": 8}}),
     JSON("tied": 1, "default_type": "f16", "positions": 131072, "window_layers": 22), "text_config: only the text model"},
    {JSON("model_type": "qwen3_vl", "tie_word_embeddings": true, "text_config": {"model_type": "qwen3_vl_text"}),
     JSON("tied": 1), "text_config: only the text model"},

    {SMALL(llama, "dtype": "float32"), JSON("default_type": "bf16"), "dtype: float32 weights are served in 16 bits"},
    {SMALL(llama, "torch_dtype": "float16", "quantization_config": null), JSON("default_type": "f16"), NULL},
    {SMALL(llama, "quantization_config": {"quant_method": "fp8", "weight_block_size": [128, 128]}),
     JSON("default_type": "f8"), "in place of the file's blocks"},
    {EXPANDED(mixtral, "quantization_config": {"config_groups": {"a": FP8_SCHEME}, "ignore": ["lm_head", "re:.*moe.gate$"]}),
     JSON("default_type": "f8", "only_experts_quantised": 0), NULL},
    {SMALL(llama, "quantization_config": {"quant_method": "fbgemm_fp8", "modules_to_not_convert": ["model.layers.0.mlp.up_proj"]}),
     JSON("default_type": "f8"), "model.layers.0.mlp.up_proj and its like are not quantised"},
    {SMALL(gpt_oss, "quantization_config": {"quant_method": "mxfp4", "modules_to_not_convert": ["model.layers.*.self_attn"]}),
     JSON("default_type": "f4", "only_experts_quantised": 1), NULL},
    {MODEL(mixtral, SIZES(2, 64, 8, 64, 64), "quantization_config": {"quant_algo": "FP8", "ignore": ["layers.0.self_attn*", "layers.1.self_attn.o_proj"]}),
     JSON("default_type": "f8", "only_experts_quantised": 1), NULL},
    {SMALL(mixtral, "quantization_config": {"quant_algo": "FP8", "ignore": ["layers.0.self_attn*"]}),
     JSON("only_experts_quantised": 0), "layers.0.self_attn* and its like"},
    {SMALL(llama, "quantization_config": {"global_quant_config": {"weight": {"dtype": "int8"}, "input_tensors": {"dtype": "int8"}}}),
     JSON("default_type": "i8"), NULL},
    {SMALL(llama, "quantization_config": {"quant_method": "awq", "bits": 4}),
     JSON("default_type": "", "unsupported_type": "quantization_config: no kernel reads awq; set type to simulate the model in another"), NULL},
    {SMALL(llama, "quantization_config": {"config_groups": {"a": {"weights": {"type": "int", "num_bits": 8}}}}), JSON("default_type": ""), NULL},
    {EXPANDED(llama, "quantization_config": {"config_groups": {"a": FP8_SCHEME, "b": {"weights": {"type": "int", "num_bits": 4}}}}),
     JSON("default_type": ""), NULL},
};

static const struct {
    const char *config, *message;
} refusals[] = {
    {JSON("model_type": "mamba2", "time_step_limit": [0, Infinity]), "model_type: \"mamba2\" is not covered; "},
    {JSON("model_type": "llama4", "text_config": {"model_type": "llama4_text"}), "text_config.model_type: \"llama4_text\" is not"},
    {JSON("architectures": ["BertModel"]), "architectures[0]: \"BertModel\" is not covered"},
    {JSON("model_type": 3), "model_type: expected the model's family"},
    {JSON("text_config": []), "text_config: expected a JSON object"},
    {SMALL(llama, "architectures": ["LlamaForSequenceClassification"]), "architectures[0]: "},
    {SMALL(deepseek_v3, "index_topk": 2048), "index_topk: sparse attention is not covered"},
    {SMALL(deepseek_v3, "attention_bias": true), "attention_bias: this bias is not covered"},
    {SMALL(gemma3_text, "use_bidirectional_attention": true), "use_bidirectional_attention: "},
    {SMALL(llama, "num_local_experts": 8), "num_local_experts: this family has no experts"},
    {SMALL(llama, "num_key_value_heads": 5), "num_key_value_heads: 5 does not divide the 32"},
    {SMALL(llama, "head_dim": 1.5), "head_dim: expected a whole number"},
    {SMALL(llama, "mlp_bias": "no"), "mlp_bias: expected true or false"},
    {SMALL(llama, "dtype": "float64"), "dtype: \"float64\" is not covered"},
    {SMALL(mixtral, "num_experts_per_tok": 9), "num_experts_per_tok: 9 is more than the 8 experts"},
    {SMALL(mistral, "sliding_window": [null, 64]), "sliding_window: expected a whole number"},
    {SMALL(qwen3, "layer_types": ["full_attention"]), "layer_types: expected a list with an entry for each of the 12"},
    {JSON("model_type": "qwen3", "num_hidden_layers": 1, "layer_types": ["linear_attention"]), "layer_types[0]: \"linear_attention\""},
    {JSON("model_type": "qwen3", "num_hidden_layers": 1, "layer_types": ["sliding_attention"]), "layer_types: it has sliding_attention"},
    {JSON("model_type": "llama", "hidden_size": null), "hidden_size: expected a whole number"},
    {JSON("model_type": "llama", "num_attention_heads": 0), "num_attention_heads: expected a whole number from 1"},
    {JSON("model_type": "mixtral", "num_hidden_layers": 2000000000), "num_hidden_layers: 2000000000 is past the limit"},
};

static const char *const other_files[] = {
    JSON("model_type": "llama", "launches": []), JSON("architectures": [], "parts": []), JSON("name": "x"), "[]",
    JSON("launches": [], "flops": NaN),
};
// clang-format on

START_TEST(constants_give_the_published_weights)
{
    struct error err;
    g_autofree char *warned = NULL;
    g_autoptr(cJSON) constants = constants_of(published[_i].config, &warned, &err);
    ck_assert_msg(constants, "%s", err.message);
    ck_assert_double_eq(weights_of(constants), published[_i].weights);
}
END_TEST

START_TEST(keys_are_read_as_their_family_reads_them)
{
    struct error err;
    g_autofree char *warned = NULL;
    g_autoptr(cJSON) constants = constants_of(readings[_i].config, &warned, &err),
                     wanted = cJSON_Parse(readings[_i].constants);
    ck_assert_msg(constants, "%s", err.message);
    ck_assert_int_eq(cJSON_GetArraySize(constants), 31);
    for (const cJSON *want = wanted->child; want; want = want->next)
        ck_assert_msg(cJSON_Compare(want, json_get(constants, want->string), true), "%s is %g", want->string,
                      json_number(constants, want->string));
    if (readings[_i].warning)
        assert_contains(warned, readings[_i].warning);
    else
        ck_assert_str_eq(warned, "");
}
END_TEST

START_TEST(what_is_not_described_is_refused_by_name)
{
    struct error err;
    g_autofree char *warned = NULL;
    ck_assert_ptr_null(constants_of(refusals[_i].config, &warned, &err));
    ck_assert_int_eq(err.code, ERR_INVALID);
    ck_assert_msg(g_str_has_prefix(err.message, refusals[_i].message), "%s", err.message);
}
END_TEST

START_TEST(other_files_are_no_configs_and_may_have_no_nan)
{
    struct error err;
    g_autoptr(cJSON) json = model_parse_json(other_files[_i], strlen(other_files[_i]), &err);
    ck_assert(!model_is_config(json));
    ck_assert_int_eq(json == NULL, strstr(other_files[_i], "NaN") != NULL);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, constants_give_the_published_weights, published);
    add_table_test(tests, keys_are_read_as_their_family_reads_them, readings);
    add_table_test(tests, what_is_not_described_is_refused_by_name, refusals);
    add_table_test(tests, other_files_are_no_configs_and_may_have_no_nan, other_files);
}
