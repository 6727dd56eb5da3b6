#include "sim/workloads/reference.h"

#include "sim/exec/contents.h"

#include <glib.h>
#include <inttypes.h>

/* Any workload may name a reference, so everything that one reads is checked. After a failure reads give nothing. */
struct inputs {
    const struct plan *plan;
    GPtrArray *arrays; /* freed afterwards */
    struct error *err;
    bool failed;
};

static double number(struct inputs *in, const char *name)
{
    const struct value *value = settings_find(&in->plan->params, name);
    value = value ? value : settings_find(&in->plan->constants, name);
    if (value && !value->text)
        return value->number;
    error_set(in->err, ERR_INVALID, "it needs a number named %s", name);
    in->failed = true;
    return 0;
}

static uint64_t size(struct inputs *in, const char *name)
{
    const double value = number(in, name);
    return (uint64_t)CLAMP(value, 0, UINT32_MAX);
}

static double *new_array(uint64_t count, struct error *err)
{
    double *array = g_try_new0(double, count + 1);
    if (!array)
        error_set(err, ERR_FAILED, "the host has too little memory for %" PRIu64 " values", count);
    return array;
}

/* The first `count` initial elements of a buffer. */
static const double *array(struct inputs *in, const char *name, uint64_t count)
{
    for (const struct plan_buffer *buffer = in->plan->buffers; buffer < in->plan->buffers + in->plan->buffer_count;
         buffer++) {
        if (strcmp(buffer->name, name) != 0 || buffer->count < count)
            continue;
        double *values = new_array(count, in->err);
        in->failed |= !values;
        g_ptr_array_add(in->arrays, values);
        const struct contents contents = contents_of(buffer, &buffer->init, 0);
        const size_t bytes = scalar_bytes(buffer->type);
        for (uint64_t i = 0; values && i < count; i++) {
            uint8_t element[sizeof(uint64_t)];
            contents_make(&contents, i * bytes, bytes, element);
            values[i] = scalar_load(buffer->type, element);
        }
        return values;
    }
    error_set(in->err, ERR_INVALID, "it needs a buffer %s of %" PRIu64 " elements", name, count);
    in->failed = true;
    return NULL;
}

static double dot(const double *x, const double *y, uint64_t count)
{
    double sums[4] = {0};
    uint64_t i = 0;
    for (; i + 4 <= count; i += 4)
        for (int part = 0; part < 4; part++)
            sums[part] += x[i + part] * y[i + part];
    for (; i < count; i++)
        sums[0] += x[i] * y[i];
    return sums[0] + sums[1] + sums[2] + sums[3];
}

/* c = a b', with a of m x k and b of n x k. */
static void gemm(struct inputs *in, double *c, uint64_t count)
{
    const uint64_t m = size(in, "m"), n = size(in, "n"), k = size(in, "k");
    const double *a = array(in, "a", m * k), *b = array(in, "b", n * k);
    for (uint64_t i = 0; !in->failed && n && i < MIN(m * n, count); i++)
        c[i] = dot(a + i / n * k, b + i % n * k, k);
}

/* c = weight_a a + weight_b b + constant */
static void linear(struct inputs *in, double *c, uint64_t count)
{
    const double weight_a = number(in, "weight_a"), weight_b = number(in, "weight_b"),
                 constant = number(in, "constant");
    const double *a = array(in, "a", count), *b = array(in, "b", count);
    for (uint64_t i = 0; !in->failed && i < count; i++)
        c[i] = weight_a * a[i] + weight_b * b[i] + constant;
}

/* The dot product of a and b, in parts: workgroup g sums every count-th stretch of `block` elements. */
static void partial_dots(struct inputs *in, double *sums, uint64_t count)
{
    const uint64_t n = size(in, "n"), block = size(in, "block");
    const double *a = array(in, "a", n), *b = array(in, "b", n);
    for (uint64_t i = 0; !in->failed && block && count && i < n; i++)
        sums[i / block % count] += a[i] * b[i];
}

static const struct reference {
    const char *name;
    void (*compute)(struct inputs *in, double *result, uint64_t count);
} references[] = {{"gemm", gemm}, {"linear", linear}, {"partial-dots", partial_dots}};

const struct reference *reference_find(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(references); i++)
        if (strcmp(name, references[i].name) == 0)
            return &references[i];
    return NULL;
}

double *reference_compute(const struct reference *reference, const struct plan *plan, const struct plan_buffer *buffer,
                          struct error *err)
{
    g_autoptr(GPtrArray) arrays = g_ptr_array_new_with_free_func(g_free);
    g_autofree double *result = new_array(buffer->count, err);
    struct inputs in = {plan, arrays, err, !result};
    if (result)
        reference->compute(&in, result, buffer->count);
    if (!in.failed)
        return g_steal_pointer(&result);
    error_prefix(err, "buffers.%s.expect.reference", buffer->name);
    return NULL;
}
