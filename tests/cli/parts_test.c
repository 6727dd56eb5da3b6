/* Workloads made of others, and collectives among launches. Waits and sleeping kernels have known times. */
#include "tests/cli/calling.h"

#include <math.h>

#define assert_within(got, want, share) ck_assert_double_eq_tol(got, want, (share) * fabs((double)(want)))

static cJSON *run_file(const char *file, const char *options)
{
    write_file("w.json", file);
    g_autofree char *line = g_strchomp(g_strconcat("run @/w.json --json ", options, NULL));
    ck_assert_msg(call(command_run, line) == 0, "%s", errors);
    return cJSON_Parse(out);
}

static double metric_of(const cJSON *result, const char *name)
{
    return json_number(json_get(result, "metrics"), name);
}

static double metric_of_file(const char *file, const char *options, const char *name)
{
    g_autoptr(cJSON) result = run_file(file, options);
    return metric_of(result, name);
}

static const char *text_of(const cJSON *object, const char *key)
{
    return cJSON_GetStringValue(json_get(object, key));
}

START_TEST(adds_up_parts_by_phase_and_kind)
{
    g_autoptr(cJSON) alone =
        json_of(command_run, "run mfma-latency --param count=64 --param cache=cold --set power.cap_w=0 --json");
    g_autoptr(cJSON) result =
        run_file("{'phases': {'first': {'n': 10}, 'second': {'n': 3}}, 'parts': ["
                 " {'name': 'chain', 'kind': 'work', 'workload': 'mfma-latency', 'params': {'count': '2 * 32', "
                 "'cache': 'cold'}, 'times': 'n'},"
                 " {'name': 'idle', 'wait_us': 1000, 'when': 'n == 3'}], 'metrics': {'second_us': 'second.time_us'}}",
                 "--set power.cap_w=0");
    const double each_us = metric_of(alone, "time_us");
    assert_within(metric_of(result, "time_us"), 13 * each_us + 1000, 1e-9);
    assert_within(metric_of(result, "second_us"), 3 * each_us + 1000, 1e-9);
    assert_within(metric_of(result, "mfma_instructions"), 13 * metric_of(alone, "mfma_instructions"), 1e-9);
    const cJSON *first = json_get(result, "phases")->child, *kinds = json_get(first->next, "kinds");
    assert_within(json_number(first, "energy_j"), 10 * metric_of(alone, "energy_j"), 1e-9);
    ck_assert_str_eq(text_of(kinds->child, "bottleneck"), "host");
    ck_assert_str_eq(text_of(kinds->child->next, "name"), "work");
    ck_assert_int_eq(cJSON_GetArraySize(json_get(result, "parts")), 3);
}
END_TEST

static const struct {
    const char *wait_us;
    int from, to;
    double sum;
} ranges[] = {
    {"k * k", 5, 5, 25},
    {"k * k", 1, 3, 14},
    {"k", 1001, 1099, 99 * 1050},
    {"k", 129, 2175, 2047 * 1152},
    {"k * k", 1, 3000, 3000.0 * 3001 * 6001 / 6},
    {"k", 7, 6, 0},
};

START_TEST(sums_a_range_from_a_few_of_its_values)
{
    g_autofree char *file = g_strdup_printf("{'parts': [{'name': 'a', 'wait_us': 1}, {'name': 'b', 'wait_us': '%s', "
                                            "'each': {'name': 'k', 'from': %d, 'to': %d}}]}",
                                            ranges[_i].wait_us, ranges[_i].from, ranges[_i].to);
    assert_within(metric_of_file(file, "", "time_us"), 1 + ranges[_i].sum, 1e-3);
}
END_TEST

/* The MALL has 256 MiB and 16 ways. */
static const struct {
    const char *members, *options;
    double from_hbm;
} cachings[] = {
    {"", "", 1},
    {", 'cached': ['a']", "", 0},
    {", 'reuse_bytes': '200MiB'", "", 0},
    {", 'reuse_bytes': '300MiB'", "", 1},
    {", 'reuse_bytes': '300MiB'", "--set mall.size=512MiB", 0},
    {", 'reuse_bytes': '512MiB'", "--set mall.replacement=random", 0.797}, /* 1 - h, where h = exp(-2 (1 - h)) */
};

START_TEST(finds_in_the_mall_what_others_left)
{
    g_autofree char *file = g_strdup_printf(
        "{'parts': [{'name': 'p', 'workload': 'stream', 'params': {'op': 'read', 'n': 262144, 'cache': 'cold'}%s}]}",
        cachings[_i].members);
    ck_assert_double_eq_tol(metric_of_file(file, cachings[_i].options, "hbm_bytes") / (8 * 262144),
                            cachings[_i].from_hbm, 0.02);
}
END_TEST

START_TEST(gives_a_phase_the_clock_of_its_mean_power)
{
    static const char file[] =
        "{'params': {'idle': 0, 'exchanges': 0}, 'parts': [{'name': 'idle', 'wait_us': 10000, 'times': 'idle'},"
        " {'name': 'cool', 'workload': 'collective', 'times': 'exchanges'},"
        " {'name': 'hot', 'workload': 'mfma-throughput', 'params': {'count': 256, 'waves': 1216}}]}";
    g_autoptr(cJSON) alone =
        json_of(command_run, "run mfma-throughput --param count=256 --param waves=1216 --set power.cap_w=400 --json");
    g_autoptr(cJSON) busy = run_file(file, "--set power.cap_w=400");
    assert_within(metric_of(busy, "power_w"), 400, 1e-6);
    assert_within(metric_of(busy, "time_us"), metric_of(alone, "time_us"), 0.03);
    assert_within(metric_of_file(file, "--set power.cap_w=400 --param exchanges=400", "clock_mhz"), 2100, 0.001);
    assert_within(metric_of_file(file, "--set power.cap_w=400 --param idle=1", "time_us") - 10000,
                  metric_of(busy, "time_us"), 1e-6);
}
END_TEST

#define SLEEPER "extern 'C' __global__ void k(int n) { while (n--) __builtin_amdgcn_s_sleep(127); }"
#define SLEEP "'kernel': 'k', 'grid': [1], 'block': [64], 'args': [{'i32': 10}]"
#define REDUCE "'collective': 'all_reduce', 'bytes': '1MiB', 'gpus': 8"

static const struct {
    const char *steps;
    double sleeps, reductions;
} schedules[] = {
    {"{" SLEEP "}, {" REDUCE ", 'repeat': 3}", 1, 3},
    {"{" REDUCE ", 'loop': {'launches': 2, 'repeat': 2}}, {" SLEEP ", 'cache': 'cold'}, {" REDUCE "}", 2, 3},
    {"{" SLEEP "}, {" REDUCE ", 'stream': 1}", 1, 0},
    {"{" SLEEP "}, {" REDUCE ", 'stream': 1, 'after': [0]}", 1, 1},
    {"{" REDUCE "}, {" REDUCE ", 'stream': 1}", 0, 2},
    {"{" SLEEP ", 'when': 0}, {" REDUCE "}", 0, 1},
    {"{" SLEEP "}, {'collective': 'all_gather', 'bytes': 4096, 'gpus': 1}", 1, 0},
};

START_TEST(places_collectives_among_launches)
{
    write_file("k.hip", SLEEPER);
    const double sleep_us = metric_of_file("{'code': 'k.hip', 'launches': [{" SLEEP "}]}", "", "time_us"),
                 reduction_us = metric_of_file("{'launches': [{" REDUCE "}]}", "", "time_us");
    g_autofree char *file = g_strdup_printf("{'code': 'k.hip', 'launches': [%s]}", schedules[_i].steps);
    g_autoptr(cJSON) result = run_file(file, "");
    ck_assert_double_gt(sleep_us, reduction_us);
    assert_within(metric_of(result, "time_us"),
                  schedules[_i].sleeps * sleep_us + schedules[_i].reductions * reduction_us, 1e-3);
}
END_TEST

START_TEST(counts_what_a_collective_sends)
{
    g_autoptr(cJSON) result =
        run_file("{'launches': [{'collective': 'all_reduce', 'bytes': '64MiB', 'gpus': 8, 'repeat': 2}]}", "");
    assert_within(metric_of(result, "interconnect_bytes"), 2 * 2 * 56 * MIB, 1e-9);
    ck_assert_str_eq(text_of(result, "bottleneck"), "interconnect");
    assert_contains(errors, "latency and bandwidth model");
    ck_assert_double_gt(json_number(json_get(json_get(result, "breakdown"), "energy_j"), "interconnect"), 0);
    ck_assert_double_eq(json_number(json_get(result, "collectives")->child, "calls"), 2);
}
END_TEST

START_TEST(takes_a_users_file_as_a_part_and_tunes_it)
{
    shell("mkdir own");
    write_file("own/k.hip", SLEEPER);
    write_file("own/nap.json", "{'code': 'k.hip', 'params': {'naps': {'choices': [9, 2, 5]}}, 'launches': [{'kernel': "
                               "'k', 'grid': [1], 'block': [64], 'args': [{'i32': 'naps'}]}]}");
    g_autoptr(cJSON) alone = json_of(command_run, "run @/own/nap.json --param naps=2 --json");
    g_autoptr(cJSON) result =
        run_file("{'parts': [{'name': 'p', 'workload': 'own/nap.json', 'params': {'naps': 'best'}, 'times': 4}]}", "");
    assert_within(metric_of(result, "time_us"), 4 * metric_of(alone, "time_us"), 1e-3);
    ck_assert_str_eq(text_of(json_get(result, "parts")->child, "workload"), "nap");
}
END_TEST

START_TEST(reads_the_quantisation_beside_a_models_config)
{
    write_file("config.json", "{'model_type': 'llama', 'hidden_size': 128, 'intermediate_size': 128, "
                              "'num_hidden_layers': 1, 'num_attention_heads': 2, 'vocab_size': 64}");
    write_file("hf_quant_config.json", "{'quantization': {'quant_algo': 'FP8'}}");
    g_autoptr(cJSON) result = json_of(command_run, "run @ --param input=1 --param output=2 --json");
    ck_assert_str_eq(text_of(json_get(result, "params"), "type"), "f8");
}
END_TEST

#define SIZED                                                                                                          \
    "{'params': {'gpus': {'default': 1, 'min': 1, 'max': 16, 'integer': true}, 'n': {'default': 1, 'min': 1, "         \
    "'integer': true}},"                                                                                               \
    " 'require': [{'that': '12 % gpus == 0', 'else': 'uneven'}], 'parts': [{'name': 'p', 'wait_us': 'n'}],"            \
    " 'memory': {'bytes': {'fixed': '900GiB / gpus', 'each': 'n * 1GiB'}, 'shared_by': 'gpus'}}"

START_TEST(finds_the_most_that_fits)
{
    g_autoptr(cJSON) result = run_file(SIZED, "--param gpus=6 --param n=Max");
    ck_assert_double_eq(json_number(json_get(result, "params"), "n"), 192 - 150);
    ck_assert_double_eq(metric_of(result, "hbm_used_bytes"), 192 * GIB);
}
END_TEST

static const struct {
    const char *file, *options;
    int status;
    const char *message;
} refusals[] = {
    {SIZED, "--param n=max", 1,
     "That is 709 GiB too much: fixed 900 GiB, each 1 GiB. The least gpus that holds it is 6"},
    {SIZED, "--param n=150", 1, "No gpus up to 16 holds it"},
    {SIZED, "--param n=max --param gpus=max", 2, "gpus and n cannot both be \"max\""},
    {SIZED, "--param gpus=6 --profile", 2, "launches no kernel of its own, so it has no profile. Run one of its parts"},
    {"{'parts': [{'name': 'p', 'workload': 'gem'}]}", "", 2, "parts[0].workload: unknown workload \"gem\""},
    {"{'parts': [{'name': 'p', 'workload': 'llm'}]}", "", 2, "parts do not nest"},
    {"{'parts': [{'name': 'p', 'workload': 'none.json'}]}", "", 2, "w.json: parts[0]: "},
    {"{'parts': [{'name': 'p', 'workload': 'gemm', 'params': {'m': 0}}]}", "", 2,
     "part p (gemm): params.m: 0 is outside"},
    {"{'parts': [{'name': 'p', 'workload': 'gemm', 'params': {'m': '2 * rws'}}]}", "", 2,
     "parts[0].params.m: unknown name \"rws\""},
    {"{'parts': [{'name': 'p', 'workload': 'gemm', 'cached': ['x']}]}", "", 2, "parts[0].cached[0]: unknown buffer"},
    {"{'parts': [{'name': 'p', 'workload': 'gemm', 'params': {'m': 'rws'}}]}", "", 2,
     "parts[0].params.m: unknown name \"rws\""},
    {"{'parts': [{'name': 'p', 'workload': 'stream', 'cached': ['a']}]}", "", 2,
     "parts[0].cached: needs a first launch that runs once"},
    {"{'parts': [{'name': 'p', 'wait_us': 1}], 'memory': {'bytes': {'a': 1}, 'shared_by': 'tp'}}", "", 2,
     "memory.shared_by: must name a parameter"},
    {"{'parts': [{'name': 'p', 'wait_us': 1, 'times': -1}]}", "", 2, "parts[0].times: -1 is outside"},
    {"{'parts': [{'name': 'p', 'wait_us': 1, 'times': 0}]}", "", 2, "leave out every part"},
    {"{'parts': [{'name': 'p', 'wait_us': 1}], 'code': 'k.hip'}", "", 2,
     "may have \"parts\" or \"code\", but not both"},
    {"{'launches': [{'collective': 'broadcast', 'bytes': 1, 'gpus': 2}]}", "", 2,
     "launches[0].collective: unknown choice"},
    {"{'launches': [{'collective': 'all_reduce', 'gpus': 2}]}", "", 2, "launches[0]: \"bytes\" is missing"},
    {"{'launches': [{" REDUCE ", 'grid': [1]}]}", "", 2, "may have \"collective\" or \"grid\", but not both"},
    {"{'launches': [{" SLEEP "}]}", "", 2, "\"code\" is missing"},
};

START_TEST(refuses)
{
    write_file("w.json", refusals[_i].file);
    g_autofree char *line = g_strchomp(g_strconcat("run @/w.json ", refusals[_i].options, NULL));
    ck_assert_int_eq(call(command_run, line), refusals[_i].status);
    assert_contains(errors, refusals[_i].message);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, scratch_set_up, scratch_tear_down);
    tcase_add_test(tests, adds_up_parts_by_phase_and_kind);
    add_table_test(tests, sums_a_range_from_a_few_of_its_values, ranges);
    add_table_test(tests, finds_in_the_mall_what_others_left, cachings);
    tcase_add_test(tests, gives_a_phase_the_clock_of_its_mean_power);
    add_table_test(tests, places_collectives_among_launches, schedules);
    tcase_add_test(tests, counts_what_a_collective_sends);
    tcase_add_test(tests, takes_a_users_file_as_a_part_and_tunes_it);
    tcase_add_test(tests, reads_the_quantisation_beside_a_models_config);
    tcase_add_test(tests, finds_the_most_that_fits);
    add_table_test(tests, refuses, refusals);
}
