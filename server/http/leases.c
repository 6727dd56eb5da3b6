/* The routes that workers use. */
#include "server/store/leases.h"
#include "server/http/access.h"
#include "server/http/metrics.h"
#include "server/http/reply.h"
#include "sim/mfmasim.h"

/* While it waits it only reads, so that idle workers do not wake each other with commits. */
static bool await_work(struct wait *wait, struct error *err)
{
    const struct server *server = wait->request->server;
    bool queued = false;
    while (!queued && !server->draining && wait_for_change(wait) && store_has_queued(server->store, &queued, err))
        continue;
    return queued && !server->draining && !access_has_lapsed(wait->request);
}

static GPtrArray *claim_when_queued(struct request *request, const struct claim *claim, struct error *err)
{
    const struct server *server = request->server;
    struct wait wait;
    if (!wait_begin(request, &wait, err))
        return NULL;
    GPtrArray *leases = store_claim(server->store, claim, server->options.lease_us, err);
    while (leases && !leases->len && await_work(&wait, err)) {
        g_ptr_array_unref(leases);
        leases = store_claim(server->store, claim, server->options.lease_us, err);
    }
    return leases;
}

static bool check_model(const struct claim *claim, struct error *err)
{
    return g_str_equal(claim->model_version, sim_model_version()) ||
           error_set(err, ERR_FAILED, "model_version: the worker has %s and the server %s; run the same build on both",
                     claim->model_version, sim_model_version());
}

bool lease_claim(struct request *request, struct error *err)
{
    if (request->server->draining) {
        reply_problem(request, MHD_HTTP_SERVICE_UNAVAILABLE, "the server is stopping");
        return true;
    }
    g_autoptr(cJSON) body = request_json(request, err);
    if (!body)
        return false;
    struct claim claim;
    g_autoptr(GPtrArray) leases =
        claim_read(body, &claim, err) && check_model(&claim, err) ? claim_when_queued(request, &claim, err) : NULL;
    claim_free(&claim);
    if (!leases)
        return false;
    cJSON *json = cJSON_CreateObject();
    cJSON *items = cJSON_AddArrayToObject(json, "items");
    for (unsigned i = 0; i < leases->len; i++)
        cJSON_AddItemToArray(items, lease_to_json(leases->pdata[i]));
    cJSON_AddNumberToObject(json, "lease_seconds", (double)request->server->options.lease_us / G_USEC_PER_SEC);
    return reply_json(request, MHD_HTTP_OK, json);
}

bool lease_renew(struct request *request, struct error *err)
{
    const struct server *server = request->server;
    g_autoptr(cJSON) body = request_json(request, err);
    if (!body)
        return false;
    struct renewal renewal;
    g_autoptr(GPtrArray) lost =
        renewal_read(body, &renewal, err) ? store_renew(server->store, &renewal, server->options.lease_us, err) : NULL;
    if (lost) {
        cJSON *json = cJSON_CreateObject();
        cJSON *tokens = cJSON_AddArrayToObject(json, "lost");
        for (unsigned i = 0; i < lost->len; i++)
            cJSON_AddItemToArray(tokens, cJSON_CreateString(lost->pdata[i]));
        reply_json(request, MHD_HTTP_OK, json);
    }
    renewal_free(&renewal);
    return lost != NULL;
}

bool lease_report(struct request *request, struct error *err)
{
    g_autoptr(cJSON) body = request_json(request, err);
    g_autoptr(GPtrArray) reports = body ? reports_read(body, err) : NULL;
    if (!reports || !store_report(request->server->store, reports, err))
        return false;
    for (unsigned i = 0; i < reports->len; i++)
        count_report(request->server->counters, ((const struct report *)reports->pdata[i])->outcome);
    return reply_nothing(request);
}

bool lease_release(struct request *request, struct error *err)
{
    g_autoptr(cJSON) body = request_json(request, err);
    const char *worker = NULL;
    return body && release_read(body, &worker, err) &&
           store_release_worker(request->server->store, worker, false, err) && reply_nothing(request);
}
