/* Paths in a sweep file are relative to it. The server never sees one. */
#include "cli/sweep/file.h"

#include "base/files.h"
#include "cli/file_assets.h"
#include "cli/listing.h"
#include "cli/load.h"
#include "schema/workload_assets.h"

struct upload {
    struct client *client;
    const struct asset_source *assets;
    GHashTable *ids; /* of code by hash, and of data by name, since a capture may name one file thousands of times */
};

static cJSON *send_data(const struct upload *upload, const char *name, struct error *err)
{
    g_autoptr(FILE) file = file_assets_open_data(upload->assets, name, err);
    return file ? client_post_file(upload->client, "/blobs", file, err) : NULL;
}

static char *upload_asset(void *context, const char *name, enum asset_kind kind, enum arch arch, struct error *err)
{
    const struct upload *upload = context;
    struct asset code = {0};
    if (asset_name_hash(name))
        return g_strdup(name);
    if (kind == ASSET_CODE && !upload->assets->open(upload->assets->context, name, kind, arch, &code, err))
        return NULL;
    const char *key = kind == ASSET_CODE ? code.hash : name;
    if (!g_hash_table_contains(upload->ids, key)) {
        g_autoptr(cJSON) blob = kind == ASSET_CODE
                                    ? client_post_bytes(upload->client, "/blobs", code.data, code.size, err)
                                    : send_data(upload, name, err);
        if (!blob)
            return NULL;
        g_hash_table_insert(upload->ids, g_strdup(key), g_strdup(listing_text(blob, "id")));
    }
    return g_strdup(g_hash_table_lookup(upload->ids, key));
}

static bool upload_workload(struct client *client, const struct loaded_workload *loaded, unsigned archs, char **id,
                            struct error *err)
{
    g_autoptr(cJSON) file = cJSON_Duplicate(workload_source(loaded->workload), true);
    g_autoptr(GHashTable) ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    if (!workload_rename_assets(file, archs, upload_asset, &(struct upload){client, &loaded->assets, ids}, err))
        return false;
    g_autoptr(cJSON) registered = client_post(client, "/workloads", file, err);
    if (!registered)
        return false;
    g_free(*id);
    *id = g_strdup(listing_text(registered, "id"));
    return true;
}

static bool server_lacks(struct client *client, const char *workload)
{
    g_autofree char *escaped = g_uri_escape_string(workload, NULL, false);
    g_autofree char *route = g_strconcat("/workloads/", escaped, NULL);
    struct error err;
    g_autoptr(cJSON) found = client_get(client, route, &err);
    return !found && err.code == ERR_NOT_FOUND;
}

/* Any other name is left for the server to look up. An upload's name may have a dot, as in "llama3.1". */
static bool names_file(struct client *client, const char *name, const char *directory)
{
    g_autofree char *path = file_path(directory, name), *file = load_find_workload(path);
    return file || strchr(name, '/') || file_has_extension(name, ".json") ||
           (load_is_path(name, path) && server_lacks(client, name));
}

static bool upload_workloads(struct client *client, struct sweep *sweep, const char *directory, struct error *err)
{
    for (size_t i = 0; i < sweep->workload_count; i++) {
        char **name = &sweep->workloads[i].workload;
        if (!names_file(client, *name, directory))
            continue;
        struct loaded_workload loaded;
        if (!load_workload(*name, directory, &loaded, err))
            return error_prefix(err, "workloads[%zu]", i);
        const bool ok = loaded.builtin || upload_workload(client, &loaded, sweep_archs(sweep), name, err);
        loaded_workload_free(&loaded);
        if (!ok)
            return error_prefix(err, "%s", *name);
    }
    return true;
}

static void replace_workloads(cJSON *json, char **workloads)
{
    cJSON_DeleteItemFromObjectCaseSensitive(json, "workloads");
    json_add_strings(json, "workloads", workloads);
}

struct sweep *sweep_file_upload(struct client *client, const char *path, char **workloads, struct error *err)
{
    g_autoptr(cJSON) json = load_json(path, err);
    if (!json)
        return NULL;
    if (workloads && cJSON_IsObject(json))
        replace_workloads(json, workloads);
    g_autofree char *directory = g_path_get_dirname(path);
    struct sweep *sweep = load_inline_gpu(json, directory, err) ? sweep_read(json, err) : NULL;
    if (sweep && upload_workloads(client, sweep, workloads ? "." : directory, err))
        return sweep;
    g_clear_pointer(&sweep, sweep_free);
    error_prefix(err, "%s", path);
    return NULL;
}
