/* A sweep's jobs as rows, and their index. */
#pragma once

#include "server/store/store.h"

#include <glib.h>

/* A read transaction. The first failure in it makes the rest do nothing, and is reported at its end. */
struct db;

struct db *rows_begin(struct store *store);
bool rows_end(struct store *store, struct db *db, struct error *err);

struct row_block {
    int64_t first_job, last_job;
    bool indexed;
    bool all_done; /* false where that is not known */
};

struct row_layout {
    int64_t rows, retries;
    int64_t stamp; /* changes when there is more to index */
    bool finished;
    GArray *blocks; /* struct row_block; owned */
};

void rows_read_layout(struct db *db, int64_t sweep, size_t block_rows, struct row_layout *layout);

/* The strings last as long as the visit. */
struct stored_row {
    int64_t job, design;
    int64_t finished_us; /* or 0 */
    const char *label, *state;
    const char *error;   /* or NULL */
    const char *axes;    /* a JSON object */
    const char *figures; /* a JSON object, or NULL unless it is done */
};

typedef void row_visitor(void *context, const struct stored_row *row);

/* Visits the sweep's jobs in a range of ids, in order. It fails if there are none: the sweep has been deleted. */
void rows_visit(struct db *db, int64_t sweep, int64_t first_job, int64_t last_job, row_visitor *visit, void *context);

/* One column of an indexed block. False if it is not there. */
bool rows_read_cells(struct db *db, const struct row_block *block, size_t column, double *cells, size_t count);

/* The marks that were stored at this stamp, or NULL. Free with g_free. */
uint8_t *rows_read_marks(struct db *db, int64_t sweep, const struct row_layout *layout);

bool rows_have_finished(struct db *db, int64_t sweep, const struct row_block *block);

/* The sweeps of at least `rows` rows whose stamp has changed since they were indexed. */
GArray *store_sweeps_to_index(struct store *store, int64_t rows, struct error *err);

struct new_block {
    int64_t sweep, number;
    struct row_block jobs;
    int64_t retries;
    bool lasting;        /* all its jobs are done, and no retry can change it */
    const double *cells; /* `rows` for each column */
    size_t columns, rows;
};

bool store_add_block(struct store *store, const struct new_block *block, struct error *err);

/* Records that the sweep is indexed up to its layout's stamp. `marks` has a byte for each row, or is NULL. */
bool store_set_marks(struct store *store, int64_t sweep, const struct row_layout *layout, const uint8_t *marks,
                     struct error *err);
