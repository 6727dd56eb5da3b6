/* How sweeps and jobs enter the queue and move through it, within a write. For the files of this folder alone.
 * An unfinished job always has its run's state. A finished one keeps the outcome that it had. */
#pragma once

#include "server/store/db.h"
#include "server/store/jobs.h"
#include "server/store/sweeps.h"

/* SQL over a row of `sweeps`: the jobs that it has yet to add, those with rows that have not finished, and all that
 * wait.
 */
#define SWEEP_TO_COME "iif(sampling, max(total - added, 0), 0)"
#define SWEEP_UNFINISHED "(added - done - failed - cancelled)"
#define SWEEP_QUEUED "(" SWEEP_UNFINISHED " - running + iif(stopped, 0, " SWEEP_TO_COME "))"

/* Adds a sweep with no jobs yet, unless its owner is out of storage. False, with the earlier sweep's id, if the
 * submitter's key has been seen. */
bool sweep_insert(struct db *db, const struct submitter *submitter, const struct new_sweep *sweep, int64_t *id);

/* Whether the sweep takes jobs: it is sampling, and has not been cancelled or deleted. */
bool sweep_is_sampling(struct db *db, int64_t sweep);

/* Adds a job to a sweep, whose owner, priority and pause it takes. It is done at once if the store has its result. */
int64_t sweep_add_job(struct db *db, int64_t sweep, const struct new_job *job);

/* What the sampler says after adding jobs. */
struct sampler_status {
    bool more;       /* false ends the sweep once its jobs have finished */
    int64_t total;   /* the jobs that it expects in all, for progress */
    int64_t wake_at; /* ask it again when at most this many are unfinished; 0 waits for every result */
};

void sweep_set_sampler(struct db *db, int64_t sweep, const struct sampler_status *status);

/* Holds its queued jobs, and lets those that are running finish. */
void sweep_hold(struct db *db, int64_t sweep, const char *reason);

/* Why the sweep may not go on, or NULL: it has used its CPU hours or its owner's storage. Free with g_free. */
char *sweep_over_limit(struct db *db, int64_t sweep);

/* Finishes the sweeps that have nothing left, and pauses those over a limit. It ends every write that ends jobs. */
void sweeps_settle(struct db *db);

/* Adds a job of no sweep. */
int64_t job_insert(struct db *db, int64_t owner, const struct new_job *job);

/* Cancels one job, and its run unless another job wants that. `reason` may be NULL. */
void job_drop(struct db *db, int64_t job, const char *reason);

/* Queues a failed or cancelled job again, unless it never had a run. */
void job_revive(struct db *db, int64_t job);

/* To "queued" or "running". */
void run_move(struct db *db, int64_t run, const char *state);

/* To "done", "failed" or "cancelled". This ends its leases. */
void run_end(struct db *db, int64_t run, const char *state, const char *error);
