/* A term is read from its column, or else from the configuration of the row's design. A row's baseline is that of
 * its own mode and draw. */
#include "server/sweeps/goals/terms.h"

#include "schema/follow.h"
#include "schema/retired.h"
#include "server/sweeps/goals/baselines.h"
#include "sim/mfmasim.h"

#include <math.h>

struct block_reading {
    const struct sweep *sweep;
    const struct result_table *table;
    size_t block, trials;
};

/* A cell for each trial. */
static void read_trials(const struct block_reading *r, const char *column, double cells[BLOCK_ROWS_MAX])
{
    result_table_cells(r->table, columns_find(r->table->columns, column), r->block, cells);
    for (size_t t = 0; t < r->trials; t++)
        cells[t] = cells[t * r->table->width];
}

static bool moves_other_keys(const char *name)
{
    size_t offset;
    const struct param_def *def = param_find(name, &offset);
    return def ? param_leads(def) : g_str_equal(name, AXIS_GPU_NAME);
}

/* A design has values for the first so many solved keys, so those before one that leads are read too. */
static void read_solved(const struct block_reading *r, struct design *designs)
{
    const struct sweep_criteria *criteria = &r->sweep->criteria;
    size_t count = criteria->solved_count;
    double cells[BLOCK_ROWS_MAX];
    while (count && !moves_other_keys(criteria->solved[count - 1].key))
        count--;
    for (size_t i = 0; i < count; i++) {
        read_trials(r, criteria->solved[i].key, cells);
        for (size_t t = 0; t < r->trials; t++)
            if (!isnan(cells[t]))
                designs[t].solved[designs[t].solved_count++] = cells[t];
    }
}

/* Each trial's design, as far as it decides the keys that have no column. Free with g_free. */
static struct design *read_designs(const struct block_reading *r, bool of_baseline)
{
    const struct sweep *sweep = r->sweep;
    struct design *designs = g_new0(struct design, r->trials);
    double cells[BLOCK_ROWS_MAX];
    read_trials(r, "design", cells);
    for (size_t t = 0; t < r->trials; t++) {
        memset(designs[t].at, AXIS_UNSET, sizeof designs[t].at);
        designs[t].is_baseline = of_baseline || cells[t] == BASELINE_DESIGN;
    }
    if (sweep->robustness.draws)
        read_trials(r, DRAW_COLUMN, cells);
    for (size_t t = 0; sweep->robustness.draws && t < r->trials; t++)
        designs[t].draw = (int64_t)fmax(cells[t], 0);
    for (size_t i = 0; !of_baseline && i < sweep->axis_count; i++) {
        if (!moves_other_keys(sweep->axes[i].name))
            continue;
        read_trials(r, sweep->axes[i].name, cells);
        for (size_t t = 0; t < r->trials; t++)
            designs[t].at[i] = (int)fmax(cells[t], AXIS_UNSET);
    }
    if (!of_baseline)
        read_solved(r, designs);
    return designs;
}

static bool is_same_design(const struct design *a, const struct design *b)
{
    for (size_t i = 0; i < SWEEP_SOLVED_MAX; i++)
        if (a->solved[i] != b->solved[i])
            return false;
    return a->draw == b->draw && a->is_baseline == b->is_baseline && !memcmp(a->at, b->at, sizeof a->at);
}

/* A block has few different such designs, and each is configured once. */
static void read_configured(const struct block_reading *r, const struct goal_term *term, bool of_baseline,
                            double *values)
{
    const size_t width = r->table->width;
    g_autofree struct design *designs = read_designs(r, of_baseline);
    for (size_t t = 0; t < r->trials; t++) {
        size_t earlier = t;
        while (earlier && !is_same_design(&designs[earlier - 1], &designs[t]))
            earlier--;
        struct config config;
        struct error unfit;
        double value = earlier ? values[(earlier - 1) * width] : NAN;
        if (!earlier && sweep_config(r->sweep, &designs[t], &config, &unfit))
            value = term_value(r->sweep, term, &designs[t], &config);
        for (size_t w = 0; w < width; w++)
            values[t * width + w] = value;
    }
}

/* From the block's end, a run of trials with one baseline at a time. */
static void read_baseline_results(const struct block_reading *r, size_t column, double *values)
{
    const size_t width = r->table->width, per_block = result_table_block_trials(width), first = r->block * per_block;
    double cells[BLOCK_ROWS_MAX];
    for (size_t end = first + r->trials, loaded = SIZE_MAX; end > first;) {
        const size_t baseline = baseline_of_trial(r->sweep, r->table, end - 1);
        if (baseline / per_block != loaded) {
            loaded = baseline / per_block;
            cells_to_values(&r->table->columns->items[column], cells,
                            result_table_cells(r->table, column, loaded, cells));
        }
        for (; end > MAX(baseline, first); end--)
            memcpy(values + (end - 1 - first) * width, cells + baseline % per_block * width, width * sizeof *values);
    }
}

static bool holds_a_baseline(const struct block_reading *r)
{
    const size_t first = r->block * result_table_block_trials(r->table->width);
    return !first || baseline_of_trial(r->sweep, r->table, first + r->trials - 1) >= first;
}

/* The baseline's rows have no cell for an axis or a solved key. */
static void read_column(const struct block_reading *r, const struct goal_term *term, double *values)
{
    const size_t count = result_table_cells(r->table, term->column, r->block, values);
    cells_to_values(&r->table->columns->items[term->column], values, count);
    if ((term->kind != TERM_KEY && term->kind != TERM_GPU) || !holds_a_baseline(r))
        return;
    double designs[BLOCK_ROWS_MAX], configured[BLOCK_ROWS_MAX] = {0};
    result_table_cells(r->table, columns_find(r->table->columns, "design"), r->block, designs);
    read_configured(r, term, true, configured);
    for (size_t row = 0; row < count; row++)
        values[row] = designs[row] == BASELINE_DESIGN ? configured[row] : values[row];
}

/* A stored row with an area and no price has the former release's scale of area, so its baseline must have that too. */
static void match_former_areas(const struct block_reading *r, size_t count, double *values)
{
    double areas[BLOCK_ROWS_MAX], costs[BLOCK_ROWS_MAX];
    result_table_cells(r->table, columns_find(r->table->columns, "area_mm2"), r->block, areas);
    result_table_cells(r->table, columns_find(r->table->columns, "cost_usd"), r->block, costs);
    const struct config preset = config_preset(&r->sweep->gpu);
    const double former_mm2 = retired_former_area_mm2(&preset), mm2 = sim_area_mm2(&preset);
    for (size_t row = 0; row < count; row++)
        if (!isnan(areas[row]) && isnan(costs[row]))
            values[row] = values[row] / mm2 * former_mm2;
}

void term_read(const struct sweep *sweep, const struct result_table *table, const struct goal_term *term, size_t block,
               size_t count, double values[BLOCK_ROWS_MAX])
{
    const size_t width = table->width;
    const struct block_reading reading = {sweep, table, block, count / width};
    if (term->of_baseline && term->kind == TERM_RESULT)
        read_baseline_results(&reading, term->column, values);
    else if (term->of_baseline || term->column < 0)
        read_configured(&reading, term, term->of_baseline, values);
    else
        read_column(&reading, term, values);
    if (term->of_baseline && term->kind == TERM_AREA)
        match_former_areas(&reading, count, values);
    for (size_t row = 0; (term->workload != EVERY_WORKLOAD || term->kind == TERM_PARAM) && row < count; row += width) {
        const double value = term->kind == TERM_PARAM ? trial_cell(values + row, width) : values[row + term->workload];
        for (size_t w = 0; w < width; w++)
            values[row + w] = value;
    }
}
