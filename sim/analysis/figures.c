#include "sim/analysis/figures.h"

#include "schema/result/roofline.h"
#include "sim/power/area.h"
#include "sim/power/energy.h"
#include "sim/power/package.h"
#include "sim/timing/chip/load.h"

struct footprint footprint_merge(struct footprint a, struct footprint b)
{
    return (struct footprint){fmin(a.waves_per_simd, b.waves_per_simd), fmax(a.vgprs, b.vgprs),
                              fmax(a.lds_bytes, b.lds_bytes), fmax(a.scratch_bytes, b.scratch_bytes), false};
}

static double share(double part, double whole)
{
    return whole > 0 ? part / whole : 0;
}

struct figures figures_of(const struct counters *counters, const struct energy *energy, struct footprint footprint,
                          double useful_flops, const struct config *config)
{
    const double time_us = counters_time_us(counters), power_w = share(energy_total_j(energy) * 1e6, time_us);
    const struct area area = area_of(config);
    const struct package package = package_of(config, &area);
    const struct leinhauser_point leinhauser =
        leinhauser_point_of(counters->valu_instructions + counters->mfma_instructions, counters->salu_instructions,
                            counters->fabric_bytes, time_us);
    const struct metrics metrics = {
        .cycles = counters->elapsed / CYCLE,
        .time_us = time_us,
        .clock_mhz = round(counters_clock_mhz(counters) * 1e6) / 1e6,
        .wave_instructions = round(counters->instructions),
        .mfma_instructions = round(counters->mfma_instructions),
        .tflops = share(counters->mfma_flops + counters->vector_flops, time_us * 1e6),
        .useful_tflops = useful_flops > 0 ? share(useful_flops, time_us * 1e6) : NAN,
        .waves_per_simd = footprint.waves_per_simd,
        .vgprs = footprint.vgprs,
        .lds_bytes = footprint.lds_bytes,
        .scratch_bytes = footprint.scratch_bytes,
        .mfma_utilization = load_of(counters, config).of[BOTTLENECK_mfma],
        .l1_requests = counters->l1_requests,
        .l2_requests = counters->l2_requests,
        .l1_hit_rate = share(counters->l1_hits, counters->l1_requests),
        .l2_hit_rate = share(counters->l2_hits, counters->l2_requests),
        .mall_hit_rate = share(counters->mall_hits, counters->mall_requests),
        .fabric_bytes = counters->fabric_bytes,
        .hbm_bytes = counters->hbm_bytes,
        .hbm_gb_per_s = share(counters->hbm_bytes, time_us * 1e3),
        .hbm_used_bytes = NAN, /* a whole workload's, not a launch's */
        .host_bytes = counters->link_read_bytes + counters->link_write_bytes,
        .lds_bank_conflict_cycles = counters->lds_conflict_cycles,
        .power_w = power_w,
        .energy_j = energy_total_j(energy),
        .area_mm2 = area_total_mm2(&area),
        .cost_usd = package_total_usd(&package),
        .usd_per_hour = usd_per_hour_of(config, package_total_usd(&package), power_w),
        .leinhauser_gips = leinhauser.gips,
        .leinhauser_intensity = leinhauser.intensity,
        .gips = share(counters->instructions, time_us * 1e3),
        .instruction_intensity = counters->fabric_bytes > 0 ? counters->instructions / counters->fabric_bytes : NAN,
        .simulated_fraction = fmin(share(counters->timed_instructions, counters->instructions), 1),
        .time_error = counters_time_error(counters),

    };
    struct figures figures = {.metrics = metrics, .energy = *energy};
    for (int i = 0; i < STALL_COUNT; i++)
        figures.stalls[i] = share(counters->stall[i], counters_wave_time(counters));
    return figures;
}
