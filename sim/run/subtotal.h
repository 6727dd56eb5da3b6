/* Adds up what a workload's steps came to: its launches, its collectives and its waits for the host. */
#pragma once

#include "sim/analysis/figures.h"
#include "sim/run/device.h"

struct timed_step {
    struct counters counters; /* one that runs no kernel has no instructions */
    struct footprint footprint;
    enum bottleneck waits_for; /* of such a one */
    double sent_bytes, link_joules;
    uint32_t gpus; /* of a collective */
};

/* The steps of one run. */
struct run_timing {
    GArray *steps;        /* of struct timed_step, as the plan's */
    double overlap_share; /* of the sum of their times that they take together */
};

struct subtotal {
    struct counters counters;
    struct energy energy;
    struct footprint footprint;
    double sent_bytes;
    uint32_t gpus;                     /* the most in any collective */
    double bound_us[BOTTLENECK_COUNT]; /* the time of the steps that each one limits */
};

#define NO_FOOTPRINT ((struct footprint){NAN, NAN, NAN, NAN, false})
#define EMPTY_SUBTOTAL ((struct subtotal){.footprint = NO_FOOTPRINT})

struct timed_step step_of_launch(const struct launch *launch, const struct counters *counters,
                                 const struct config *config);
struct timed_step step_of_wait(double us, enum bottleneck waits_for, const struct config *config);

/* Over all its calls. Fails where the links cannot join its GPUs. */
bool step_of_collective(const struct plan_step *step, const struct config *config, struct timed_step *timed,
                        struct error *err);

struct timed_step step_repeated(struct timed_step step, double times);

struct subtotal subtotal_of(const struct timed_step *step, const struct config *config);

void subtotal_add(struct subtotal *sum, const struct subtotal *more);

/* Steps that overlap do the same work in a share of the time, and the chip leaks for that alone. */
void subtotal_shorten(struct subtotal *subtotal, double share);

/* Its bottleneck is that of most of its time, since loads that are averaged over unlike steps can name a limit that
 * none of them has. */
struct figures subtotal_figures(const struct subtotal *subtotal, double useful_flops, const struct config *config);
