/* What a reference reads. Any workload may name a reference, so everything is checked: a missing number or buffer sets
 * `failed` and the error, and the reference must then touch no array. */
#pragma once

#include "sim/run/device.h"

struct inputs {
    const struct device *device;
    GPtrArray *arrays; /* freed afterwards */
    uint64_t result_count;
    enum scalar_type result_type;
    struct error *err;
    bool failed;
};

/* A buffer as it was before the first launch, or as the launches left it. */
struct reference_source {
    const struct device *device;
    size_t buffer;
    bool computed;
};

/* A parameter or constant. A size is at least 1. */
double input_number(struct inputs *in, const char *name);
uint64_t input_size(struct inputs *in, const char *name);

/* A parameter that a workload need not have. Without it, 0. */
uint64_t input_optional_size(struct inputs *in, const char *name);

/* These take counts as doubles, in which a product of sizes cannot wrap round. */
struct reference_source input_initial(struct inputs *in, const char *buffer, double count);
struct reference_source input_computed(struct inputs *in, const char *buffer, double count);

/* input_initial or input_computed. */
typedef struct reference_source (*input_opener)(struct inputs *in, const char *buffer, double count);

/* Zeros. */
double *input_scratch(struct inputs *in, double count);

/* A buffer's first elements. */
double *input_array(struct inputs *in, input_opener open, const char *buffer, double count);

/* Fails unless `holds`. Returns whether the reference can go on. */
bool input_require(struct inputs *in, bool holds, const char *need);

/* The same, for a result of this many elements. */
bool input_ready(struct inputs *in, double result_count);

void source_read(struct reference_source source, uint64_t first, uint64_t count, double *values);
