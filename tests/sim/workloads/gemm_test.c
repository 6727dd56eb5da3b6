#include "tests/sim/running.h"

static const char *const cases[] = {
    "mi300x m=300 n=259 k=133",
    "mi210 m=300 n=259 k=133",
    "mi300x m=1 n=1 k=1",
    "mi210 m=3 n=1100 k=7",
    "mi300x m=256 n=256 k=192",
    "mi300x m=1200 n=300 k=9 tile=128x128",
    "mi210 m=129 n=131 k=257 tile=128x128",
    "mi300x m=70 n=45 k=130 type=bf16",
    "mi210 m=70 n=45 k=130 type=bf16",
    "mi300x m=70 n=45 k=67 type=f32",
    "mi210 m=70 n=45 k=67 type=f32",
    "mi300x m=70 n=45 k=259 type=i8",
    "mi210 m=70 n=45 k=259 type=i8",
    "mi300x m=70 n=45 k=259 type=f8",
};

START_TEST(the_product_is_the_hosts_and_values_change_no_figure)
{
    g_autofree char *words = g_strconcat(cases[_i], " --verify", NULL);
    g_autoptr(Run) full = succeeded(try_workload("gemm", words)), timing = succeeded(try_workload("gemm", cases[_i]));
    ck_assert_msg(full->result.verified == VERIFY_PASSED, "%s: %s", words, full->result.warnings[0]);
    assert_same_figures(timing, full);
}
END_TEST

/* Without the built-in reference, and with the compiler's own fp16. */
START_TEST(the_dumped_matrices_multiply)
{
    enum { M = 37, N = 41, K = 75 };
    g_autoptr(Run) run = succeeded(try_workload("gemm", "m=37 n=41 k=75 --values"));
    const _Float16 *a = buffer_of(run, "a"), *b = buffer_of(run, "b"), *c = buffer_of(run, "c");
    for (size_t i = 0; i < (size_t)M * N; i++) {
        double sum = 0;
        for (size_t j = 0; j < K; j++)
            sum += (double)a[i / N * K + j] * (double)b[i % N * K + j];
        ck_assert_double_eq_tol((double)c[i], sum, 1e-5 + fabs(sum) / 2048);
    }
}
END_TEST

/* One 256 x 256 tile for each CU. */
static const char *const full_chips[] = {"mi300x m=4864 n=4096 k=1024", "mi210 m=3328 n=2048 k=1024"};

START_TEST(a_size_that_fills_the_chip_keeps_the_matrix_cores_busy)
{
    g_autoptr(Run) run = succeeded(try_workload("gemm", full_chips[_i]));
    const struct metrics *metrics = &run->result.total.metrics;
    ck_assert_double_ge(metrics->mfma_utilization, 0.7);
    ck_assert_int_eq(run->result.total.bottleneck, BOTTLENECK_mfma);
    ck_assert_double_eq(metrics->mfma_instructions, run->plan.flops / (2 * 32 * 32 * 8));
    ck_assert_double_eq(metrics->lds_bank_conflict_cycles, 0);
}
END_TEST

static const char *const changes[] = {
    "chip.clock_mhz=1000",
    "chip.xcds=1",
    "chip.cus_per_xcd=3",
    "cu.waves_per_simd=1",
    "mfma.cores_per_cu=2",
    "mfma.scale=1.5",
    "mfma.cycles.v_mfma_f32_32x32x8f16=48",
    "lds.size=32KiB",
    "lds.banks=8",
    "l1.latency=2000",
    "l2.size=64KiB",
    "l2.latency=2000",
    "mall.size=0",
    "mall.latency=2000",
    "hbm.gb_per_s=50",
    "hbm.latency=2000",
};

/* Each change is for the worse; the warm run without a MALL has to go to HBM. */
START_TEST(a_worse_design_is_slower)
{
    const char *base = strstr(changes[_i], "hbm") ? "cache=cold" : "cache=warm";
    g_autofree char *words = g_strconcat(
        "chip.xcds=2 chip.cus_per_xcd=4 tile=128x128 m=1024 n=512 k=512 fabric.gb_per_s=100 hbm.gb_per_s=200 ", base,
        NULL);
    g_autofree char *changed = g_strconcat(words, " ", changes[_i], NULL);
    g_autoptr(Run) before = succeeded(try_workload("gemm", words)), after = succeeded(try_workload("gemm", changed));
    ck_assert_msg(after->result.total.metrics.time_us > 1.01 * before->result.total.metrics.time_us,
                  "%s: %g us, from %g", changes[_i], after->result.total.metrics.time_us,
                  before->result.total.metrics.time_us);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, the_product_is_the_hosts_and_values_change_no_figure, cases);
    tcase_add_test(tests, the_dumped_matrices_multiply);
    add_table_test(tests, a_size_that_fills_the_chip_keeps_the_matrix_cores_busy, full_chips);
    add_table_test(tests, a_worse_design_is_slower, changes);
}
