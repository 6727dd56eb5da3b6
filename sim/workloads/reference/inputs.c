#include "sim/workloads/reference/inputs.h"

bool input_require(struct inputs *in, bool holds, const char *need)
{
    if (!holds && !in->failed)
        in->failed = !error_set(in->err, ERR_INVALID, "it needs %s", need);
    return !in->failed;
}

bool input_ready(struct inputs *in, double result_count)
{
    g_autofree char *need = g_strdup_printf("a result of %.0f elements", result_count);
    return input_require(in, result_count == (double)in->result_count, need);
}

double input_number(struct inputs *in, const char *name)
{
    const struct plan *plan = in->device->plan;
    const struct value *value = settings_find(&plan->params, name);
    value = value ? value : settings_find(&plan->constants, name);
    if (value && !value->text)
        return value->number;
    g_autofree char *need = g_strconcat("a number named ", name, NULL);
    input_require(in, false, need);
    return 0;
}

uint64_t input_size(struct inputs *in, const char *name)
{
    const double value = input_number(in, name);
    return (uint64_t)CLAMP(value, 1, UINT32_MAX);
}

uint64_t input_optional_size(struct inputs *in, const char *name)
{
    const struct plan *plan = in->device->plan;
    const bool present = settings_find(&plan->params, name) || settings_find(&plan->constants, name);
    return present && input_number(in, name) != 0 ? input_size(in, name) : 0;
}

struct reference_source input_initial(struct inputs *in, const char *buffer, double count)
{
    const struct plan *plan = in->device->plan;
    for (size_t i = 0; i < plan->buffer_count; i++)
        if (strcmp(plan->buffers[i].name, buffer) == 0 && (double)plan->buffers[i].count >= count)
            return (struct reference_source){in->device, i, false};
    g_autofree char *need = g_strdup_printf("a buffer %s of %.0f elements", buffer, count);
    input_require(in, false, need);
    return (struct reference_source){0};
}

struct reference_source input_computed(struct inputs *in, const char *buffer, double count)
{
    struct reference_source source = input_initial(in, buffer, count);
    source.computed = true;
    return source;
}

double *input_scratch(struct inputs *in, double count)
{
    if (in->failed)
        return NULL;
    double *array = count <= (double)PLAN_BUFFER_BYTES_MAX ? g_try_new0(double, (size_t)count + 1) : NULL;
    if (!array)
        in->failed = !error_set(in->err, ERR_FAILED, "the host has too little memory for %.0f values", count);
    g_ptr_array_add(in->arrays, array);
    return array;
}

double *input_array(struct inputs *in, input_opener open, const char *buffer, double count)
{
    const struct reference_source source = open(in, buffer, count);
    double *values = input_scratch(in, count);
    if (values)
        source_read(source, 0, (uint64_t)count, values);
    return values;
}

void source_read(struct reference_source source, uint64_t first, uint64_t count, double *values)
{
    const struct contents initial = device_initial_contents(source.device, source.buffer), *contents = &initial;
    const size_t bytes = scalar_bytes(contents->type);
    for (uint64_t i = 0; i < count; i++) {
        uint8_t element[sizeof(uint64_t)];
        if (source.computed)
            memory_read(source.device->memory, contents->address + (first + i) * bytes, element, bytes);
        else
            contents_make(contents, (first + i) * bytes, bytes, element);
        values[i] = scalar_load(contents->type, element);
    }
}
