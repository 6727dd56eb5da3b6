/* The queue and the workers at a glance. */
#pragma once

#include "server/store/store.h"

struct queue_status {
    int64_t queued;  /* jobs that could start, those that sweeps have yet to add included */
    int64_t paused;  /* jobs that wait in paused sweeps */
    int64_t running; /* leases */
    int64_t sweeps;  /* that have not finished */
    int64_t workers, slots;
    int64_t database_bytes;
};

bool store_queue_status(struct store *store, struct queue_status *status, struct error *err);

struct stored_worker {
    const char *name;
    int64_t slots, leases, seen_us;
};

/* Visits the workers that were heard from lately, in order of name. */
typedef void worker_visitor(void *context, const struct stored_worker *worker);
bool store_visit_workers(struct store *store, worker_visitor *visit, void *context, struct error *err);
