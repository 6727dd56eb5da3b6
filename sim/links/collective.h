/* What a collective costs one of the GPUs that take part: a latency and bandwidth model of the links. No kernel is
 * simulated, all GPUs start together, and nothing else uses their memory or links meanwhile. */
#pragma once

#include "schema/collective.h"
#include "schema/config.h"

struct collective_cost {
    double time_us;     /* with its launch */
    double sent_bytes;  /* to other GPUs, with what it passes on for them */
    double hbm_bytes;   /* read and written in its own memory */
    double link_joules; /* of the links alone */
};

/* By the quickest algorithm. One GPU costs nothing. Fails with ERR_FAILED if the links cannot join the GPUs. */
bool collective_cost(const struct config *config, const struct collective *collective, struct collective_cost *cost,
                     struct error *err);
