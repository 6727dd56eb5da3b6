/* The routes that delete, reclaim and back up. */
#include "server/http/reply.h"
#include "server/http/routes.h"
#include "server/store/backup.h"
#include "server/store/control.h"
#include "server/store/gc.h"

/* If the server stops first, the janitor of the next one finishes. */
static bool delete_and_purge(const struct server *server, int64_t id, struct error *err)
{
    bool ok = store_delete_sweep(server->store, id, err);
    for (bool more = true; ok && more && !server->draining;)
        ok = store_purge(server->store, &more, err);
    return ok;
}

bool sweep_delete(struct request *request, struct error *err)
{
    int64_t id = 0;
    return request_number(request, "sweep", &id, err) && delete_and_purge(request->server, id, err) &&
           reply_nothing(request);
}

bool job_delete(struct request *request, struct error *err)
{
    int64_t id = 0;
    return request_number(request, "job", &id, err) && store_delete_job(request->server->store, id, err) &&
           reply_nothing(request);
}

bool gc_run(struct request *request, struct error *err)
{
    struct store *store = request->server->store;
    struct gc_request wanted;
    struct gc_outcome outcome;
    g_autoptr(cJSON) body = request_json_or_empty(request, err);
    if (!body || !gc_request_read(body, &wanted, err))
        return false;
    if (!store_gc(store, request->caller.role == ROLE_ADMIN ? 0 : request->caller.id, &wanted, &outcome, err))
        return false;
    cJSON *json = cJSON_CreateObject();
    add_integer(json, "jobs", outcome.jobs);
    add_integer(json, "uploads", outcome.uploads);
    add_integer(json, "freed_bytes", outcome.freed_bytes);
    add_integer(json, "database_bytes", outcome.database_bytes);
    return reply_json(request, MHD_HTTP_OK, json);
}

bool backup_download(struct request *request, struct error *err)
{
    int64_t size = 0;
    const int fd = backup_open(store_file(request->server->store), &size, err);
    return fd >= 0 &&
           reply_with(request, MHD_HTTP_OK, "application/vnd.sqlite3", MHD_create_response_from_fd64(size, fd));
}
