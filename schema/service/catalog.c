/* A cache of parsed workloads and of blobs, in front of wherever they come from. */
#include "schema/service/catalog.h"

/* Past this, blobs are dropped when the jobs move on to another workload. */
#define KEPT_BYTES_MAX (256 * MIB)

struct catalog {
    struct catalog_origin origin;
    GHashTable *workloads;
    GHashTable *blobs; /* GBytes by hash */
    int64_t blob_bytes;
    const struct workload *last_resolved;
};

struct catalog *catalog_new(struct catalog_origin origin)
{
    struct catalog *catalog = g_new0(struct catalog, 1);
    catalog->origin = origin;
    catalog->workloads = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)workload_free);
    catalog->blobs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    return catalog;
}

void catalog_free(struct catalog *catalog)
{
    g_hash_table_destroy(catalog->workloads);
    g_hash_table_destroy(catalog->blobs);
    g_free(catalog);
}

const struct workload *catalog_workload(struct catalog *catalog, const char *name, struct error *err)
{
    struct workload *workload = g_hash_table_lookup(catalog->workloads, name);
    if (workload)
        return workload;
    g_autoptr(GBytes) file = catalog->origin.workload_file(catalog->origin.context, name, err);
    if (!file)
        return NULL;
    workload = workload_parse(g_bytes_get_data(file, NULL), g_bytes_get_size(file), name, err);
    if (workload)
        g_hash_table_insert(catalog->workloads, g_strdup(name), workload);
    return workload;
}

static GBytes *find_blob(struct catalog *catalog, const char *hash, struct error *err)
{
    GBytes *blob = g_hash_table_lookup(catalog->blobs, hash);
    if (blob)
        return blob;
    blob = catalog->origin.blob(catalog->origin.context, hash, err);
    if (blob) {
        g_hash_table_insert(catalog->blobs, g_strdup(hash), blob);
        catalog->blob_bytes += (int64_t)g_bytes_get_size(blob);
    }
    return blob;
}

static bool open_asset(void *context, const char *name, enum asset_kind kind, enum arch arch, struct asset *asset,
                       struct error *err)
{
    struct catalog *catalog = context;
    const struct asset_source *builtins = catalog->origin.builtin_assets;
    const char *hash = asset_name_hash(name);
    if (!hash)
        return builtins->open(builtins->context, name, kind, arch, asset, err);
    GBytes *blob = find_blob(catalog, hash, err);
    if (!blob)
        return false;
    asset->data = g_bytes_get_data(blob, &asset->size);
    g_strlcpy(asset->hash, hash, sizeof asset->hash);
    return true;
}

bool catalog_resolve(struct catalog *catalog, const struct job_spec *spec, struct plan *plan, struct error *err)
{
    const struct workload *workload = catalog_workload(catalog, spec->workload, err);
    if (!workload)
        return false;
    if (workload != catalog->last_resolved && catalog->blob_bytes > KEPT_BYTES_MAX) {
        g_hash_table_remove_all(catalog->blobs);
        catalog->blob_bytes = 0;
    }
    catalog->last_resolved = workload;
    const struct asset_source assets = {.open = open_asset, .context = catalog};
    return workload_resolve(workload, &spec->config, &spec->params, &assets, plan, err);
}
