/* Notices a wavefront that is stuck: it came round a loop to the same registers while no memory changed, so it will
 * do so for ever unless another wavefront writes. Registers are sampled at each doubling of the trip count, and
 * compared over the next few trips, so a healthy loop pays next to nothing. */
#pragma once

#include "sim/exec/slice.h"
#include "sim/exec/wave.h"

struct spin {
    uint64_t trips;
    uint64_t scalar_hash, vector_hash, changes; /* the sample */
    uint32_t op;                                /* the backward branch taken last */
    bool repeated;
};

void spin_sample(struct spin *spin, const struct wave *wave, const struct slice *slice, uint64_t changes);

/* Call on each backward branch. `changes` counts what the wavefronts have changed in memory. */
static inline void spin_observe(struct spin *spin, uint32_t op, const struct wave *wave, const struct slice *slice,
                                uint64_t changes)
{
    enum { FIRST_SAMPLE_TRIP = 128 };
    spin->op = op;
    if (++spin->trips >= FIRST_SAMPLE_TRIP)
        spin_sample(spin, wave, slice, changes);
}

static inline bool spin_is_stuck(const struct spin *spin, uint64_t changes)
{
    return spin->repeated && spin->changes == changes;
}
