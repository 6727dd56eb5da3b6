/* The routes of sweeps. */
#include "server/store/sweeps.h"
#include "server/http/reply.h"
#include "server/http/routes.h"
#include "server/submit.h"

#include <math.h>

static int64_t jobs_left(const struct stored_sweep *sweep)
{
    return sweep->counts.queued + sweep->counts.running;
}

static const char *state_of(const struct stored_sweep *sweep)
{
    if (!jobs_left(sweep))
        return "done";
    return sweep->counts.queued == sweep->total ? "queued" : "running";
}

/* From the pace so far. Jobs that the store answered took no time, and running ones are on average half done. */
static cJSON *seconds_left(const struct stored_sweep *sweep)
{
    const struct sweep_counts *counts = &sweep->counts;
    const int64_t simulated = counts->done + counts->failed - sweep->cached;
    if (!jobs_left(sweep) || !sweep->started_us || simulated <= 0)
        return cJSON_CreateNull();
    const double elapsed = (double)MAX(0, g_get_real_time() - sweep->started_us) / G_USEC_PER_SEC;
    const double under_way = (double)counts->running / 2;
    return cJSON_CreateNumber(ceil(elapsed * ((double)counts->queued + under_way) / ((double)simulated + under_way)));
}

static cJSON *summarize(const struct stored_sweep *sweep)
{
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "id", (double)sweep->id);
    cJSON_AddStringToObject(json, "name", sweep->name);
    cJSON_AddStringToObject(json, "state", state_of(sweep));
    cJSON_AddNumberToObject(json, "jobs", (double)sweep->total);
    cJSON *counts = cJSON_AddObjectToObject(json, "counts");
    cJSON_AddNumberToObject(counts, "queued", (double)sweep->counts.queued);
    cJSON_AddNumberToObject(counts, "running", (double)sweep->counts.running);
    cJSON_AddNumberToObject(counts, "done", (double)sweep->counts.done);
    cJSON_AddNumberToObject(counts, "failed", (double)sweep->counts.failed);
    cJSON_AddNumberToObject(counts, "cancelled", (double)sweep->counts.cancelled);
    cJSON_AddNumberToObject(json, "cached", (double)sweep->cached);
    cJSON_AddItemToObject(json, "seconds_left", seconds_left(sweep));
    add_time(json, "created", sweep->created_us);
    cJSON_AddStringToObject(json, "model_version", sweep->model_version);
    add_text_or_null(json, "error", sweep->error);
    return json;
}

static bool reply_sweep(struct request *request, unsigned status, int64_t id, struct error *err)
{
    struct wait wait;
    struct stored_sweep sweep = {0};
    bool ok = wait_begin(request, &wait, err);
    while (ok) {
        stored_sweep_free(&sweep);
        ok = store_read_sweep(request->server->store, id, &sweep, err);
        if (!ok || !jobs_left(&sweep) || !wait_for_change(&wait))
            break;
    }
    if (ok) {
        cJSON *json = summarize(&sweep);
        cJSON_AddRawToObject(json, "definition", sweep.definition);
        cJSON_AddRawToObject(json, "columns", sweep.columns);
        reply_json(request, status, json);
    }
    stored_sweep_free(&sweep);
    return ok;
}

bool sweep_submit(struct request *request, struct error *err)
{
    struct sweep *sweep = sweep_parse((const char *)request->body->data, request->body->len, err);
    if (!sweep)
        return false;
    int64_t id = 0;
    const bool ok = submit_sweep(request->server->store, sweep, &id, err);
    sweep_free(sweep);
    if (!ok || !reply_sweep(request, MHD_HTTP_CREATED, id, err))
        return blame_body(err);
    reply_location(request, "sweeps", id);
    return true;
}

bool sweep_show(struct request *request, struct error *err)
{
    int64_t id = 0;
    return request_number(request, "sweep", &id, err) && reply_sweep(request, MHD_HTTP_OK, id, err);
}

bool sweep_cancel(struct request *request, struct error *err)
{
    int64_t id = 0;
    return request_number(request, "sweep", &id, err) && store_cancel_sweep(request->server->store, id, NULL, err) &&
           reply_sweep(request, MHD_HTTP_OK, id, err);
}

bool sweep_list(struct request *request, struct error *err)
{
    struct store *store = request->server->store;
    struct page page;
    g_autoptr(GArray) ids =
        request_page(request, &page, err) ? store_list_sweeps(store, page.cursor, page.limit + 1, err) : NULL;
    if (!ids)
        return false;
    g_autoptr(cJSON) items = cJSON_CreateArray();
    bool ok = true;
    for (int64_t i = 0; ok && i < MIN(ids->len, page.limit); i++) {
        struct stored_sweep sweep;
        ok = store_read_sweep(store, g_array_index(ids, int64_t, i), &sweep, err);
        if (ok)
            cJSON_AddItemToArray(items, summarize(&sweep));
        stored_sweep_free(&sweep);
    }
    const int64_t next = ids->len > page.limit ? g_array_index(ids, int64_t, page.limit - 1) : 0;
    return ok && reply_page(request, g_steal_pointer(&items), next);
}
