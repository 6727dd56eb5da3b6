/* Reads a result table's blocks. */
#include "server/sweeps/goals/result_table.h"

#include <math.h>

size_t result_table_block_trials(size_t width)
{
    return (BLOCK_ROWS_MIN + width - 1) / width;
}

size_t result_table_block_rows(size_t width)
{
    return result_table_block_trials(width) * width;
}

size_t result_table_blocks(const struct result_table *table)
{
    const size_t size = result_table_block_rows(table->width);
    return (table->rows + size - 1) / size;
}

size_t result_table_cells(const struct result_table *table, size_t column, size_t block, double cells[BLOCK_ROWS_MAX])
{
    const size_t size = result_table_block_rows(table->width);
    table->read(table->context, column, block, cells);
    return MIN(size, table->rows - block * size);
}

void cells_to_values(const struct column *column, double *cells, size_t count)
{
    const double levels = (double)column->level_count;
    for (size_t i = 0; levels && i < count; i++)
        cells[i] = cells[i] < levels ? column->levels[(int)cells[i]].value : NAN;
}

double trial_cell(const double *cells, size_t width)
{
    while (--width && isnan(*cells))
        cells++;
    return *cells;
}

uint16_t *result_table_levels(const struct result_table *table, const char *axis)
{
    uint16_t *levels = g_new0(uint16_t, table->rows / table->width + 1), *next = levels;
    const int column = columns_find(table->columns, axis);
    double cells[BLOCK_ROWS_MAX];
    for (size_t block = 0; block < result_table_blocks(table); block++)
        for (size_t row = 0, count = result_table_cells(table, column, block, cells); row < count; row += table->width)
            *next++ = (uint16_t)fmax(trial_cell(cells + row, table->width), 0);
    return levels;
}
