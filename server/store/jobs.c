/* The SQL that adds, reads and cancels jobs. */
#include "server/store/jobs.h"

#include "server/store/runs.h"
#include "server/store/transaction.h"

void new_job_free(struct new_job *job)
{
    g_free(job->spec);
    g_free(job->workload);
    g_free(job->error);
    g_free(job->label);
    g_free(job->axes);
    *job = (struct new_job){0};
}

/* A run that failed or was cancelled starts afresh: the cause may have been the machine's, and be gone. */
static int64_t find_or_queue_run(struct db *db, const struct new_job *job)
{
    db_run(db,
           "INSERT INTO runs (input_hash, model_version, spec, upload, state, priority)"
           " VALUES (?1, ?2, ?3, (SELECT id FROM workloads WHERE id = ?4), 'queued', ?5)"
           " ON CONFLICT DO UPDATE SET state = 'queued', attempts = 0, priority = ?5"
           " WHERE state IN ('failed', 'cancelled')",
           SQL_TEXT(job->input_hash), SQL_TEXT(job->model_version), SQL_TEXT(job->spec), SQL_TEXT(job->workload),
           SQL_INT(job->priority));
    const int64_t run = db_int(db, "SELECT id FROM runs WHERE input_hash = ?1", SQL_TEXT(job->input_hash));
    db_run(db, "UPDATE runs SET priority = ?2 WHERE id = ?1 AND priority < ?2 AND state != 'done'", SQL_INT(run),
           SQL_INT(job->priority));
    return run;
}

static int64_t insert_job(struct db *db, int64_t sweep, const struct new_job *job, int64_t now_us)
{
    const int64_t run = job->spec ? find_or_queue_run(db, job) : 0;
    db_run(db,
           "INSERT INTO jobs (run, state, cached, error, finished_us, sweep, design, label, axes)"
           " SELECT ?1, state, state = 'done', ?2, iif(state IN ('done', 'failed'), ?3, NULL), ?4, ?5, ?6, ?7"
           " FROM (SELECT coalesce((SELECT state FROM runs WHERE id = ?1), 'failed') AS state)",
           SQL_ID(run), SQL_TEXT(job->error), SQL_INT(now_us), SQL_ID(sweep), SQL_INT(job->design),
           SQL_TEXT(job->label), SQL_TEXT(job->axes));
    return sqlite3_last_insert_rowid(db->handle);
}

bool store_add_job(struct store *store, const struct new_job *job, int64_t *id, struct error *err)
{
    struct db *db = write_begin(store);
    *id = insert_job(db, 0, job, write_time_us(store));
    return write_end(store, err);
}

bool store_add_sweep_jobs(struct store *store, int64_t sweep, int64_t first, const struct new_job *jobs, size_t count,
                          struct error *err)
{
    struct db *db = write_begin(store);
    if (db_int(db, "SELECT expanded = ?2 FROM sweeps WHERE id = ?1", SQL_INT(sweep), SQL_INT(first)))
        for (size_t i = 0; i < count; i++)
            insert_job(db, sweep, &jobs[i], write_time_us(store));
    return write_end(store, err);
}

bool store_read_job(struct store *store, int64_t id, struct stored_job *job, struct error *err)
{
    *job = (struct stored_job){.id = id};
    struct db *db = read_begin(store);
    sqlite3_stmt *row = db_query(db,
                                 "SELECT sweep, state, finished_us IS NOT NULL, cached, result, error FROM jobs"
                                 " LEFT JOIN results ON results.run = jobs.run AND state = 'done' WHERE id = ?1",
                                 SQL_INT(id));
    if (db_step(db, row)) {
        job->sweep = sqlite3_column_int64(row, 0);
        job->state = g_strdup(db_text(row, 1));
        job->finished = sqlite3_column_int(row, 2);
        job->cached = sqlite3_column_int(row, 3);
        job->result = g_strdup(db_text(row, 4));
        job->error = g_strdup(db_text(row, 5));
    } else {
        db_refuse(db, ERR_NOT_FOUND, "there is no job %" G_GINT64_FORMAT, id);
    }
    return read_end(store, db, err);
}

void stored_job_free(struct stored_job *job)
{
    g_free(job->state);
    g_free(job->result);
    g_free(job->error);
    *job = (struct stored_job){0};
}

bool store_cancel_job(struct store *store, int64_t id, struct error *err)
{
    struct db *db = write_begin(store);
    run_drop_job(db, id, write_time_us(store));
    return write_end(store, err);
}
