/* The routes of what-ifs. */
#include "server/predict/predict.h"

#include "server/http/reply.h"
#include "server/http/routes.h"

/* Free the study even after a failure. */
static bool start_predicting(const struct request *request, struct study *study, struct predicting *predicting,
                             struct error *err)
{
    int64_t id = 0;
    *predicting = (struct predicting){request->server->models, request->server->store, request->caller.id, study};
    return request_number(request, "sweep", &id, err) && study_load_whole(predicting->store, id, study, err);
}

static bool read_request(const cJSON *json, struct settings *set, struct error *err)
{
    const struct field root = {.json = json}, explain = field_member(&root, "explain");
    return json && json_check_keys(json, (const char *const[]){"set", "explain", NULL}, err) &&
           field_read_settings(&root, "set", set, err) &&
           (!explain.json || cJSON_IsBool(explain.json) || field_error(&explain, err, "must be true or false"));
}

static bool check_has_figures(const cJSON *prediction, struct error *err)
{
    const cJSON *first = json_get(prediction, "workloads")->child;
    for (const cJSON *workload = first; workload; workload = workload->next)
        if (!cJSON_IsString(json_get(workload, "reason")))
            return true;
    return error_set(err, ERR_INVALID, "%s", json_get(first, "reason")->valuestring);
}

bool sweep_predict(struct request *request, struct error *err)
{
    g_autoptr(cJSON) body = request_json_or_empty(request, err), json = NULL;
    struct study study = {0};
    struct settings set = {0};
    struct predicting predicting;
    if (read_request(body, &set, err) && start_predicting(request, &study, &predicting, err))
        json = predict_design(&predicting, &set, err);
    settings_free(&set);
    study_free(&study);
    return json && (cJSON_IsTrue(json_get(body, "explain")) || check_has_figures(json, err)) &&
           reply_json(request, MHD_HTTP_OK, g_steal_pointer(&json));
}

bool sweep_axes(struct request *request, struct error *err)
{
    struct study study = {0};
    struct predicting predicting;
    cJSON *json = start_predicting(request, &study, &predicting, err) ? predict_axes(&predicting, err) : NULL;
    study_free(&study);
    return json && reply_json(request, MHD_HTTP_OK, json);
}
