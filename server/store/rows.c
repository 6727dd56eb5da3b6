/* The SQL that orders and reads a sweep's rows. SQLite's JSON functions only ever order them: what users get is the
 * stored text, since those functions may round. */
#include "server/store/rows.h"

#include "server/store/transaction.h"

#define FINISHED_JOBS                                                                                                  \
    " FROM jobs LEFT JOIN figures ON figures.run = jobs.run AND state = 'done'"                                        \
    " WHERE sweep = ?1 AND state IN ('done', 'failed')"

#define FIELD_VALUE                                                                                                    \
    "CASE ?4 WHEN 'job' THEN id WHEN 'design' THEN design WHEN 'workload' THEN label WHEN 'state' THEN state"          \
    " WHEN 'error' THEN error ELSE coalesce(axes ->> ?5, figures ->> ?5) END"

/* Numbers sort before text and text before blobs, so `missing` can be made to sort last in either direction. */
#define BY_FIELD(missing, later, direction)                                                                            \
    "WITH keyed AS NOT MATERIALIZED (SELECT id, coalesce(" FIELD_VALUE ", " missing ") AS key" FINISHED_JOBS "),"      \
    " cursor AS (SELECT key FROM keyed WHERE id = ?2)"                                                                 \
    " SELECT id FROM keyed WHERE ?2 = 0 OR key " later " (SELECT key FROM cursor)"                                     \
    " OR (key = (SELECT key FROM cursor) AND id > ?2) ORDER BY key " direction ", id LIMIT ?3"

static sqlite3_stmt *select_rows(struct db *db, const struct row_query *query, const char *path)
{
    if (query->order == ORDER_BY_FIELD)
        return db_query(db, query->descending ? BY_FIELD("-9e999", "<", "DESC") : BY_FIELD("x''", ">", "ASC"),
                        SQL_INT(query->sweep), SQL_INT(query->after), SQL_INT(query->limit), SQL_TEXT(query->field),
                        SQL_TEXT(path));
    static const char by_job[] = "SELECT id" FINISHED_JOBS " AND id > ?2 ORDER BY id LIMIT ?3";
    static const char by_finish[] =
        "SELECT id" FINISHED_JOBS
        " AND (finished_us, id) > (coalesce((SELECT finished_us FROM jobs WHERE id = ?2), 0), ?2)"
        " ORDER BY finished_us, id LIMIT ?3";
    return db_query(db, query->order == ORDER_BY_JOB ? by_job : by_finish, SQL_INT(query->sweep), SQL_INT(query->after),
                    SQL_INT(query->limit));
}

GArray *store_select_rows(struct store *store, const struct row_query *query, struct error *err)
{
    g_autofree char *path = g_strdup_printf("$.\"%s\"", query->field ? query->field : "");
    struct db *db = read_begin(store);
    if (query->after &&
        !db_int(db, "SELECT 1" FINISHED_JOBS " AND id = ?2", SQL_INT(query->sweep), SQL_INT(query->after)))
        db_refuse(db, ERR_INVALID, "cursor: not a row of this sweep");
    g_autoptr(GArray) ids = db_collect_ids(db, select_rows(db, query, path));
    return read_end(store, db, err) ? g_steal_pointer(&ids) : NULL;
}

bool store_visit_rows(struct store *store, const int64_t *jobs, size_t count, row_visitor *visit, void *context,
                      struct error *err)
{
    struct db *db = read_begin(store);
    for (size_t i = 0; i < count; i++) {
        sqlite3_stmt *row = db_query(db,
                                     "SELECT design, label, state, error, axes, figures FROM jobs"
                                     " LEFT JOIN figures ON figures.run = jobs.run AND state = 'done' WHERE id = ?1",
                                     SQL_INT(jobs[i]));
        if (db_step(db, row))
            visit(context, &(struct stored_row){.job = jobs[i],
                                                .design = sqlite3_column_int64(row, 0),
                                                .label = db_text(row, 1),
                                                .state = db_text(row, 2),
                                                .error = db_text(row, 3),
                                                .axes = db_text(row, 4),
                                                .figures = db_text(row, 5)});
    }
    return read_end(store, db, err);
}
