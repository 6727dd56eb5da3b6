/* A block is indexed once it is full and all its jobs have finished. Each is a write of its own. */
#include "server/sweeps/indexer.h"

#include "server/sweeps/goals/baselines.h"
#include "server/sweeps/view.h"

enum { BLOCKS_PER_ROUND = 16 };

static bool needs_baseline(const struct view *view)
{
    return view->study->goals && view->study->goals->needs_baseline;
}

/* Of the block's first trial. Any other baseline that the block needs is in it. */
static size_t block_of_baseline(const struct view *view, size_t number)
{
    const size_t per_block = result_table_block_trials(view->table.width);
    return baseline_of_trial(view->study->sweep, &view->table, number * per_block) / per_block;
}

static bool is_ready(const struct view *view, size_t number)
{
    const struct row_block *blocks = (const struct row_block *)view->layout.blocks->data;
    return !blocks[number].indexed && rows_have_finished(view->db, view->study->id, &blocks[number]) &&
           (!needs_baseline(view) ||
            rows_have_finished(view->db, view->study->id, &blocks[block_of_baseline(view, number)]));
}

static bool index_block(struct view *view, size_t number, struct error *err)
{
    const struct columns *columns = view->table.columns;
    const size_t rows = result_table_block_rows(view->table.width);
    double *cells = g_new0(double, (columns->count * BLOCK_ROWS_MAX));
    for (size_t column = 0; column < columns->count; column++)
        if (columns->items[column].kind != COLUMN_MARK)
            result_table_cells(&view->table, column, number, cells + column * rows);
    struct new_block block = {.sweep = view->study->id,
                              .number = (int64_t)number,
                              .jobs = g_array_index(view->layout.blocks, struct row_block, number),
                              .retries = view->layout.retries,
                              .lasting = !needs_baseline(view),
                              .cells = cells,
                              .columns = columns->count,
                              .rows = rows};
    for (size_t row = 0; row < rows; row++)
        block.lasting &= cells[view->own.state * rows + row] == ROW_DONE;
    const bool ok = view_pause(view, err) && store_add_block(view->store, &block, err);
    g_free(cells);
    return ok;
}

/* Marks are worked out in a later round than the last blocks, so that they are read from the index. */
static bool index_view(struct view *view, bool *more, struct error *err)
{
    size_t indexed = 0;
    const size_t full_blocks = view->table.rows / result_table_block_rows(view->table.width);
    for (size_t number = 0; number < full_blocks && indexed < BLOCKS_PER_ROUND; number++) {
        if (!is_ready(view, number))
            continue;
        if (!index_block(view, number, err))
            return false;
        view_resume(view);
        indexed++;
    }
    *more |= indexed > 0;
    if (indexed)
        return true;
    const uint8_t *marks = view->layout.finished ? view_marks(view) : NULL;
    return view_pause(view, err) && store_set_marks(view->store, view->study->id, &view->layout, marks, err);
}

static bool index_sweep(struct store *store, int64_t id, bool *more, struct error *err)
{
    struct study study;
    bool ok = study_load(store, id, &study, err);
    if (ok) {
        struct view *view = view_open(store, &study);
        ok = index_view(view, more, err);
        ok &= view_close(view, err);
    }
    study_free(&study);
    return ok || err->code == ERR_NOT_FOUND;
}

bool index_sweeps(struct store *store, bool *more, struct error *err)
{
    g_autoptr(GArray) ids = store_sweeps_to_index(store, BLOCK_ROWS_MIN, err);
    bool ok = ids != NULL;
    for (unsigned i = 0; ok && i < ids->len; i++)
        ok = index_sweep(store, g_array_index(ids, int64_t, i), more, err);
    return ok;
}
