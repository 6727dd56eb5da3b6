/* The SQL of rows and their index. A block's column is stored as one double if its cells are all equal, as 16-bit
 * numbers if they are small and whole, and else as doubles. Its size tells which. */
#include "server/store/rows.h"

#include "server/store/transaction.h"

/* Over a row of `sweeps`. While it runs, this moves with every few hundred jobs. */
#define STAMP "coalesce(finished_us, (retries << 20) + (done + failed + cancelled) / 512)"

struct db *rows_begin(struct store *store)
{
    return read_begin(store);
}

bool rows_end(struct store *store, struct db *db, struct error *err)
{
    return read_end(store, db, err);
}

static void read_indexed_blocks(struct db *db, int64_t sweep, struct row_layout *layout)
{
    sqlite3_stmt *row =
        db_query(db,
                 "SELECT number, first_job, last_job, coalesce(retries = ?2, 1), retries IS NULL FROM row_blocks WHERE "
                 "sweep = ?1 AND number < ?3",
                 SQL_INT(sweep), SQL_INT(layout->retries), SQL_INT(layout->blocks->len));
    while (db_step(db, row))
        g_array_index(layout->blocks, struct row_block, sqlite3_column_int64(row, 0)) =
            (struct row_block){sqlite3_column_int64(row, 1), sqlite3_column_int64(row, 2), sqlite3_column_int(row, 3),
                               sqlite3_column_int(row, 4)};
}

static void find_other_blocks(struct db *db, int64_t sweep, size_t block_rows, struct row_layout *layout)
{
    static const char later_job[] = "SELECT id FROM jobs WHERE sweep = ?1 AND id > ?2 ORDER BY id LIMIT 1 OFFSET ?3";
    int64_t before = 0;
    for (unsigned i = 0; i < layout->blocks->len; i++) {
        struct row_block *block = &g_array_index(layout->blocks, struct row_block, i);
        const int64_t rows = MIN((int64_t)block_rows, layout->rows - (int64_t)(i * block_rows));
        if (!block->last_job) {
            block->first_job = db_int(db, later_job, SQL_INT(sweep), SQL_INT(before), SQL_INT(0));
            block->last_job = db_int(db, later_job, SQL_INT(sweep), SQL_INT(before), SQL_INT(rows - 1));
        }
        before = block->last_job;
    }
}

void rows_read_layout(struct db *db, int64_t sweep, size_t block_rows, struct row_layout *layout)
{
    *layout = (struct row_layout){.blocks = g_array_new(false, true, sizeof(struct row_block))};
    sqlite3_stmt *row = db_query(
        db, "SELECT added, retries, " STAMP ", finished_us IS NOT NULL FROM sweeps WHERE id = ?1 AND NOT deleted",
        SQL_INT(sweep));
    if (!db_step(db, row)) {
        db_refuse(db, ERR_NOT_FOUND, "there is no sweep %" PRId64, sweep);
        return;
    }
    *layout = (struct row_layout){sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1),
                                  sqlite3_column_int64(row, 2), sqlite3_column_int(row, 3), layout->blocks};
    g_array_set_size(layout->blocks, (layout->rows + block_rows - 1) / block_rows);
    read_indexed_blocks(db, sweep, layout);
    find_other_blocks(db, sweep, block_rows, layout);
}

void rows_visit(struct db *db, int64_t sweep, int64_t first_job, int64_t last_job, row_visitor *visit, void *context)
{
    sqlite3_stmt *row = db_query(db,
                                 "SELECT id, design, finished_us, label, state, error, axes, figures"
                                 " FROM jobs INDEXED BY jobs_by_sweep"
                                 " LEFT JOIN figures ON figures.run = jobs.run AND state = 'done'"
                                 " WHERE sweep = ?1 AND id BETWEEN ?2 AND ?3 ORDER BY id",
                                 SQL_INT(sweep), SQL_INT(first_job), SQL_INT(last_job));
    bool any = false;
    for (; db_step(db, row); any = true)
        visit(context, &(struct stored_row){sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1),
                                            sqlite3_column_int64(row, 2), db_text(row, 3), db_text(row, 4),
                                            db_text(row, 5), db_text(row, 6), db_text(row, 7)});
    if (!any)
        db_refuse(db, ERR_NOT_FOUND, "sweep %" PRId64 " has been deleted", sweep);
}

bool rows_read_cells(struct db *db, const struct row_block *block, size_t column, double *cells, size_t count)
{
    sqlite3_stmt *row = db_query(db, "SELECT cells FROM row_cells WHERE block = ?1 AND position = ?2",
                                 SQL_INT(block->last_job), SQL_INT(column));
    if (!db_step(db, row))
        return false;
    const uint8_t *bytes = sqlite3_column_blob(row, 0);
    const size_t size = sqlite3_column_bytes(row, 0);
    double equal;
    uint16_t small;
    if (size == count * sizeof *cells)
        memcpy(cells, bytes, size);
    else if (size == count * sizeof small)
        for (size_t i = 0; i < count; i++)
            cells[i] = *(uint16_t *)memcpy(&small, bytes + i * sizeof small, sizeof small);
    else if (size == sizeof equal)
        for (size_t i = 0; i < count; i++)
            cells[i] = *(double *)memcpy(&equal, bytes, sizeof equal);
    else
        return false;
    return true;
}

uint8_t *rows_read_marks(struct db *db, int64_t sweep, const struct row_layout *layout)
{
    sqlite3_stmt *row =
        db_query(db, "SELECT marks FROM row_marks WHERE sweep = ?1 AND stamp = ?2 AND length(marks) = ?3",
                 SQL_INT(sweep), SQL_INT(layout->stamp), SQL_INT(layout->rows));
    return db_step(db, row) ? g_memdup2(sqlite3_column_blob(row, 0), layout->rows) : NULL;
}

bool rows_have_finished(struct db *db, int64_t sweep, const struct row_block *block)
{
    return !db_int(db,
                   "SELECT 1 FROM jobs INDEXED BY jobs_by_finish"
                   " WHERE sweep = ?1 AND finished_us IS NULL AND id BETWEEN ?2 AND ?3",
                   SQL_INT(sweep), SQL_INT(block->first_job), SQL_INT(block->last_job));
}

GArray *store_sweeps_to_index(struct store *store, int64_t rows, struct error *err)
{
    struct db *db = read_begin(store);
    g_autoptr(GArray) ids = db_ids(db,
                                   "SELECT id FROM sweeps LEFT JOIN row_marks ON sweep = id WHERE added >= ?1"
                                   " AND NOT deleted AND stamp IS NOT " STAMP
                                   " AND EXISTS (SELECT 1 FROM sweep_files WHERE sweep_files.sweep = id)",
                                   SQL_INT(rows));
    return read_end(store, db, err) ? g_steal_pointer(&ids) : NULL;
}

static bool is_kept(struct db *db, int64_t sweep)
{
    return db_int(db, "SELECT NOT deleted FROM sweeps WHERE id = ?1", SQL_INT(sweep));
}

static void insert_cells(struct db *db, int64_t block, size_t column, const double *cells, size_t count)
{
    static const char insert[] = "INSERT INTO row_cells VALUES (?1, ?2, ?3)";
    const uint8_t *bytes = (const uint8_t *)cells;
    const bool equal = memcmp(bytes, bytes + sizeof *cells, (count - 1) * sizeof *cells) == 0;
    uint16_t *small = g_new(uint16_t, count);
    size_t fitting = 0;
    for (; fitting < count && cells[fitting] >= 0 && cells[fitting] <= UINT16_MAX; fitting++) {
        small[fitting] = (uint16_t)cells[fitting];
        if (small[fitting] != cells[fitting])
            break;
    }
    if (fitting == count && !equal)
        db_run(db, insert, SQL_INT(block), SQL_INT(column), SQL_BLOB(small, count * sizeof *small));
    else
        db_run(db, insert, SQL_INT(block), SQL_INT(column), SQL_BLOB(cells, (equal ? 1 : count) * sizeof *cells));
    db_finish_statements(db);
    g_free(small);
}

static void insert_block(struct db *db, const struct new_block *block)
{
    db_run(db, "DELETE FROM row_blocks WHERE last_job = ?1", SQL_INT(block->jobs.last_job));
    db_run(db, "INSERT INTO row_blocks VALUES (?1, ?2, ?3, ?4, iif(?5, NULL, ?6))", SQL_INT(block->jobs.last_job),
           SQL_INT(block->jobs.first_job), SQL_INT(block->sweep), SQL_INT(block->number), SQL_INT(block->lasting),
           SQL_INT(block->retries));
    for (size_t column = 0; column < block->columns; column++)
        insert_cells(db, block->jobs.last_job, column, block->cells + column * block->rows, block->rows);
}

bool store_add_block(struct store *store, const struct new_block *block, struct error *err)
{
    struct db *db = write_begin(store);
    if (is_kept(db, block->sweep))
        insert_block(db, block);
    return write_end(store, err);
}

bool store_set_marks(struct store *store, int64_t sweep, const struct row_layout *layout, const uint8_t *marks,
                     struct error *err)
{
    struct db *db = write_begin(store);
    if (is_kept(db, sweep))
        db_run(db, "REPLACE INTO row_marks VALUES (?1, ?2, ?3)", SQL_INT(sweep), SQL_INT(layout->stamp),
               SQL_BLOB(marks, marks ? layout->rows : 0));
    return write_end(store, err);
}
