#include "sim/workloads/reference/reference.h"

#include "sim/workloads/reference/references.h"

static const struct reference {
    const char *name;
    void (*compute)(struct inputs *in, double *result);
} references[] = {
#define REFERENCE(name, function) {name, reference_##function},
#include "sim/workloads/reference/references.def"
};

const struct reference *reference_find(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(references); i++)
        if (strcmp(name, references[i].name) == 0)
            return &references[i];
    return NULL;
}

double *reference_compute(const struct reference *reference, const struct device *device,
                          const struct plan_buffer *buffer, struct error *err)
{
    g_autoptr(GPtrArray) arrays = g_ptr_array_new_with_free_func(g_free);
    struct inputs in = {device, arrays, buffer->count, buffer->type, err, false};
    double *result = input_scratch(&in, (double)buffer->count);
    if (result)
        reference->compute(&in, result);
    if (!in.failed)
        return g_ptr_array_steal_index(arrays, 0);
    error_prefix(err, "buffers.%s.expect.reference", buffer->name);
    return NULL;
}
