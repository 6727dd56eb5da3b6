/* Lists a sweep's columns, and flattens a result into them. */
#include "schema/service/sweep_columns.h"

#include "schema/describe.h"
#include "schema/result.h"

static const char *const main_metrics[] = {
    "time_us", "clock_mhz", "tflops", "mfma_utilization", "l2_hit_rate", "hbm_gb_per_s", "power_w", "area_mm2", NULL};

/* A row's own fields, before its axes and after them. */
static const char *const leading_fields[] = {"job", "design", "workload", NULL};
static const char *const trailing_fields[] = {"state", "bottleneck",    "error", "warnings",
                                              "mode",  "model_version", NULL};

/* The axis and the order of rows whose names have no dot. */
static const char *const other_names[] = {AXIS_GPU_NAME, SORT_BY_FINISH, NULL};

bool sweep_check_metric_names(const struct workload *workload, struct error *err)
{
    const struct field root = {.json = workload_json(workload)}, metrics = field_member(&root, "metrics");
    FIELD_FOR_EACH (metric, &metrics)
        if (g_strv_contains(leading_fields, metric.key) || g_strv_contains(trailing_fields, metric.key) ||
            g_strv_contains(other_names, metric.key))
            return field_error(&metric, err, "a sweep's rows already use this name");
    return true;
}

/* Workloads that have a metric of the same name share its column. */
static void add_column(cJSON *columns, const char *name, const char *kind, const char *unit, bool is_main)
{
    for (const cJSON *column = columns->child; column; column = column->next)
        if (g_str_equal(json_get(column, "name")->valuestring, name))
            return;
    cJSON *column = cJSON_CreateObject();
    cJSON_AddStringToObject(column, "name", name);
    cJSON_AddStringToObject(column, "kind", kind);
    cJSON_AddStringToObject(column, "unit", unit ? unit : "");
    cJSON_AddBoolToObject(column, "main", is_main);
    cJSON_AddItemToArray(columns, column);
}

static const char *param_unit(const cJSON *workloads, const char *name)
{
    const char *unit = NULL;
    for (const cJSON *workload = workloads->child; workload && !unit; workload = workload->next)
        unit = cJSON_GetStringValue(json_get(json_get(json_get(workload, "params"), name), "unit"));
    return unit;
}

static void add_axis(cJSON *columns, const cJSON *workloads, const struct axis *axis)
{
    struct error unexpected;
    g_autoptr(cJSON) key = axis->kind == AXIS_CONFIG ? describe_param(axis->key, &unexpected) : NULL;
    const char *unit =
        axis->kind == AXIS_PARAM ? param_unit(workloads, axis->key) : cJSON_GetStringValue(json_get(key, "unit"));
    add_column(columns, axis->name, "axis", unit, true);
}

static void add_figures(cJSON *columns, const cJSON *workloads)
{
    for (const cJSON *workload = workloads->child; workload; workload = workload->next)
        for (const cJSON *metric = json_get(workload, "metrics")->child; metric; metric = metric->next)
            add_column(columns, metric->string, "metric", NULL, true);
    for (const struct metric_def *def = metric_defs; def < metric_defs + METRIC_DEF_COUNT; def++)
        add_column(columns, def->name, "metric", def->unit, g_strv_contains(main_metrics, def->name));
    for (enum stall stall = 0; stall < STALL_COUNT; stall++) {
        g_autofree char *name = g_strconcat(STALL_PREFIX, stall_name(stall), NULL);
        add_column(columns, name, "stall", "share", false);
    }
}

cJSON *sweep_columns(const struct sweep *sweep, const struct workload *const *workloads)
{
    g_autoptr(cJSON) descriptions = cJSON_CreateArray();
    for (size_t i = 0; i < sweep->workload_count; i++)
        cJSON_AddItemToArray(descriptions, workload_describe(workloads[i]));
    cJSON *columns = cJSON_CreateArray();
    const bool labelled = sweep->workload_count > 1 || !sweep->axis_count;
    for (const char *const *name = leading_fields; *name; name++)
        add_column(columns, *name, "job", NULL, labelled && g_str_equal(*name, "workload"));
    for (size_t i = 0; i < sweep->axis_count; i++)
        add_axis(columns, descriptions, &sweep->axes[i]);
    for (const char *const *name = trailing_fields; *name; name++)
        add_column(columns, *name, "job", NULL, false);
    add_figures(columns, descriptions);
    return columns;
}

static void copy_member(cJSON *figures, const char *name, const cJSON *member)
{
    if (member && !json_get(figures, name))
        cJSON_AddItemToObject(figures, name, cJSON_Duplicate(member, true));
}

cJSON *sweep_figures(const cJSON *result)
{
    static const char *const copied[] = {"bottleneck", "warnings", "mode", "model_version"};
    cJSON *figures = cJSON_CreateObject();
    for (size_t i = 0; i < G_N_ELEMENTS(copied); i++)
        copy_member(figures, copied[i], json_get(result, copied[i]));
    for (const cJSON *metric = json_get(result, "metrics")->child; metric; metric = metric->next)
        copy_member(figures, metric->string, metric);
    for (const cJSON *stall = json_get(result, "stalls")->child; stall; stall = stall->next) {
        g_autofree char *name = g_strconcat(STALL_PREFIX, stall->string, NULL);
        copy_member(figures, name, stall);
    }
    return figures;
}
