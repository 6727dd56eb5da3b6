/* Fast mode against exact mode where the time rests on what the caches keep, and the error that it states. */
#include "sim/sampling/sampler.h"
#include "tests/sim/running.h"

#define KERNELS "tests/bench/kernels.json"

static const struct metrics *metrics_of(const Run *run)
{
    return &run->result.total.metrics;
}

static Run *run_fast(const char *workload, const char *words)
{
    g_autofree char *fast = g_strconcat(words, " --fast", NULL);
    return succeeded(try_workload(workload, fast));
}

static const struct {
    const char *workload, *words;
    double most_timed;
} cases[] = {
    /* Tiles of half a line, which straddle lines on every second XCD. */
    {KERNELS, "kernel=cross n=2048 gx=126 gy=120 bx=16 by=16", 0.3},
    /* The last XCD has a band of one row of tiles, which share less. */
    {"gemm", "m=576 n=11264 k=2048 tile=64x64 chip.cus_per_xcd=33 l1.size=7KiB", 0.6},
    /* An L2 that loses its hits as the workgroups drift apart. */
    {"gemm", "mi210 m=1441 n=2302 k=1808 l2.size=627KiB", 1},
    {"gemm", "m=3000 n=3000 k=1000 l2.size=512KiB", 1},
    /* A MALL that the data outgrows, and one that holds it, after a warm-up that is not timed. */
    {"stream", "n=6000000 mall.size=32MiB chip.cus_per_xcd=12", 0.3},
    {"stream", "n=6000000 chip.cus_per_xcd=12", 0.6},
    /* Scratch memory. */
    {KERNELS, "kernel=spilling n=262144 m=3 gx=512", 0.6},
    {KERNELS, "kernel=private_offsets n=1100000 m=8 gx=1500", 0.6},
    /* A long loop with addresses from a table. */
    {"tests/sim/sampling/kernels.json",
     "mi210 kernel=tabled groups=32 n=3000 chip.cus_per_xcd=4 l1.latency=20 l2.latency=20 hbm.latency=20", 0.5},
    /* Repeats of a launch that is too small to sample. */
    {KERNELS, "kernel=scale gx=300 repeat=60", 0.1},
};

START_TEST(the_time_is_within_three_percent_and_its_stated_error_within_two)
{
    g_autoptr(Run) exact = succeeded(try_workload(cases[_i].workload, cases[_i].words)),
                   fast = run_fast(cases[_i].workload, cases[_i].words);
    const struct metrics *want = metrics_of(exact), *got = metrics_of(fast);
    ck_assert_double_eq(want->time_error, 0);
    ck_assert_double_le(got->simulated_fraction, cases[_i].most_timed);
    ck_assert_double_le(got->time_error, TIME_ERROR_MAX);
    ck_assert(got->time_error > 0 || got->simulated_fraction == 1);
    assert_near(got->time_us, want->time_us, got->time_error > 0 ? 0.03 : 1e-9);
    ck_assert_double_eq_tol(got->l2_hit_rate, want->l2_hit_rate, 0.05);
}
END_TEST

/* Exact mode lets a CU run ahead of the quantum, and fast mode does not. The L1's requests back up here. */
START_TEST(a_launch_with_nothing_skipped_has_exact_modes_time)
{
    const char *words =
        "mi210 m=1500 n=1400 k=6000 type=i8 l1.size=16KiB l2.size=2958KiB mfma.cores_per_cu=8 mfma.scale=0.63 "
        "chip.cus_per_xcd=102 hbm.gb_per_s=2466 tile=64x64";
    g_autoptr(Run) exact = succeeded(try_workload("gemm", words)), fast = run_fast("gemm", words);
    ck_assert_double_eq(metrics_of(fast)->simulated_fraction, 1);
    ck_assert_double_eq(metrics_of(fast)->cycles, metrics_of(exact)->cycles);
}
END_TEST

/* Each CU takes one tile at a time, so the time goes with their number. The larger launch's drain is not timed. */
START_TEST(a_launch_of_many_long_rounds_takes_their_sum)
{
    g_autoptr(Run) few = run_fast("gemm", "m=4096 n=16384 k=16384 chip.cus_per_xcd=8"),
                   many = run_fast("gemm", "m=32768 n=16384 k=16384 chip.cus_per_xcd=8");
    assert_near(metrics_of(many)->time_us, 8 * metrics_of(few)->time_us, 0.01);
    ck_assert_double_eq(metrics_of(many)->mfma_instructions, 8 * metrics_of(few)->mfma_instructions);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, the_time_is_within_three_percent_and_its_stated_error_within_two, cases);
    tcase_add_test(tests, a_launch_with_nothing_skipped_has_exact_modes_time);
    tcase_add_test(tests, a_launch_of_many_long_rounds_takes_their_sum);
}
