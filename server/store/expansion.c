/* The SQL that adds sweeps and their jobs. */
#include "server/store/expansion.h"

#include "server/store/queue.h"
#include "server/store/transaction.h"

enum { WINDOW_JOBS = 2048 };

void sweep_text_free(struct sweep_text *text)
{
    g_clear_pointer(&text->definition, g_free);
    g_clear_pointer(&text->columns, g_free);
}

bool store_add_sweep(struct store *store, const struct submitter *submitter, const struct new_sweep *sweep,
                     const struct sweep_text *text, int64_t *id, struct error *err)
{
    struct db *db = write_begin(store);
    if (sweep_insert(db, submitter, sweep, id))
        db_run(db, "INSERT INTO sweep_files VALUES (?1, ?2, ?3)", SQL_INT(*id), SQL_TEXT(text->definition),
               SQL_TEXT(text->columns));
    return write_end(store, err);
}

bool store_read_sweep_text(struct store *store, int64_t id, struct sweep_text *text, struct error *err)
{
    *text = (struct sweep_text){0};
    struct db *db = read_begin(store);
    sqlite3_stmt *row = db_query(
        db, "SELECT definition, columns FROM sweep_files JOIN sweeps ON id = sweep WHERE id = ?1 AND NOT deleted",
        SQL_INT(id));
    if (db_step(db, row))
        *text = (struct sweep_text){g_strdup(db_text(row, 0)), g_strdup(db_text(row, 1))};
    else
        db_refuse(db, ERR_NOT_FOUND, "there is no sweep %" PRId64, id);
    return read_end(store, db, err);
}

bool store_add_sweep_jobs(struct store *store, int64_t sweep, int64_t first, const struct new_job *jobs, size_t count,
                          struct error *err)
{
    struct db *db = write_begin(store);
    const int64_t total =
        db_int(db, "SELECT total FROM sweeps WHERE id = ?1 AND added = ?2", SQL_INT(sweep), SQL_INT(first));
    if (total && sweep_is_sampling(db, sweep)) {
        for (size_t i = 0; i < count; i++)
            sweep_add_job(db, sweep, &jobs[i]);
        sweep_set_sampler(db, sweep, &(struct sampler_status){first + (int64_t)count < total, total, WINDOW_JOBS});
    }
    return write_end(store, err);
}
