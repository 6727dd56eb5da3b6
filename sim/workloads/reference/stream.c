#include "sim/workloads/reference/references.h"

static const double *initial_array(struct inputs *in, const char *buffer, uint64_t count)
{
    return input_array(in, input_initial(in, buffer, (double)count), (double)count);
}

/* result = weight_a a + weight_b b + constant */
void reference_linear(struct inputs *in, double *result)
{
    const double weight_a = input_number(in, "weight_a"), weight_b = input_number(in, "weight_b"),
                 constant = input_number(in, "constant");
    const double *a = initial_array(in, "a", in->result_count), *b = initial_array(in, "b", in->result_count);
    for (uint64_t i = 0; !in->failed && i < in->result_count; i++)
        result[i] = weight_a * a[i] + weight_b * b[i] + constant;
}

/* The dot product of a and b, in parts: the workgroups take stretches of `block` elements in turn. */
void reference_partial_dots(struct inputs *in, double *result)
{
    const uint64_t n = input_size(in, "n"), block = input_size(in, "block");
    const double *a = initial_array(in, "a", n), *b = initial_array(in, "b", n);
    for (uint64_t i = 0; !in->failed && i < n; i++)
        result[i / block % in->result_count] += a[i] * b[i];
}
