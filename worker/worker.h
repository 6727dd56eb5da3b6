/* A worker leases jobs from the server, runs each in a slot, and reports how it ended. */
#pragma once

#include "worker/slot.h"

/* The most that it takes to leave after draining. */
enum { WORKER_GOODBYE_SECONDS = 3 };

struct worker_options {
    const char *server; /* as for client_new */
    const char *name;
    int slots;
    struct slot_limits limits;
    double nice;
    double drain_seconds; /* that running jobs get to finish once it is leaving */
    double idle_seconds;  /* without a job, after which it leaves; or 0 */
    int64_t deadline_us;  /* by which it must have left, since 1970; or 0 */
};

/* Works until SIGTERM, its deadline or its idle time, and then drains: it takes no more jobs, delivers those that
 * finish in time, and hands back the rest. SIGINT hands them back at once. Rides out a server that is away; fails if
 * the server refuses it. */
bool worker_run(const struct worker_options *options, struct error *err);
