/* Power, the clock under a cap, and area. */
#include "schema/result/profile.h"
#include "sim/power/energy.h"
#include "tests/sim/running.h"

/* One XCD's worth of MI300X on a GEMM that fills it. Its first page walks would pass before the clock has fallen. */
#define ONE_XCD "chip.xcds=1 chip.cus_per_xcd=16 tlb.walk_ns=100 m=1024 n=1024 k=1024 tile=256x256 "

static const double caps[] = {190, 200, 220};

START_TEST(the_clock_falls_until_power_fits)
{
    g_autofree char *words = g_strdup_printf(ONE_XCD "power.base_w=100 power.cap_w=%g", caps[_i]);
    g_autoptr(Run) capped = succeeded(try_workload("gemm", words));
    const struct metrics *m = &capped->result.total.metrics;
    assert_near(m->power_w, caps[_i], 1e-6);
    assert_near(m->energy_j, m->power_w * m->time_us * 1e-6, 1e-12);
    ck_assert_int_eq(capped->result.total.bottleneck, BOTTLENECK_power);

    /* Pinned at the clock that it found, the chip takes the same time and power. */
    g_autofree char *pinned_words = g_strdup_printf(ONE_XCD "power.base_w=100 chip.clock_mhz=%.3f", m->clock_mhz);
    g_autoptr(Run) pinned = succeeded(try_workload("gemm", pinned_words));
    assert_near(pinned->result.total.metrics.time_us, m->time_us, 0.02);
    assert_near(pinned->result.total.metrics.power_w, m->power_w, 0.02);

    g_autofree char *with_values = g_strconcat(words, " m=256 n=256 k=256 power.cap_w=172 --values", NULL);
    g_autofree char *without = g_strndup(with_values, strlen(with_values) - strlen(" --values"));
    g_autoptr(Run) full = succeeded(try_workload("gemm", with_values)),
                   timing = succeeded(try_workload("gemm", without));
    assert_same_figures(timing, full);
}
END_TEST

static double clock_with(const char *more)
{
    g_autofree char *words = g_strconcat(ONE_XCD "power.cap_w=175 ", more, NULL);
    g_autoptr(Run) run = succeeded(try_workload("gemm", words));
    return run->result.total.metrics.clock_mhz;
}

START_TEST(zeros_and_bursts_hold_a_higher_clock)
{
    const double sustained = clock_with("");
    ck_assert_double_gt(clock_with("power.data_activity=0"), 1.1 * sustained);
    ck_assert_double_gt(clock_with("power.regime=burst"), 1.1 * sustained);
    ck_assert_double_lt(clock_with("mfma.cores_per_cu=8"), sustained);
}
END_TEST

START_TEST(a_top_clock_that_the_cap_never_allows_changes_nothing)
{
    g_autoptr(Run) stock = succeeded(try_workload("examples/bound/hbm.json", "--fast power.cap_w=750"));
    g_autoptr(Run) higher =
        succeeded(try_workload("examples/bound/hbm.json", "--fast power.cap_w=750 chip.clock_mhz=4200"));
    assert_near(higher->result.total.metrics.time_us, stock->result.total.metrics.time_us, 0.02);
}
END_TEST

START_TEST(nor_does_it_slow_a_short_launch)
{
    g_autoptr(Run) capped = succeeded(try_workload("gemm", "m=512 n=512 k=512 chip.clock_mhz=4200 power.cap_w=750"));
    g_autofree char *words =
        g_strdup_printf("m=512 n=512 k=512 chip.clock_mhz=%.0f", capped->result.total.metrics.clock_mhz);
    g_autoptr(Run) pinned = succeeded(try_workload("gemm", words));
    assert_near(capped->result.total.metrics.time_us, pinned->result.total.metrics.time_us, 0.03);
}
END_TEST

START_TEST(a_cap_below_idle_power_is_refused)
{
    g_autoptr(Run) run = try_workload("mfma-latency", "power.cap_w=50");
    ck_assert_int_eq(run->err.code, ERR_INVALID);
    assert_contains(run->err.message, "power.cap_w: 50 W is below this design's idle power");
}
END_TEST

/* Whether or not a unit is saturated, and whatever the stalls. The cap's cost is taken from a run without it. */
static const struct {
    const char *workload, *words;
    double cap_w;
    enum bottleneck bottleneck;
} capped_runs[] = {
    {"gemm", "m=1024 n=1024 k=1024", 300, BOTTLENECK_power},
    {"gemm", "m=512 n=512 k=512", 250, BOTTLENECK_power},
    {"gemm", "m=1024 n=1024 k=1024", 650, BOTTLENECK_latency},
    {"gemm", "m=1024 n=1024 k=1024", 750, BOTTLENECK_latency},
    {"attention", "seq=512 batch=1", 400, BOTTLENECK_power},
    {"stream", "n=1000", 200, BOTTLENECK_power},
    {"stream", "n=100000", 205, BOTTLENECK_power},
    {"stream", "n=100000", 220, BOTTLENECK_power},
    {"stream", "n=100000", 260, BOTTLENECK_launch},
    {"stream", "n=4000000 cache=cold", 400, BOTTLENECK_power},
    {"stream", "n=4000000 cache=cold", 750, BOTTLENECK_hbm},
    {"pointer-chase", "bytes=1MiB l2.size=64KiB mall.size=256KiB power.base_w=97", 220, BOTTLENECK_latency},
};

START_TEST(the_bottleneck_is_power_where_the_cap_sets_the_time)
{
    g_autofree char *uncapped = g_strconcat("--fast power.cap_w=10000 ", capped_runs[_i].words, NULL);
    g_autofree char *words = g_strdup_printf("%s --profile power.cap_w=%g", uncapped, capped_runs[_i].cap_w);
    g_autoptr(Run) quick = succeeded(try_workload(capped_runs[_i].workload, uncapped)),
                   run = succeeded(try_workload(capped_runs[_i].workload, words));
    const bool power = capped_runs[_i].bottleneck == BOTTLENECK_power;
    const double cost = 1 - quick->result.total.metrics.time_us / run->result.total.metrics.time_us;
    assert_near(run->result.total.metrics.power_w, capped_runs[_i].cap_w, 1e-6);
    ck_assert_msg(power ? cost > 0.15 : cost < 0.12, "the cap costs %g of the time", cost);
    ck_assert_str_eq(bottleneck_name(run->result.total.bottleneck), bottleneck_name(capped_runs[_i].bottleneck));
    ck_assert_int_eq(g_str_has_prefix(run->result.profile->kernels->diagnosis, "The power cap holds"), power);
}
END_TEST

/* From just above idle power, where the lowest clock is still too much, to where the run fits. */
START_TEST(a_run_keeps_its_cap_or_fails)
{
    struct config config;
    struct error err;
    ck_assert(config_init(&config, "mi300x", &err));
    const double margins_w[] = {0.01, 1, 4, 16, 64}, cap_w = energy_idle_w(&config) + margins_w[_i];
    g_autofree char *words = g_strdup_printf("--fast m=1024 n=1024 k=256 power.cap_w=%.17g", cap_w);
    g_autoptr(Run) run = try_workload("gemm", words);
    ck_assert_int_eq(run->ok, margins_w[_i] >= 4);
    if (run->ok) {
        ck_assert_double_le(run->result.total.metrics.power_w, cap_w * (1 + 1e-9));
    } else {
        g_autofree char *figures = g_strdup_printf("under %g W: it idles at %.1f W", cap_w, energy_idle_w(&config));
        ck_assert_int_eq(run->err.code, ERR_FAILED);
        assert_contains(run->err.message, figures);
    }
}
END_TEST

static const char *const growths[] = {
    "chip.xcds=9",
    "chip.cus_per_xcd=39",
    "cu.waves_per_simd=10",
    "cu.vgprs=1024",
    "mfma.cores_per_cu=8",
    "mfma.scale=0.9",
    "mfma.cycles.v_mfma_f64_16x16x4_f64=16",
    "lds.size=65KiB",
    "lds.banks=64",
    "l1.size=64KiB",
    "l1.latency=60",
    "l2.size=5MiB",
    "l2.latency=50",
    "l2.channels=32",
    "mall.size=300MiB",
    "mall.latency=100",
    "hbm.gb_per_s=6000",
    "icache.size=128KiB",
};

/* A chain of one wavefront takes the same time on all of these, so they differ by what they leak. */
START_TEST(more_or_faster_hardware_costs_area_and_power)
{
    g_autofree char *words = g_strconcat("count=100000 ", growths[_i], NULL);
    g_autoptr(Run) before = succeeded(try_workload("mfma-latency", "count=100000")),
                   after = succeeded(try_workload("mfma-latency", words));
    ck_assert_double_gt(after->result.total.metrics.area_mm2, before->result.total.metrics.area_mm2);
    ck_assert_double_gt(after->result.total.metrics.power_w, before->result.total.metrics.power_w);
}
END_TEST

static const struct {
    const char *workload, *words, *warning;
} warnings[] = {
    {"mfma-latency", "l2.size=16MiB", "l2.size is 4 times the preset's with l2.latency unchanged"},
    {"mfma-latency", "l2.size=16MiB l2.latency=120", NULL},
    {"mfma-latency", "l2.size=8MiB", NULL},
    {"pointer-chase", "mi60 bytes=1KiB", "for which mi60 has no measurements"},
    {"pointer-chase", "mi300x bytes=1KiB", NULL},
    {"gemm", "--fast m=1024 n=1024 k=256 power.cap_w=200", "W, so a limit of 200 W holds its clock at"},
    {"gemm", "--fast m=1024 n=1024 k=256 power.cap_w=500", NULL},
    {"mfma-latency", "chip.clock_mhz=200", NULL},
};

START_TEST(a_result_warns_of_what_it_cannot_stand_behind)
{
    g_autoptr(Run) run = succeeded(try_workload(warnings[_i].workload, warnings[_i].words));
    if (!warnings[_i].warning)
        ck_assert_ptr_null(run->result.warnings);
    else
        assert_contains(run->result.warnings ? run->result.warnings[0] : "", warnings[_i].warning);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, the_clock_falls_until_power_fits, caps);
    tcase_add_test(tests, zeros_and_bursts_hold_a_higher_clock);
    tcase_add_test(tests, a_top_clock_that_the_cap_never_allows_changes_nothing);
    tcase_add_test(tests, nor_does_it_slow_a_short_launch);
    tcase_add_test(tests, a_cap_below_idle_power_is_refused);
    add_table_test(tests, the_bottleneck_is_power_where_the_cap_sets_the_time, capped_runs);
    add_loop_test(tests, a_run_keeps_its_cap_or_fails, 0, 5);
    add_table_test(tests, more_or_faster_hardware_costs_area_and_power, growths);
    add_table_test(tests, a_result_warns_of_what_it_cannot_stand_behind, warnings);
}
