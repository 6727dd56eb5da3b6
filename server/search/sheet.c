/* Reads a sheet's blocks. */
#include "server/search/sheet.h"

#include <math.h>

size_t sheet_block_rows(size_t width)
{
    return (BLOCK_ROWS_MIN + width - 1) / width * width;
}

size_t sheet_blocks(const struct sheet *sheet)
{
    const size_t size = sheet_block_rows(sheet->width);
    return (sheet->rows + size - 1) / size;
}

size_t sheet_cells(const struct sheet *sheet, size_t column, size_t block, double cells[BLOCK_ROWS_MAX])
{
    const size_t size = sheet_block_rows(sheet->width);
    sheet->read(sheet->context, column, block, cells);
    return MIN(size, sheet->rows - block * size);
}

size_t sheet_values(const struct sheet *sheet, size_t column, size_t block, double values[BLOCK_ROWS_MAX])
{
    const struct column *listed = &sheet->columns->items[column];
    const size_t count = sheet_cells(sheet, column, block, values);
    for (size_t i = 0; listed->level_count && i < count; i++)
        values[i] = values[i] < (double)listed->level_count ? listed->levels[(size_t)values[i]].value : NAN;
    return count;
}

double trial_cell(const double *cells, size_t width)
{
    while (--width && isnan(*cells))
        cells++;
    return *cells;
}

uint16_t *sheet_levels(const struct sheet *sheet, const char *axis)
{
    uint16_t *levels = g_new0(uint16_t, sheet->rows / sheet->width + 1), *next = levels;
    const int column = columns_find(sheet->columns, axis);
    double cells[BLOCK_ROWS_MAX];
    for (size_t block = 0; block < sheet_blocks(sheet); block++)
        for (size_t row = 0, count = sheet_cells(sheet, column, block, cells); row < count; row += sheet->width)
            *next++ = (uint16_t)fmax(trial_cell(cells + row, sheet->width), 0);
    return levels;
}
