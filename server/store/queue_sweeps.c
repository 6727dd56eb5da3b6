/* The transitions of sweeps. */
#include "server/store/owners.h"
#include "server/store/queue.h"

bool sweep_insert(struct db *db, const struct submitter *submitter, const struct new_sweep *sweep, int64_t *id)
{
    *id = submission_find(db, submitter);
    if (*id)
        return false;
    storage_require(db, submitter->owner, 1);
    *id = db_int(db,
                 "INSERT INTO sweeps (owner, name, model_version, priority, cpu_us_max, total, created_us)"
                 " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) RETURNING id",
                 SQL_INT(submitter->owner), SQL_TEXT(sweep->name), SQL_TEXT(sweep->model_version),
                 SQL_INT(sweep->priority), SQL_ID(sweep->cpu_us_max), SQL_INT(sweep->total), SQL_INT(db->now_us));
    for (const char *const *workload = sweep->workloads; *workload; workload++)
        db_run(db, "INSERT OR IGNORE INTO sweep_uploads SELECT ?1, id FROM workloads WHERE id = ?2", SQL_INT(*id),
               SQL_TEXT(*workload));
    submission_keep(db, submitter, *id, 0);
    return true;
}

bool sweep_is_sampling(struct db *db, int64_t sweep)
{
    return db_int(db, "SELECT sampling AND NOT stopped FROM sweeps WHERE id = ?1", SQL_INT(sweep));
}

void sweep_set_sampler(struct db *db, int64_t sweep, const struct sampler_status *status)
{
    db_run(db, "UPDATE sweeps SET sampling = ?2, total = ?3, wake_at = ?4 WHERE id = ?1", SQL_INT(sweep),
           SQL_INT(status->more), SQL_INT(status->total), SQL_INT(status->wake_at));
    sweeps_settle(db);
}

void sweep_hold(struct db *db, int64_t sweep, const char *reason)
{
    if (!db_int(db,
                "UPDATE sweeps SET paused = ?2 WHERE id = ?1 AND finished_us IS NULL AND paused IS NOT ?2 RETURNING 1",
                SQL_INT(sweep), SQL_TEXT(reason)))
        return;
    db_run(db, "UPDATE jobs SET held = 1 WHERE sweep = ?1 AND finished_us IS NULL", SQL_INT(sweep));
    db_log(db, "sweep %" PRId64 " is paused: %s", sweep, reason);
}

char *sweep_over_limit(struct db *db, int64_t sweep)
{
    sqlite3_stmt *row = db_query(db,
                                 "SELECT owner, users.name, sweeps.cpu_us >= sweep_cpu_us_max, sweep_cpu_us_max / 36e8,"
                                 " sweeps.cpu_us >= cpu_us_max, cpu_us_max / 36e8"
                                 " FROM sweeps JOIN users ON users.id = owner WHERE sweeps.id = ?1",
                                 SQL_INT(sweep));
    if (!db_step(db, row))
        return NULL;
    if (sqlite3_column_int(row, 2))
        return g_strdup_printf("it has used the %g CPU hours that each of %s's sweeps may; the administrator raises "
                               "that with `mfmasim user set %s --sweep-cpu-hours HOURS`",
                               sqlite3_column_double(row, 3), db_text(row, 1), db_text(row, 1));
    if (sqlite3_column_int(row, 4))
        return g_strdup_printf("it has used its %g CPU hours; give it more with `mfmasim resume %" PRId64
                               " --cpu-hours HOURS`",
                               sqlite3_column_double(row, 5), sweep);
    return storage_refusal(db, sqlite3_column_int64(row, 0), 1);
}

static void finish_sweeps(struct db *db)
{
    sqlite3_stmt *row = db_query(db,
                                 "UPDATE sweeps SET finished_us = ?1, paused = NULL WHERE finished_us IS NULL"
                                 " AND (stopped OR NOT sampling) AND " SWEEP_UNFINISHED " = 0"
                                 " RETURNING id, done, failed, cancelled + " SWEEP_TO_COME,
                                 SQL_INT(db->now_us));
    while (db_step(db, row))
        db_log(db, "sweep %s has finished: %s done, %s failed, %s cancelled", db_text(row, 0), db_text(row, 1),
               db_text(row, 2), db_text(row, 3));
}

void sweeps_settle(struct db *db)
{
    finish_sweeps(db);
    g_autoptr(GArray) limited = db_ids(db, "SELECT sweeps.id FROM sweeps CROSS JOIN users ON users.id = owner"
                                           " WHERE finished_us IS NULL AND paused IS NULL"
                                           " AND coalesce(cpu_us_max, sweep_cpu_us_max, storage_bytes_max)");
    DB_FOR_EACH_ID (sweep, limited) {
        g_autofree char *reason = sweep_over_limit(db, *sweep);
        if (reason)
            sweep_hold(db, *sweep, reason);
    }
}
