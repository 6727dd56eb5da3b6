/* The worker that `serve` keeps running. It is an ordinary `mfmasim worker`, and leases over HTTP like any other. */
#pragma once

#include "cli/limit_options.h"
#include "server/server.h"

struct local_worker;

/* Needs GLib's main loop, from which it restarts a worker that dies. */
struct local_worker *local_worker_start(const struct server *server, int slots, const struct limit_options *limits);

/* Waits for it to drain, for which it has `drain_seconds`. */
void local_worker_stop(struct local_worker *worker, double drain_seconds);

/* Has it hand back its jobs without draining. */
void local_worker_hurry(const struct local_worker *worker);
