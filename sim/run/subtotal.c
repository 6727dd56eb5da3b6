#include "sim/run/subtotal.h"

#include "sim/links/collective.h"
#include "sim/power/energy.h"
#include "sim/power/governor.h"

struct timed_step step_of_launch(const struct launch *launch, const struct counters *counters,
                                 const struct config *config)
{
    return (struct timed_step){
        *counters, .footprint = {launch->occupancy.waves_per_simd, launch->kernel->program->kernel->descriptor.vgprs,
                                 launch->lds_asked_bytes, launch->scratch_bytes, occupancy_is_crowded(launch, config)}};
}

struct timed_step step_of_wait(double us, enum bottleneck waits_for, const struct config *config)
{
    return (struct timed_step){
        {.elapsed_us = us, .elapsed = us * config->chip_clock_mhz * CYCLE}, NO_FOOTPRINT, .waits_for = waits_for};
}

bool step_of_collective(const struct plan_step *step, const struct config *config, struct timed_step *timed,
                        struct error *err)
{
    struct collective_cost cost;
    if (!collective_cost(config, &step->collective, &cost, err))
        return false;
    *timed = step_of_wait(cost.time_us, BOTTLENECK_interconnect, config);
    timed->counters.hbm_bytes = timed->counters.fabric_bytes = cost.hbm_bytes;
    timed->sent_bytes = cost.sent_bytes;
    timed->link_joules = cost.link_joules;
    timed->gpus = step->collective.gpus;
    if (cost.time_us > 0)
        timed->counters = governor_project(&timed->counters, config,
                                           governor_solve_together(&timed->counters, 1, cost.link_joules, config));
    *timed = step_repeated(*timed, plan_collective_calls(step));
    return true;
}

struct timed_step step_repeated(struct timed_step step, double times)
{
    struct counters all = {0};
    counters_add_times(&all, &step.counters, times);
    step.counters = all;
    step.sent_bytes *= times;
    step.link_joules *= times;
    return step;
}

struct subtotal subtotal_of(const struct timed_step *step, const struct config *config)
{
    const struct counters *counters = &step->counters;
    if (counters_time_us(counters) == 0)
        return EMPTY_SUBTOTAL;
    struct subtotal subtotal = {*counters, energy_of(counters, config), step->footprint, .sent_bytes = step->sent_bytes,
                                .gpus = step->gpus};
    subtotal.energy.joules[ENERGY_interconnect] = step->link_joules;
    subtotal.bound_us[counters->instructions > 0 ? bottleneck_of(counters, step->footprint.crowded, config)
                                                 : step->waits_for] = counters_time_us(counters);
    return subtotal;
}

void subtotal_add(struct subtotal *sum, const struct subtotal *more)
{
    counters_add(&sum->counters, &more->counters);
    for (int part = 0; part < ENERGY_COUNT; part++)
        sum->energy.joules[part] += more->energy.joules[part];
    sum->footprint = footprint_merge(sum->footprint, more->footprint);
    sum->sent_bytes += more->sent_bytes;
    sum->gpus = MAX(sum->gpus, more->gpus);
    for (int limit = 0; limit < BOTTLENECK_COUNT; limit++)
        sum->bound_us[limit] += more->bound_us[limit];
}

void subtotal_shorten(struct subtotal *subtotal, double share)
{
    struct counters *sum = &subtotal->counters;
    double *times[] = {&sum->elapsed,
                       &sum->elapsed_us,
                       &sum->flush_us,
                       &sum->overhead_us,
                       &sum->startup_us,
                       &sum->doubt_us,
                       &subtotal->energy.joules[ENERGY_static]};
    for (size_t i = 0; i < G_N_ELEMENTS(times); i++)
        *times[i] *= share;
}

struct figures subtotal_figures(const struct subtotal *subtotal, double useful_flops, const struct config *config)
{
    struct figures figures =
        figures_of(&subtotal->counters, &subtotal->energy, subtotal->footprint, useful_flops, config);
    figures.metrics.interconnect_bytes = subtotal->sent_bytes;
    figures.bottleneck =
        counters_time_us(&subtotal->counters) > 0 ? bottleneck_largest(subtotal->bound_us) : BOTTLENECK_launch;
    return figures;
}
