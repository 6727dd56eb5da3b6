#include "server/sweeps/goals/baselines.h"

static double design_of(const struct result_table *table, size_t trial)
{
    const size_t row = trial * table->width, block_rows = result_table_block_rows(table->width);
    double designs[BLOCK_ROWS_MAX];
    result_table_cells(table, columns_find(table->columns, "design"), row / block_rows, designs);
    return designs[row % block_rows];
}

/* Designs are numbered in the order of their first trials, after the baseline's. */
static bool is_rerun(const struct result_table *table, size_t trial)
{
    return design_of(table, trial) < (double)trial + BASELINE_DESIGN;
}

static size_t first_rerun(const struct result_table *table, size_t rerun)
{
    for (size_t low = 0; low < rerun;) {
        const size_t middle = (low + rerun) / 2;
        if (is_rerun(table, middle))
            rerun = middle;
        else
            low = middle + 1;
    }
    return rerun;
}

size_t baseline_of_trial(const struct sweep *sweep, const struct result_table *table, size_t trial)
{
    if (sweep->robustness.draws)
        return trial - trial % robustness_trials_per_draw(&sweep->robustness);
    if (!sweep->criteria.refine || !is_rerun(table, trial))
        return 0;
    const size_t first = first_rerun(table, trial);
    return design_of(table, first) == BASELINE_DESIGN ? first : 0;
}
