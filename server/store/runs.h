/* How a run changes state, and its jobs with it. For the files of this folder alone. */
#pragma once

#include "server/store/db.h"

/* To "queued" or "running". */
void run_move(struct db *db, int64_t run, const char *state);

/* To "done", "failed" or "cancelled". This ends its leases. */
void run_end(struct db *db, int64_t run, const char *state, const char *error, int64_t now_us);

/* Cancels one job, and its run unless another job wants that. */
void run_drop_job(struct db *db, int64_t job, int64_t now_us);
