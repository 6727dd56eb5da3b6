// Stands in for a benchmark's warm-up launches: it leaves the same lines in the caches, in far fewer instructions.
#pragma once

#include "kernel.hpp"

KERNEL warm_up(four_floats *data, unsigned count, unsigned writes)
{
    const unsigned i = global_id();
    if (i >= count)
        return;
    if (writes)
        data[i] = 0;
    else
        keep(data[i]);
}
