/* The matrix product, for the workload that is one and for those that hold several. */
#pragma once

#include "sim/workloads/reference/inputs.h"

/* A buffer, and the parameter or constant that counts its rows. */
struct factor {
    const char *buffer, *rows;
};

/* c = a b', where `k` names the length of a row. a is read through `open`, and b as it was at first. */
void reference_product(struct inputs *in, input_opener open, struct factor a, struct factor b, const char *k,
                       double *c);

double reference_dot(const double *x, const double *y, uint64_t count);
