/* The routes of blobs and workloads. */
#include "server/store/uploads.h"
#include "base/log.h"
#include "base/spool.h"
#include "base/suggest.h"
#include "schema/model/model.h"
#include "server/http/reply.h"
#include "server/http/routes.h"
#include "server/store/workloads.h"

bool blob_upload(struct request *request, struct error *err)
{
    int64_t size = 0;
    char hash[HASH_TEXT_SIZE];
    if (!spool_rewind(request->spool, &size, err) || !spool_hash(request->spool, hash, err))
        return false;
    if (!size)
        return error_set(err, ERR_INVALID, "the body is empty; send the file's bytes");
    if (!store_add_blob(request->server->store, request->caller.id, hash, request->spool, size, err))
        return false;
    g_autofree char *id = g_strconcat(ASSET_HASH_PREFIX, hash, NULL);
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "id", id);
    add_integer(json, "size", size);
    return reply_json(request, MHD_HTTP_CREATED, json);
}

struct download {
    struct store *store;
    char hash[HASH_TEXT_SIZE];
    int64_t size;
};

static ssize_t read_part(void *context, uint64_t position, char *buffer, size_t size)
{
    const struct download *download = context;
    struct error err;
    size = MIN(size, download->size - position);
    if (store_read_blob(download->store, download->hash, (int64_t)position, buffer, size, &err))
        return (ssize_t)size;
    service_log("%s", err.message);
    return MHD_CONTENT_READER_END_WITH_ERROR;
}

bool blob_download(struct request *request, struct error *err)
{
    const char *hash = asset_name_hash(request->id);
    struct download download = {.store = request->server->store};
    if (!hash)
        return error_set(err, ERR_NOT_FOUND, "a blob's id is \"" ASSET_HASH_PREFIX "HASH\"");
    if (!store_blob_size(download.store, request->caller.id, hash, &download.size, err))
        return false;
    g_strlcpy(download.hash, hash, sizeof download.hash);
    return reply_with(request, MHD_HTTP_OK, "application/octet-stream",
                      MHD_create_response_from_callback(download.size, MIN(download.size, BLOB_PART_BYTES), read_part,
                                                        g_memdup2(&download, sizeof download), g_free));
}

static cJSON *describe(struct store *store, const char *id, bool with_file, struct error *err)
{
    struct catalog *catalog = workloads_catalog(store);
    const struct workload *workload = catalog_workload(catalog, id, err);
    bool shared = false;
    cJSON *json = workload && store_is_shared(store, id, &shared, err) ? workload_describe(workload) : NULL;
    if (json) {
        cJSON_AddStringToObject(json, "id", id);
        cJSON_AddBoolToObject(json, "builtin", !asset_name_hash(id));
        cJSON_AddBoolToObject(json, "shared", shared || !asset_name_hash(id));
        if (asset_name_hash(id) && workloads_is_builtin(workload_name(workload)))
            cJSON_AddStringToObject(json, "warning", "its name means a built-in workload, so refer to it by its id");
        if (with_file)
            cJSON_AddItemToObject(json, "file", cJSON_Duplicate(workload_source(workload), true));
    }
    catalog_free(catalog);
    return json;
}

bool workload_register(struct request *request, struct error *err)
{
    g_autoptr(cJSON) file = model_parse_json((const char *)request->body->data, request->body->len, err);
    g_autofree char *id = file ? workloads_register(request->server->store, request->caller.id, file, err) : NULL;
    cJSON *json = id ? describe(request->server->store, id, false, err) : NULL;
    return json ? reply_json(request, MHD_HTTP_CREATED, json) : blame_body(err);
}

bool workload_show(struct request *request, struct error *err)
{
    g_autoptr(cJSON) warnings = cJSON_CreateArray();
    g_autofree char *id = workloads_find(request->server->store, request->caller.id, request->id, warnings, err);
    cJSON *json = id ? describe(request->server->store, id, true, err) : NULL;
    if (json && warnings->child)
        cJSON_AddStringToObject(json, "warning", warnings->child->valuestring);
    return json && reply_json(request, MHD_HTTP_OK, json);
}

static bool read_sharing(const struct request *request, bool *shared, struct error *err)
{
    g_autoptr(cJSON) body = request_json(request, err);
    if (!body || !json_check_keys(body, (const char *const[]){"shared", NULL}, err))
        return false;
    *shared = cJSON_IsTrue(json_get(body, "shared"));
    return cJSON_IsBool(json_get(body, "shared")) || error_set(err, ERR_INVALID, "shared: must be true or false");
}

static void add_name(void *names, const struct stored_upload *upload)
{
    if (!g_ptr_array_find_with_equal_func(names, upload->name, g_str_equal, NULL))
        g_ptr_array_add(names, g_strdup(upload->name));
}

/* Only an upload can be shared, so the built-ins are no help here. */
static bool refuse_unknown(const struct request *request, struct error *err)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, g_free, true);
    if (!store_visit_uploads(request->server->store, &request->caller, add_name, names, err))
        return false;
    suggest_list(err, "upload", request->id, (const char *const *)names->pdata);
    return error_set(
        err, ERR_NOT_FOUND,
        "%.600s. Give a workload's name or id, as `mfmasim uploads` lists them, not a sweep's number or a file",
        err->message);
}

bool workload_share(struct request *request, struct error *err)
{
    struct store *store = request->server->store;
    const struct caller *caller = &request->caller;
    bool shared = false, owned = false;
    g_autoptr(cJSON) warnings = cJSON_CreateArray();
    g_autofree char *id = workloads_find(store, caller->id, request->id, warnings, err);
    if (!id)
        return err->code == ERR_NOT_FOUND && refuse_unknown(request, err);
    if (!read_sharing(request, &shared, err))
        return false;
    if (!asset_name_hash(id))
        return error_set(err, ERR_INVALID, "%s is built in, and everyone's; give an upload's id", id);
    if (warnings->child && caller->role == ROLE_ADMIN)
        return error_set(err, ERR_INVALID, "%s", warnings->child->valuestring);
    /* A name shares its last version alone, but takes back all of them. */
    if (!store_share(store, caller, id, shared ? NULL : request->id, shared, &owned, err))
        return false;
    if (!owned) {
        reply_problem(request, MHD_HTTP_FORBIDDEN,
                      "Authorization: only its owner or the administrator may change this, and you are %s",
                      caller->name);
        return true;
    }
    cJSON *json = describe(store, id, false, err);
    return json && reply_json(request, MHD_HTTP_OK, json);
}

bool workload_list(struct request *request, struct error *err)
{
    g_autoptr(GPtrArray) ids = workloads_list(request->server->store, request->caller.id, err);
    if (!ids)
        return false;
    g_autoptr(cJSON) items = cJSON_CreateArray();
    for (unsigned i = 0; i < ids->len; i++) {
        cJSON *item = describe(request->server->store, ids->pdata[i], false, err);
        if (!item)
            return false;
        cJSON_AddItemToArray(items, item);
    }
    return reply_list(request, g_steal_pointer(&items), err);
}

static void add_upload(void *items, const struct stored_upload *upload)
{
    cJSON *json = json_append_object(items);
    cJSON_AddStringToObject(json, "id", upload->id);
    cJSON_AddStringToObject(json, "name", upload->name);
    cJSON_AddStringToObject(json, "owner", upload->owner);
    add_time(json, "uploaded", upload->uploaded_us);
    cJSON_AddBoolToObject(json, "shared", upload->shared);
}

bool upload_list(struct request *request, struct error *err)
{
    g_autoptr(cJSON) items = cJSON_CreateArray();
    return store_visit_uploads(request->server->store, &request->caller, add_upload, items, err) &&
           reply_list(request, g_steal_pointer(&items), err);
}
