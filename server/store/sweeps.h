/* Sweeps. A sweep is stored as its definition, and gets its jobs a batch at a time. */
#pragma once

#include "server/store/store.h"

#include <glib.h>

struct sweep_counts {
    int64_t queued, running, done, failed, cancelled;
};

/* All strings are owned. */
struct stored_sweep {
    int64_t id;
    char *name;
    char *definition; /* a sweep file with nothing left to look up */
    char *columns;    /* JSON: what each field of a row is */
    char *model_version;
    char *error; /* why the server gave up on it, or NULL */
    int64_t created_us;
    int64_t started_us; /* when a worker first took one of its jobs, or 0 */
    int64_t total;      /* jobs */
    int64_t expanded;   /* jobs that have been added */
    int64_t cached;     /* jobs that the store answered */
    struct sweep_counts counts;
};

void stored_sweep_free(struct stored_sweep *sweep);

/* Takes the name, definition, columns, model version and total, and sets the id. `workloads` is NULL-ended. */
bool store_add_sweep(struct store *store, struct stored_sweep *sweep, const char *const *workloads, struct error *err);

/* Fails with ERR_NOT_FOUND. */
bool store_read_sweep(struct store *store, int64_t id, struct stored_sweep *sweep, struct error *err);

/* The ids of up to `limit` sweeps before `before`, or before none if that is 0, newest first. */
GArray *store_list_sweeps(struct store *store, int64_t before, int64_t limit, struct error *err);

/* The ids of the sweeps that have more jobs to add, and fewer than `window` unfinished ones. */
GArray *store_sweeps_to_expand(struct store *store, int64_t window, struct error *err);

/* Cancels the jobs that have not finished. `reason` is NULL where a user asked. */
bool store_cancel_sweep(struct store *store, int64_t id, const char *reason, struct error *err);

/* Cancels what another model version left unfinished, since no worker can now give those results. */
bool store_retire_other_models(struct store *store, const char *model_version, struct error *err);
