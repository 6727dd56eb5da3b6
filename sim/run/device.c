#include "sim/run/device.h"

#include "sim/exec/kernarg.h"
#include "sim/exec/kernel_memo.h"
#include "sim/run/capacity.h"
#include "sim/run/driver.h"
#include "sim/run/transfer.h"
#include "sim/timing/cu/costs.h"

#include <inttypes.h>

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

static bool check_launches(const GPtrArray *objects, const struct plan *plan, struct error *err)
{
    for (size_t i = 0; i < plan->launch_count; i++)
        if (!check_launch(objects->pdata[plan->launches[i].module], &plan->launches[i], err))
            return error_set(err, err->code, "launches[%zu].%s", i, err->message);
    return true;
}

static bool check_variable(const GPtrArray *objects, const struct plan_buffer *buffer, struct error *err)
{
    const struct code_variable *variable = code_object_find_variable(objects->pdata[buffer->module], buffer->variable);
    if (!variable)
        return error_set(err, ERR_INVALID, "buffers.%s.variable: the code has no variable with the symbol \"%s\"",
                         buffer->name, buffer->variable);
    const uint64_t bytes = variable->range.end - variable->range.start;
    return plan_buffer_bytes(buffer) <= bytes ||
           error_set(err, ERR_INVALID, "buffers.%s.count: variable %s has %" PRIu64 " bytes, not %" PRIu64,
                     buffer->name, buffer->variable, bytes, plan_buffer_bytes(buffer));
}

static GByteArray *object_key(const struct device *device, size_t module)
{
    const struct asset code = plan_module_at(device->plan, module).code;
    GByteArray *key = memo_key_new("object", NULL);
    MEMO_KEY_ADD(key, code.hash);
    MEMO_KEY_ADD(key, device->config->arch);
    return key;
}

static bool load_code(struct device *device, struct error *err)
{
    const struct plan *plan = device->plan;
    device->objects = g_ptr_array_new();
    for (size_t i = 0; plan->code.data && i <= plan->module_count; i++) {
        const struct plan_module module = plan_module_at(plan, i);
        g_autoptr(GByteArray) key = object_key(device, i);
        struct code_object *object =
            memo_take(device->memo, key)
                ?: code_object_load(module.code.data, module.code.size, device->config->arch, err);
        if (!object)
            return error_prefix(err, "%s%s%scode", i ? "modules." : "", i ? module.name : "", i ? "." : "");
        g_ptr_array_add(device->objects, object);
    }
    for (size_t i = 0; i < plan->buffer_count; i++)
        if (plan->buffers[i].variable && !check_variable(device->objects, &plan->buffers[i], err))
            return false;
    return check_launches(device->objects, plan, err);
}

/* An image with pointers has been relocated, and is no longer as it was loaded. The file's size stands for that of the
 * tables that were read from it. */
static void unload_code(struct device *device)
{
    for (guint i = 0; i < device->objects->len; i++) {
        struct code_object *object = device->objects->pdata[i];
        g_autoptr(GByteArray) key = object_key(device, i);
        memo_put(object->pointers->len ? NULL : device->memo, key, object,
                 object->image_bytes + plan_module_at(device->plan, i).code.size, (GDestroyNotify)code_object_free);
    }
    g_ptr_array_unref(device->objects);
}

bool device_check_code(const struct config *config, const struct plan *plan, struct memo *memo, struct error *err)
{
    struct device device = {.config = config, .plan = plan, .memo = memo};
    const bool ok = load_code(&device, err);
    unload_code(&device);
    return ok;
}

static struct kernel_record *record_for(struct device *device, const struct plan_launch *launch, struct error *err)
{
    const struct code_object *object = device->objects->pdata[launch->module];
    const struct kernel *kernel = code_object_find_kernel(object, launch->kernel, err);
    for (guint i = 0; i < device->records->len; i++) {
        struct kernel_record *record = device_record(device, i);
        if (record->kernel.program->kernel == kernel)
            return record;
    }
    g_autoptr(GByteArray) key = object_key(device, launch->module);
    struct kernel_record *record = kernel_memo_open(device->memo, device->plan, key, object, kernel);
    g_ptr_array_add(device->records, record);
    return record;
}

bool device_open(struct device *device, const struct config *config, const struct plan *plan, struct memo *memo,
                 struct error *err)
{
    *device = (struct device){
        .config = config,
        .plan = plan,
        .memo = memo,
        .addresses = g_new0(uint64_t, plan->buffer_count),
        .records = g_ptr_array_new_with_free_func((GDestroyNotify)kernel_memo_close),
        .launches = g_new(struct launch, plan->launch_count),
        .counters = g_new0(struct counters, plan->launch_count),
        .clocks_mhz = g_new0(double, plan->launch_count),
        .samplings = g_new0(struct sampling, plan->launch_count),
    };
    if (!load_code(device, err))
        return false;
    for (size_t i = 0; i < plan->launch_count; i++) {
        device->launches[i] = launch_of(&plan->launches[i], record_for(device, &plan->launches[i], err), &device->stop);
        device->launches[i].buffer_addresses = device->addresses;
        if (!mfma_check_types(device->launches[i].kernel->program, config, err) ||
            !occupancy_of(&device->launches[i], config, &device->launches[i].occupancy, err))
            return false;
    }
    device->hbm_used_bytes = capacity_used_bytes(device);
    return capacity_check(device->hbm_used_bytes, plan, config, err);
}

void device_close(struct device *device)
{
    memory_free(device->memory);
    g_free(device->samplings);
    g_free(device->clocks_mhz);
    g_free(device->counters);
    g_free(device->launches);
    g_ptr_array_unref(device->records);
    g_free(device->addresses);
    unload_code(device);
}

struct contents device_initial_contents(const struct device *device, size_t index)
{
    const struct plan_buffer *buffer = &device->plan->buffers[index];
    struct contents contents = contents_of(buffer, &buffer->init, device->addresses[index]);
    contents.buffer_addresses = device->addresses;
    return contents;
}

/* This and the next add either those that have an address, or the others. */
static bool add_buffers(struct device *device, bool placed, struct error *err)
{
    for (size_t i = 0; i < device->plan->buffer_count; i++) {
        const struct plan_buffer *buffer = &device->plan->buffers[i];
        if (buffer->variable || (buffer->address != 0) != placed)
            continue;
        g_autofree char *name = g_strconcat("buffer ", buffer->name, NULL);
        device->addresses[i] = buffer->address;
        struct region *region = memory_add(device->memory, name, device_initial_contents(device, i), err);
        if (!region)
            return false;
        region->is_buffer = true;
        device->addresses[i] = region->contents.address;
    }
    return true;
}

static void bind_image(struct device *device, size_t module, struct region *image)
{
    const struct plan *plan = device->plan;
    const uint64_t address = image->contents.address;
    for (guint i = 0; i < device->records->len; i++) {
        struct kernel_record *record = device_record(device, i);
        if (record->kernel.program->object != image->image_of)
            continue;
        kernel_load(record, kernel_memo_slice(record), device->memory, address);
        record->kernel.fetch_base = module || plan->code_address ? (uint32_t)address : 0;
    }
    for (size_t i = 0; i < plan->buffer_count; i++)
        if (plan->buffers[i].variable && plan->buffers[i].module == module)
            device->addresses[i] =
                address + code_object_find_variable(image->image_of, plan->buffers[i].variable)->range.start;
}

static bool add_images(struct device *device, bool placed, struct error *err)
{
    for (size_t i = 0; i <= device->plan->module_count; i++) {
        const struct plan_module module = plan_module_at(device->plan, i);
        if ((module.address != 0) != placed)
            continue;
        g_autofree char *name = i ? g_strconcat("module ", module.name, NULL) : g_strdup("the code object");
        struct region *image = memory_add_image(device->memory, name, device->objects->pdata[i], module.address, err);
        if (!image)
            return false;
        bind_image(device, i, image);
    }
    return true;
}

uint64_t device_scratch_bytes(const struct launch *launch, const struct config *config)
{
    const uint64_t simds = (uint64_t)(config_xcds(config) * config->chip_cus_per_xcd) * SIMDS;
    return launch_scratch_bytes_per_wave(launch) * simds * launch->occupancy.simd_slots;
}

uint64_t device_most_scratch_bytes(const struct device *device)
{
    uint64_t most = 0;
    for (size_t i = 0; i < device->plan->launch_count; i++)
        most = MAX(most, device_scratch_bytes(&device->launches[i], device->config));
    return most;
}

/* On a live device all launches have their arguments in one place, where each repeat writes them anew. */
static bool add_launch_regions(struct device *device, struct error *err)
{
    const bool live = device->plan->live;
    const uint64_t scratch_bytes = device_most_scratch_bytes(device);
    uint64_t argument_bytes = 0;
    for (size_t i = 0; i < device->plan->launch_count; i++)
        argument_bytes += launch_argument_bytes(&device->launches[i]);
    const struct sim_span place = live ? LIVE_ARGUMENTS : (struct sim_span){0, argument_bytes};
    const struct region *arguments = memory_add_zeros(device->memory, "the kernel arguments", place, err);
    const struct region *scratch =
        arguments
            ? memory_add_scratch(device->memory, (struct sim_span){live ? LIVE_SCRATCH_ADDRESS : 0, scratch_bytes}, err)
            : NULL;
    if (!scratch)
        return false;
    uint64_t address = arguments->contents.address;
    for (size_t i = 0; i < device->plan->launch_count; i++) {
        device->launches[i].scratch_address = scratch->contents.address;
        device->launches[i].packet_address = address;
        address += live ? 0 : launch_argument_bytes(&device->launches[i]);
    }
    return true;
}

/* Writes what needs every address. */
static void link_regions(struct device *device)
{
    for (size_t i = 0; i < device->plan->buffer_count; i++) {
        const struct plan_buffer *buffer = &device->plan->buffers[i];
        if (buffer->variable && buffer->init.kind != INIT_ZERO)
            transfer_write(device->memory, device_initial_contents(device, i));
    }
    for (size_t i = 0; i < device->plan->launch_count; i++)
        launch_write_arguments(&device->launches[i]);
}

static void mark_buffers(const struct device *device)
{
    for (size_t i = 0; i < device->plan->buffer_count; i++) {
        const struct plan_buffer *buffer = &device->plan->buffers[i];
        const struct sim_span span = {device->addresses[i], plan_buffer_bytes(buffer)};
        if (buffer->fine_grained && !buffer->variable)
            region_set_grain(device_buffer(device, i), span, true);
        if (buffer->on_host && !buffer->variable)
            memory_place(device->memory, span, true);
    }
}

bool device_reset(struct device *device, struct error *err)
{
    const bool live = device->plan->live;
    memory_free(device->memory);
    device->memory = memory_new();
    if (!add_buffers(device, true, err) || !add_images(device, true, err) ||
        (live && !add_launch_regions(device, err)) || !add_buffers(device, false, err) ||
        !add_images(device, false, err) || (!live && !add_launch_regions(device, err)))
        return false;
    link_regions(device);
    mark_buffers(device);
    device->memory->forgives = live;
    device->stop = (struct stop){.err = err};
    return true;
}

struct asset device_code(const struct device *device, const struct kernel_record *record)
{
    guint module = 0;
    g_ptr_array_find(device->objects, record->kernel.program->object, &module);
    return plan_module_at(device->plan, module).code;
}
