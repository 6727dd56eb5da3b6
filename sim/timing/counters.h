/* What the timing model counts. Each CU has its own set, and so do the shared levels; a launch sums them. */
#pragma once

#include "schema/result/result.h"
#include "sim/timing/ticks.h"

enum { SIMDS = 4 /* of a CU */, SECTOR_BYTES = 32, XCDS_MAX = 32 /* the limit of chip.xcds */ };

/* Times are in ticks, summed over the units of a kind. They are doubles because a sum over every wavefront of a long
 * launch passes 2^63; the additions have a fixed order. */
struct counters {
    double instructions, mfma_instructions, valu_instructions, salu_instructions, lds_instructions, vmem_instructions;
    double store_instructions, store_requests; /* vector instructions that write device memory, and their pieces */
    double timed_instructions;                 /* fewer than `instructions` where fast mode has sampled */
    double mfma_flops, vector_flops;
    double mfma_work; /* in cycles of the preset's matrix core on fp16 */
    double l1_work;   /* `address_busy` as it would be at the presets' rates */
    double stall[STALL_COUNT];
    double mfma_busy, valu_busy, salu_busy, lds_busy, address_busy, l1_link_busy;
    double lds_conflict_cycles;
    double lds_bytes, l1_bytes; /* that lanes read or write */
    double l1_requests, l1_hits, l2_requests, l2_hits, mall_requests, mall_hits;
    double l2_busy, snoop_busy, fence_busy, mall_atomics, hbm_activations, hbm_turnarounds;
    double l2_bytes, fabric_bytes, hbm_bytes;
    double l2_writes, mall_writes, mall_write_hits, fabric_write_bytes; /* parts of the above */
    double hbm_write_bytes;                                             /* likewise */
    double fabric_idle_bytes;        /* that writes of part of 64 bytes take up besides */
    double mall_mixed_bytes;         /* that the slices serve at mall.mixed_rate */
    double dirtied_bytes;            /* what stores leave for the fabric to carry, now or later */
    double mall_dirty_growth;        /* how many more bytes of the MALL are dirty than before */
    double atomic_time, atomic_wait; /* that atomic requests take past the L1; what their turns on a line add to it */
    double link_read_bytes, link_write_bytes; /* across the host's link */
    double dispatch_busy;
    double elapsed;  /* from the first wavefront to the last */
    double cu_time;  /* the same, for each CU that had a workgroup */
    double flush_us; /* from its end until its output has arrived; a part of overhead_us */
    double elapsed_us;
    double overhead_us; /* the rest of what a host would time */
    double startup_us;  /* the part of that which follows the engine clock: the first workgroup's way to its CU */
    double doubt_us;    /* by how much the time may differ from exact mode's, 19 times in 20 */
};

static inline void counters_add_times(struct counters *sum, const struct counters *part, double times)
{
    for (size_t i = 0; i < sizeof *sum / sizeof(double); i++)
        ((double *)sum)[i] += ((const double *)part)[i] * times;
}

static inline void counters_add(struct counters *sum, const struct counters *part)
{
    counters_add_times(sum, part, 1);
}

static inline struct counters counters_since(struct counters now, const struct counters *then)
{
    counters_add_times(&now, then, -1);
    return now;
}

/* The lives of all wavefronts, summed. */
static inline double counters_wave_time(const struct counters *counters)
{
    double sum = 0;
    for (int stall = 0; stall < STALL_COUNT; stall++)
        sum += counters->stall[stall];
    return sum;
}

/* The part of them that their own instruction streams take, whatever the units and memory do. */
static inline double counters_issue_time(const struct counters *c)
{
    return c->stall[STALL_issuing] + c->stall[STALL_nop] + c->stall[STALL_fetch] + c->stall[STALL_arbitration];
}

static inline double counters_time_us(const struct counters *counters)
{
    return counters->elapsed_us + counters->overhead_us;
}

static inline double counters_time_error(const struct counters *counters)
{
    return counters->doubt_us / counters_time_us(counters);
}

/* The share of the wavefronts' time in which they wait for memory. */
static inline double counters_memory_wait(const struct counters *c)
{
    return (c->stall[STALL_vmem] + c->stall[STALL_smem]) / counters_wave_time(c);
}

/* The mean clock. */
static inline double counters_clock_mhz(const struct counters *counters)
{
    return counters->elapsed / CYCLE / counters->elapsed_us;
}
