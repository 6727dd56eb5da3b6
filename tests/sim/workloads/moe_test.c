#include "tests/sim/workloads/checks.h"

/* Every size is ragged: the rows of a tile, the bands of weights, and the steps along k. */
#define FEW " tokens=5 hidden=224 ffn=24 experts=6 top_k=2"
#define MANY " tokens=70 hidden=160 ffn=40 experts=4 top_k=3 ep=2 skew=1"

static const char *const cases[] = {
    "mi100" FEW,
    "mi100 type=bf16 tile=64x128" MANY,
    "mi100 type=i8 tile=128x256" MANY,
    "mi100 type=f4 tile=32x64" MANY,
    "mi210 type=bf16" FEW,
    "mi210 type=i8 tile=32x64" MANY,
    "mi210 type=f4 tile=64x128" MANY,
    "mi300x type=f8 cache=warm" FEW,
    "mi300x type=f4" FEW,
    "mi300x type=f8 tile=128x256" MANY,
    "mi300x type=bf16 tile=128x512" MANY,
    "mi300x type=f4 tile=128x256" MANY,
    "mi355x type=f4" FEW,
    "mi355x type=i8" FEW,
    "mi355x tile=32x64" MANY,
    "mi355x type=f8 tile=64x128" MANY,
    "mi355x type=f4 tile=128x256" MANY,
    "mi355x type=f4 multiply=widened_f4 tile=64x128" MANY,
    "mi300x tokens=2 hidden=2064 ffn=8 experts=2 top_k=1",                    /* wavefronts share out k */
    "mi300x tokens=1 hidden=16 ffn=1096 experts=1 tile=32x64",                /* in the second product too */
    "mi300x tokens=3 hidden=1040 ffn=8 experts=1 tile=64x128",                /* XCDs share out columns, not tiles */
    "mi300x tokens=40 hidden=16 ffn=8 experts=19 top_k=11 tile=64x128 cus=8", /* and the other way round */
    "mi300x type=f4 tokens=3 hidden=160 ffn=72 experts=1 tile=64x128",        /* the last columns overlap */
    "mi300x tokens=1 hidden=16 ffn=8 experts=512 top_k=32 ep=4",              /* the most experts */
    "mi300x tokens=300 hidden=16 ffn=8 experts=64 top_k=32 ep=32 seed=7",     /* two workgroups sort */
};

START_TEST(every_step_gives_the_hosts_result)
{
    g_autofree char *words = g_strconcat(cases[_i], " --verify", NULL);
    g_autoptr(Run) run = succeeded(try_workload("moe", words));
    ck_assert_msg(run->result.verified == VERIFY_PASSED, "%s: %s", words, run->result.warnings[0]);
    ck_assert_double_eq(run->result.total.metrics.scratch_bytes, 0);
}
END_TEST

static const char *const types[] = {"f16", "i8", "f8", "f4"};

/* Otherwise the tolerances would let anything pass. Gates and values have a deviation of 0.577, so SwiGLU's result has
 * about 0.2; two experts with like weights leave 0.7 of that. */
START_TEST(the_scales_keep_values_far_above_the_tolerances)
{
    g_autofree char *words = g_strconcat("tokens=4 hidden=128 ffn=64 experts=2 --values type=", types[_i], NULL);
    g_autoptr(Run) run = succeeded(try_workload("moe", words));
    const _Float16 *y = buffer_of(run, "y");
    double squares = 0;
    for (int i = 0; i < 4 * 128; i++)
        squares += (double)y[i] * (double)y[i];
    ck_assert_double_eq_tol(sqrt(squares / (4 * 128)), 0.14, 0.06);
}
END_TEST

/* Four tokens leave an expert out with the chance (1 - 8 / 64)^4, and so reach 26.5 of the 64. */
START_TEST(a_decode_step_reads_only_the_active_experts_near_the_peak)
{
    const double expert_bytes = 3.0 * 4096 * 512;
    g_autoptr(Run) run = succeeded(try_workload("moe", "mi210 type=i8 tokens=4 hidden=4096 ffn=512 experts=64 --fast"));
    const struct metrics *metrics = &run->result.total.metrics;
    assert_near(metrics->hbm_bytes, 26.5 * expert_bytes, 0.05);
    ck_assert_double_ge(metrics->hbm_bytes / metrics->time_us / 1000, 0.6 * run->config.hbm_gb_per_s);
}
END_TEST

/* Every token goes to both experts, so all tiles are whole. */
START_TEST(flops_are_the_matrix_cores_useful_work)
{
    g_autoptr(Run) run = succeeded(try_workload("moe", "tokens=128 hidden=256 ffn=128 experts=2 tile=128x256"));
    ck_assert_double_eq(run->plan.flops, 2.0 * 256 * 3 * 256 * 128);
    ck_assert_double_eq(run->result.total.metrics.mfma_instructions * 2 * 32 * 32 * 8, run->plan.flops);
}
END_TEST

#define GATHERING "tokens=1024 hidden=2048 ffn=128 experts=16 type=f8 tile=128x256"

START_TEST(fast_mode_times_one_xcd_of_the_gathering_product)
{
    enum { GATE_UP = 3 };
    g_autoptr(Run) exact = succeeded(try_workload("moe", GATHERING)),
                   fast = succeeded(try_workload("moe", GATHERING " --fast"));
    const struct metrics *sampled = &fast->result.launches[GATE_UP].metrics;
    ck_assert_double_lt(sampled->simulated_fraction, 0.3);
    assert_near(sampled->time_us, exact->result.launches[GATE_UP].metrics.time_us, MIN(sampled->time_error, 0.04));
}
END_TEST

static const struct {
    const char *words, *tile;
} defaults[] = {
    {"tokens=1", "16x32"},
    {"tokens=256", "32x64"},
    {"tokens=512 ffn=256", "64x128"},
    {"tokens=2048 ffn=256", "128x256"},
    {"tokens=2048 ffn=256 cus=32", "128x512"},
    {"tokens=2048 ffn=256 cus=32 cu.vgprs=256", "128x256"},
    {"tokens=2048 ffn=256 cus=4096", "32x64"},
    {"tokens=2048 ffn=256 cu.vgprs=192", "64x128"},
    {"tokens=2048 ffn=256 cu.vgprs=160", "16x32"},
    {"tokens=16 ffn=1024 experts=1 lds.size=32KiB", "32x64"},
    {"tokens=16 ffn=1024 experts=1 cu.vgprs=256", "32x64"},
};

START_TEST(the_default_tile_fills_and_fits_the_design)
{
    g_autofree char *words = g_strconcat("hidden=16 --fast ", defaults[_i].words, NULL);
    g_autoptr(Run) run = succeeded(try_workload("moe", words));
    ck_assert_str_eq(settings_find(&run->plan.params, "tile")->text, defaults[_i].tile);
}
END_TEST

static const struct refusal refusals[] = {
    {"hidden=100", "hidden must be a multiple of 16"},
    {"type=f4 hidden=48", "hidden must be a multiple of 32"},
    {"ffn=100", "ffn must be a multiple of 8"},
    {"experts=4 top_k=5", "top_k must be at most experts"},
    {"ep=3", "experts must be a multiple of ep"},
    {"tokens=262144", "the tokens must take less than 2 GiB"},
    {"type=f8 multiply=f16", "multiply must be the weights' type"},
    {"mi210 type=f8", "f8 is not available on mi210"},
    {"mi60", "mi60"},
};

START_TEST(refuses)
{
    assert_refusal("moe", &refusals[_i]);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, every_step_gives_the_hosts_result, cases);
    add_table_test(tests, the_scales_keep_values_far_above_the_tolerances, types);
    tcase_add_test(tests, a_decode_step_reads_only_the_active_experts_near_the_peak);
    tcase_add_test(tests, flops_are_the_matrix_cores_useful_work);
    tcase_add_test(tests, fast_mode_times_one_xcd_of_the_gathering_product);
    add_table_test(tests, the_default_tile_fills_and_fits_the_design, defaults);
    add_table_test(tests, refuses, refusals);
}
