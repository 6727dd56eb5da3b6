/* What a sweep is. It is stored as its definition, and gets its jobs a batch at a time. */
#pragma once

#include "server/store/jobs.h"
#include "server/store/sweeps.h"

/* Both strings are JSON, and owned. */
struct sweep_text {
    char *definition; /* a sweep file with nothing left to look up */
    char *columns;    /* what each field of a row is */
};

void sweep_text_free(struct sweep_text *text);

bool store_add_sweep(struct store *store, const struct submitter *submitter, const struct new_sweep *sweep,
                     const struct sweep_text *text, int64_t *id, struct error *err);

/* Fails with ERR_NOT_FOUND. */
bool store_read_sweep_text(struct store *store, int64_t id, struct sweep_text *text, struct error *err);

/* Adds the sweep's jobs from number `first` on. Does nothing if that is not where the sweep stands, or after a cancel.
 */
bool store_add_sweep_jobs(struct store *store, int64_t sweep, int64_t first, const struct new_job *jobs, size_t count,
                          struct error *err);
