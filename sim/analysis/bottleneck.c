/* Names what limits a launch: the busiest resource if one is near saturation, else why none is. */
#include "sim/analysis/figures.h"
#include "sim/timing/occupancy.h"

#include <math.h>

#define SATURATED 0.6

static enum bottleneck largest(const double times[BOTTLENECK_COUNT])
{
    int best = 0;
    for (int i = 0; i < BOTTLENECK_COUNT; i++)
        best = times[i] > times[best] ? i : best;
    return (enum bottleneck)best;
}

/* Where wavefronts wait although no resource is saturated. */
static enum bottleneck blame_stalls(const struct counters *c)
{
    const double waits[BOTTLENECK_COUNT] = {
        [BOTTLENECK_mfma] = c->stall[STALL_mfma],
        [BOTTLENECK_valu] = c->stall[STALL_valu],
        [BOTTLENECK_lds] = c->stall[STALL_lds],
        [BOTTLENECK_latency] = c->stall[STALL_vmem] + c->stall[STALL_smem],
        [BOTTLENECK_issue] =
            c->stall[STALL_issuing] + c->stall[STALL_nop] + c->stall[STALL_fetch] + c->stall[STALL_arbitration],
    };
    return largest(waits);
}

enum bottleneck bottleneck_of(const struct counters *c, const struct config *config)
{
    if (c->overhead > c->elapsed)
        return BOTTLENECK_launch;
    const double xcds = (double)config->chip_xcds, cus = xcds * (double)config->chip_cus_per_xcd;
    const double fabric = fmax(c->fabric_busy[0], c->fabric_busy[1]) / xcds,
                 hbm = c->hbm_busy / (double)config->hbm_channels;
    /* The time for which an average unit of each kind was busy. The fabric counts for the level behind it. */
    const double busy[BOTTLENECK_COUNT] = {
        [BOTTLENECK_mfma] = c->mfma_busy / (cus * (double)config->mfma_cores_per_cu),
        [BOTTLENECK_valu] = c->valu_busy / (cus * SIMDS),
        [BOTTLENECK_salu] = c->salu_busy / (cus * SIMDS),
        [BOTTLENECK_lds] = c->lds_busy / cus,
        [BOTTLENECK_vmem] = c->address_busy / cus,
        [BOTTLENECK_l1] = c->l1_link_busy / cus,
        [BOTTLENECK_l2] = c->l2_busy / (xcds * (double)config->l2_channels),
        [BOTTLENECK_mall] = config->mall_size ? fmax(fabric, c->mall_busy / (double)config->hbm_channels) : 0,
        [BOTTLENECK_hbm] = config->mall_size ? hbm : fmax(hbm, fabric),
        [BOTTLENECK_launch] = c->dispatch_busy / xcds,
    };
    const enum bottleneck busiest = largest(busy);
    if (busy[busiest] >= SATURATED * c->elapsed)
        return busiest;

    /* Is it saturated on the CUs that had work, while many had none? */
    const bool per_cu = busiest <= BOTTLENECK_l1;
    if (per_cu && c->cu_time < SATURATED * cus * c->elapsed && busy[busiest] * cus >= SATURATED * c->cu_time)
        return BOTTLENECK_occupancy;
    return blame_stalls(c);
}
