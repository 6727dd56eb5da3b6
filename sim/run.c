/* Runs a plan: attempts it with a slice, widens the slice until no skipped value is needed, settles
 * the clock, and reports. */
#include "sim/analysis/figures.h"
#include "sim/analysis/guesses.h"
#include "sim/mfmasim.h"
#include "sim/power/area.h"
#include "sim/power/energy.h"
#include "sim/power/governor.h"
#include "sim/timing/chip.h"
#include "sim/verify.h"

#include <math.h>

bool sim_check(const struct config *config, const struct plan *plan, struct error *err)
{
    struct code_object *object = device_load_code(config, plan, err);
    code_object_free(object);
    return object != NULL;
}

static struct executor *executor_at(const struct device *device, guint index)
{
    return g_ptr_array_index(device->executors, index);
}

static void make_first_demands(const struct device *device, bool all_values)
{
    bool has_output = false;
    for (size_t i = 0; i < device->plan->buffer_count; i++)
        has_output |= device->plan->buffers[i].output;
    for (guint i = 0; i < device->executors->len; i++) {
        executor_at(device, i)->demand.everything = all_values;
        if (has_output && !all_values)
            executor_demand_cheap_stores(executor_at(device, i));
    }
}

static bool demand_region(const struct device *device, const struct region *region)
{
    if (!region || region->unknown_start >= region->unknown_end)
        return false;
    for (guint i = 0; i < device->executors->len; i++)
        executor_demand_region(executor_at(device, i), region);
    return true;
}

/* Whether the attempt needed a value that it had skipped. If so, the demands now cover it. */
static bool widen(const struct device *device, bool finished)
{
    bool widened = false;
    for (guint i = 0; i < device->executors->len; i++)
        widened |= demand_region(device, executor_at(device, i)->unknown_region) || executor_at(device, i)->demand_grew;
    for (size_t i = 0; (finished || widened) && i < device->plan->buffer_count; i++)
        if (device->plan->buffers[i].output)
            widened |= demand_region(device, device_buffer(device, i));
    return widened;
}

/* `clocks` has each launch's, or is NULL where they are to be found on the way. */
static bool run_launches(const struct device *device, struct chip *chip, const double *clocks,
                         struct counters *counters)
{
    const struct config *config = device->config;
    for (size_t i = 0; i < device->plan->launch_count; i++) {
        const struct plan_launch *plan = &device->plan->launches[i];
        struct clock clock = {clocks ? clocks[i] : config->chip_clock_mhz,
                              clocks || config->power_cap_w == 0 ? NULL : governor_solve};
        counters[i] = (struct counters){0};
        for (uint32_t round = 0; round < plan->warmup + plan->repeat; round++) {
            struct counters counted = {0};
            if (plan->cold)
                chip_make_cold(chip);
            if (!chip_run(chip, &device->launches[i], &device->occupancies[i], &clock, &counted))
                return false;
            if (round >= plan->warmup)
                counters_add(&counters[i], &counted);
            if (clock.steer) /* a whole round says more than any stretch of the next */
                clock = (struct clock){governor_solve(&counted, config),
                                       round == 0 && plan->warmup ? governor_solve : NULL};
        }
    }
    return true;
}

static bool run_sliced(struct device *device, const double *clocks, struct counters *counters, struct error *err)
{
    for (;;) {
        struct chip *chip = device_reset(device, err) ? chip_new(device->config, err) : NULL;
        if (!chip)
            return false;
        const bool finished = run_launches(device, chip, clocks, counters);
        chip_free(chip);
        if (!widen(device, finished))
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

static bool simulate(struct device *device, struct counters *counters, struct error *err)
{
    if (!run_sliced(device, NULL, counters, err))
        return false;
    if (device->config->power_cap_w == 0)
        return true;
    g_autofree double *clocks = g_new(double, device->plan->launch_count);
    if (solve_clocks(device, counters, clocks) && !run_sliced(device, clocks, counters, err))
        return false;
    for (size_t i = 0; i < device->plan->launch_count; i++)
        counters[i] = governor_project(&counters[i], device->config, governor_solve(&counters[i], device->config));
    return true;
}

/* Mistakes that hardware would not report either. */
static void warn_of_mistakes(const struct executor *executor, struct result *result)
{
    const struct program *program = executor->program;
    const struct kernel *kernel = program->kernel;
    if (executor->overran_lds)
        result_warn(
            result,
            "kernel %s addresses LDS past its workgroup's share, which reads as zero; does the launch lack \"lds\"?",
            kernel->metadata->name);
    for (const struct op *op = program->ops; op < program->ops + program->op_count; op++)
        for (int i = 0; op->address >= kernel->code.start && op->address < kernel->code.end && i < op->use_count; i++)
            if (op->uses[i].first >= REG_VGPR &&
                (unsigned)(op->uses[i].first % REG_VGPR + op->uses[i].count) > kernel->descriptor.vgprs) {
                result_warn(result,
                            "kernel %s at 0x%x names a vector register past the %u that its descriptor asks for; "
                            "hardware would ignore it",
                            kernel->metadata->name, op->address, kernel->descriptor.vgprs);
                return;
            }
}

static void report_figures(const struct device *device, const struct counters *counters, struct result *result)
{
    struct counters sum = {0};
    struct energy energy_sum = {0};
    struct footprint tightest = {NAN, NAN, NAN, NAN};
    result->launches = g_new(struct figures, device->plan->launch_count);
    for (size_t i = 0; i < device->plan->launch_count; i++) {
        const struct launch *launch = &device->launches[i];
        const struct footprint footprint = {device->occupancies[i].waves_per_simd,
                                            launch->executor->program->kernel->descriptor.vgprs, launch->lds_bytes,
                                            launch->scratch_bytes};
        const struct energy energy = energy_of(&counters[i], device->config);
        result->launches[i] = figures_of(&counters[i], &energy, footprint, 0, device->config);
        counters_add(&sum, &counters[i]);
        for (int part = 0; part < ENERGY_COUNT; part++)
            energy_sum.joules[part] += energy.joules[part];
        tightest = footprint_merge(tightest, footprint);
    }
    result->total = figures_of(&sum, &energy_sum, tightest, device->plan->flops, device->config);
    result->area = area_of(device->config);
    area_warn(device->config, result);
    guesses_warn(device->config, result);
    for (guint i = 0; i < device->executors->len; i++)
        warn_of_mistakes(executor_at(device, i), result);
}

static bool report_buffers(const struct device *device, const bool *keep, struct result *result, struct error *err)
{
    result->buffer_count = device->plan->buffer_count;
    result->buffers = g_new0(uint8_t *, result->buffer_count);
    for (size_t i = 0; i < result->buffer_count; i++) {
        if (!device->plan->buffers[i].output && !(keep && keep[i]))
            continue;
        const struct region *region = device_buffer(device, i);
        result->buffers[i] = g_try_malloc(region->contents.size_bytes + 1);
        if (!result->buffers[i])
            return error_set(err, ERR_FAILED, "the host has too little memory for a copy of %s", region->name);
        memory_read(device->memory, region->contents.address, result->buffers[i], region->contents.size_bytes);
    }
    return true;
}

static bool run_on(struct device *device, const struct sim_options *options, struct result *result, struct error *err)
{
    g_autofree struct counters *counters = g_new(struct counters, device->plan->launch_count);
    make_first_demands(device, options->all_values || options->verify || options->keep);
    if (!simulate(device, counters, err))
        return false;
    report_figures(device, counters, result);
    return report_buffers(device, options->keep, result, err) && (!options->verify || verify(device, result, err)) &&
           result_add_workload_metrics(result, device->plan, device->config, err);
}

bool sim_run(const struct config *config, const struct plan *plan, const struct sim_options *options,
             struct result *result, struct error *err)
{
    *result = (struct result){.model_version = sim_model_version(), .mode = options->mode};
    plan_hash(plan, config, options->mode, result->model_version, result->input_hash);
    if (!config_check(config, err) || !governor_check(config, err) || (options->verify && !verify_check(plan, err)))
        return false;
    struct device device;
    const bool ok = device_open(&device, config, plan, err) && run_on(&device, options, result, err);
    device_close(&device);
    if (!ok) {
        result_free(result);
        *result = (struct result){0};
    }
    return ok;
}
