/* Loads a stored sweep, and makes its jobs. */
#include "server/sweeps/study.h"

#include "server/store/expansion.h"
#include "server/store/job_submit.h"

bool study_load(struct store *store, int64_t id, struct study *study, struct error *err)
{
    *study = (struct study){.id = id};
    struct sweep_text text;
    cJSON *columns =
        store_read_sweep_text(store, id, &text, err) ? json_parse(text.columns, strlen(text.columns), err) : NULL;
    if (columns) {
        columns_init(&study->columns, columns);
        study->sweep = sweep_parse(text.definition, strlen(text.definition), &study->unreadable);
    }
    study->goals = study->sweep ? goals_new(study->sweep, &study->columns, &study->unreadable) : NULL;
    if (!study->goals)
        g_clear_pointer(&study->sweep, sweep_free);
    sweep_text_free(&text);
    return columns != NULL;
}

bool study_load_whole(struct store *store, int64_t id, struct study *study, struct error *err)
{
    return study_load(store, id, study, err) &&
           (study->sweep ||
            error_set(err, ERR_INVALID, "this model cannot read the sweep's file: %s", study->unreadable.message));
}

void study_free(struct study *study)
{
    g_clear_pointer(&study->goals, goals_free);
    g_clear_pointer(&study->sweep, sweep_free);
    columns_free(&study->columns);
    g_clear_pointer(&study->warnings, cJSON_Delete);
}

struct column *study_axis_column(const struct study *study, const struct axis *axis)
{
    return &study->columns.items[columns_find(&study->columns, axis->name)];
}

/* An axis has the index of its value, which the columns list, and a solved key its value. */
static char *print_axes(const struct sweep *sweep, const struct design *design, const struct workload *workload)
{
    g_autoptr(cJSON) axes = cJSON_CreateObject();
    if (sweep->robustness.draws)
        cJSON_AddNumberToObject(axes, DRAW_COLUMN, design ? (double)design->draw : 0);
    for (size_t i = 0; design && !design->is_baseline && i < sweep->axis_count; i++)
        if (axis_applies(&sweep->axes[i], workload))
            cJSON_AddNumberToObject(axes, sweep->axes[i].name, design->at[i]);
    for (size_t i = 0; design && i < design->solved_count; i++)
        cJSON_AddNumberToObject(axes, sweep->criteria.solved[i].key, design->solved[i]);
    return json_print(axes, false);
}

static const struct workload *start_job(const struct study *study, struct catalog *catalog, const struct design *design,
                                        size_t index, struct new_job *job, struct error *err)
{
    const struct sweep_workload *entry = &study->sweep->workloads[index];
    const struct workload *workload = catalog_workload(catalog, entry->workload, err);
    *job = (struct new_job){.label = g_strdup(entry->label)};
    if (workload)
        job->axes = print_axes(study->sweep, design, workload);
    return workload;
}

bool study_dropped_job(const struct study *study, struct catalog *catalog, const struct design *design, size_t index,
                       const char *obstacle, struct new_job *job, struct error *err)
{
    const bool ok = start_job(study, catalog, design, index, job, err);
    job->error = g_strdup_printf("with this draw of the guesses, the design fails \"%s\"", obstacle);
    return ok;
}

bool study_job(const struct study *study, struct catalog *catalog, const struct design *design, size_t index,
               enum mode mode, struct new_job *job, struct error *err)
{
    const struct workload *workload = start_job(study, catalog, design, index, job, err);
    if (!workload)
        return false;
    struct job_spec spec;
    struct candidates candidates;
    const bool runs = sweep_job(study->sweep, design, index, workload, &spec, err) &&
                      catalog_resolve(catalog, &spec, &candidates, err);
    spec.options.mode = mode;
    if (runs) {
        describe_run(&spec, &candidates, job);
        candidates_free(&candidates);
    } else {
        job->error = g_strdup(err->message);
    }
    job_spec_free(&spec);
    return runs || err->code != ERR_SYSTEM;
}
