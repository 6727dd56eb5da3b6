#include "sim/workloads/reference/references.h"

/* result = weight_a a + weight_b b + constant */
void reference_linear(struct inputs *in, double *result)
{
    const double weight_a = input_number(in, "weight_a"), weight_b = input_number(in, "weight_b"),
                 constant = input_number(in, "constant");
    const double *a = input_array(in, input_initial, "a", (double)in->result_count),
                 *b = input_array(in, input_initial, "b", (double)in->result_count);
    for (uint64_t i = 0; !in->failed && i < in->result_count; i++)
        result[i] = weight_a * a[i] + weight_b * b[i] + constant;
}

/* The dot product of a and b, in parts: the workgroups take stretches of `block` elements in turn. */
void reference_partial_dots(struct inputs *in, double *result)
{
    const uint64_t n = input_size(in, "n"), block = input_size(in, "block");
    const double *a = input_array(in, input_initial, "a", (double)n),
                 *b = input_array(in, input_initial, "b", (double)n);
    for (uint64_t i = 0; !in->failed && i < n; i++)
        result[i / block % in->result_count] += a[i] * b[i];
}
