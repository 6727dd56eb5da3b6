/* Puts a question to each workload's model, and the replies together. */
#include "server/predict/predict.h"

#include "server/predict/answer.h"
#include "server/predict/expressions.h"
#include "server/predict/stops.h"
#include "server/store/uploads.h"
#include "server/store/workloads.h"

#include <math.h>

static bool check_sweep(const struct sweep *sweep, struct error *err)
{
    return !sweep->robustness.draws ||
           error_set(err, ERR_INVALID, "this sweep reruns another's designs over the guesses; ask that other one");
}

static void add_figures(const struct answering *answering, size_t cells, size_t workload, cJSON *json)
{
    const struct study *study = answering->question->study;
    const size_t width = study->sweep->workload_count;
    const bool declined = cJSON_IsString(json_get(json, "reason"));
    cJSON *metrics = cJSON_AddObjectToObject(json, "metrics"), *errors = cJSON_AddObjectToObject(json, "errors");
    for (size_t at = workload; !declined && at < cells; at += width) {
        const struct column *column = &study->columns.items[at / width];
        const bool is_figure =
            column->kind == COLUMN_METRIC || column->kind == COLUMN_LET || column->kind == COLUMN_OBJECTIVE;
        if (is_figure && isfinite(answering->values[at])) {
            cJSON_AddNumberToObject(metrics, column->name, answering->values[at]);
            cJSON_AddNumberToObject(errors, column->name, answering->errors[at]);
        }
    }
}

static cJSON *reply_to(struct answering *answering, struct error *err)
{
    const struct study *study = answering->question->study;
    const size_t width = study->sweep->workload_count, cells = study->columns.count * width;
    g_autofree double *values = answering->values = g_new(double, cells);
    g_autofree double *errors = answering->errors = g_new0(double, cells);
    for (size_t i = 0; i < cells; i++)
        values[i] = NAN;
    g_autoptr(cJSON) json = cJSON_CreateObject();
    cJSON *list = cJSON_AddArrayToObject(json, "workloads");
    for (size_t w = 0; w < width; w++)
        if (!answer_workload(answering, w, json_append_object(list), err))
            return NULL;
    cJSON_AddStringToObject(json, "mode", mode_name(study->sweep->options.mode));
    expressions_predict(study, (struct predicted_cells){answering->model->baseline, values, errors},
                        cJSON_AddArrayToObject(json, "unmet"));
    for (size_t w = 0; w < width; w++)
        add_figures(answering, cells, w, cJSON_GetArrayItem(list, (int)w));
    return g_steal_pointer(&json);
}

static cJSON *ask(const struct predicting *predicting, const struct question *question, struct error *err)
{
    const struct study *study = predicting->study;
    g_auto(GStrv) private = store_private_labels(predicting->store, predicting->user, study->id, err);
    struct sweep_model *model =
        private ? model_acquire(predicting->shelf, predicting->store, study, question->rulers, err) : NULL;
    if (!model)
        return NULL;
    struct answering answering = {
        .store = predicting->store, .question = question, .model = model, .private = (const char *const *)private};
    cJSON *json = reply_to(&answering, err);
    model_release(model);
    return json;
}

cJSON *predict_design(const struct predicting *predicting, const struct settings *set, struct error *err)
{
    struct ruler *rulers = rulers_new(predicting->study);
    struct question question = {
        .study = predicting->study, .rulers = rulers, .catalog = workloads_catalog(predicting->store)};
    const bool ok =
        check_sweep(predicting->study->sweep, err) && (question_read(&question, set, err) || error_prefix(err, "set"));
    cJSON *json = ok ? ask(predicting, &question, err) : NULL;
    catalog_free(question.catalog);
    rulers_free(rulers);
    return json;
}

cJSON *predict_axes(const struct predicting *predicting, struct error *err)
{
    struct study *study = predicting->study;
    if (!check_sweep(study->sweep, err))
        return NULL;
    struct ruler *rulers = rulers_new(study);
    const struct question question = {
        .study = study, .rulers = rulers, .catalog = workloads_catalog(predicting->store)};
    cJSON *json = cJSON_CreateObject();
    cJSON_AddItemToObject(json, "axes", stops_of_axes(&question));
    catalog_free(question.catalog);
    rulers_free(rulers);
    return json;
}
