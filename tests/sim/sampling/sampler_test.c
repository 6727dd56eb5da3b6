/* Fast mode against exact mode, on work just large enough for each kind of sampling; and what it must not sample. */
#include "sim/sampling/sampler.h"
#include "tests/sim/running.h"

#define KERNELS "tests/sim/sampling/kernels.json"

static Run *run_fast(const char *workload, const char *words)
{
    g_autofree char *fast = g_strconcat(words, " --fast", NULL);
    return try_workload(workload, fast);
}

static const struct {
    const char *workload, *words;
    double most_timed, error;
} sampled[] = {
    /* Like XCDs, and uneven ones. */
    {"gemm", "mi300x m=1024 n=2048 k=1024 tile=128x128 power.cap_w=300", 0.2, 0.03},
    {"attention", "mi300x seq=512 heads=8 causal=1", 0.3, 0.03},
    /* Addresses that only seem the same on every XCD. */
    {KERNELS, "mi300x kernel=private_array groups=2048", 0.2, 0.03},
    {KERNELS, "mi300x kernel=inner_trips groups=1000 n=60 hbm.gb_per_s=600", 0.2, 0.03},
    {KERNELS, "mi300x kernel=inner_trips_uncached groups=1000 n=60", 1.01, 0.03},
    {KERNELS, "mi300x kernel=few_trips groups=1000 n=60", 1.01, 0.03},
    {KERNELS, "mi300x kernel=inner_lanes groups=1000 n=60", 1.01, 0.03},
    {KERNELS, "mi300x kernel=last_wave groups=1000 n=60", 1.01, 0.03},
    /* Rows that a table chooses. */
    {KERNELS, "mi300x kernel=gather_rows groups=512 n=16 chip.cus_per_xcd=1", 0.3, 0.03},
    /* Rounds, iterations and repeats. */
    {KERNELS, "mi210 kernel=copy groups=65000 chip.cus_per_xcd=52 hbm.gb_per_s=600", 0.6, 0.03},
    {KERNELS, "mi210 kernel=copy groups=400 repeat=50", 0.1, 0.03},
    /* Loops whose pace changes, as an L2 or a MALL fills or as their addresses settle, or differs between wavefronts.
     */
    {KERNELS, "mi210 kernel=copy_in_loop groups=64 hbm.gb_per_s=300", 0.9, 0.05},
    {KERNELS, "mi300x kernel=fill groups=8 n=8000 chip.xcds=1 mall.size=16m hbm.gb_per_s=150", 0.95, 0.1},
    {KERNELS, "mi210 kernel=settle groups=26 n=100", 0.9, 0.05},
    {KERNELS, "mi210 kernel=one_wave_loads groups=20 n=3000", 0.5, 0.05},
    /* Work that few wavefronts have, or few trips. */
    {KERNELS, "mi300x kernel=long_rows groups=6000 n=300", 1.01, 0.03},
    {KERNELS, "mi300x kernel=straggler groups=300 n=120", 1.01, 0.005},
    {KERNELS, "mi300x kernel=rare_path groups=100 n=600", 0.2, 0.03},
    {KERNELS, "mi210 kernel=slow_stretch groups=65000 chip.cus_per_xcd=16 hbm.gb_per_s=200", 0.8, 0.03},
    {KERNELS, "mi300x kernel=one_xcd_idle groups=256 n=1000 chip.cus_per_xcd=1 cu.waves_per_simd=4", 1.01, 0.01},
    /* Waiting for an idle memory, of which little can be left out. */
    {KERNELS, "mi300x kernel=inner_trips groups=1000 n=60", 1.01, 0.03},
    {KERNELS, "mi210 kernel=walk groups=26 n=2000", 1.01, 0.01},
    {KERNELS, "mi210 kernel=copy_in_loop groups=64", 1.01, 0.01},
    /* Equal instructions of unequal cost. */
    {KERNELS, "mi300x kernel=one_xcd_conflicts groups=1024 n=40", 1.01, 0.03},
    {KERNELS, "mi210 kernel=stretch_conflicts groups=6000 n=16 chip.cus_per_xcd=8", 1.01, 0.001},
    {KERNELS, "mi210 kernel=stretch_misaligned groups=6000 n=16 chip.cus_per_xcd=8", 1.01, 0.001},
    {KERNELS, "mi300x kernel=stretch_collides groups=40000 chip.cus_per_xcd=4", 1.01, 0.001},
    {KERNELS, "mi210 kernel=spreading groups=64 n=1000 chip.cus_per_xcd=8", 1.01, 0.03},
    /* Other policies. Under each replacement, a stream that LRU would miss altogether finds much of itself. */
    {"stream",
     "mi300x n=1500000 layout=single chip.cus_per_xcd=4 l2.size=256k mall.size=24m hbm.gb_per_s=400 "
     "mall.replacement=random",
     1.01, 0.03},
    {"stream", "mi210 n=1500000 layout=single chip.cus_per_xcd=8 l2.size=24m hbm.gb_per_s=150 l2.replacement=rrip",
     1.01, 0.03},
    {"gemm",
     "mi210 m=2048 n=1024 k=512 tile=64x64 chip.cus_per_xcd=4 l2.size=512k hbm.gb_per_s=100 l2.prefetch_lines=8", 1.01,
     0.03},
    {"stream",
     "mi300x n=4000000 cache=cold chip.cus_per_xcd=8 mall.size=16m hbm.gb_per_s=800 l2.size=512k l2.prefetch_lines=8 "
     "mall.replacement=random",
     0.6, 0.03},
    {"attention", "mi300x seq=512 heads=8 causal=1 cu.scheduler=round-robin", 0.3, 0.03},
};

START_TEST(a_sample_gives_the_figures_of_the_whole)
{
    g_autoptr(Run) exact = succeeded(try_workload(sampled[_i].workload, sampled[_i].words));
    g_autoptr(Run) fast = succeeded(run_fast(sampled[_i].workload, sampled[_i].words));
    const struct metrics *want = &exact->result.total.metrics, *got = &fast->result.total.metrics;
    ck_assert_double_eq(want->simulated_fraction, 1);
    ck_assert_double_lt(got->simulated_fraction, sampled[_i].most_timed);
    assert_near(got->time_us, want->time_us, sampled[_i].error);
    assert_near(got->energy_j, want->energy_j, sampled[_i].error);
    ck_assert_double_eq(got->wave_instructions, want->wave_instructions);
    ck_assert_double_eq(got->mfma_instructions, want->mfma_instructions);
    assert_near(got->hbm_bytes, want->hbm_bytes, 0.1);
    ck_assert_double_eq_tol(got->l2_hit_rate, want->l2_hit_rate, 0.05);
    ck_assert_double_eq_tol(got->mall_hit_rate, want->mall_hit_rate, 0.05);
}
END_TEST

static const char *const unsampled[] = {
    "kernel=copy groups=64", /* small */

    "kernel=relay groups=16 n=3000", /* workgroups wait for each other */
    "kernel=one_die_strided groups=8000",
    "kernel=watch_clock groups=300 n=10000",
    "kernel=gather_rows groups=3000 n=2", /* short rows */
};

START_TEST(what_cannot_be_sampled_is_timed_whole)
{
    g_autoptr(Run) exact = succeeded(try_workload(KERNELS, unsampled[_i]));
    g_autoptr(Run) fast = succeeded(run_fast(KERNELS, unsampled[_i]));
    ck_assert_double_eq(fast->result.total.metrics.simulated_fraction, 1);
    ck_assert(_i == 0 || exact->result.total.metrics.wave_instructions > SAMPLED_INSTRUCTIONS_MIN);
    ck_assert_double_eq(fast->result.total.metrics.cycles, exact->result.total.metrics.cycles);
}
END_TEST

/* Were the first launch sampled, the second would follow the random numbers that were there before. */
START_TEST(a_launch_whose_stores_are_followed_is_timed_whole)
{
    const char *words = "kernel=gather indexed=1 groups=8000 n=16777216";
    g_autoptr(Run) exact = succeeded(try_workload(KERNELS, words));
    g_autoptr(Run) fast = succeeded(run_fast(KERNELS, words));
    ck_assert_double_eq(fast->result.launches[0].metrics.simulated_fraction, 1);
    assert_near(fast->result.launches[1].metrics.fabric_bytes, exact->result.launches[1].metrics.fabric_bytes, 0.05);
}
END_TEST

START_TEST(a_fault_on_a_xcd_that_is_left_out_is_found)
{
    g_autoptr(Run) run = run_fast(KERNELS, "kernel=overrun groups=16000 n=2345678");
    ck_assert(!run->ok);
    ck_assert_msg(strstr(run->err.message, "outside every buffer") &&
                      strstr(run->err.message, "workgroup 9162, wavefront 3"),
                  "%s", run->err.message);
}
END_TEST

/* A, B, A, B, ...: each launch evicts the other's data from the L2. */
START_TEST(a_cycle_of_launches_is_timed_twice)
{
    enum { LAUNCHES = 12 };
    g_autoptr(GString) json =
        g_string_new("{\"code\": \"k.hip\", \"buffers\": {\"a\": {\"type\": \"f32\", \"count\": 1572864},"
                     " \"b\": {\"type\": \"f32\", \"count\": 1572864}}, \"launches\": [");
    for (int i = 0; i < LAUNCHES; i++)
        g_string_append_printf(json, "{\"kernel\": \"k\", \"grid\": [%d], \"block\": [256], \"args\": [\"%s\"]}%s",
                               i % 2 ? 4096 : 2048, i % 2 ? "b" : "a", i + 1 < LAUNCHES ? "," : "]}");
    const char *source = "extern \"C\" __global__ void k(float *x) { x[blockIdx.x * 256 + threadIdx.x] *= 3; }";
    g_autoptr(Run) exact = succeeded(try_files(json->str, "k.hip", source, "mi210"));
    g_autoptr(Run) fast = succeeded(try_files(json->str, "k.hip", source, "mi210 --fast"));
    ck_assert_double_eq(fast->result.launches[LAUNCHES - 1].metrics.simulated_fraction, 0);
    assert_near(fast->result.total.metrics.time_us, exact->result.total.metrics.time_us, 0.02);
}
END_TEST

/* Each time round, a copy moves the next index to the front. The kernel takes ten times as long when that is 5. */
static const char *const shifting_launches[] = {
    "{'repeat': 8, 'between': [%s], %s}",
    "{'loop': {'launches': 1, 'repeat': 8}, 'before': [%s], %s}",
};

START_TEST(repeats_are_timed_while_copies_change_their_work)
{
    g_autofree char *launch =
        g_strdup_printf(shifting_launches[_i], "{'to': 'index', 'from': {'buffer': 'index', 'plus': 4}}",
                        "'kernel': 'k', 'grid': [100], 'block': [256], 'args': ['data', 'index']");
    g_autofree char *json = g_strdup_printf(
        "{'code': 'k.hip', 'buffers': {'data': {'type': 'f32', 'count': 2}, 'index': {'type': 'u32', 'count': 9, "
        "'init': 'iota'}}, 'launches': [%s]}",
        launch);
    const char *source = "__global__ void k(float *x, const int *index) { float v = *x;\n#pragma nounroll\n"
                         "for (int i = 0; i < (*index == 5 ? 900 : 90); i++) v = v * v + 1; x[1] = v; }";
    g_autoptr(Run) exact = succeeded(try_files(g_strdelimit(json, "'", '"'), "k.hip", source, "mi210"));
    g_autoptr(Run) fast = succeeded(try_files(json, "k.hip", source, "mi210 --fast"));
    ck_assert_double_eq(fast->result.total.metrics.wave_instructions, exact->result.total.metrics.wave_instructions);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, a_sample_gives_the_figures_of_the_whole, sampled);
    add_table_test(tests, what_cannot_be_sampled_is_timed_whole, unsampled);
    tcase_add_test(tests, a_launch_whose_stores_are_followed_is_timed_whole);
    tcase_add_test(tests, a_fault_on_a_xcd_that_is_left_out_is_found);
    add_table_test(tests, repeats_are_timed_while_copies_change_their_work, shifting_launches);
    tcase_add_test(tests, a_cycle_of_launches_is_timed_twice);
}
