/* The columns of a sweep's results. The CSV header, the terminal's table and the dashboard all follow this one list. */
#pragma once

#include "schema/sweep/row.h"
#include "schema/sweep/sweep.h"

enum column_kind {
    COLUMN_JOB,
    COLUMN_AXIS,
    COLUMN_SOLVED,
    COLUMN_METRIC,
    COLUMN_STALL,
    COLUMN_LET,
    COLUMN_OBJECTIVE,
    COLUMN_MARK
};

/* The values of the column "state". */
enum row_state { ROW_DONE, ROW_FAILED };

/* Refuses workloads that between them define more than SWEEP_METRICS_MAX different metrics. */
bool sweep_check_metric_count(const struct workload *const *workloads, size_t count, struct error *err);

/* An array of {"name", "kind", "unit", "main"}, with "values" where they are known beforehand and "direction" for an
 * objective. A short table shows the main columns. `workloads` are the sweep's. */
cJSON *sweep_columns(const struct sweep *sweep, const struct workload *const *workloads, const char *model_version);

/* One of the values that a column lists. */
struct level {
    const cJSON *json;
    char *text;   /* the JSON, printed */
    double value; /* in a formula */
};

struct column {
    const char *name, *unit;
    enum column_kind kind;
    struct level *levels;
    size_t level_count;
    enum mark mark; /* COLUMN_MARK */
};

/* The first in its JSON list of values, or NULL if it has none. */
const cJSON *column_first_value(const struct column *column);

/* An axis's value, as a user would type it. Free with g_free. */
char *column_spell(const struct column *column, struct value value);

/* What sweep_columns gave, and then FINISHED_COLUMN. */
struct columns {
    cJSON *json;
    struct column *items;
    size_t count;
    const char **names; /* NULL-ended */
};

/* Takes the JSON. */
void columns_init(struct columns *columns, cJSON *json);
void columns_free(struct columns *columns);

/* The index, or -1. */
int columns_find(const struct columns *columns, const char *name);

/* The index of the column that holds an objective, or -1. */
int columns_find_objective(const struct columns *columns, const char *objective);
