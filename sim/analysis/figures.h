/* Turns the timing model's counts into a result's metrics, stall shares and bottleneck. */
#pragma once

#include "sim/timing/counters.h"

/* What a launch asks of a CU. */
struct footprint {
    double waves_per_simd, vgprs, lds_bytes, scratch_bytes;
    bool crowded; /* as occupancy_is_crowded says */
};

/* The tighter of two footprints, in each respect. */
struct footprint footprint_merge(struct footprint a, struct footprint b);

/* All but the bottleneck. `useful_flops` is 0 where it is not known. */
struct figures figures_of(const struct counters *counters, const struct energy *energy, struct footprint footprint,
                          double useful_flops, const struct config *config);

enum bottleneck bottleneck_of(const struct counters *c, bool crowded, const struct config *config);

/* The same with the clock taken as given, and so never the power cap. */
enum bottleneck bottleneck_at_clock(const struct counters *c, bool crowded, const struct config *config);
