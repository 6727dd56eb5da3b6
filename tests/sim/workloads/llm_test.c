/* Whole models. Counts of weights are the published ones; sizes and operations are worked out by hand. */
#include "schema/candidates.h"
#include "schema/result/parts.h"
#include "tests/sim/workloads/checks.h"

static Run *try_config(const char *quoted, const char *words)
{
    g_autofree char *text = g_strdelimit(g_strdup(quoted), "'", '"');
    return try_files(text, "unused", "", words);
}

/* Resolves without running. */
static Run *resolved(const char *gpu, const char *words)
{
    Run *run = g_new0(Run, 1);
    g_auto(GStrv) assignments = g_strsplit(words, " ", -1);
    struct settings params = {0};
    run->ok =
        load_config(gpu, NULL, &run->config, &run->err) &&
        load_assignments(assignments, "--param", &params, &run->err) &&
        load_workload("llm", NULL, &run->loaded, &run->err) &&
        workload_resolve(run->loaded.workload, &run->config, &params, &run->loaded.assets, &run->plan, &run->err) &&
        sim_check(&run->config, &run->plan, &run->err);
    settings_free(&params);
    return succeeded(run);
}

static double number_of(const struct settings *settings, const char *name)
{
    return settings_find(settings, name)->number;
}

static const struct {
    const char *gpu, *words;
    double weights, bytes_each; /* of most weights */
} models[] = {
    {"mi210", "model=llama-3.1-8b", 8030261248, 2},
    {"mi300x", "model=llama-3.1-70b tp=2", 70553706496, 2},
    {"mi300x", "model=llama-3.1-405b type=f8 tp=8", 405853388800, 1},
    {"mi300x", "model=mixtral-8x7b tp=4 ep=2", 46702792704, 2},
    {"mi100", "model=qwen3-4b", 4022468096, 2},
    {"mi355x", "model=qwen3-235b-a22b type=f8 tp=8 ep=8", 235093634560, 1},
    {"mi300x", "model=deepseek-v3 tp=8", 671026419200, 1},
    {"mi355x", "model=gpt-oss-120b", 116829156672, 4.25 / 8},
};

/* What is not shared out or not quantised adds a few percent. */
START_TEST(has_the_published_weights_and_fits)
{
    g_autoptr(Run) run = resolved(models[_i].gpu, models[_i].words);
    const double all_bytes = number_of(&run->plan.memory, "weights") * number_of(&run->plan.params, "tp"),
                 least = models[_i].weights * models[_i].bytes_each;
    ck_assert_double_eq(number_of(&run->plan.constants, "all_weights"), models[_i].weights);
    ck_assert_double_ge(all_bytes, 0.9999 * least);
    ck_assert_double_le(all_bytes, 1.08 * least);
    ck_assert_double_le(plan_memory_bytes(&run->plan), (double)run->config.hbm_size);
}
END_TEST

static const struct {
    const char *words;
    double bytes;
} caches[] = {
    {"model=llama-3.1-70b batch=3", 3 * 80 * 2 * 8 * 128 * 2 * 1152.0},
    {"model=llama-3.1-70b type=f8 tp=16", 80 * 2 * 128 * 1152.0}, /* two GPUs have each head */
    {"model=deepseek-v3 tp=8", 61 * 576 * 1152.0},
    {"model=gpt-oss-120b", 2 * 8 * 64 * 2 * 18 * (1152 + 128.0)},
};

START_TEST(sizes_the_cache)
{
    g_autoptr(Run) run = resolved("mi355x", caches[_i].words);
    ck_assert_double_eq(number_of(&run->plan.memory, "cache"), caches[_i].bytes);
}
END_TEST

/* A token takes two operations for each weight that it meets, and four for each element of each key that it sees. */
static const struct {
    const char *words;
    double weights, head_weights, for_each_key;
} works[] = {
    {"model=llama-3.1-70b tp=4 batch=5 input=3000 output=500", 80 * 8192 * (10240 + 8192 + 3 * 28672.0),
     128256 * 8192.0, 80 * 4 * 8192},
    {"model=llama-3.1-8b input=20000 output=2", 32 * 4096 * (6144 + 4096 + 3 * 14336.0), 128256 * 4096.0,
     32 * 4 * 4096},
    {"model=mixtral-8x7b tp=2 batch=9", 32 * 4096 * (6144 + 4096 + 8 + 2 * 3 * 14336.0), 32000 * 4096.0, 32 * 4 * 4096},
};

START_TEST(does_all_of_a_models_work_once)
{
    g_autoptr(Run) run = resolved("mi300x", works[_i].words);
    const struct settings *params = &run->plan.params;
    const double output = number_of(params, "output"), tokens = number_of(params, "input") + output - 1;
    assert_near(run->plan.flops * number_of(params, "tp") / number_of(params, "batch"),
                2 * works[_i].weights * tokens + 2 * works[_i].head_weights * output +
                    works[_i].for_each_key * tokens * (tokens + 1) / 2,
                1e-3);
}
END_TEST

static double times_of(const Run *run, const char *name)
{
    double times = 0;
    for (size_t i = 0; i < run->plan.part_count; i++)
        times += g_str_equal(run->plan.parts[i].name, name) ? run->plan.parts[i].times : 0;
    return times;
}

START_TEST(prefills_in_whole_passes)
{
    g_autoptr(Run) packed = resolved("mi300x", "batch=3 input=64 chunk=128 output=1"),
                   cut = resolved("mi300x", "input=8192 chunk=512 output=1");
    ck_assert_double_eq(times_of(packed, "qkv"), 2 * 32);
    assert_near(times_of(cut, "attention"), 16 * 32, 1e-9);
}
END_TEST

#define SMALL                                                                                                          \
    "'hidden_size': 128, 'intermediate_size': 256, 'num_hidden_layers': 2, 'num_attention_heads': 4, 'vocab_size': "   \
    "512"
#define LLAMA "{'model_type': 'llama', " SMALL ", 'num_key_value_heads': 2, 'torch_dtype': 'bfloat16'"
#define SHORT "chip.cus_per_xcd=2 batch=3 input=20 output=4 "

static const struct {
    const char *config, *words;
} tiny[] = {
    {LLAMA "}", "type=f8 tp=2"},
    {"{'model_type': 'deepseek_v3', " SMALL
     ", 'num_key_value_heads': 4, 'first_k_dense_replace': 1, 'n_routed_experts': 8, 'num_experts_per_tok': 2,"
     " 'moe_intermediate_size': 64, 'q_lora_rank': 64, 'torch_dtype': 'bfloat16'}",
     "tp=2 ep=2"},
    {"{'model_type': 'gpt_oss', " SMALL ", 'num_key_value_heads': 2, 'num_local_experts': 8, 'sliding_window': 22, "
     "'quantization_config': {'quant_method': 'mxfp4'}}",
     "mi355x"},
};

START_TEST(every_part_verifies)
{
    g_autofree char *words = g_strconcat(SHORT "--verify ", tiny[_i].words, NULL);
    g_autoptr(Run) run = succeeded(try_config(tiny[_i].config, words));
    ck_assert_int_eq(run->result.verified, VERIFY_PASSED);
    ck_assert_uint_eq(run->result.hazards->len, 0);
}
END_TEST

START_TEST(its_metrics_agree_on_any_threads)
{
    g_autoptr(Run) run = succeeded(try_config(LLAMA "}", SHORT "tp=2 step_us=1000 sequence_us=0 --fast"));
    g_autoptr(Run) again = succeeded(try_config(LLAMA "}", SHORT "tp=2 step_us=1000 sequence_us=0 --fast --threads=3"));
    const struct metrics *total = &run->result.total.metrics;
    const double seconds = own_metric(run, "latency_s");
    assert_near(1000 * seconds, own_metric(run, "ttft_ms") + 3 * own_metric(run, "tpot_ms"), 1e-9);
    assert_near(own_metric(run, "tokens_per_s"), 12 / seconds, 1e-9);
    assert_near(own_metric(run, "joules_per_token"), 2 * total->power_w * seconds / 12, 1e-9);
    assert_near(own_metric(run, "usd_per_million_tokens"), 2 * total->usd_per_hour * seconds / 3600 / 12 * 1e6, 1e-9);
    assert_near(parts_sum(&run->result, &run->plan, 1, "framework").time_us, 3000, 1e-9);
    assert_same_figures(run, again);
}
END_TEST

/* One token's one expert lies on one of four GPUs. */
START_TEST(charges_idle_gpus_for_no_experts)
{
    g_autoptr(Run) run =
        succeeded(try_config("{'model_type': 'mixtral', " SMALL
                             ", 'num_key_value_heads': 4, 'num_local_experts': 4, 'num_experts_per_tok': 1}",
                             "chip.cus_per_xcd=2 tp=4 ep=4 input=1 output=1"));
    double spared_j = 0;
    for (size_t i = 0; i < run->plan.part_count; i++)
        for (size_t k = 0;
             g_str_equal(run->plan.parts[i].name, "routed experts") && k < run->result.parts[i].plan->launch_count; k++)
            spared_j += 3 * (run->result.parts[i].launches[k].metrics.energy_j -
                             run->result.parts[i].launches[k].energy.joules[ENERGY_static]);
    ck_assert_double_gt(spared_j, 0);
    assert_near(own_metric(run, "joules_per_token"), 4 * run->result.total.metrics.energy_j - spared_j, 1e-9);
}
END_TEST

START_TEST(refuses_a_shipped_type_without_kernels_unless_told_another)
{
    static const char config[] = LLAMA ", 'quantization_config': {'quant_method': 'awq', 'bits': 4}}";
    g_autoptr(Run) refused = try_config(config, SHORT);
    g_autoptr(Run) told = succeeded(try_config(config, SHORT "type=f16"));
    ck_assert(!refused->ok);
    assert_contains(refused->err.message, "awq");
}
END_TEST

static const struct refusal refusals[] = {
    {"model=llama-3.1-405b", "The least tp that holds it is 4"},
    {"model=llama-3.1-70b batch=1024 input=8192 tp=2",
     "No tp up to 128 holds it"}, /* one key head's cache is 325 GiB */
    {"tp=3", "tp is 3, but must divide the model's 32 heads"},
    {"tp=2 ep=2", "the model has no experts"},
    {"model=mixtral-8x7b ep=2", "ep must divide both tp"},
    {"kv_type=f16 attention_type=bf16", "kv_type must be f8 or attention_type"},
    {"mi210 type=f8", "f8 is not available on mi210"},
};

START_TEST(refuses)
{
    g_autoptr(Run) run = try_workload("llm", refusals[_i].words);
    ck_assert(!run->ok);
    assert_contains(run->err.message, refusals[_i].message);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, has_the_published_weights_and_fits, models);
    add_table_test(tests, sizes_the_cache, caches);
    add_table_test(tests, does_all_of_a_models_work_once, works);
    tcase_add_test(tests, prefills_in_whole_passes);
    tcase_add_test(tests, charges_idle_gpus_for_no_experts);
    add_table_test(tests, every_part_verifies, tiny);
    tcase_add_test(tests, its_metrics_agree_on_any_threads);
    tcase_add_test(tests, refuses_a_shipped_type_without_kernels_unless_told_another);
    add_table_test(tests, refuses, refusals);
}
