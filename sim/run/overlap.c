#include "sim/run/overlap.h"

#include "sim/power/energy.h"
#include "sim/power/governor.h"
#include "sim/timing/chip/load.h"

/* On the schedule of a workload. */
enum { PIECES_MAX = 1 << 19 };

/* A launch holds its slots through its ramps, but not those that it leaves empty for most of its time. */
#define PEAK_OVER_MEAN 2

/* Of the power that the cap leaves above the chip's static draw. */
static double power_share(const struct counters *counters, const struct config *config)
{
    const struct energy energy = energy_of(counters, config);
    const double seconds = counters_time_us(counters) * 1e-6, static_j = energy.joules[ENERGY_static];
    return config->power_cap_w == 0
               ? 0
               : (energy_total_j(&energy) - static_j) / (governor_limit_w(config) * seconds - static_j);
}

struct sim_work overlap_work_of(const struct launch *launch, const struct counters *counters,
                                const struct config *config)
{
    struct sim_work work = {counters_time_us(counters), .is_kernel = true};
    const double running = counters->elapsed_us / work.time_us,
                 room = (double)(config_xcds(config) * config->chip_cus_per_xcd) * launch->occupancy.groups;
    const double resident_groups = counters_wave_time(counters) / counters->elapsed / launch->waves;
    const struct load load = load_of(counters, config);
    for (int kind = 0; kind < BOTTLENECK_COUNT; kind++)
        work.shares[kind] = (float)fmin(
            load.of[kind] * (running + (load_is_memory_side(kind) ? counters->flush_us / work.time_us : 0)), 1);
    const double link_bytes = config->host_gb_per_s * 1000 * work.time_us;
    work.shares[BOTTLENECK_link] = (float)fmin(counters->link_read_bytes / link_bytes, 1);
    work.shares[SIM_RESOURCE_LINK_OUT] = (float)fmin(counters->link_write_bytes / link_bytes, 1);
    work.shares[BOTTLENECK_power] = (float)fmin(power_share(counters, config), 1);
    work.shares[SIM_RESOURCE_SLOTS] =
        (float)(running * fmin(fmin((double)launch->groups, PEAK_OVER_MEAN * resident_groups) / room, 1));
    return work;
}

/* A collective has the links to itself, and takes its share of the memory. */
static struct sim_work work_of_collective(const struct counters *counters, const struct config *config)
{
    struct sim_work work = {counters->elapsed_us, .shares[BOTTLENECK_interconnect] = 1};
    work.shares[BOTTLENECK_hbm] = work.time_us > 0 ? (float)fmin(load_of(counters, config).of[BOTTLENECK_hbm], 1) : 0;
    return work;
}

struct plan_schedule {
    const struct plan *plan;
    struct sim_schedule *schedule;
    uint64_t *latest;  /* by step: its last piece */
    GHashTable *tails; /* by stream: its last piece */
};

static void add_step(struct plan_schedule *own, size_t index, const struct sim_work *work)
{
    const struct plan_step *step = &own->plan->steps[index];
    uint64_t *after = g_new(uint64_t, step->after_count + 1);
    void *stream = GUINT_TO_POINTER(step->stream);
    for (size_t i = 0; i < step->after_count; i++)
        after[i] = own->latest[step->after[i]];
    after[step->after_count] = GPOINTER_TO_SIZE(g_hash_table_lookup(own->tails, stream));
    own->latest[index] = sim_schedule_add(own->schedule, work, 0, after, step->after_count + 1);
    g_hash_table_insert(own->tails, stream, GSIZE_TO_POINTER(own->latest[index]));
    g_free(after);
}

/* A long loop runs as fewer iterations that each take longer. */
static double makespan_us(const struct device *device, const struct timed_step *timed, uint32_t iterations_max)
{
    const struct plan *plan = device->plan;
    uint64_t *latest = g_new0(uint64_t, plan->step_count);
    g_autoptr(GArray) room =
        g_array_set_size(g_array_new(false, false, sizeof(struct sim_work)), (guint)plan->step_count);
    struct sim_work *works = (struct sim_work *)room->data;
    g_autoptr(GHashTable) tails = g_hash_table_new(NULL, NULL);
    struct plan_schedule own = {plan, sim_schedule_new(), latest, tails};
    for (uint32_t first = 0, count; first < plan->step_count; first += count) {
        const struct plan_loop loop = plan->steps[first].loop;
        const uint32_t iterations = CLAMP(loop.iterations, 1, iterations_max);
        count = MAX(loop.count, 1);
        for (uint32_t i = first; i < first + count; i++) {
            works[i] =
                plan_step_is_collective(&plan->steps[i])
                    ? work_of_collective(&timed[i].counters, device->config)
                    : overlap_work_of(&device->launches[plan->steps[i].launch], &timed[i].counters, device->config);
            works[i].time_us /= iterations;
        }
        for (uint32_t i = 0; i < iterations * count; i++)
            add_step(&own, first + i % count, &works[first + i % count]);
    }
    const double end_us = sim_schedule_wait(own.schedule, 0);
    sim_schedule_free(own.schedule);
    g_free(latest);
    return end_us;
}

bool overlap_time_steps(const struct device *device, struct run_timing *timing, struct error *err)
{
    const struct plan *plan = device->plan;
    timing->steps = g_array_set_size(g_array_new(false, true, sizeof(struct timed_step)), (guint)plan->step_count);
    struct timed_step *timed = (struct timed_step *)timing->steps->data;
    double sum_us = 0;
    for (size_t i = 0; i < plan->step_count; i++) {
        const struct plan_step *step = &plan->steps[i];
        if (!plan_step_is_collective(step))
            timed[i] = step_of_launch(&device->launches[step->launch], &device->counters[step->launch], device->config);
        else if (!step_of_collective(step, device->config, &timed[i], err))
            return false;
        sum_us += counters_time_us(&timed[i].counters);
    }
    timing->overlap_share = plan_has_streams(plan) && sum_us > 0
                                ? makespan_us(device, timed, (uint32_t)(PIECES_MAX / MAX(plan->step_count, 1))) / sum_us
                                : 1;
    return true;
}
