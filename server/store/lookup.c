/* The SQL that looks runs up. */
#include "server/store/lookup.h"

#include "server/store/transaction.h"

bool store_find_figures(struct store *store, const char *input_hash, char **figures, struct error *err)
{
    struct db *db = read_begin(store);
    sqlite3_stmt *row =
        db_query(db, "SELECT figures FROM runs JOIN figures ON run = id WHERE input_hash = ?1", SQL_TEXT(input_hash));
    *figures = db_step(db, row) ? g_strdup(db_text(row, 0)) : NULL;
    return read_end(store, db, err);
}

bool store_find_failure(struct store *store, int64_t sweep, const char *input_hash, char **error, struct error *err)
{
    struct db *db = read_begin(store);
    sqlite3_stmt *row = db_query(db,
                                 "SELECT error FROM runs JOIN jobs INDEXED BY jobs_by_run ON run = runs.id"
                                 " WHERE input_hash = ?1 AND sweep = ?2 AND jobs.state = 'failed' LIMIT 1",
                                 SQL_TEXT(input_hash), SQL_INT(sweep));
    *error = db_step(db, row) ? g_strdup(db_text(row, 0)) : NULL;
    return read_end(store, db, err);
}

bool store_find_row_job(struct store *store, int64_t sweep, const char *input_hash, int64_t *id, struct error *err)
{
    struct db *db = read_begin(store);
    *id = db_int(db,
                 "SELECT jobs.id FROM runs JOIN jobs INDEXED BY jobs_by_run ON run = runs.id"
                 " WHERE input_hash = ?1 AND sweep = ?2 AND jobs.state = 'done' LIMIT 1",
                 SQL_TEXT(input_hash), SQL_INT(sweep));
    return read_end(store, db, err);
}

bool store_find_job(struct store *store, const char *input_hash, int64_t user, int64_t *id, struct error *err)
{
    struct db *db = read_begin(store);
    *id = db_int(db,
                 "SELECT jobs.id FROM runs JOIN jobs ON run = runs.id WHERE input_hash = ?1 AND runs.upload IS NULL"
                 " ORDER BY jobs.state != 'done', finished_us IS NOT NULL, owner != ?2, jobs.id DESC LIMIT 1",
                 SQL_TEXT(input_hash), SQL_INT(user));
    return read_end(store, db, err);
}

bool store_find_cost(struct store *store, const char *input_hash, int64_t *cpu_us, struct error *err)
{
    struct db *db = read_begin(store);
    *cpu_us =
        db_int(db, "SELECT cpu_us + 1 FROM runs WHERE input_hash = ?1 AND state = 'done'", SQL_TEXT(input_hash)) - 1;
    return read_end(store, db, err);
}

bool store_visit_costs(struct store *store, int64_t count, cost_visitor *visit, void *context, struct error *err)
{
    struct db *db = read_begin(store);
    sqlite3_stmt *row =
        db_query(db, "SELECT spec, cpu_us FROM runs WHERE id > (SELECT max(id) FROM runs) - ?1 AND state = 'done'",
                 SQL_INT(count));
    while (db_step(db, row))
        visit(context, db_text(row, 0), sqlite3_column_int64(row, 1));
    return read_end(store, db, err);
}
