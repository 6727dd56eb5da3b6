/* Admits sweeps. What is wrong whatever the design is refused here; what only some designs cannot do is left
 * to become their failed rows. */
#pragma once

#include "schema/service/sweep.h"
#include "server/job_submit.h"

/* Replaces workloads' names with ids, so that a later upload of the same name changes nothing. */
bool submit_sweep(struct store *store, const struct submitter *submitter, struct sweep *sweep, int64_t *id,
                  struct error *err);
