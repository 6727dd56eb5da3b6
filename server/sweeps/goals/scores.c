/* Works out goals over the rows of a block, then folds each trial's rows into one. */
#include "server/sweeps/goals/scores.h"

#include "base/series.h"
#include "server/sweeps/goals/terms.h"

#include <math.h>

void scores_run_goal(const struct sweep *sweep, const struct result_table *table, const struct goal *goal, size_t block,
                     size_t count, double *out)
{
    const size_t names = goal->formula.names->len;
    g_autofree double *values = g_new(double, (names * BLOCK_ROWS_MAX));
    const double *inputs[FORMULA_NAMES_MAX];
    for (size_t i = 0; i < names; i++) {
        term_read(sweep, table, &goal->terms[i], block, count, values + i * BLOCK_ROWS_MAX);
        inputs[i] = values + i * BLOCK_ROWS_MAX;
    }
    formula_run(&goal->formula, inputs, count, out);
}

void scores_let(const struct goals *goals, const struct result_table *table, size_t let, size_t block,
                double values[BLOCK_ROWS_MAX])
{
    const size_t count = result_table_cells(table, columns_find(table->columns, "state"), block, values);
    scores_run_goal(goals->sweep, table, &goals->lets[let], block, count, values);
    for (size_t row = 0; row < count; row++)
        values[row] = isfinite(values[row]) ? values[row] : NAN;
}

/* Of values that are all equal it is that value, exactly, whatever its sign. */
static double geometric_mean(const struct sweep *sweep, const double *values)
{
    double least = INFINITY, most = -INFINITY, logs = 0, weights = 0;
    for (size_t w = 0; w < sweep->workload_count; w++)
        if (sweep->workloads[w].weight > 0 && !isnan(values[w])) {
            least = MIN(least, values[w]);
            most = MAX(most, values[w]);
        }
    if (least == most || least == 0)
        return isfinite(least) ? least : NAN;
    if (least < 0 || !isfinite(most))
        return NAN;
    for (size_t w = 0; w < sweep->workload_count; w++)
        if (sweep->workloads[w].weight > 0 && !isnan(values[w])) {
            logs += sweep->workloads[w].weight * series_log(values[w] / most);
            weights += sweep->workloads[w].weight;
        }
    return most * series_exp(logs / weights);
}

static bool holds_for_all(const double *values, size_t width)
{
    bool any = false;
    for (size_t w = 0; w < width; w++) {
        if (values[w] == 0)
            return false;
        any |= !isnan(values[w]);
    }
    return any;
}

/* As far as its jobs' states tell. */
static enum trial_state state_of(const double *states, size_t width)
{
    enum trial_state state = TRIAL_FEASIBLE;
    for (size_t w = 0; w < width; w++)
        if (states[w] != ROW_DONE)
            state = MIN(state, states[w] == ROW_FAILED ? TRIAL_FAILED : TRIAL_PENDING);
    return state;
}

void scores_objective(const struct goals *goals, const struct result_table *table, size_t objective, size_t block,
                      double values[BLOCK_ROWS_MAX])
{
    double states[BLOCK_ROWS_MAX];
    const size_t count = result_table_cells(table, columns_find(table->columns, "state"), block, states);
    scores_run_goal(goals->sweep, table, &goals->objectives[objective], block, count, values);
    for (size_t row = 0; row < count; row += table->width) {
        const bool done = state_of(states + row, table->width) == TRIAL_FEASIBLE;
        const double mean = done ? geometric_mean(goals->sweep, values + row) : NAN;
        for (size_t w = 0; w < table->width; w++)
            values[row + w] = mean;
    }
}

static void score_block(const struct goals *goals, const struct result_table *table, size_t block, uint8_t *states,
                        double *costs, bool *met)
{
    const struct sweep_criteria *criteria = &goals->sweep->criteria;
    double values[BLOCK_ROWS_MAX];
    const size_t width = table->width,
                 count = result_table_cells(table, columns_find(table->columns, "state"), block, values);
    for (size_t t = 0; t < count / width; t++)
        states[t] = state_of(values + t * width, width);
    for (size_t i = 0; i < criteria->objective_count; i++) {
        scores_run_goal(goals->sweep, table, &goals->objectives[i], block, count, values);
        for (size_t t = 0; t < count / width; t++) {
            const double mean = geometric_mean(goals->sweep, values + t * width);
            costs[t * criteria->objective_count + i] = criteria->objectives[i].maximize ? -mean : mean;
            states[t] = MIN(states[t], isnan(mean) ? TRIAL_FAILED : TRIAL_FEASIBLE);
        }
    }
    for (size_t i = 0; i < criteria->constraint_count; i++) {
        if (!goals->constraints[i].needs_results)
            continue;
        double designs[BLOCK_ROWS_MAX];
        result_table_cells(table, columns_find(table->columns, "design"), block, designs);
        scores_run_goal(goals->sweep, table, &goals->constraints[i], block, count, values);
        for (size_t t = 0; t < count / width; t++) {
            const bool holds = holds_for_all(values + t * width, width);
            states[t] = MIN(states[t], holds ? TRIAL_FEASIBLE : TRIAL_INFEASIBLE);
            met[i] |= holds && designs[t * width] != BASELINE_DESIGN;
        }
    }
}

static bool judges_by_baseline(const struct goals *goals)
{
    bool any = false;
    for (size_t i = 0; i < goals->sweep->criteria.objective_count; i++)
        any |= goals->objectives[i].needs_baseline;
    for (size_t i = 0; i < goals->sweep->criteria.constraint_count; i++)
        any |= goals->constraints[i].needs_baseline;
    return any;
}

/* Whether the baseline's rerun, at that row of that block, lacks a result that its first trial has. */
static bool lags_first_baseline(const struct result_table *table, size_t block, size_t row)
{
    double first[BLOCK_ROWS_MAX], rerun[BLOCK_ROWS_MAX];
    result_table_cells(table, columns_find(table->columns, "state"), 0, first);
    result_table_cells(table, columns_find(table->columns, "state"), block, rerun);
    bool lags = false;
    for (size_t w = 0; w < table->width; w++)
        lags |= first[w] == ROW_DONE && rerun[row + w] != ROW_DONE;
    return lags;
}

/* Designs are numbered in the order of their first trials, after the baseline's. A trial that is judged by a baseline
 * waits for it, so a design's first results stand until both reruns are in. */
static void set_aside(const struct goals *goals, const struct result_table *table, struct scores *scores)
{
    double designs[BLOCK_ROWS_MAX];
    const size_t blocks =
        goals->sweep->criteria.refine ? result_table_blocks(table) : MIN(1, result_table_blocks(table));
    for (size_t block = 0, trial = 0, offset = 0; block < blocks; block++) {
        const size_t count = result_table_cells(table, columns_find(table->columns, "design"), block, designs);
        for (size_t row = 0; row < count; row += table->width, trial++) {
            if (designs[row] == BASELINE_DESIGN) {
                if (trial ? judges_by_baseline(goals) && lags_first_baseline(table, block, row)
                          : goals->needs_baseline && scores->states[trial] == TRIAL_PENDING)
                    memset(scores->states + trial, TRIAL_PENDING, scores->count - trial);
                scores->states[trial] = TRIAL_ASIDE;
                offset = 1;
                continue;
            }
            const size_t first = (size_t)fmax(designs[row] + (double)offset, 0);
            if (first < trial && scores->states[trial] >= TRIAL_INFEASIBLE)
                scores->states[first] = TRIAL_ASIDE;
        }
    }
}

void scores_read_each(const struct goals *goals, const struct result_table *table, struct scores *scores)
{
    const size_t count = table->rows / table->width, objectives = goals->sweep->criteria.objective_count;
    *scores =
        (struct scores){count, objectives, g_new0(uint8_t, count + 1), g_new(double, (count + 1) * objectives), {0}};
    for (size_t block = 0; block < result_table_blocks(table); block++) {
        const size_t first = block * result_table_block_trials(table->width);
        score_block(goals, table, block, scores->states + first, scores->costs + first * objectives, scores->met);
    }
}

void scores_read(const struct goals *goals, const struct result_table *table, struct scores *scores)
{
    const struct robustness *robustness = &goals->sweep->robustness;
    scores_read_each(goals, table, scores);
    if (!robustness->draws)
        set_aside(goals, table, scores);
    for (size_t trial = 0; robustness->draws && trial < scores->count; trial++)
        if (!trial || trial >= robustness_trials_per_draw(robustness))
            scores->states[trial] = TRIAL_ASIDE;
}

void scores_free(struct scores *scores)
{
    g_free(scores->states);
    g_free(scores->costs);
}

struct point_list scores_feasible(const struct scores *scores, size_t first, size_t end)
{
    GArray *members = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t trial = first; trial < end; trial++)
        if (scores->states[trial] == TRIAL_FEASIBLE)
            g_array_append_val(members, trial);
    return (struct point_list){scores->costs, members};
}

struct point_list scores_front(const struct scores *scores, size_t count)
{
    const struct point_list front = scores_feasible(scores, 0, count);
    pareto_filter(front, front, scores->objectives);
    return front;
}
