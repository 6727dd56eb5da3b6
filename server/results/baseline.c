/* The figures of a sweep's unchanged GPU, from whichever jobs have run it. They are scored as a table of one trial, so
 * that its objectives are worked out as any design's are. */
#include "schema/gpu.h"
#include "server/results/analysis.h"
#include "server/results/privacy.h"
#include "server/store/lookup.h"
#include "server/store/uploads.h"
#include "server/store/workloads.h"
#include "server/sweeps/fields.h"
#include "server/sweeps/goals/scores.h"
#include "sim/mfmasim.h"

#include <math.h>

struct baseline {
    struct store *store;
    const struct study *study;
    enum mode mode;
    struct catalog *catalog;
    char **private; /* labels */
    double *cells;  /* a column after the other */
    cJSON *list;
};

static bool add_workload(const struct baseline *baseline, size_t index, struct error *err)
{
    const struct study *study = baseline->study;
    struct new_job job;
    g_autofree char *figures = NULL;
    const bool ok = study_job(study, baseline->catalog, NULL, index, baseline->mode, &job, err) &&
                    (!job.spec || store_find_figures(baseline->store, job.input_hash, &figures, err));
    const struct stored_row row = {
        .design = BASELINE_DESIGN, .label = job.label, .state = figures ? "done" : "queued", .figures = figures};
    const struct own_columns own = own_columns_of(&study->columns);
    fields_to_cells(&study->columns, &own, &row, baseline->cells + index, study->sweep->workload_count);
    cJSON *json = json_append_object(baseline->list);
    cJSON_AddStringToObject(json, "workload", job.label);
    cJSON_AddRawToObject(json, "job", job.spec ? job.spec : "null");
    const bool private = g_strv_contains((const char *const *)baseline->private, job.label);
    g_autofree char *shown = figures && private ? privacy_filter_figures(figures) : g_strdup(figures ?: "null");
    new_job_free(&job);
    return ok && cJSON_AddItemToObject(json, "figures", json_parse(shown, strlen(shown), err));
}

static void read_column(void *context, size_t column, G_GNUC_UNUSED size_t block, double *cells)
{
    const struct baseline *baseline = context;
    const size_t width = baseline->study->sweep->workload_count;
    memcpy(cells, baseline->cells + column * width, width * sizeof *cells);
}

static void add_figure(const struct baseline *baseline, const char *name, const double *values)
{
    for (const cJSON *item = baseline->list->child; item; item = item->next, values++)
        if (cJSON_IsObject(json_get(item, "figures")) && !isnan(*values))
            cJSON_AddNumberToObject(json_get(item, "figures"), name, *values);
}

static void add_worked_out(struct baseline *baseline)
{
    const struct study *study = baseline->study;
    const size_t width = study->sweep->workload_count;
    const struct result_table table = {&study->columns, width, width, read_column, baseline};
    double values[BLOCK_ROWS_MAX];
    for (size_t i = 0; i < study->sweep->criteria.lets.count; i++) {
        scores_let(study->goals, &table, i, 0, values);
        add_figure(baseline, study->sweep->criteria.lets.items[i].name, values);
    }
    for (size_t i = 0; i < study->sweep->criteria.objective_count; i++) {
        const struct column *column =
            &study->columns.items[columns_find_objective(&study->columns, study->sweep->criteria.objectives[i].name)];
        scores_objective(study->goals, &table, i, 0, values);
        if (column->kind == COLUMN_OBJECTIVE)
            add_figure(baseline, column->name, values);
    }
}

cJSON *baseline_of(struct store *store, int64_t user, const struct study *study, enum mode mode, struct error *err)
{
    g_autoptr(cJSON) json = cJSON_CreateObject();
    cJSON_AddItemToObject(json, "gpu", gpu_to_json(&study->sweep->gpu));
    cJSON_AddItemToObject(json, "config", config_to_json(&study->sweep->gpu));
    cJSON_AddNumberToObject(json, "area_mm2", sim_area_mm2(&study->sweep->gpu));
    g_auto(GStrv) private = store_private_labels(store, user, study->id, err);
    struct baseline baseline = {store,
                                study,
                                mode,
                                workloads_catalog(store),
                                private,
                                g_new(double, (study->columns.count * study->sweep->workload_count)),
                                cJSON_AddArrayToObject(json, "workloads")};
    bool ok = private != NULL;
    for (size_t i = 0; ok && i < study->sweep->workload_count; i++)
        ok = add_workload(&baseline, i, err);
    if (ok)
        add_worked_out(&baseline);
    catalog_free(baseline.catalog);
    g_free(baseline.cells);
    return ok ? g_steal_pointer(&json) : NULL;
}
