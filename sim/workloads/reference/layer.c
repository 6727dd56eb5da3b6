/* The transformer layer, a buffer at a time. Each is worked out from what the device left in the buffers before it. So
 * rounding errors do not add up, each tolerance is that of one step, and a failure names the launch. */
#include "sim/workloads/reference/attention.h"
#include "sim/workloads/reference/products.h"
#include "sim/workloads/reference/references.h"
#include "sim/workloads/reference/rows.h"

/* A buffer with a row for each token, of the width that `width` names. */
static double *token_rows(struct inputs *in, input_opener open, const char *buffer, const char *width)
{
    const double count = (double)(input_size(in, "rows") * input_size(in, width));
    return input_array(in, open, buffer, count);
}

static bool ready_for_rows(struct inputs *in, const char *width)
{
    return input_ready(in, (double)(input_size(in, "rows") * input_size(in, width)));
}

static void normalise(struct inputs *in, const char *gain, double *values)
{
    reference_normalise(in, gain, input_size(in, "hidden"), values, in->result_count);
    reference_count_in_steps(in, values);
}

static void add_rows(struct inputs *in, input_opener open, const char *buffer, double scale, double *sum)
{
    const double *values = token_rows(in, open, buffer, "hidden");
    if (ready_for_rows(in, "hidden"))
        for (uint64_t i = 0; i < in->result_count; i++)
            sum[i] += scale * values[i];
}

static void project(struct inputs *in, const char *buffer, const char *width, struct factor weights, double *result)
{
    reference_product(in, input_computed, (struct factor){buffer, "rows"}, weights, width, result);
}

static void place_heads(struct inputs *in, enum head_kind kind, double *result)
{
    reference_rope(in, input_computed, "qkv", input_number(in, "hidden_scale"), kind, result);
}

void reference_layer_normed(struct inputs *in, double *result)
{
    add_rows(in, input_initial, "x", 1, result);
    normalise(in, "attention_gain", result);
}

void reference_layer_qkv(struct inputs *in, double *result)
{
    project(in, "normed", "hidden", (struct factor){"w_qkv", "qkv_width"}, result);
}

void reference_layer_q(struct inputs *in, double *result)
{
    place_heads(in, HEAD_QUERY, result);
}

void reference_layer_k(struct inputs *in, double *result)
{
    place_heads(in, HEAD_KEY, result);
}

void reference_layer_v(struct inputs *in, double *result)
{
    place_heads(in, HEAD_VALUE, result);
}

void reference_layer_attended(struct inputs *in, double *result)
{
    reference_attention(in, input_computed, "tokens", true, result);
}

void reference_layer_quantised(struct inputs *in, double *result)
{
    const struct reference_source attended = input_computed(in, "attended", (double)in->result_count);
    if (!in->failed)
        source_read(attended, 0, in->result_count, result);
    reference_count_in_steps(in, result);
}

void reference_layer_projected(struct inputs *in, double *result)
{
    project(in, input_number(in, "eight_bits") != 0 ? "quantised" : "attended", "q_width",
            (struct factor){"w_out", "hidden"}, result);
}

void reference_layer_residual(struct inputs *in, double *result)
{
    add_rows(in, input_initial, "x", 1, result);
    add_rows(in, input_computed, "projected", input_number(in, "attended_scale"), result);
}

void reference_layer_renormed(struct inputs *in, double *result)
{
    add_rows(in, input_computed, "residual", 1, result);
    normalise(in, "ffn_gain", result);
}

void reference_layer_up(struct inputs *in, double *result)
{
    project(in, "renormed", "hidden", (struct factor){"w_up", "up_width"}, result);
}

static double gelu(double x)
{
    return x / 2 * (1 + tanh(sqrt(2 / G_PI) * (x + 0.044715 * x * x * x)));
}

void reference_layer_active(struct inputs *in, double *result)
{
    const uint64_t ffn = input_size(in, "ffn"), width = input_size(in, "up_width");
    const double scale = input_number(in, "hidden_scale"), *up = token_rows(in, input_computed, "up", "up_width");
    if (!input_require(in, width == ffn || width == 2 * ffn, "an up_width of ffn or twice that") ||
        !ready_for_rows(in, "ffn"))
        return;
    for (uint64_t i = 0; i < in->result_count; i++) {
        const double *x = up + i / ffn * width + i % ffn;
        result[i] = width > ffn ? reference_silu(scale * x[0]) * scale * x[ffn] : gelu(scale * x[0]);
    }
    reference_count_in_steps(in, result);
}

void reference_layer_down(struct inputs *in, double *result)
{
    project(in, "active", "ffn", (struct factor){"w_down", "hidden"}, result);
}

void reference_layer_y(struct inputs *in, double *result)
{
    add_rows(in, input_computed, "residual", 1, result);
    add_rows(in, input_computed, "down", input_number(in, "ffn_scale"), result);
}
