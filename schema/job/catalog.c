/* One cache of parsed workloads and blobs, which drops the least recently used. */
#include "schema/job/catalog.h"

/* Roughly what a parsed file takes for each byte of its text. */
enum { PARSED_BYTES_PER_BYTE = 12 };

/* Has either a workload or a blob. */
struct catalog_entry {
    char *name;
    struct workload *workload;
    GBytes *blob;
    size_t size; /* of the whole blob, where this has only its head */
    int64_t bytes;
    uint64_t turn; /* of its last use */
    bool held;
    GList link;
};

struct catalog {
    struct catalog_origin origin;
    GHashTable *workloads, *blobs; /* entries by name, and by hash */
    GQueue recent;                 /* all of them, the most recently used first */
    uint64_t turn;                 /* each catalog_resolve ends one */
};

static void entry_free(void *data)
{
    struct catalog_entry *entry = data;
    g_clear_pointer(&entry->workload, workload_free);
    g_clear_pointer(&entry->blob, g_bytes_unref);
    g_free(entry->name);
    g_free(entry);
}

struct catalog *catalog_new(struct catalog_origin origin)
{
    struct catalog *catalog = g_new0(struct catalog, 1);
    catalog->origin = origin;
    catalog->workloads = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, entry_free);
    catalog->blobs = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, entry_free);
    return catalog;
}

void catalog_free(struct catalog *catalog)
{
    g_hash_table_destroy(catalog->workloads);
    g_hash_table_destroy(catalog->blobs);
    g_free(catalog);
}

static struct catalog_entry *use(struct catalog *catalog, struct catalog_entry *entry)
{
    if (entry->link.data)
        g_queue_unlink(&catalog->recent, &entry->link);
    entry->link.data = entry;
    entry->turn = catalog->turn;
    g_queue_push_head_link(&catalog->recent, &entry->link);
    return entry;
}

static struct catalog_entry *add(struct catalog *catalog, GHashTable *table, struct catalog_entry content)
{
    struct catalog_entry *entry = g_memdup2(&content, sizeof content);
    g_hash_table_insert(table, entry->name, entry);
    return use(catalog, entry);
}

/* What this turn used stays whatever its size, and does not count. */
static void end_turn(struct catalog *catalog)
{
    int64_t workload_room = catalog->origin.spare_bytes_max, blob_room = catalog->origin.spare_blob_bytes_max;
    for (GList *link = catalog->recent.head; link;) {
        struct catalog_entry *entry = link->data;
        link = link->next;
        if (entry->held || entry->turn == catalog->turn)
            continue;
        int64_t *room = entry->workload ? &workload_room : &blob_room;
        if (entry->bytes <= *room) {
            *room -= entry->bytes;
            continue;
        }
        g_queue_unlink(&catalog->recent, &entry->link);
        g_hash_table_remove(entry->workload ? catalog->workloads : catalog->blobs, entry->name);
    }
    catalog->turn++;
}

static struct catalog_entry *find_workload(struct catalog *catalog, const char *name, struct error *err)
{
    struct catalog_entry *entry = g_hash_table_lookup(catalog->workloads, name);
    if (entry)
        return use(catalog, entry);
    g_autoptr(GBytes) file = catalog->origin.workload_file(catalog->origin.context, name, err);
    if (!file)
        return NULL;
    const size_t size = g_bytes_get_size(file);
    g_autoptr(cJSON) json = json_parse(g_bytes_get_data(file, NULL), size, err);
    struct workload *workload = json ? workload_open(json, name, catalog->origin.builtin_assets, err) : NULL;
    if (!workload)
        return NULL;
    return add(catalog, catalog->workloads,
               (struct catalog_entry){
                   .name = g_strdup(name), .workload = workload, .bytes = (int64_t)size * PARSED_BYTES_PER_BYTE});
}

const struct workload *catalog_workload(struct catalog *catalog, const char *name, struct error *err)
{
    const struct catalog_entry *entry = find_workload(catalog, name, err);
    return entry ? entry->workload : NULL;
}

const struct workload *catalog_hold_workload(struct catalog *catalog, const char *name, struct error *err)
{
    struct catalog_entry *entry = find_workload(catalog, name, err);
    if (!entry)
        return NULL;
    entry->held = true;
    return entry->workload;
}

static const struct catalog_entry *find_blob(struct catalog *catalog, const char *hash, bool head, struct error *err)
{
    const struct catalog_origin *origin = &catalog->origin;
    g_autofree char *name = g_strconcat(hash, head ? " head" : "", NULL);
    struct catalog_entry *entry = g_hash_table_lookup(catalog->blobs, name);
    if (entry)
        return use(catalog, entry);
    size_t size = 0;
    GBytes *blob =
        head ? origin->data_head(origin->context, hash, &size, err) : origin->blob(origin->context, hash, err);
    if (!blob)
        return NULL;
    const size_t held = g_bytes_get_size(blob);
    return add(catalog, catalog->blobs,
               (struct catalog_entry){
                   .name = g_steal_pointer(&name), .blob = blob, .size = head ? size : held, .bytes = (int64_t)held});
}

static bool open_asset(void *context, const char *name, enum asset_kind kind, enum arch arch, struct asset *asset,
                       struct error *err)
{
    struct catalog *catalog = context;
    const struct asset_source *builtins = catalog->origin.builtin_assets;
    const char *hash = asset_name_hash(name);
    if (!hash)
        return builtins->open(builtins->context, name, kind, arch, asset, err);
    const struct catalog_entry *entry = find_blob(catalog, hash, kind == ASSET_DATA && catalog->origin.data_head, err);
    if (!entry)
        return false;
    asset->data = g_bytes_get_data(entry->blob, NULL);
    asset->size = entry->size;
    g_strlcpy(asset->hash, hash, sizeof asset->hash);
    return true;
}

bool catalog_resolve(struct catalog *catalog, const struct job_spec *spec, struct candidates *candidates,
                     struct error *err)
{
    const struct workload *workload = catalog_workload(catalog, spec->workload, err);
    if (!workload)
        return false;
    const struct asset_source assets = {open_asset, catalog, catalog->origin.builtin_assets};
    const bool ok = candidates_resolve(workload, &spec->config, &spec->params, &assets, candidates, err);
    end_turn(catalog);
    return ok;
}
