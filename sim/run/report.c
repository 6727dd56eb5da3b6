#include "sim/run/report.h"

#include "sim/analysis/guesses.h"
#include "sim/power/area.h"
#include "sim/power/package.h"
#include "sim/run/mistakes.h"

/* Below this, a launch is quick however much of it is timed. */
#define NOTICEABLE_INSTRUCTIONS 4e6

static void warn_of_mistakes(const struct device *device, struct result *result)
{
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < device->records->len; i++) {
        const struct kernel_record *record = device_record(device, i);
        const struct asset code = device_code(device, record);
        mistakes_of_warnings(record, device->plan->warning, warnings);
        mistakes_of_instructions(record, &code, device->plan->warning, warnings);
    }
    for (guint i = 0; i < warnings->len; i++)
        result_warn(result, "%s", (char *)warnings->pdata[i]);
}

static void repeat_warnings(const struct plan *plan, struct result *result)
{
    g_auto(GStrv) lines = g_strsplit(plan->warning ?: "", "\n", -1);
    for (char **line = lines; *line; line++)
        if (**line)
            result_warn(result, "%s", *line);
}

static void warn_of_obstacle(const struct device *device, size_t index, struct result *result)
{
    const double timed = device->counters[index].timed_instructions;
    if (device->samplings[index].obstacle && timed > NOTICEABLE_INSTRUCTIONS)
        result_warn(result, "fast mode timed %.0f%% of launches[%zu], kernel %s, because %s",
                    100 * timed / device->counters[index].instructions, index, device->plan->launches[index].kernel,
                    device->samplings[index].obstacle);
}

/* Where the design has more LDS than the GPU that the code was compiled for, padded registers may leave it unused. */
static bool warn_of_padding(const struct device *device, size_t index, struct result *result)
{
    const struct launch *launch = &device->launches[index];
    struct config other = *device->config;
    other.lds_size = config_preset(device->config).lds_size;
    struct occupancy before;
    struct error err;
    if (!g_str_equal(device->launches[index].occupancy.limit, "registers") ||
        !occupancy_of(launch, &other, &before, &err) || !before.padded)
        return false;
    const struct kernel *kernel = launch->kernel->program->kernel;
    result_warn(result,
                "kernel %s cannot use the added LDS: it uses %u vector registers, but was compiled to take %u, which "
                "matches the stock LDS; raise cu.vgprs too",
                kernel->metadata->title, occupancy_vgprs_used(launch), kernel->descriptor.vgprs);
    return true;
}

struct figures report_launch(const struct launch *launch, const struct counters *counters, const struct config *config)
{
    const struct timed_step step = step_of_launch(launch, counters, config);
    const struct subtotal subtotal = subtotal_of(&step, config);
    return subtotal_figures(&subtotal, 0, config);
}

struct subtotal report_steps(const struct plan *plan, const struct run_timing *timing, const struct config *config,
                             struct figures *launches, struct figures *collectives)
{
    struct subtotal sum = EMPTY_SUBTOTAL;
    for (size_t i = 0; i < plan->step_count; i++) {
        const struct subtotal own = subtotal_of(&g_array_index(timing->steps, struct timed_step, i), config);
        if (!plan_step_is_collective(&plan->steps[i]))
            launches[plan->steps[i].launch] = subtotal_figures(&own, 0, config);
        else if (collectives)
            collectives[i] = subtotal_figures(&own, 0, config);
        subtotal_add(&sum, &own);
    }
    subtotal_shorten(&sum, timing->overlap_share);
    return sum;
}

static void warn_of_collectives(uint32_t gpus, const struct config *config, struct result *result)
{
    if (gpus > 1)
        result_warn(result,
                    "collectives are timed by a latency and bandwidth model of the links, not by their kernels");
    if (gpus > config->link_node_gpus)
        result_warn(
            result,
            "collectives join more GPUs than link.node_gpus by the same links, where a cluster has a slower network");
}

void report_total(const struct plan *plan, const struct subtotal *subtotal, const struct config *config,
                  struct result *result)
{
    result->total = subtotal_figures(subtotal, plan->flops, config);
    if (result->total.metrics.time_error > TIME_ERROR_MAX)
        result_warn(
            result,
            "time_error is over %g%%, since no sample that fast mode can afford settles the time; exact mode does",
            100 * TIME_ERROR_MAX);
    result->area = area_of(config);
    result->package = package_of(config, &result->area);
    repeat_warnings(plan, result);
    area_warn(config, result);
    warn_of_collectives(subtotal->gpus, config, result);
    guesses_warn(config, result);
}

void report_kernel_warnings(const struct device *device, struct result *result)
{
    for (size_t i = 0; i < device->plan->launch_count; i++)
        warn_of_obstacle(device, i, result);
    for (size_t i = 0; i < device->plan->launch_count; i++)
        if (warn_of_padding(device, i, result))
            break;
    warn_of_mistakes(device, result);
}

void report_figures(const struct device *device, const struct run_timing *timing, struct result *result)
{
    const struct plan *plan = device->plan;
    result->launches = g_new(struct figures, plan->launch_count);
    result->collectives = plan->step_count > plan->launch_count ? g_new0(struct figures, plan->step_count) : NULL;
    const struct subtotal sum = report_steps(plan, timing, device->config, result->launches, result->collectives);
    report_total(plan, &sum, device->config, result);
    result->total.metrics.hbm_used_bytes = device->hbm_used_bytes;
}

bool report_buffers(const struct device *device, const bool *keep, struct result *result, struct error *err)
{
    result->buffer_count = device->plan->buffer_count;
    result->buffers = g_new0(uint8_t *, result->buffer_count);
    for (size_t i = 0; i < result->buffer_count; i++) {
        if (!device->plan->buffers[i].output && !(keep && keep[i]))
            continue;
        const struct plan_buffer *buffer = &device->plan->buffers[i];
        result->buffers[i] = g_try_malloc(plan_buffer_bytes(buffer) + 1);
        if (!result->buffers[i])
            return error_set(err, ERR_FAILED, "the host has too little memory for a copy of buffer %s", buffer->name);
        memory_read(device->memory, device->addresses[i], result->buffers[i], plan_buffer_bytes(buffer));
    }
    return true;
}
