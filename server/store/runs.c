/* The transitions of a run. Only jobs that are still waiting follow it: the others keep the outcome they had. */
#include "server/store/runs.h"

static void move(struct db *db, int64_t run, const char *state, const char *error, int64_t finished_us)
{
    db_run(db, "UPDATE runs SET state = ?2 WHERE id = ?1", SQL_INT(run), SQL_TEXT(state));
    db_run(db, "UPDATE jobs SET state = ?2, error = ?3, finished_us = ?4 WHERE run = ?1 AND finished_us IS NULL",
           SQL_INT(run), SQL_TEXT(state), SQL_TEXT(error), SQL_ID(finished_us));
}

void run_move(struct db *db, int64_t run, const char *state)
{
    move(db, run, state, NULL, 0);
}

void run_end(struct db *db, int64_t run, const char *state, const char *error, int64_t now_us)
{
    move(db, run, state, error, now_us);
    db_run(db, "DELETE FROM leases WHERE run = ?1", SQL_INT(run));
}

void run_drop_job(struct db *db, int64_t job, int64_t now_us)
{
    const int64_t run = db_int(
        db, "UPDATE jobs SET state = 'cancelled', finished_us = ?2 WHERE id = ?1 AND finished_us IS NULL RETURNING run",
        SQL_INT(job), SQL_INT(now_us));
    if (run && !db_int(db, "SELECT 1 FROM jobs WHERE run = ?1 AND state IN ('queued', 'running')", SQL_INT(run)))
        run_end(db, run, "cancelled", NULL, now_us);
}
