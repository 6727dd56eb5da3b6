#include "tests/sim/workloads/checks.h"

#define PREFILL " hidden=72 heads=3 kv_heads=1 ffn=88 batch=2 tokens=23 context=5"
#define DECODE " hidden=144 heads=2 kv_heads=1 ffn=104 batch=3 tokens=1 context=150 gated=0"

static const char *const cases[] = {
    "mi60" PREFILL,
    "mi60 type=i8" DECODE,
    "mi100" DECODE,
    "mi100 type=bf16" PREFILL,
    "mi100 type=i8" PREFILL,
    "mi210" PREFILL,
    "mi210 type=bf16" DECODE,
    "mi210 type=i8" DECODE,
    "mi300x" DECODE,
    "mi300x type=bf16 tile=64x64" PREFILL,
    "mi300x type=i8 cache=warm" PREFILL,
    "mi300x type=f8" DECODE,
    "mi355x tile=128x128" PREFILL,
    "mi355x type=bf16" DECODE,
    "mi355x type=i8" DECODE,
    "mi355x type=f8" PREFILL,
    "mi300x hidden=8 tokens=1",
    "mi300x hidden=16 ffn=2056 tokens=2",
    "mi300x hidden=768 heads=6 ffn=8 tokens=2",
    "mi300x type=f8 hidden=40 heads=4 head_dim=32 ffn=24 tokens=5",
    "mi210 hidden=136 heads=2 head_dim=8 ffn=24 tokens=5",
};

START_TEST(every_step_gives_the_hosts_result)
{
    assert_right_and_sliced("transformer-layer", cases[_i]);
}
END_TEST

static double root_mean_square(const Run *run, const char *buffer, int count)
{
    const _Float16 *values = buffer_of(run, buffer);
    double squares = 0;
    for (int i = 0; i < count; i++)
        squares += (double)values[i] * (double)values[i];
    return sqrt(squares / count);
}

/* Otherwise the tolerances would let anything pass. */
START_TEST(the_scales_keep_values_near_1)
{
    g_autofree char *words = g_strconcat("hidden=256 tokens=4 --values type=", _i ? "i8" : "f16", NULL);
    g_autoptr(Run) run = succeeded(try_workload("transformer-layer", words));
    for (const char *const *buffer = (const char *const[]){"q", "k", "v", "attended", "y", NULL}; *buffer; buffer++)
        ck_assert_double_eq_tol(root_mean_square(run, *buffer, 4 * 256), 0.6, 0.3);
}
END_TEST

START_TEST(a_decode_step_reads_its_weights_and_cache_near_the_peak)
{
    const double weights = 2048.0 * (3072 + 2048 + 3 * 7168), cache = 2.0 * 4 * 8192 * 128;
    ck_assert_double_ge(
        share_of_peak_bandwidth("transformer-layer", "mi210 hidden=2048 tokens=1 context=8192", 2 * (weights + cache)),
        0.5);
}
END_TEST

/* Every size is a whole number of tiles, but for attention's masked half. */
START_TEST(flops_are_the_matrix_cores_useful_work)
{
    g_autoptr(Run) run = succeeded(try_workload("transformer-layer", "hidden=256 tokens=128 tile=64x64"));
    const double masked = 4.0 * 256 * 128 * 127 / 2;
    ck_assert_double_eq(run->result.total.metrics.mfma_instructions * 2 * 32 * 32 * 8, run->plan.flops + masked);
}
END_TEST

/* Qwen3-4B: 2,560 x (6,144 + 4,096 + 3 x 9,728) weights, and 32 heads of 128 that see one key. */
START_TEST(heads_need_not_add_up_to_hidden)
{
    g_autoptr(Run) run = succeeded(
        try_workload("transformer-layer", "--fast hidden=2560 heads=32 head_dim=128 ffn=9728 tokens=1 type=f8"));
    ck_assert_double_eq(run->plan.flops, 2 * 100925440.0 + 4 * 32 * 128);
}
END_TEST

static const struct refusal refusals[] = {
    {"hidden=100 heads=3", "hidden / heads, must be a multiple of 8"},
    {"hidden=100 head_dim=64", "hidden must be a multiple of 8"},
    {"heads=16", "and at most 128"},
    {"kv_heads=5", "heads must be a multiple of kv_heads"},
    {"ffn=100", "ffn must be a multiple of 8"},
    {"mi210 type=f8", "f8 is not available on mi210"},
};

START_TEST(refuses)
{
    assert_refusal("transformer-layer", &refusals[_i]);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, every_step_gives_the_hosts_result, cases);
    add_loop_test(tests, the_scales_keep_values_near_1, 0, 2);
    tcase_add_test(tests, a_decode_step_reads_its_weights_and_cache_near_the_peak);
    tcase_add_test(tests, flops_are_the_matrix_cores_useful_work);
    tcase_add_test(tests, heads_need_not_add_up_to_hidden);
    add_table_test(tests, refuses, refusals);
}
