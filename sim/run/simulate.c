#include "sim/run/simulate.h"

#include "sim/exec/kernel_memo.h"
#include "sim/power/governor.h"
#include "sim/run/cutoff.h"
#include "sim/run/output.h"
#include "sim/run/rehearsal.h"
#include "sim/run/sequence.h"

static bool has_outputs(const struct plan *plan)
{
    for (size_t i = 0; i < plan->buffer_count; i++)
        if (plan->buffers[i].output)
            return true;
    return false;
}

static void make_first_demands(const struct device *device, bool all_values)
{
    for (guint i = 0; i < device->records->len; i++) {
        device_record(device, i)->demand.everything = all_values;
        if (!all_values && has_outputs(device->plan))
            kernel_memo_demand_cheap_stores(device_record(device, i));
    }
}

static bool demand_region(const struct device *device, const struct region *region)
{
    if (!region || region->unknown_start >= region->unknown_end)
        return false;
    for (guint i = 0; i < device->records->len; i++)
        kernel_demand_region(device_record(device, i), region);
    return true;
}

/* Whether the attempt needed a value that it had skipped. If so, the demands now cover it. */
static bool widen(const struct device *device, bool finished)
{
    bool widened = demand_region(device, device->stop.unknown_region) || device->stop.demand_grew;
    for (size_t i = 0; (finished || widened) && i < device->plan->buffer_count; i++)
        if (device->plan->buffers[i].output)
            widened |= demand_region(device, device_buffer(device, i));
    return widened;
}

/* A program's kernels usually pass indices along. Most other workloads need one attempt, or two. */
static bool is_worth_rehearsing(const struct device *device, unsigned failures)
{
    return device->records->len > 1 && (device->plan->live || failures >= 2);
}

static bool run_sliced(struct device *device, const struct sim_options *options, struct error *err)
{
    for (unsigned failures = 0;; failures += !device->starts_over) {
        if (!options->all_values && is_worth_rehearsing(device, failures) && !rehearse(device, err))
            return false;
        struct chip *chip = device_reset(device, err) ? chip_new(device->config, err) : NULL;
        if (!chip)
            return false;
        chip->threads = options->threads;
        chip->runs_program = device->plan->live;
        cutoff_watch(device, chip);
        const bool finished = sequence_run(device, chip, options);
        chip_free(chip);
        if (widen(device, finished) || device->starts_over)
            continue;
        if (finished)
            output_settle(device);
        return finished;
    }
}

/* Returns whether launches that take a tenth of the time or more ran too far from the clocks that fit them. */
static bool solve_clocks(const struct device *device, const struct counters *counters, double *clocks)
{
    double all_us = 0, doubtful_us = 0;
    for (size_t i = 0; i < device->plan->launch_count; i++) {
        clocks[i] = governor_solve(&counters[i], device->config);
        all_us += counters_time_us(&counters[i]);
        doubtful_us += governor_too_far(&counters[i], device->config, clocks[i]) ? counters_time_us(&counters[i]) : 0;
    }
    return doubtful_us > all_us / 10;
}

/* Values do not depend on the clock, so a run that has them all keeps its memory, and is repeated for its time alone.
 * Outputs may hold readings of the clock, and must come from the run that is reported. */
static bool run_again(struct device *device, const struct sim_options *options, struct error *err)
{
    if (!options->all_values || has_outputs(device->plan))
        return run_sliced(device, options, err);
    struct memory *values = g_steal_pointer(&device->memory);
    make_first_demands(device, false);
    const bool ok = run_sliced(device, options, err);
    memory_free(device->memory);
    device->memory = values;
    return ok;
}

/* Where the time is in too much doubt, gives the launches that cause that larger samples. Returns whether it did. */
static bool enlarge_samples(const struct device *device)
{
    struct counters sum = {0};
    double instructions = 0;
    for (size_t i = 0; i < device->plan->launch_count; i++) {
        const struct counters *own = &device->counters[i];
        counters_add(&sum, own);
        instructions +=
            fmin(own->timed_instructions * (sampling_is_blamed(own) ? sampling_growth(&device->samplings[i]) : 1),
                 own->instructions);
    }
    if (counters_time_error(&sum) <= TIME_ERROR_MAX || instructions > ENLARGED_INSTRUCTIONS_MAX)
        return false;
    bool enlarged = false;
    for (size_t i = 0; i < device->plan->launch_count; i++)
        enlarged |= sampling_is_blamed(&device->counters[i]) && sampling_enlarge(&device->samplings[i]);
    return enlarged;
}

/* A larger sample may cost far more than it seemed to. Then it is given up for the `earlier` ones, which stay. */
static bool run_enlarged(struct device *device, const struct sim_options *options, const struct sampling *earlier,
                         bool *gave_up, struct error *err)
{
    device->allowance = ENLARGED_INSTRUCTIONS_MAX;
    const bool ok = run_again(device, options, err);
    device->allowance = 0;
    for (size_t i = 0; !ok && i < device->plan->launch_count; i++)
        *gave_up |= device->samplings[i].has_overrun;
    if (!*gave_up)
        return ok;
    memcpy(device->samplings, earlier, device->plan->launch_count * sizeof *earlier);
    return run_again(device, options, err);
}

/* Runs again until the samples are large enough, and once more if the clocks need it. Then carries each launch's
 * counts to the clock that fits them. */
static bool settle(struct device *device, const struct sim_options *options, struct error *err)
{
    struct counters *counters = device->counters;
    const bool steers = device->config->power_cap_w != 0 && !device->plan->live && device->hold.clock_mhz == 0;
    double clocks[PLAN_LAUNCHES_MAX] = {0};
    g_autoptr(GArray) earlier = g_array_new(false, false, sizeof(struct sampling));
    for (bool pinned = false, gave_up = device->hold.keeps_samples;;) {
        g_array_append_vals(g_array_set_size(earlier, 0), device->samplings, (guint)device->plan->launch_count);
        const bool enlarged = !gave_up && enlarge_samples(device),
                   is_too_far = steers && solve_clocks(device, counters, clocks);
        if (!enlarged && (pinned || !is_too_far))
            break;
        if (cutoff_stops(device))
            return false;
        pinned = !enlarged;
        for (size_t i = 0; i < device->plan->launch_count; i++)
            device->clocks_mhz[i] = pinned ? clocks[i] : device->hold.clock_mhz;
        if (!(enlarged ? run_enlarged(device, options, (const struct sampling *)earlier->data, &gave_up, err)
                       : run_again(device, options, err)))
            return false;
    }
    for (size_t i = 0; steers && i < device->plan->launch_count; i++)
        counters[i] = governor_project(&counters[i], device->config, clocks[i]);
    return true;
}

static bool check_fits(const struct device *device, struct error *err)
{
    for (size_t i = 0; i < device->plan->launch_count; i++)
        if (!governor_check_fit(&device->counters[i], device->config, err))
            return error_prefix(err, "kernel %s", device->plan->launches[i].kernel);
    return true;
}

bool simulate(struct device *device, const struct sim_options *options, struct error *err)
{
    if (!device->plan->code.data)
        return true;
    for (size_t i = 0; i < device->plan->launch_count; i++)
        device->clocks_mhz[i] = device->hold.clock_mhz;
    make_first_demands(device, options->all_values);
    return run_sliced(device, options, err) && settle(device, options, err) && check_fits(device, err);
}
