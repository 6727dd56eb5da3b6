/* The SQL of sweeps. */
#include "server/store/sweeps.h"

#include "server/store/runs.h"
#include "server/store/transaction.h"

void stored_sweep_free(struct stored_sweep *sweep)
{
    g_free(sweep->name);
    g_free(sweep->definition);
    g_free(sweep->columns);
    g_free(sweep->model_version);
    g_free(sweep->error);
    *sweep = (struct stored_sweep){0};
}

bool store_add_sweep(struct store *store, struct stored_sweep *sweep, const char *const *workloads, struct error *err)
{
    struct db *db = write_begin(store);
    sweep->id = db_int(db,
                       "INSERT INTO sweeps (name, definition, columns, model_version, total, created_us)"
                       " VALUES (?1, ?2, ?3, ?4, ?5, ?6) RETURNING id",
                       SQL_TEXT(sweep->name), SQL_TEXT(sweep->definition), SQL_TEXT(sweep->columns),
                       SQL_TEXT(sweep->model_version), SQL_INT(sweep->total), SQL_INT(write_time_us(store)));
    for (; *workloads; workloads++)
        db_run(db, "INSERT OR IGNORE INTO sweep_uploads SELECT ?1, id FROM workloads WHERE id = ?2", SQL_INT(sweep->id),
               SQL_TEXT(*workloads));
    return write_end(store, err);
}

static void read_fields(sqlite3_stmt *row, struct stored_sweep *sweep)
{
    struct sweep_counts *counts = &sweep->counts;
    char **texts[] = {&sweep->name, &sweep->definition, &sweep->columns, &sweep->model_version, &sweep->error};
    int64_t *numbers[] = {&sweep->created_us, &sweep->started_us, &sweep->total,   &sweep->expanded,  &sweep->cached,
                          &counts->running,   &counts->done,      &counts->failed, &counts->cancelled};
    int column = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = g_strdup(db_text(row, column++));
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        *numbers[i] = sqlite3_column_int64(row, column++);
    counts->queued = sweep->total - counts->running - counts->done - counts->failed - counts->cancelled;
}

bool store_read_sweep(struct store *store, int64_t id, struct stored_sweep *sweep, struct error *err)
{
    *sweep = (struct stored_sweep){.id = id};
    struct db *db = read_begin(store);
    sqlite3_stmt *row = db_query(db,
                                 "SELECT name, definition, columns, model_version, error, created_us, started_us,"
                                 " total, expanded, cached, running, done, failed, cancelled FROM sweeps WHERE id = ?1",
                                 SQL_INT(id));
    if (db_step(db, row))
        read_fields(row, sweep);
    else
        db_refuse(db, ERR_NOT_FOUND, "there is no sweep %" G_GINT64_FORMAT, id);
    return read_end(store, db, err);
}

GArray *store_list_sweeps(struct store *store, int64_t before, int64_t limit, struct error *err)
{
    struct db *db = read_begin(store);
    g_autoptr(GArray) ids = db_ids(db, "SELECT id FROM sweeps WHERE id < ?1 ORDER BY id DESC LIMIT ?2",
                                   SQL_INT(before ? before : INT64_MAX), SQL_INT(limit));
    return read_end(store, db, err) ? g_steal_pointer(&ids) : NULL;
}

GArray *store_sweeps_to_expand(struct store *store, int64_t window, struct error *err)
{
    struct db *db = read_begin(store);
    g_autoptr(GArray) ids = db_ids(
        db, "SELECT id FROM sweeps WHERE expanded < total AND expanded - done - failed - cancelled < ?1 ORDER BY id",
        SQL_INT(window));
    return read_end(store, db, err) ? g_steal_pointer(&ids) : NULL;
}

static void cancel_sweep(struct db *db, int64_t id, const char *reason, int64_t now_us)
{
    db_run(db,
           "UPDATE sweeps SET cancelled = cancelled + total - expanded, expanded = total, error = coalesce(error, ?2)"
           " WHERE id = ?1",
           SQL_INT(id), SQL_TEXT(reason));
    g_autoptr(GArray) jobs = db_ids(db, "SELECT id FROM jobs WHERE sweep = ?1 AND finished_us IS NULL", SQL_INT(id));
    for (unsigned i = 0; i < jobs->len; i++)
        run_drop_job(db, g_array_index(jobs, int64_t, i), now_us);
}

bool store_cancel_sweep(struct store *store, int64_t id, const char *reason, struct error *err)
{
    struct db *db = write_begin(store);
    cancel_sweep(db, id, reason, write_time_us(store));
    return write_end(store, err);
}

bool store_retire_other_models(struct store *store, const char *model_version, struct error *err)
{
    static const char reason[] = "the server's model changed before this finished; submit it again";
    struct db *db = write_begin(store);
    g_autoptr(GArray) sweeps =
        db_ids(db, "SELECT id FROM sweeps WHERE model_version != ?1 AND done + failed + cancelled < total",
               SQL_TEXT(model_version));
    for (unsigned i = 0; i < sweeps->len; i++)
        cancel_sweep(db, g_array_index(sweeps, int64_t, i), reason, write_time_us(store));
    g_autoptr(GArray) runs = db_ids(db,
                                    "SELECT id FROM runs WHERE state = 'queued' AND model_version != ?1 UNION"
                                    " SELECT run FROM leases JOIN runs ON runs.id = run WHERE model_version != ?1",
                                    SQL_TEXT(model_version));
    for (unsigned i = 0; i < runs->len; i++)
        run_end(db, g_array_index(runs, int64_t, i), "cancelled", reason, write_time_us(store));
    return write_end(store, err);
}
