/* Where sweeps stand in the queue. What each one is, and how it gets its jobs, is in expansion.h. */
#pragma once

#include "server/store/store.h"

#include <glib.h>

struct new_sweep {
    const char *name, *model_version;
    const char *const *workloads; /* their ids, NULL-ended; the uploads among them are kept as long as the sweep */
    int64_t priority;
    int64_t cpu_us_max; /* or 0 */
    int64_t total;      /* the jobs that it expects */
};

/* Jobs that the sweep has yet to add count as queued, or as cancelled with it. */
struct sweep_counts {
    int64_t queued, running, done, failed, cancelled;
};

/* All strings are owned. */
struct stored_sweep {
    int64_t id;
    char *name, *owner, *model_version;
    char *paused; /* why, or NULL */
    char *error;  /* why the server gave up on it, or NULL */
    int64_t priority;
    int64_t created_us, finished_us; /* the latter is 0 while it has jobs to run or to add */
    int64_t paced_us, paced_jobs;    /* since when it has been running, or 0, and the jobs simulated since */
    int64_t cpu_us, cpu_us_max;      /* the limit is the lower of its own and its owner's, or 0 */
    int64_t bytes;                   /* of its results */
    int64_t added;                   /* jobs that have rows */
    int64_t cached;                  /* jobs that the store answered */
    int64_t retries;                 /* each takes failed jobs back; between two, finished jobs are only ever added */
    int64_t total;                   /* the sum of the counts */
    struct sweep_counts counts;
};

void stored_sweep_free(struct stored_sweep *sweep);

/* These two fail with ERR_NOT_FOUND. */
bool store_read_sweep(struct store *store, int64_t id, struct stored_sweep *sweep, struct error *err);
bool store_sweep_owner(struct store *store, int64_t id, int64_t *owner, struct error *err);

struct sweep_query {
    int64_t before;          /* an id, or 0 to start at the newest */
    int64_t limit;           /* or -1 for all */
    const char *owner;       /* a name, or NULL */
    int64_t active_since_us; /* leaves out those that finished earlier; INT64_MAX for the unfinished alone */
};

/* Newest first. The sweep lasts as long as the visit. */
typedef void sweep_visitor(void *context, const struct stored_sweep *sweep);
bool store_visit_sweeps(struct store *store, const struct sweep_query *query, sweep_visitor *visit, void *context,
                        struct error *err);

/* The ids of the sweeps whose samplers asked to be woken by now, except those that are paused. */
GArray *store_sweeps_to_expand(struct store *store, struct error *err);
