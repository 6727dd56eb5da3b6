/* Names what limits a launch: the power cap if it costs much time, else the busiest resource if one is near
 * saturation, else why none is. */
#include "sim/analysis/figures.h"
#include "sim/power/governor.h"
#include "sim/timing/chip/load.h"

/* Where wavefronts wait although no resource is saturated. */
static enum bottleneck blame_stalls(const struct counters *c)
{
    const double waits[BOTTLENECK_COUNT] = {
        [BOTTLENECK_mfma] = c->stall[STALL_mfma],    [BOTTLENECK_valu] = c->stall[STALL_valu],
        [BOTTLENECK_lds] = c->stall[STALL_lds],      [BOTTLENECK_latency] = c->stall[STALL_vmem] + c->stall[STALL_smem],
        [BOTTLENECK_issue] = counters_issue_time(c),
    };
    return bottleneck_largest(waits);
}

/* Where more time passes between the kernels than in them. */
static enum bottleneck blame_overhead(const struct counters *c, const struct load *load)
{
    if (c->flush_us <= c->overhead_us / 2)
        return BOTTLENECK_launch;
    return load->of[BOTTLENECK_mall] > load->of[BOTTLENECK_hbm] ? BOTTLENECK_mall : BOTTLENECK_hbm;
}

enum bottleneck bottleneck_at_clock(const struct counters *c, bool crowded, const struct config *config)
{
    const struct load load = load_of(c, config);
    if (c->overhead_us > c->elapsed_us)
        return blame_overhead(c, &load);
    const enum bottleneck busiest = bottleneck_largest(load.of);
    if (load.of[busiest] >= SATURATED)
        return busiest;

    /* Is it saturated on the CUs that had work, while many had none? A run on one CU is meant to be so. */
    const double cus_used = load_cus_used(c, config);
    if (load_is_per_cu(busiest) && c->cu_time > 1.5 * c->elapsed && cus_used < SATURATED &&
        load.of[busiest] >= SATURATED * cus_used)
        return BOTTLENECK_occupancy;
    const enum bottleneck stalled_by = blame_stalls(c);
    /* Units work on while wavefronts issue, so the one that is busy for longer is the tighter bound. */
    if (stalled_by == BOTTLENECK_issue && load.of[busiest] > counters_issue_time(c) / counters_wave_time(c))
        return busiest;
    /* More wavefronts would only lengthen the atomics' queue. */
    const bool taking_turns = 2 * c->atomic_wait > fmax(c->atomic_time, c->stall[STALL_vmem] + c->stall[STALL_smem]);
    return stalled_by == BOTTLENECK_latency && crowded && !taking_turns ? BOTTLENECK_occupancy : stalled_by;
}

/* The share of the time that the cap must cost to be named. The estimate of that runs high for a launch whose time goes
 * to waits, so such a one has a margin. */
static double cap_cost_min(const struct counters *c, const struct config *config)
{
    const struct load load = load_of(c, config);
    return c->overhead_us > c->elapsed_us || load.of[bottleneck_largest(load.of)] >= SATURATED ? 0.15 : 0.2;
}

enum bottleneck bottleneck_of(const struct counters *c, bool crowded, const struct config *config)
{
    return governor_cap_cost(c, config) >= cap_cost_min(c, config) ? BOTTLENECK_power
                                                                   : bottleneck_at_clock(c, crowded, config);
}
