/* They are run on a small result table: the baseline, the design, and copies of it in which each figure is off by its
 * error, up or down. An expression's error is how far it moves in those. The workloads' errors may go together or not,
 * so half of the copies take them to. */
#include "server/predict/expressions.h"

#include "base/random.h"
#include "server/sweeps/goals/scores.h"

#include <math.h>

enum { BASELINE_TRIAL, DESIGN_TRIAL, FIRST_COPY, TRIALS = 16 };

G_STATIC_ASSERT(TRIALS *SWEEP_WORKLOADS_MAX <= BLOCK_ROWS_MIN);

struct shaken_table {
    struct predicted_cells cells;
    size_t width;
    int design_column;
};

static void read_shaken(void *context, size_t column, G_GNUC_UNUSED size_t block, double *cells)
{
    const struct shaken_table *table = context;
    for (size_t w = 0, at = column * table->width; w < table->width; w++, at++) {
        cells[w] = (int)column == table->design_column ? BASELINE_DESIGN : table->cells.baseline[at];
        for (size_t trial = DESIGN_TRIAL; trial < TRIALS; trial++) {
            const double sign = mix_pair(mix_pair(column, trial), trial % 2 ? w : 0) & 1 ? 1 : -1;
            const double off = trial < FIRST_COPY ? 0 : sign * table->cells.errors[at];
            cells[trial * table->width + w] = table->cells.values[at] * (1 + off);
        }
    }
}

static void keep(const struct shaken_table *table, int column, const double *values)
{
    for (size_t w = 0, at = column * table->width; w < table->width; w++, at++) {
        const double value = values[DESIGN_TRIAL * table->width + w];
        double moved = 0;
        for (size_t trial = FIRST_COPY; trial < TRIALS; trial++)
            moved += fabs(values[trial * table->width + w] - value) / (TRIALS - FIRST_COPY);
        table->cells.values[at] = value;
        table->cells.errors[at] = isnan(moved) ? 1 : moved ? moved / fmax(fabs(value), moved) : 0;
    }
}

void expressions_predict(const struct study *study, struct predicted_cells cells, cJSON *unmet)
{
    const struct sweep_criteria *criteria = &study->sweep->criteria;
    const size_t width = study->sweep->workload_count;
    struct shaken_table shaken = {cells, width, columns_find(&study->columns, "design")};
    const struct result_table table = {&study->columns, width, TRIALS * width, read_shaken, &shaken};
    double values[BLOCK_ROWS_MAX];
    for (size_t i = 0; i < criteria->lets.count; i++) {
        scores_let(study->goals, &table, i, 0, values);
        keep(&shaken, columns_find(&study->columns, criteria->lets.items[i].name), values);
    }
    for (size_t i = 0; i < criteria->objective_count; i++) {
        const int column = columns_find_objective(&study->columns, criteria->objectives[i].name);
        if (study->columns.items[column].kind != COLUMN_OBJECTIVE)
            continue;
        scores_objective(study->goals, &table, i, 0, values);
        keep(&shaken, column, values);
    }
    for (size_t i = 0; i < criteria->constraint_count; i++) {
        bool fails = false;
        scores_run_goal(study->sweep, &table, &study->goals->constraints[i], 0, table.rows, values);
        for (size_t w = 0; w < width; w++)
            fails |= values[DESIGN_TRIAL * width + w] == 0;
        if (fails && study->goals->constraints[i].needs_results)
            cJSON_AddItemToArray(unmet, cJSON_CreateString(criteria->constraints[i]));
    }
}
