/* The SQL that reads sweeps. */
#include "server/store/sweeps.h"

#include "server/store/owners.h"
#include "server/store/queue.h"
#include "server/store/transaction.h"

#define SELECT_SWEEPS                                                                                                  \
    "SELECT sweeps.name, users.name, model_version, paused, error, sweeps.id, priority, created_us, finished_us,"      \
    " paced_us, done + failed - cached - paced_jobs, sweeps.cpu_us,"                                                   \
    " coalesce(min(cpu_us_max, sweep_cpu_us_max), cpu_us_max, sweep_cpu_us_max), bytes, added, cached, retries,"       \
    " added + " SWEEP_TO_COME ", " SWEEP_QUEUED ", running, done, failed"                                              \
    " FROM sweeps CROSS JOIN users ON users.id = owner WHERE NOT deleted"

void stored_sweep_free(struct stored_sweep *sweep)
{
    g_free(sweep->name);
    g_free(sweep->owner);
    g_free(sweep->model_version);
    g_free(sweep->paused);
    g_free(sweep->error);
    *sweep = (struct stored_sweep){0};
}

static void read_fields(sqlite3_stmt *row, struct stored_sweep *sweep)
{
    struct sweep_counts *counts = &sweep->counts;
    char **texts[] = {&sweep->name, &sweep->owner, &sweep->model_version, &sweep->paused, &sweep->error};
    int64_t *numbers[] = {&sweep->id,       &sweep->priority,   &sweep->created_us, &sweep->finished_us,
                          &sweep->paced_us, &sweep->paced_jobs, &sweep->cpu_us,     &sweep->cpu_us_max,
                          &sweep->bytes,    &sweep->added,      &sweep->cached,     &sweep->retries,
                          &sweep->total,    &counts->queued,    &counts->running,   &counts->done,
                          &counts->failed};
    int column = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = g_strdup(db_text(row, column++));
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        *numbers[i] = sqlite3_column_int64(row, column++);
    counts->cancelled = sweep->total - counts->queued - counts->running - counts->done - counts->failed;
}

bool store_read_sweep(struct store *store, int64_t id, struct stored_sweep *sweep, struct error *err)
{
    *sweep = (struct stored_sweep){0};
    struct db *db = read_begin(store);
    sqlite3_stmt *row = db_query(db, SELECT_SWEEPS " AND sweeps.id = ?1", SQL_INT(id));
    if (db_step(db, row))
        read_fields(row, sweep);
    else
        db_refuse(db, ERR_NOT_FOUND, "there is no sweep %" PRId64, id);
    return read_end(store, db, err);
}

bool store_sweep_owner(struct store *store, int64_t id, int64_t *owner, struct error *err)
{
    return read_owner(store, "SELECT owner FROM sweeps WHERE id = ?1 AND NOT deleted", "sweep", id, owner, err);
}

bool store_visit_sweeps(struct store *store, const struct sweep_query *query, sweep_visitor *visit, void *context,
                        struct error *err)
{
    struct db *db = read_begin(store);
    sqlite3_stmt *row = db_query(db,
                                 SELECT_SWEEPS " AND sweeps.id < ?1 AND (?3 IS NULL OR users.name = ?3)"
                                               " AND (finished_us IS NULL OR finished_us >= ?4)"
                                               " ORDER BY sweeps.id DESC LIMIT ?2",
                                 SQL_INT(query->before ? query->before : INT64_MAX), SQL_INT(query->limit),
                                 SQL_TEXT(query->owner), SQL_INT(query->active_since_us));
    while (db_step(db, row)) {
        struct stored_sweep sweep;
        read_fields(row, &sweep);
        visit(context, &sweep);
        stored_sweep_free(&sweep);
    }
    return read_end(store, db, err);
}

GArray *store_sweeps_to_expand(struct store *store, struct error *err)
{
    struct db *db = read_begin(store);
    g_autoptr(GArray) ids = db_ids(db, "SELECT id FROM sweeps WHERE finished_us IS NULL AND sampling AND NOT stopped"
                                       " AND paused IS NULL AND " SWEEP_UNFINISHED " <= wake_at ORDER BY id");
    return read_end(store, db, err) ? g_steal_pointer(&ids) : NULL;
}
