/* The SQL that sums up the queue. None of it reads a finished job. */
#include "server/store/status.h"

#include "server/store/leases.h"
#include "server/store/queue.h"
#include "server/store/transaction.h"

static int64_t listed_since_us(void)
{
    return g_get_real_time() - (int64_t)WORKER_LISTED_SECONDS * G_USEC_PER_SEC;
}

bool store_queue_status(struct store *store, struct queue_status *status, struct error *err)
{
    static const char queued[] =
        "SELECT total(" SWEEP_QUEUED ") FROM sweeps WHERE finished_us IS NULL AND (paused IS NOT NULL) = ?1";
    struct db *db = read_begin(store);
    status->queued = db_int(db, queued, SQL_INT(false));
    status->queued += db_int(db, "SELECT count(*) FROM jobs INDEXED BY jobs_by_finish"
                                 " WHERE sweep IS NULL AND finished_us IS NULL AND state = 'queued'");
    status->paused = db_int(db, queued, SQL_INT(true));
    status->running = db_int(db, "SELECT count(expires_us) FROM leases");
    status->sweeps = db_int(db, "SELECT count(*) FROM sweeps WHERE finished_us IS NULL");
    status->workers = db_int(db, "SELECT count(*) FROM workers WHERE seen_us >= ?1", SQL_INT(listed_since_us()));
    status->slots = db_int(db, "SELECT total(slots) FROM workers WHERE seen_us >= ?1", SQL_INT(listed_since_us()));
    status->database_bytes = db_int(db, "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size");
    return read_end(store, db, err);
}

bool store_visit_workers(struct store *store, worker_visitor *visit, void *context, struct error *err)
{
    struct db *db = read_begin(store);
    sqlite3_stmt *row = db_query(db,
                                 "SELECT name, slots, (SELECT count(expires_us) FROM leases WHERE worker = name),"
                                 " seen_us FROM workers WHERE seen_us >= ?1 ORDER BY name",
                                 SQL_INT(listed_since_us()));
    while (db_step(db, row))
        visit(context, &(struct stored_worker){.name = db_text(row, 0),
                                               .slots = sqlite3_column_int64(row, 1),
                                               .leases = sqlite3_column_int64(row, 2),
                                               .seen_us = sqlite3_column_int64(row, 3)});
    return read_end(store, db, err);
}
