/* The SQL of leases and workers. */
#include "server/store/leases.h"

#include "schema/service/secret.h"
#include "server/store/runs.h"
#include "server/store/transaction.h"

enum { CHECK_LATE_US = G_USEC_PER_SEC }; /* as late as a check may be on a server that is only busy */

static const int64_t worker_listed_us = (int64_t)WORKER_LISTED_SECONDS * G_USEC_PER_SEC;

bool store_has_queued(struct store *store, bool *any, struct error *err)
{
    struct db *db = read_begin(store);
    *any = db_int(db, "SELECT 1 FROM runs WHERE state = 'queued' LIMIT 1");
    return read_end(store, db, err);
}

static struct lease *grant(struct db *db, int64_t run, const char *worker, int64_t now_us, int64_t lease_us)
{
    struct lease *lease = g_new0(struct lease, 1);
    lease->token = service_new_secret();
    db_run(db, "INSERT INTO leases VALUES (?1, ?2, ?3, ?4)", SQL_TEXT(lease->token), SQL_INT(run), SQL_TEXT(worker),
           SQL_INT(now_us + lease_us));
    run_move(db, run, "running");
    db_run(db,
           "UPDATE sweeps SET started_us = ?2 WHERE started_us IS NULL"
           " AND id IN (SELECT sweep FROM jobs WHERE run = ?1 AND state = 'running')",
           SQL_INT(run), SQL_INT(now_us));
    sqlite3_stmt *row = db_query(db, "SELECT spec FROM runs WHERE id = ?1", SQL_INT(run));
    lease->job = db_step(db, row) ? g_strdup(db_text(row, 0)) : NULL;
    return lease;
}

GPtrArray *store_claim(struct store *store, const struct claim *claim, int64_t lease_us, struct error *err)
{
    g_autoptr(GPtrArray) leases = g_ptr_array_new_with_free_func((GDestroyNotify)lease_free);
    struct db *db = write_begin(store);
    const int64_t now_us = write_time_us(store);
    db_run(db, "DELETE FROM workers WHERE seen_us < ?1", SQL_INT(now_us - worker_listed_us));
    db_run(db, "INSERT OR REPLACE INTO workers VALUES (?1, ?2, ?3)", SQL_TEXT(claim->worker), SQL_INT(claim->slots),
           SQL_INT(now_us));
    g_autoptr(GArray) runs = db_ids(
        db, "SELECT id FROM runs WHERE state = 'queued' ORDER BY priority DESC, id LIMIT ?1", SQL_INT(claim->count));
    for (unsigned i = 0; i < runs->len; i++)
        g_ptr_array_add(leases, grant(db, g_array_index(runs, int64_t, i), claim->worker, now_us, lease_us));
    return write_end(store, err) ? g_steal_pointer(&leases) : NULL;
}

GPtrArray *store_renew(struct store *store, const struct renewal *renewal, int64_t lease_us, struct error *err)
{
    g_autoptr(GPtrArray) lost = g_ptr_array_new();
    struct db *db = write_begin(store);
    const int64_t now_us = write_time_us(store);
    db_run(db, "UPDATE workers SET seen_us = ?2 WHERE name = ?1", SQL_TEXT(renewal->worker), SQL_INT(now_us));
    for (unsigned i = 0; i < renewal->tokens->len; i++)
        if (!db_int(db, "UPDATE leases SET expires_us = ?2 WHERE token = ?1 AND expires_us IS NOT NULL RETURNING 1",
                    SQL_TEXT(renewal->tokens->pdata[i]), SQL_INT(now_us + lease_us)))
            g_ptr_array_add(lost, renewal->tokens->pdata[i]);
    return write_end(store, err) ? g_steal_pointer(&lost) : NULL;
}

/* Ends a run's live lease without an outcome. `crash` says what went wrong, or is NULL if nothing did. */
static void end_attempt(struct db *db, int64_t run, const char *crash, int64_t now_us)
{
    db_run(db, "UPDATE leases SET expires_us = NULL WHERE run = ?1", SQL_INT(run));
    if (crash && db_int(db, "UPDATE runs SET attempts = attempts + 1 WHERE id = ?1 RETURNING attempts", SQL_INT(run)) >=
                     ATTEMPTS_MAX) {
        g_autofree char *error = g_strdup_printf("%s (gave up after %d attempts)", crash, ATTEMPTS_MAX);
        run_end(db, run, "failed", error, now_us);
    } else {
        run_move(db, run, "queued");
    }
}

static void take_result(struct db *db, int64_t run, const struct report *report, int64_t now_us)
{
    if (!db_int(db, "SELECT input_hash = ?2 FROM runs WHERE id = ?1", SQL_INT(run), SQL_TEXT(report->input_hash))) {
        run_end(db, run, "failed", "the worker's result is for another input than this job's", now_us);
        return;
    }
    db_run(db, "INSERT INTO results VALUES (?1, ?2, ?3)", SQL_INT(run), SQL_TEXT(report->figures),
           SQL_TEXT(report->text));
    run_end(db, run, "done", NULL, now_us);
}

static void take_report(struct db *db, const struct report *report, int64_t now_us)
{
    const int64_t run = db_int(db, "SELECT run FROM leases WHERE token = ?1 AND (expires_us IS NOT NULL OR ?2)",
                               SQL_TEXT(report->token), SQL_INT(report->outcome == OUTCOME_DONE));
    if (!run)
        return;
    switch (report->outcome) {
    case OUTCOME_DONE: take_result(db, run, report, now_us); break;
    case OUTCOME_FAILED: run_end(db, run, "failed", report->text, now_us); break;
    case OUTCOME_CRASHED: end_attempt(db, run, report->text, now_us); break;
    case OUTCOME_RETURNED: end_attempt(db, run, NULL, now_us); break;
    }
}

bool store_report(struct store *store, const GPtrArray *reports, struct error *err)
{
    struct db *db = write_begin(store);
    for (unsigned i = 0; i < reports->len; i++)
        take_report(db, reports->pdata[i], write_time_us(store));
    return write_end(store, err);
}

static void end_attempts(struct db *db, sqlite3_stmt *rows, const char *crash, int64_t now_us)
{
    g_autoptr(GArray) runs = db_collect_ids(db, rows);
    for (unsigned i = 0; i < runs->len; i++)
        end_attempt(db, g_array_index(runs, int64_t, i), crash, now_us);
}

bool store_expire_leases(struct store *store, int64_t checked_us, int64_t now_us, int64_t lease_us, struct error *err)
{
    if (now_us - checked_us > lease_us / 2 + CHECK_LATE_US)
        return store_extend_leases(store, lease_us, err);
    struct db *db = write_begin(store);
    end_attempts(db, db_query(db, "SELECT run FROM leases WHERE expires_us < ?1", SQL_INT(now_us)),
                 "the worker stopped answering", write_time_us(store));
    return write_end(store, err);
}

bool store_release_worker(struct store *store, const char *worker, bool crashed, struct error *err)
{
    struct db *db = write_begin(store);
    end_attempts(db,
                 db_query(db, "SELECT run FROM leases WHERE worker = ?1 AND expires_us IS NOT NULL", SQL_TEXT(worker)),
                 crashed ? "the worker died" : NULL, write_time_us(store));
    db_run(db, "DELETE FROM workers WHERE name = ?1", SQL_TEXT(worker));
    return write_end(store, err);
}

bool store_extend_leases(struct store *store, int64_t lease_us, struct error *err)
{
    struct db *db = write_begin(store);
    db_run(db, "UPDATE leases SET expires_us = ?1 WHERE expires_us IS NOT NULL",
           SQL_INT(write_time_us(store) + lease_us));
    return write_end(store, err);
}

bool store_visit_workers(struct store *store, worker_visitor *visit, void *context, struct error *err)
{
    struct db *db = read_begin(store);
    sqlite3_stmt *row = db_query(db,
                                 "SELECT name, slots, (SELECT count(expires_us) FROM leases WHERE worker = name),"
                                 " seen_us FROM workers WHERE seen_us >= ?1 ORDER BY name",
                                 SQL_INT(g_get_real_time() - worker_listed_us));
    while (db_step(db, row))
        visit(context, &(struct stored_worker){.name = db_text(row, 0),
                                               .slots = sqlite3_column_int64(row, 1),
                                               .leases = sqlite3_column_int64(row, 2),
                                               .seen_us = sqlite3_column_int64(row, 3)});
    return read_end(store, db, err);
}
