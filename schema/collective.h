/* An exchange of data among GPUs that all do the same thing. */
#pragma once

#include <stdint.h>

#define COLLECTIVE_OPS(X) X(all_reduce) X(all_gather) X(reduce_scatter) X(all_to_all)

enum collective_op {
#define X(name) COLLECTIVE_##name,
    COLLECTIVE_OPS(X)
#undef X
};

enum { COLLECTIVE_GPUS_MAX = 1024 };

struct collective {
    enum collective_op op;
    uint64_t bytes; /* of the whole buffer on one GPU */
    uint32_t gpus;
};

/* In the order of the enum, and ended by NULL. */
extern const char *const collective_names[];
