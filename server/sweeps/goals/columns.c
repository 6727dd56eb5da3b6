/* Lists a sweep's columns, and reads a stored list. */
#include "server/sweeps/goals/columns.h"

#include "base/suggest.h"
#include "schema/candidates.h"
#include "schema/describe.h"
#include "schema/result/result.h"
#include "server/sweeps/goals/formula.h"

static const char *const kind_names[] = {[COLUMN_JOB] = "job",
                                         [COLUMN_AXIS] = "axis",
                                         [COLUMN_SOLVED] = "solved",
                                         [COLUMN_METRIC] = "metric",
                                         [COLUMN_STALL] = "stall",
                                         [COLUMN_LET] = "let",
                                         [COLUMN_OBJECTIVE] = "objective",
                                         [COLUMN_MARK] = "mark",
                                         NULL};

bool sweep_check_metric_count(const struct workload *const *workloads, size_t count, struct error *err)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < count; i++) {
        const struct field root = {.json = workload_json(workloads[i])}, metrics = field_member(&root, "metrics");
        FIELD_FOR_EACH (metric, &metrics)
            g_hash_table_add(names, (char *)metric.key);
    }
    return g_hash_table_size(names) <= SWEEP_METRICS_MAX ||
           error_set(err, ERR_TOO_LARGE, "workloads: they define %u different metrics, and a sweep may have at most %d",
                     g_hash_table_size(names), SWEEP_METRICS_MAX);
}

static cJSON *find_column(const cJSON *columns, const char *name)
{
    cJSON *column = columns->child;
    while (column && !g_str_equal(json_get(column, "name")->valuestring, name))
        column = column->next;
    return column;
}

/* Workloads that have a metric of the same name share its column. */
static cJSON *add_column(cJSON *columns, const char *name, enum column_kind kind, const char *unit, bool is_main)
{
    cJSON *column = find_column(columns, name);
    if (column)
        return column;
    column = json_append_object(columns);
    cJSON_AddStringToObject(column, "name", name);
    cJSON_AddStringToObject(column, "kind", kind_names[kind]);
    cJSON_AddStringToObject(column, "unit", unit ? unit : "");
    cJSON_AddBoolToObject(column, "main", is_main);
    return column;
}

static void list_value(cJSON *columns, const char *name, const char *text)
{
    cJSON *column = find_column(columns, name), *values = json_get(column, "values");
    cJSON_AddItemToArray(values ? values : cJSON_AddArrayToObject(column, "values"), cJSON_CreateString(text));
}

static void list_values(cJSON *columns, const struct sweep *sweep, const char *model_version)
{
    for (size_t i = 0; i < sweep->workload_count; i++)
        list_value(columns, "workload", sweep->workloads[i].label);
    for (enum row_state state = ROW_DONE; state <= ROW_FAILED; state++)
        list_value(columns, "state", state == ROW_DONE ? "done" : "failed");
    for (enum bottleneck bottleneck = 0; bottleneck < BOTTLENECK_COUNT; bottleneck++)
        list_value(columns, "bottleneck", bottleneck_name(bottleneck));
    list_value(columns, "mode", mode_name(MODE_EXACT));
    list_value(columns, "mode", mode_name(MODE_FAST));
    list_value(columns, "model_version", model_version);
}

static const char *param_unit(const cJSON *workloads, const char *name)
{
    const char *unit = NULL;
    for (const cJSON *workload = workloads->child; workload && !unit; workload = workload->next)
        unit = cJSON_GetStringValue(json_get(json_get(json_get(workload, "params"), name), "unit"));
    return unit;
}

static cJSON *add_key(cJSON *columns, const char *key, enum column_kind kind)
{
    struct error no_key;
    g_autoptr(cJSON) description = describe_param(key, &no_key);
    return add_column(columns, key, kind, cJSON_GetStringValue(json_get(description, "unit")), true);
}

static void add_axis(cJSON *columns, const cJSON *workloads, const struct axis *axis)
{
    cJSON *column = axis->kind == AXIS_PARAM
                        ? add_column(columns, axis->name, COLUMN_AXIS, param_unit(workloads, axis->key), true)
                        : add_key(columns, axis->name, COLUMN_AXIS);
    cJSON_AddItemToObject(column, "values", axis_to_json(axis));
}

/* The choice that won, if the value is "best". A column of numbers needs no list of them. */
static void add_winner(cJSON *columns, const cJSON *workload, const char *key, struct value value)
{
    const cJSON *param = json_get(json_get(workload, "params"), key), *choices = json_get(param, "choices");
    if (!choices || !value_is_best(value))
        return;
    g_autofree char *name = g_strconcat(BEST_PREFIX, key, NULL);
    const cJSON *column = add_column(columns, name, COLUMN_JOB, cJSON_GetStringValue(json_get(param, "unit")), true);
    for (const cJSON *choice = choices->child; choice; choice = choice->next) {
        const struct field listed = {.json = json_get(column, "values")};
        double number;
        struct error is_text;
        bool is_new =
            choice->valuestring && !value_number((struct value){.text = choice->valuestring}, &number, &is_text);
        FIELD_FOR_EACH (other, &listed)
            is_new = is_new && !g_str_equal(field_text(&other), choice->valuestring);
        if (is_new)
            list_value(columns, name, choice->valuestring);
    }
}

static void add_winners(cJSON *columns, const struct sweep *sweep, const cJSON *workloads)
{
    const struct sweep_workload *entry = sweep->workloads;
    for (const cJSON *workload = workloads->child; workload; workload = workload->next, entry++) {
        for (size_t i = 0; i < entry->params.count; i++)
            add_winner(columns, workload, entry->params.items[i].key, entry->params.items[i].value);
        for (const struct axis *axis = sweep->axes; axis < sweep->axes + sweep->axis_count; axis++)
            for (size_t i = 0; axis->kind == AXIS_PARAM && i < axis->count; i++)
                add_winner(columns, workload, axis->key, axis->values[i]);
    }
}

/* With one workload, a metric is its own objective. */
static void add_objective(cJSON *columns, const struct sweep *sweep, const struct objective *objective)
{
    cJSON *column = find_column(columns, objective->name);
    if (!column || sweep->workload_count > 1) {
        g_autofree char *name = g_strconcat(OBJECTIVE_PREFIX, objective->name, NULL);
        column = add_column(columns, name, COLUMN_OBJECTIVE, cJSON_GetStringValue(json_get(column, "unit")), false);
    }
    cJSON_AddStringToObject(column, "direction", sweep_directions[objective->maximize]);
}

static void add_figures(cJSON *columns, const cJSON *workloads)
{
    for (const cJSON *workload = workloads->child; workload; workload = workload->next)
        for (const cJSON *metric = json_get(workload, "metrics")->child; metric; metric = metric->next)
            add_column(columns, metric->string, COLUMN_METRIC, NULL, true);
    for (const struct metric_def *def = metric_defs; def < metric_defs + METRIC_DEF_COUNT; def++)
        add_column(columns, def->name, COLUMN_METRIC, def->unit, def->is_main);
    for (enum stall stall = 0; stall < STALL_COUNT; stall++) {
        g_autofree char *name = g_strconcat(STALL_PREFIX, stall_name(stall), NULL);
        add_column(columns, name, COLUMN_STALL, "share", false);
    }
}

cJSON *sweep_columns(const struct sweep *sweep, const struct workload *const *workloads, const char *model_version)
{
    g_autoptr(cJSON) descriptions = cJSON_CreateArray();
    for (size_t i = 0; i < sweep->workload_count; i++)
        cJSON_AddItemToArray(descriptions, workload_describe(workloads[i]));
    cJSON *columns = cJSON_CreateArray();
    const bool labelled = sweep->workload_count > 1 || !sweep->axis_count;
    for (const char *const *name = row_leading_fields; *name; name++)
        add_column(columns, *name, COLUMN_JOB, NULL, labelled && g_str_equal(*name, "workload"));
    if (sweep->robustness.draws)
        add_column(columns, DRAW_COLUMN, COLUMN_JOB, NULL, true);
    for (size_t i = 0; i < sweep->axis_count; i++)
        add_axis(columns, descriptions, &sweep->axes[i]);
    for (size_t i = 0; i < sweep->criteria.solved_count; i++)
        add_key(columns, sweep->criteria.solved[i].key, COLUMN_SOLVED);
    add_winners(columns, sweep, descriptions);
    for (const char *const *name = row_trailing_fields; *name; name++)
        add_column(columns, *name, COLUMN_JOB, NULL, false);
    list_values(columns, sweep, model_version);
    add_figures(columns, descriptions);
    for (size_t i = 0; i < sweep->criteria.lets.count; i++)
        add_column(columns, sweep->criteria.lets.items[i].name, COLUMN_LET, NULL, true);
    for (size_t i = 0; i < sweep->criteria.objective_count; i++)
        add_objective(columns, sweep, &sweep->criteria.objectives[i]);
    for (const char *const *name = row_mark_names; *name; name++)
        add_column(columns, *name, COLUMN_MARK, NULL, false);
    return columns;
}

static struct column read_column(const cJSON *json)
{
    const cJSON *values = json_get(json, "values");
    struct column column = {.name = cJSON_GetStringValue(json_get(json, "name")),
                            .unit = cJSON_GetStringValue(json_get(json, "unit")),
                            .levels = g_new(struct level, cJSON_GetArraySize(values))};
    int kind = COLUMN_JOB, mark = 0;
    struct error unexpected;
    choice_find("kind", cJSON_GetStringValue(json_get(json, "kind")), kind_names, &kind, &unexpected);
    if (kind == COLUMN_MARK)
        choice_find("mark", column.name, row_mark_names, &mark, &unexpected);
    column.kind = kind;
    column.mark = mark;
    for (const cJSON *value = values ? values->child : NULL; value; value = value->next)
        column.levels[column.level_count++] =
            (struct level){value, json_print(value, false),
                           value->valuestring ? formula_text_code(value->valuestring) : value->valuedouble};
    return column;
}

const cJSON *column_first_value(const struct column *column)
{
    return column->level_count ? column->levels[0].json : NULL;
}

void columns_init(struct columns *columns, cJSON *json)
{
    const size_t count = cJSON_GetArraySize(json) + 1;
    *columns = (struct columns){json, g_new0(struct column, count), 0, g_new0(const char *, count + 1)};
    for (const cJSON *column = json->child; column; column = column->next)
        columns->items[columns->count++] = read_column(column);
    columns->items[columns->count++] = (struct column){.name = FINISHED_COLUMN, .unit = ""};
    for (size_t i = 0; i < count; i++)
        columns->names[i] = columns->items[i].name;
}

void columns_free(struct columns *columns)
{
    for (size_t i = 0; i < columns->count; i++) {
        for (size_t level = 0; level < columns->items[i].level_count; level++)
            g_free(columns->items[i].levels[level].text);
        g_free(columns->items[i].levels);
    }
    g_free(columns->items);
    g_free((void *)columns->names);
    cJSON_Delete(columns->json);
}

int columns_find(const struct columns *columns, const char *name)
{
    for (size_t i = 0; i < columns->count; i++)
        if (g_str_equal(columns->names[i], name))
            return (int)i;
    return -1;
}

int columns_find_objective(const struct columns *columns, const char *objective)
{
    g_autofree char *name = g_strconcat(OBJECTIVE_PREFIX, objective, NULL);
    const int own = columns_find(columns, name);
    return own >= 0 ? own : columns_find(columns, objective);
}

char *column_spell(const struct column *column, struct value value)
{
    char text[MAX((int)SIZE_TEXT_MAX, (int)JSON_NUMBER_MAX)];
    return g_strdup(value.text
                        ?: (g_str_equal(column->unit, "bytes") ? size_format : json_format_number)(value.number, text));
}
