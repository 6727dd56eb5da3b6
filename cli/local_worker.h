/* The worker that `serve` keeps running. It is an ordinary `mfmasim worker`, and leases over HTTP like any other. */
#pragma once

#include "cli/limit_options.h"
#include "server/server.h"

struct local_worker;

/* Needs GLib's main loop, from which it restarts a worker that dies. */
struct local_worker *local_worker_start(const struct server *server, int slots, const struct slot_limits *limits);

/* Returns once the worker has handed back its jobs and gone. */
void local_worker_stop(struct local_worker *worker);
