/* The transitions of jobs and their runs. */
#include "server/store/queue.h"

/* A run that failed or was cancelled starts afresh: the cause may have been the machine's, and be gone. */
static void revive_run(struct db *db, int64_t run)
{
    db_run(db,
           "UPDATE runs SET state = 'queued', crashes = 0, losses = 0"
           " WHERE id = ?1 AND (state = 'failed' OR state = 'cancelled')",
           SQL_INT(run));
}

static int64_t find_or_queue_run(struct db *db, const struct new_job *job)
{
    const int64_t run = db_int(db, "SELECT id FROM runs WHERE input_hash = ?1", SQL_TEXT(job->input_hash));
    if (run) {
        revive_run(db, run);
        return run;
    }
    db_run(db,
           "INSERT INTO runs (input_hash, model_version, spec, upload, state)"
           " VALUES (?1, ?2, ?3, (SELECT id FROM workloads WHERE id = ?4), 'queued')",
           SQL_TEXT(job->input_hash), SQL_TEXT(job->model_version), SQL_TEXT(job->spec), SQL_TEXT(job->workload));
    return sqlite3_last_insert_rowid(db->handle);
}

static int64_t insert(struct db *db, int64_t owner, int64_t sweep, const struct new_job *job)
{
    const int64_t run = job->spec ? find_or_queue_run(db, job) : 0;
    db_run(
        db,
        "INSERT INTO jobs (owner, priority, held, run, state, cached, bytes, error, finished_us,"
        "  sweep, design, label, axes)"
        " SELECT coalesce(owner, ?1), coalesce(priority, ?2), paused IS NOT NULL, runs.id, coalesce(state, 'failed'),"
        "  state IS 'done', coalesce(runs.bytes, 0), ?5, iif(state IS NULL OR state = 'done', ?6, NULL),"
        "  ?4, ?7, ?8, ?9"
        " FROM (SELECT 1) LEFT JOIN runs ON runs.id = ?3 LEFT JOIN sweeps ON sweeps.id = ?4",
        SQL_INT(owner), SQL_INT(job->priority), SQL_ID(run), SQL_ID(sweep), SQL_TEXT(job->error), SQL_INT(db->now_us),
        SQL_INT(job->design), SQL_TEXT(job->label), SQL_TEXT(job->axes));
    return sqlite3_last_insert_rowid(db->handle);
}

int64_t job_insert(struct db *db, int64_t owner, const struct new_job *job)
{
    return insert(db, owner, 0, job);
}

int64_t sweep_add_job(struct db *db, int64_t sweep, const struct new_job *job)
{
    return insert(db, 0, sweep, job);
}

void job_drop(struct db *db, int64_t job, const char *reason)
{
    const int64_t run = db_int(db, "SELECT run FROM jobs WHERE id = ?1 AND finished_us IS NULL", SQL_INT(job));
    if (!run)
        return;
    db_run(db, "UPDATE jobs SET state = 'cancelled', error = ?2, finished_us = ?3 WHERE id = ?1", SQL_INT(job),
           SQL_TEXT(reason), SQL_INT(db->now_us));
    if (!db_int(db, "SELECT 1 FROM jobs WHERE run = ?1 AND finished_us IS NULL", SQL_INT(run)))
        run_end(db, run, "cancelled", NULL);
}

void job_revive(struct db *db, int64_t job)
{
    const int64_t run =
        db_int(db, "SELECT run FROM jobs WHERE id = ?1 AND (state = 'failed' OR state = 'cancelled')", SQL_INT(job));
    revive_run(db, run);
    db_run(db,
           "UPDATE jobs SET state = runs.state, cached = runs.state = 'done', bytes = runs.bytes, error = NULL,"
           "  finished_us = iif(runs.state = 'done', ?3, NULL),"
           "  held = EXISTS (SELECT 1 FROM sweeps WHERE id = jobs.sweep AND paused IS NOT NULL)"
           " FROM runs WHERE jobs.id = ?1 AND runs.id = ?2",
           SQL_INT(job), SQL_INT(run), SQL_INT(db->now_us));
}

void run_move(struct db *db, int64_t run, const char *state)
{
    db_run(db, "UPDATE runs SET state = ?2 WHERE id = ?1", SQL_INT(run), SQL_TEXT(state));
    db_run(db, "UPDATE jobs SET state = ?2 WHERE run = ?1 AND finished_us IS NULL", SQL_INT(run), SQL_TEXT(state));
}

void run_end(struct db *db, int64_t run, const char *state, const char *error)
{
    db_run(db, "UPDATE runs SET state = ?2 WHERE id = ?1", SQL_INT(run), SQL_TEXT(state));
    db_run(db,
           "UPDATE jobs SET state = ?2, error = ?3, finished_us = ?4, bytes = (SELECT bytes FROM runs WHERE id = ?1)"
           " WHERE run = ?1 AND finished_us IS NULL",
           SQL_INT(run), SQL_TEXT(state), SQL_TEXT(error), SQL_INT(db->now_us));
    db_run(db, "DELETE FROM leases WHERE run = ?1", SQL_INT(run));
}
