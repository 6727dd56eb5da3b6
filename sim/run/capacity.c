#include "sim/run/capacity.h"

/* The compiler marks each HIP source with a variable of one byte, which is no data of the workload. */
#define UNIT_MARKER "__hip_cuid"

/* The launches from `first` to before `end`. None while `end` is 0. */
struct lifetime {
    uint32_t first, end;
};

static void extend(struct lifetime *life, struct lifetime use)
{
    if (use.end)
        *life = (struct lifetime){life->end ? MIN(life->first, use.first) : use.first, MAX(life->end, use.end)};
}

static void use_args(struct lifetime *lives, const struct plan_arg *args, size_t count, struct lifetime use)
{
    for (const struct plan_arg *arg = args; arg < args + count; arg++)
        if (arg->is_structure)
            use_args(lives, arg->fields, arg->field_count, use);
        else if (arg->buffer >= 0)
            extend(&lives[arg->buffer], use);
}

static void use_targets(struct lifetime *lives, const struct plan_contents *contents, struct lifetime use)
{
    for (size_t i = 0; i < contents->target_count; i++)
        extend(&lives[contents->targets[i].buffer], use);
}

static void use_transfers(struct lifetime *lives, const struct plan_transfers *transfers, struct lifetime use)
{
    for (size_t i = 0; i < transfers->count; i++) {
        const struct plan_transfer *transfer = &transfers->items[i];
        extend(&lives[transfer->to.buffer], use);
        if (transfer->kind == TRANSFER_COPY)
            extend(&lives[transfer->from.buffer], use);
        use_targets(lives, &transfer->contents, use);
    }
}

/* One for each buffer, from zeros. A buffer that no launch is seen to use is there throughout. */
static void find_lifetimes(const struct plan *plan, struct lifetime *lives)
{
    for (uint32_t i = 0; plan->live && i < plan->launch_count; i++) {
        const struct plan_launch *launch = &plan->launches[i];
        const struct plan_loop loop = launch->loop.count ? launch->loop : (struct plan_loop){i, 1, 1};
        const struct lifetime use = {loop.first, loop.first + loop.count};
        use_args(lives, launch->args, launch->arg_count, use);
        use_transfers(lives, &launch->before, use);
        use_transfers(lives, &launch->between, use);
    }
    for (size_t i = 0; i < plan->buffer_count; i++)
        use_targets(lives, &plan->buffers[i].init, lives[i]);
    for (size_t i = 0; i < plan->buffer_count; i++)
        lives[i].end = lives[i].end ?: (uint32_t)plan->launch_count;
}

static double buffer_bytes_at(const struct plan *plan, const struct lifetime *lives, size_t launch)
{
    double sum = 0;
    for (size_t i = 0; i < plan->buffer_count; i++)
        if (lives[i].first <= launch && launch < lives[i].end && !plan->buffers[i].variable)
            sum += (double)plan_buffer_bytes(&plan->buffers[i]);
    return sum;
}

static double most_buffer_bytes(const struct plan *plan)
{
    struct lifetime lives[PLAN_BUFFERS_MAX] = {0};
    find_lifetimes(plan, lives);
    double most = 0;
    for (size_t launch = 0; launch < plan->launch_count; launch++) {
        const double bytes = buffer_bytes_at(plan, lives, launch);
        most = MAX(most, bytes);
    }
    return most;
}

static double variable_bytes(const struct code_object *object)
{
    double sum = 0;
    for (guint i = 0; i < object->variables->len; i++) {
        const struct code_variable *variable = &g_array_index(object->variables, struct code_variable, i);
        if (!g_str_has_prefix(variable->name, UNIT_MARKER))
            sum += (double)(variable->range.end - variable->range.start);
    }
    return sum;
}

double capacity_used_bytes(const struct device *device)
{
    double sum = most_buffer_bytes(device->plan) + (double)device_most_scratch_bytes(device);
    for (guint i = 0; i < device->objects->len; i++)
        sum += variable_bytes(device->objects->pdata[i]);
    return MAX(sum, plan_memory_bytes(device->plan));
}

static void append_size(GString *text, double bytes)
{
    const int64_t unit = bytes < GIB ? MIB : GIB;
    g_string_append_printf(text, "%.6g %s", bytes / (double)unit, unit == MIB ? "MiB" : "GiB");
}

static char *size_text(double bytes)
{
    GString *text = g_string_new(NULL);
    append_size(text, bytes);
    g_string_append_printf(text, " (%.0f bytes)", bytes);
    return g_string_free(text, false);
}

/* What the workload itself says of its memory. Free with g_free. */
static char *explain(const struct plan *plan, double excess_bytes)
{
    GString *text = g_string_new(NULL);
    if (plan->memory.count)
        append_size(g_string_append(text, ". That is "), excess_bytes);
    for (size_t i = 0; i < plan->memory.count; i++) {
        g_string_append_printf(text, "%s%s ", i ? ", " : " too much: ", plan->memory.items[i].key);
        append_size(text, plan->memory.items[i].value.number);
    }
    if (plan->memory_advice)
        g_string_append_printf(text, ". %s", plan->memory_advice);
    return g_string_free(text, false);
}

bool capacity_check(double used_bytes, const struct plan *plan, const struct config *config, struct error *err)
{
    const int64_t capacity = config_hbm_bytes(config);
    if (used_bytes <= (double)capacity)
        return true;
    g_autofree char *needed = size_text(used_bytes), *there = size_text((double)capacity),
                    *more = explain(plan, used_bytes - (double)capacity);
    return error_set(err, ERR_FAILED, "the workload needs %s of device memory, but %s %s%s", needed,
                     capacity < config->hbm_size ? "this compute partition's share of hbm.size is" : "hbm.size is",
                     there, more);
}
