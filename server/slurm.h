/* Asks Slurm for workers while jobs are queued. Slurm places workers, not jobs: each is one batch job on one node,
 * which leases from the server like any other and leaves when it is idle. */
#pragma once

#include "server/server.h"

#include <glib.h>

/* Read only by slurm_start. */
struct slurm_settings {
    char **sbatch_options; /* the user's */
    const char *program;   /* mfmasim, on the nodes */
    const char *url;       /* the server, from the nodes */
    char **worker_options;
    double job_seconds;
    int workers_max;
    double poll_seconds;
};

/* Refuses options that sbatch refuses. Works on a thread of its own. NULL on error. */
struct slurm *slurm_start(struct store *store, const struct slurm_settings *settings, struct error *err);

/* Cancels the workers and waits for them to hand back their jobs, so the server must still be answering. */
void slurm_stop(struct slurm *slurm);
