/* Every configuration key moves area and power the way that it should. A key that no row covers fails. */
#include "schema/params.h"
#include "sim/power/area.h"
#include "sim/power/energy.h"
#include "tests/support/suite.h"

enum { FALLS = -1, STAYS, RISES };

/* What raising a key does, by the first row whose pattern matches the whole key. */
static const struct {
    const char *keys;
    int area, power;
} effects[] = {
    /* How the hardware is used, and the simulator's own limits. The cap and its kin act through the clock. */
    {"chip[.].*_partition|(host|limit)[.].*|mfma.rescale_padding|cu.memtime_latency", STAYS, STAYS},
    {"lds.granule|l[12].line|.*page|l2[.](hashed|hash_passes|half_interleave|dirty_limit|flushed)|mall.dirty_share",
     STAYS, STAYS},
    {"fabric.xcds_per_port|mall.remote_share", STAYS, STAYS},
    {"power[.](cap_w|regime|burst_factor|droop)", STAYS, STAYS},
    {"cu.scheduler|.*[.]replacement|l2.prefetch_lines", STAYS, STAYS},
    {"cost[.].*|area.hbm_footprint_mm2", STAYS, STAYS},
    {"mfma.rate.f[46]", STAYS, STAYS}, /* MI300X has none to multiply */
    /* The stacks are no part of the area. */
    {"hbm[.](size|banks|row|(rcd|rp|rc|faw|turnaround|refresh)_ns|refresh_us)", STAYS, STAYS},
    /* These act on collectives alone. */
    {"link[.](.*_us|node_gpus|efficiency|fanout|contention)|power.link_pj_per_byte", STAYS, STAYS},
    /* These weigh MFMAs as they are counted. */
    {"power.mfma_.*_(factor|share)", STAYS, STAYS},

    {"process[.].*", FALLS, FALLS},
    {"chip[.](arch|io_dies|latency_mhz)|hbm[.](stacks|generation)|mfma.rate[.].*", RISES, RISES},
    {"power[.](voltage_slope|nominal_mhz)", STAYS, FALLS},
    {"power[.].*|chip.clock_mhz", STAYS, RISES},
    {"area[.].*|.*[.]queue_(cycles|instructions)", RISES, RISES},
    {".*(latency|_cycles|_us|_ns)|mfma.scale|scalar.shared_by|mall.mixed_reach", FALLS, FALLS},
    {".*(size|ways|channels|bytes|gb_per_s|_rate|entries|gprs|_per_(cycle|cu|xcd|simd))", RISES, RISES},
    {"chip.xcds|link.count|lds.banks|l1.misses|tlb.walkers|fabric.pair_writes|hbm.bus_share|hbm.write_batch", RISES,
     RISES},
};

/* A millisecond in which every unit does something, at the highest clock. */
static double power_w(const struct config *config)
{
    const double cycles = config->chip_clock_mhz * 1000, time = cycles * CYCLE;
    const struct counters counters = {
        .instructions = cycles,
        .vector_flops = cycles,
        .mfma_work = cycles,
        .valu_busy = time,
        .lds_busy = time,
        .address_busy = time,
        .l1_work = time,
        .l2_bytes = cycles,
        .fabric_bytes = cycles,
        .hbm_bytes = cycles,
        .elapsed = time,
        .cu_time = 304 * time,
        .elapsed_us = 1000,
    };
    const struct energy energy = energy_of(&counters, config);
    return energy_total_j(&energy) * 1000;
}

static double area_mm2(const struct config *config)
{
    const struct area area = area_of(config);
    return area_total_mm2(&area);
}

static int sign(double change)
{
    return (change > 0) - (change < 0);
}

START_TEST(raising_a_key_moves_area_and_power_as_listed)
{
    const struct param_def *def = &param_defs[_i];
    size_t row = 0;
    for (; row < G_N_ELEMENTS(effects); row++) {
        g_autofree char *whole = g_strdup_printf("^(%s)$", effects[row].keys);
        if (g_regex_match_simple(whole, def->key, 0, 0))
            break;
    }
    ck_assert_msg(row < G_N_ELEMENTS(effects), "no row says what %s should cost", def->key);

    struct config low;
    struct error err;
    ck_assert(config_init(&low, "mi300x", &err));
    low.chip_clock_mhz = 1500; /* where the voltage follows the clock */
    low.power_data_activity = 0.5;
    struct config high = low;
    const double value = param_load(def, &low, def->offset);
    config_store(&high, def, def->offset, value ? MIN(2 * value, def->max) : 1);
    const int area = sign(area_mm2(&high) - area_mm2(&low)), power = sign(power_w(&high) - power_w(&low));
    ck_assert_msg(area == effects[row].area && power == effects[row].power, "%s moves area by %+d and power by %+d",
                  def->key, area, power);
}
END_TEST

void add_tests(TCase *tests)
{
    add_loop_test(tests, raising_a_key_moves_area_and_power_as_listed, 0, PARAM_DEF_COUNT);
}
