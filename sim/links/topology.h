/* How the links join a group of GPUs, as one of them sees it. There are no switches. */
#pragma once

#include "schema/config.h"

struct topology {
    double neighbours; /* peers that it has a link to */
    double links;      /* that lead to those */
    double most_hops, mean_hops;
};

/* For two GPUs or more. Fails with ERR_FAILED if they have too few links to be joined. */
bool topology_of(const struct config *config, int64_t gpus, struct topology *topology, struct error *err);
