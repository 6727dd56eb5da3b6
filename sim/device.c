#include "sim/device.h"

#include "sim/exec/kernarg.h"

static bool check_launch(const struct code_object *object, const struct plan_launch *launch, struct error *err)
{
    const struct kernel *kernel = code_object_find_kernel(object, launch->kernel, err);
    if (!kernel)
        return error_prefix(err, "kernel");
    const uint32_t threads = launch->block[0] * launch->block[1] * launch->block[2],
                   most = kernel->metadata->max_threads;
    if (most && threads > most)
        return error_set(err, ERR_INVALID, "block: %u threads, but kernel %s was compiled for at most %u", threads,
                         kernel->metadata->title, most);
    return kernarg_check(kernel, launch, err);
}

static bool check_launches(const struct code_object *object, const struct plan *plan, struct error *err)
{
    for (size_t i = 0; i < plan->launch_count; i++)
        if (!check_launch(object, &plan->launches[i], err))
            return error_set(err, err->code, "launches[%zu].%s", i, err->message);
    return true;
}

struct code_object *device_load_code(const struct config *config, const struct plan *plan, struct error *err)
{
    struct code_object *object = code_object_load(plan->code.data, plan->code.size, config->arch, err);
    if (!object)
        error_prefix(err, "code");
    else if (!check_launches(object, plan, err))
        g_clear_pointer(&object, code_object_free);
    return object;
}

static struct executor *executor_for(struct device *device, const char *name, struct error *err)
{
    const struct kernel *kernel = code_object_find_kernel(device->object, name, err);
    for (guint i = 0; i < device->executors->len; i++) {
        struct executor *executor = device_executor(device, i);
        if (executor->program->kernel == kernel)
            return executor;
    }
    struct executor *executor = executor_new(device->object, kernel, err);
    g_ptr_array_add(device->executors, executor);
    return executor;
}

bool device_open(struct device *device, const struct config *config, const struct plan *plan, struct error *err)
{
    *device = (struct device){
        .config = config,
        .plan = plan,
        .object = device_load_code(config, plan, err),
        .executors = g_ptr_array_new_with_free_func((GDestroyNotify)executor_free),
        .launches = g_new(struct launch, plan->launch_count),
        .counters = g_new0(struct counters, plan->launch_count),
        .obstacles = g_new0(const char *, plan->launch_count),
        .occupancies = g_new(struct occupancy, plan->launch_count),
    };
    if (!device->object)
        return false;
    for (size_t i = 0; i < plan->launch_count; i++) {
        device->launches[i] = launch_of(&plan->launches[i], executor_for(device, plan->launches[i].kernel, err));
        if (!occupancy_of(&device->launches[i], config, &device->occupancies[i], err))
            return false;
    }
    return true;
}

void device_close(struct device *device)
{
    memory_free(device->memory);
    g_free((void *)device->obstacles);
    g_free(device->counters);
    g_free(device->occupancies);
    g_free(device->launches);
    g_ptr_array_unref(device->executors);
    code_object_free(device->object);
}

static struct region *add_bytes(struct device *device, const char *name, uint64_t size, const uint8_t *data,
                                struct error *err)
{
    const struct contents contents = {
        .plan = {.kind = data ? INIT_FILE : INIT_ZERO, .data = data}, .type = TYPE_U8, .size_bytes = size};
    return memory_add(device->memory, name, contents, err);
}

static bool add_buffers(struct device *device, uint64_t *addresses, struct error *err)
{
    for (size_t i = 0; i < device->plan->buffer_count; i++) {
        const struct plan_buffer *buffer = &device->plan->buffers[i];
        g_autofree char *name = g_strconcat("buffer ", buffer->name, NULL);
        addresses[i] = memory_next_address(device->memory);
        struct region *region = memory_add(device->memory, name, contents_of(buffer, &buffer->init, addresses[i]), err);
        if (!region)
            return false;
        region->is_buffer = true;
    }
    return true;
}

static bool add_image(struct device *device, struct error *err)
{
    const struct code_object *object = device->object;
    const uint64_t address = memory_next_address(device->memory);
    if (!add_bytes(device, "the code object", object->image_bytes, object->image, err))
        return false;
    for (guint i = 0; i < object->pointers->len; i++) {
        const struct code_pointer *pointer = &g_array_index(object->pointers, struct code_pointer, i);
        const uint64_t value = address + pointer->target;
        memory_write(device->memory, address + pointer->slot, &value, sizeof value);
    }
    for (guint i = 0; i < device->executors->len; i++)
        executor_begin(device_executor(device, i), device->memory, address);
    return true;
}

static bool add_launch_regions(struct device *device, const uint64_t *buffer_addresses, struct error *err)
{
    const uint64_t simds = (uint64_t)(config_xcds(device->config) * device->config->chip_cus_per_xcd) * SIMDS;
    uint64_t argument_bytes = 0, scratch_bytes = 0;
    for (size_t i = 0; i < device->plan->launch_count; i++) {
        argument_bytes += launch_argument_bytes(&device->launches[i]);
        scratch_bytes = MAX(scratch_bytes, launch_scratch_bytes_per_wave(&device->launches[i]) * simds *
                                               device->occupancies[i].simd_slots);
    }
    const struct region *arguments = add_bytes(device, "the kernel arguments", argument_bytes, NULL, err);
    const struct region *scratch = arguments ? add_bytes(device, "scratch memory", scratch_bytes, NULL, err) : NULL;
    if (!scratch)
        return false;
    uint64_t address = arguments->contents.address;
    for (size_t i = 0; i < device->plan->launch_count; i++) {
        device->launches[i].scratch_address = scratch->contents.address;
        launch_write_arguments(&device->launches[i], address, buffer_addresses);
        address += launch_argument_bytes(&device->launches[i]);
    }
    return true;
}

bool device_reset(struct device *device, struct error *err)
{
    uint64_t addresses[PLAN_BUFFERS_MAX];
    memory_free(device->memory);
    device->memory = memory_new();
    return add_buffers(device, addresses, err) && add_image(device, err) && add_launch_regions(device, addresses, err);
}
