/* Rows are fetched one by one, by their jobs: columns would be read a block at a time, and a sample touches them all.
 */
#include "server/predict/sample.h"

#include "server/predict/features.h"
#include "server/sweeps/search/sampler.h"
#include "sim/design.h"

#include <math.h>

/* Of each outcome. Rows repeat where a workload lacks an axis, so more are read than are kept. */
enum { ROWS_READ_MAX = 4 * PLACES_MAX };

struct row_sampler {
    struct view *view;
    const struct ruler *rulers;
    double *jobs, *states; /* of each row */
    GArray *trials;        /* the first of each design */
    bool has_baseline;
};

static double *read_whole_column(const struct result_table *table, int column)
{
    double *cells = g_new0(double, table->rows + BLOCK_ROWS_MAX), *next = cells;
    for (size_t block = 0; block < result_table_blocks(table); block++)
        next += result_table_cells(table, column, block, next);
    return cells;
}

struct row_sampler *row_sampler_new(struct view *view, const struct ruler *rulers)
{
    const struct result_table *table = &view->table;
    double *designs = read_whole_column(table, view->own.design);
    struct row_sampler *sampler = g_new(struct row_sampler, 1);
    *sampler = (struct row_sampler){view,
                                    rulers,
                                    read_whole_column(table, view->own.job),
                                    read_whole_column(table, view->own.state),
                                    g_array_new(false, false, sizeof(uint32_t)),
                                    table->rows >= table->width && designs[0] == BASELINE_DESIGN};
    double last = BASELINE_DESIGN;
    for (uint32_t trial = 0; trial < table->rows / table->width; trial++)
        if (designs[trial * table->width] > last) {
            last = designs[trial * table->width];
            g_array_append_val(sampler->trials, trial);
        }
    g_free(designs);
    return sampler;
}

void row_sampler_free(struct row_sampler *sampler)
{
    g_free(sampler->jobs);
    g_free(sampler->states);
    g_array_unref(sampler->trials);
    g_free(sampler);
}

struct row_reading {
    const struct view *view;
    double *cells;
    size_t stride;
};

static void take_row(void *context, const struct stored_row *row)
{
    const struct row_reading *reading = context;
    fields_to_cells(reading->view->table.columns, &reading->view->own, row, reading->cells, reading->stride);
}

static void read_row(const struct row_sampler *sampler, size_t row, double *cells, size_t stride)
{
    const struct view *view = sampler->view;
    for (size_t column = 0; column < view->table.columns->count; column++)
        cells[column * stride] = NAN;
    if (row < view->table.rows && !isnan(sampler->jobs[row]))
        rows_visit(view->db, view->study->id, (int64_t)sampler->jobs[row], (int64_t)sampler->jobs[row], take_row,
                   &(struct row_reading){view, cells, stride});
}

double *row_sampler_baseline(const struct row_sampler *sampler)
{
    const struct result_table *table = &sampler->view->table;
    double *cells = g_new(double, (table->columns->count * table->width));
    for (size_t w = 0; w < table->width; w++)
        read_row(sampler, sampler->has_baseline ? w : table->rows, cells + w, table->width);
    return cells;
}

/* False for a design that has no configuration, or that failed for a reason which can be told beforehand. */
static bool read_features(const struct row_sampler *sampler, const double *cells, bool failed, bool *applies,
                          double *features)
{
    const struct study *study = sampler->view->study;
    const struct sweep *sweep = study->sweep;
    struct design design = {.solved_count = sweep->criteria.solved_count};
    struct axis_place places[SWEEP_AXES_MAX];
    for (size_t i = 0; i < sweep->axis_count; i++) {
        const double cell = cells[columns_find(&study->columns, sweep->axes[i].name)];
        applies[i] = !isnan(cell);
        design.at[i] = applies[i] ? (int)cell : AXIS_UNSET;
        places[i] = ruler_listed(&sampler->rulers[i], MAX(design.at[i], 0));
    }
    for (size_t i = 0; i < design.solved_count; i++)
        design.solved[i] = cells[columns_find(&study->columns, sweep->criteria.solved[i].key)];
    struct config config;
    struct error unfit;
    if (!sweep_config(sweep, &design, &config, &unfit) || (failed && !sim_check_design(&config, &unfit)))
        return false;
    features_of(sweep, sampler->rulers, applies, places, &config, features);
    return true;
}

/* False if there is no room, or the place is there already: a copy would make cross-validation look flawless. */
static bool add_place(struct places *places, const double *features)
{
    if (places->count == PLACES_MAX)
        return false;
    for (size_t i = 0; i < places->count; i++) {
        size_t d = 0;
        while (d < places->dimensions && places->at[d][i] == features[d])
            d++;
        if (d == places->dimensions)
            return false;
    }
    for (size_t d = 0; d < places->dimensions; d++)
        places->at[d][places->count] = features[d];
    places->count++;
    return true;
}

/* Returns whether it is a new design with a result. */
static bool add_row(const struct row_sampler *sampler, const double *cells, bool failed, struct row_sample *sample)
{
    double features[PLACE_DIMENSIONS_MAX];
    if (!read_features(sampler, cells, failed, sample->applies, features))
        return false;
    if (add_place(&sample->tried, features))
        sample->failed[sample->tried.count - 1] = failed;
    return !failed && add_place(&sample->done, features);
}

struct row_sample *row_sample_new(const struct row_sampler *sampler, size_t workload)
{
    const struct result_table *table = &sampler->view->table;
    const size_t columns = table->columns->count;
    struct row_sample *sample = g_new0(struct row_sample, 1);
    sample->done.dimensions = sample->tried.dimensions = features_count(sampler->view->study->sweep);
    sample->cells = g_new(double, (columns * PLACES_MAX));
    double *cells = g_new0(double, columns);
    size_t read[2] = {0};
    for (size_t i = 0; i < sampler->trials->len && sample->done.count < PLACES_MAX; i++) {
        const size_t trial = g_array_index(sampler->trials, uint32_t, permute(0, sampler->trials->len, i));
        const size_t row = trial * table->width + workload;
        const bool failed = sampler->states[row] == ROW_FAILED;
        const bool wanted = failed ? sample->tried.count < PLACES_MAX : sampler->states[row] == ROW_DONE;
        if (!wanted || read[failed]++ >= ROWS_READ_MAX)
            continue;
        read_row(sampler, row, cells, 1);
        if (add_row(sampler, cells, failed, sample))
            for (size_t column = 0; column < columns; column++)
                sample->cells[column * PLACES_MAX + sample->done.count - 1] = cells[column];
    }
    g_free(cells);
    return sample;
}

void row_sample_free(struct row_sample *sample)
{
    g_free(sample->cells);
    g_free(sample);
}
