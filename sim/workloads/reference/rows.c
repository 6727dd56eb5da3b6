#include "sim/workloads/reference/rows.h"

#include "sim/workloads/reference/blocks.h"
#include "sim/workloads/reference/references.h"

#define NORM_EPSILON 1e-5
#define I8_LIMIT 127

void reference_normalise(struct inputs *in, const char *gain, uint64_t width, double *values, uint64_t count)
{
    const double *gains = input_array(in, input_initial, gain, (double)width);
    for (uint64_t first = 0; !in->failed && first + width <= count; first += width) {
        double *row = values + first, squares = 0;
        for (uint64_t i = 0; i < width; i++)
            squares += row[i] * row[i];
        for (uint64_t i = 0; i < width; i++)
            row[i] *= gains[i] / sqrt(squares / (double)width + NORM_EPSILON);
    }
}

double reference_silu(double x)
{
    return x / (1 + exp(-x));
}

void reference_count_in_steps(struct inputs *in, double *values)
{
    const double one = input_number(in, "one");
    for (uint64_t i = 0; i < in->result_count; i++)
        values[i] = CLAMP(values[i] * one, -I8_LIMIT, I8_LIMIT);
}

static uint64_t element_count(struct inputs *in)
{
    return input_size(in, "rows") * input_size(in, "width");
}

static double *initial_rows(struct inputs *in, const char *buffer, double widths)
{
    const double count = widths * (double)element_count(in);
    return input_array(in, input_initial, buffer, count);
}

static double rounded(enum scalar_type type, double value)
{
    uint64_t bits;
    scalar_store(type, value, &bits);
    return scalar_load(type, &bits);
}

static double *normalised(struct inputs *in)
{
    const double count = (double)element_count(in);
    double *values = input_number(in, "residual") != 0 ? input_array(in, input_computed, "residual", count)
                                                       : initial_rows(in, "x", 1);
    reference_normalise(in, "gain", input_size(in, "width"), values, element_count(in));
    return values;
}

static double *activated(struct inputs *in)
{
    const uint64_t width = input_size(in, "width"), count = element_count(in);
    const double *x = initial_rows(in, "x", 2);
    double *values = input_scratch(in, (double)count);
    for (uint64_t i = 0; !in->failed && i < count; i++)
        values[i] = reference_silu(x[i + i / width * width]) * x[i + (i / width + 1) * width];
    return values;
}

static void copy_rows(struct inputs *in, const double *values, double *result)
{
    if (input_ready(in, (double)element_count(in)))
        memcpy(result, values, in->result_count * sizeof *result);
}

static void make_gemm_input(struct inputs *in, const double *values, double *result)
{
    if (input_number(in, "scaled") != 0) {
        blocks_pack(in, values, result);
    } else {
        copy_rows(in, values, result);
        reference_count_in_steps(in, result);
    }
}

/* It is updated in place, so a warm-up has added x once already. */
void reference_rmsnorm_residual(struct inputs *in, double *result)
{
    const double *x = initial_rows(in, "x", 1);
    const bool warm = input_number(in, "warmup") != 0;
    copy_rows(in, initial_rows(in, "residual", 1), result);
    for (uint64_t i = 0; !in->failed && i < in->result_count; i++)
        result[i] = x[i] + (warm ? rounded(in->result_type, result[i] + x[i]) : result[i]);
}

void reference_rmsnorm(struct inputs *in, double *result)
{
    make_gemm_input(in, normalised(in), result);
}

void reference_rmsnorm_scales(struct inputs *in, double *result)
{
    blocks_scale(in, normalised(in), result);
}

void reference_swiglu(struct inputs *in, double *result)
{
    make_gemm_input(in, activated(in), result);
}

void reference_swiglu_scales(struct inputs *in, double *result)
{
    blocks_scale(in, activated(in), result);
}

void reference_quantise(struct inputs *in, double *result)
{
    make_gemm_input(in, initial_rows(in, "x", 1), result);
}

void reference_quantise_scales(struct inputs *in, double *result)
{
    blocks_scale(in, initial_rows(in, "x", 1), result);
}
