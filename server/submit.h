/* Admits jobs and sweeps. What is wrong whatever the design is refused here; what only some designs cannot do is left
 * to become their failed rows. */
#pragma once

#include "schema/service/catalog.h"
#include "schema/service/sweep.h"
#include "server/store/jobs.h"

/* Both replace workloads' names with ids, so that a later upload of the same name changes nothing. */
bool submit_job(struct store *store, struct job_spec *spec, int64_t *id, struct error *err);
bool submit_sweep(struct store *store, struct sweep *sweep, int64_t *id, struct error *err);

/* Fills in what the store needs to run a job, or to find that it has been run. */
void describe_run(const struct job_spec *spec, const struct plan *plan, struct new_job *job);
