/* A plan loaded onto a simulated device: its kernels decoded, and, for each attempt, its memory laid out. */
#pragma once

#include "base/memo.h"
#include "sim/sampling/sampler.h"
#include "sim/timing/cu/occupancy.h"

/* What the workload that a run is a part of decides for it. Zeros leave both to the run. */
struct run_hold {
    double clock_mhz;   /* of every launch, whatever the power cap */
    bool keeps_samples; /* as they first are, whatever their doubt */
};

struct device {
    const struct config *config;
    const struct plan *plan;
    struct memo *memo;          /* optional, and not its own */
    GPtrArray *objects;         /* one per module of the plan */
    struct stop stop;           /* of the present attempt */
    GPtrArray *records;         /* one per kernel that the plan launches */
    struct launch *launches;    /* one per launch of the plan */
    struct counters *counters;  /* likewise, over its measured repeats */
    struct sampling *samplings; /* likewise */
    double *clocks_mhz;         /* likewise: that it is pinned to, or 0 while its clock is steered */
    bool starts_over;           /* the attempt was broken off to pin one */
    struct run_hold hold;
    double allowance;          /* 0, or the instructions that an attempt may time */
    struct profiler *profiler; /* optional, and not its own */
    struct cutoff *cutoff;     /* likewise */
    double hbm_used_bytes;
    struct memory *memory;
    uint64_t *addresses; /* one per buffer of the plan */
};

/* Checks the plan's code against its launches and variables. Fails with ERR_INVALID. */
bool device_check_code(const struct config *config, const struct plan *plan, struct memo *memo, struct error *err);

/* Close it even after a failure. */
bool device_open(struct device *device, const struct config *config, const struct plan *plan, struct memo *memo,
                 struct error *err);
void device_close(struct device *device);

/* What the kernel was loaded from. */
struct asset device_code(const struct device *device, const struct kernel_record *record);

/* Gives the device fresh memory, and each kernel the slice for its present demand. `err` also takes the attempt's
 * fault. */
bool device_reset(struct device *device, struct error *err);

/* What the launch needs when every slot of the chip has a wavefront. */
uint64_t device_scratch_bytes(const struct launch *launch, const struct config *config);

/* The most that any of its launches needs. */
uint64_t device_most_scratch_bytes(const struct device *device);

/* What the buffer's "init" says. */
struct contents device_initial_contents(const struct device *device, size_t index);

/* The region that holds the buffer: for a variable, an image. */
static inline struct region *device_buffer(const struct device *device, size_t index)
{
    return memory_region_at(device->memory, device->addresses[index]);
}

static inline struct kernel_record *device_record(const struct device *device, guint index)
{
    return g_ptr_array_index(device->records, index);
}
