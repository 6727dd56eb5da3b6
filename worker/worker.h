/* A worker leases jobs from the server, runs each in a slot, and reports how it ended. */
#pragma once

#include "worker/slot.h"

struct worker_options {
    const char *server; /* as for client_new */
    const char *name;
    int slots;
    struct slot_limits limits;
};

/* Works until SIGINT or SIGTERM, then hands back its leases. Rides out a server that is away; fails if the server
 * refuses it. */
bool worker_run(const struct worker_options *options, struct error *err);
