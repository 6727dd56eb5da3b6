/* A sweep's jobs as columns of numbers, read a block at a time.
 *
 * There is a row for each job, in order. A *trial* is one design's run of every workload: `width` rows in a row. A
 * block holds whole trials. A cell is NaN where there is nothing, and in a column that lists its values it is an index
 * into them. */
#pragma once

#include "server/sweeps/goals/columns.h"

enum { BLOCK_ROWS_MIN = 1024, BLOCK_ROWS_MAX = BLOCK_ROWS_MIN + SWEEP_WORKLOADS_MAX };

struct result_table {
    const struct columns *columns;
    size_t width, rows;
    void (*read)(void *context, size_t column, size_t block, double *cells);
    void *context;
};

size_t result_table_block_rows(size_t width);
size_t result_table_block_trials(size_t width);
size_t result_table_blocks(const struct result_table *table);

/* Returns the number of rows in the block. */
size_t result_table_cells(const struct result_table *table, size_t column, size_t block, double cells[BLOCK_ROWS_MAX]);

/* Puts what formulas compute with in place of indices. */
void cells_to_values(const struct column *column, double *cells, size_t count);

/* The first of a trial's cells that is not NaN. A parameter's axis has none for a workload that lacks it. */
double trial_cell(const double *cells, size_t width);

/* For each trial, the index of an axis's value; 0 for the baseline. Free with g_free. */
uint16_t *result_table_levels(const struct result_table *table, const char *axis);
