/* Finds and registers workloads. */
#include "server/store/workloads.h"

#include "base/suggest.h"
#include "schema/data_file.h"
#include "schema/model/model.h"
#include "schema/sweep/row.h"
#include "schema/workload_assets.h"
#include "server/store/uploads.h"
#include "validate/jobs.h"

static bool find_builtin(const char *name, struct sim_builtin *builtin)
{
    for (size_t i = 0; sim_builtin_at(i, builtin); i++)
        if (g_ascii_strcasecmp(builtin->name, name) == 0)
            return true;
    return false;
}

bool workloads_is_builtin(const char *name)
{
    struct sim_builtin builtin;
    return find_builtin(name, &builtin);
}

static char *id_of(const char *file)
{
    char hash[HASH_TEXT_SIZE];
    hash_bytes(file, strlen(file), hash);
    return g_strconcat(ASSET_HASH_PREFIX, hash, NULL);
}

static void add_builtin_names(GPtrArray *names)
{
    struct sim_builtin builtin;
    for (size_t i = 0; sim_builtin_at(i, &builtin); i++)
        g_ptr_array_add(names, g_strdup(builtin.name));
}

static void explain_unknown(const char *name, struct error *err)
{
    if (asset_name_hash(name)) {
        error_set(err, ERR_NOT_FOUND, "%s has not been uploaded, or is another user's and not shared", name);
        return;
    }
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(0, g_free, true);
    add_builtin_names(names);
    suggest_list(err, "workload", name, (const char *const *)names->pdata);
    error_set(err, ERR_NOT_FOUND,
              "%s, or from those that `mfmasim uploads` lists, or upload one first; another user's upload is private "
              "until they share it",
              err->message);
}

static void warn_once(cJSON *warnings, const char *text)
{
    for (const cJSON *item = warnings->child; item; item = item->next)
        if (g_str_equal(item->valuestring, text))
            return;
    cJSON_AddItemToArray(warnings, cJSON_CreateString(text));
}

static void warn_of_lender(cJSON *warnings, const char *name, const char *lender, const char *id)
{
    g_autofree char *text = g_strdup_printf(
        "you have no upload named \"%s\", so this is %s's; if you mean that one, give its id, %s", name, lender, id);
    warn_once(warnings, text);
}

/* A later release may build in a name that an upload already has. */
static void warn_of_namesake(struct store *store, int64_t user, const char *name, cJSON *warnings)
{
    struct error none;
    g_autofree char *lender = NULL;
    g_autofree char *file = store_read_workload(store, user, name, &lender, &none);
    if (!file || lender)
        return;
    g_autofree char *id = id_of(file);
    g_autofree char *text =
        g_strdup_printf("\"%s\" is the built-in workload; for your upload of that name, give its id, %s", name, id);
    warn_once(warnings, text);
}

char *workloads_find(struct store *store, int64_t user, const char *name, cJSON *warnings, struct error *err)
{
    struct sim_builtin builtin;
    if (find_builtin(name, &builtin)) {
        warn_of_namesake(store, user, name, warnings);
        return g_strdup(builtin.name);
    }
    g_autofree char *lender = NULL;
    g_autofree char *file = store_read_workload(store, user, name, &lender, err);
    if (!file && case_workload_find(name, &builtin))
        return g_strdup(name);
    if (!file && err->code == ERR_NOT_FOUND)
        explain_unknown(name, err);
    char *id = file ? id_of(file) : NULL;
    if (id && lender)
        warn_of_lender(warnings, name, lender, id);
    return id;
}

GPtrArray *workloads_list(struct store *store, int64_t user, struct error *err)
{
    GPtrArray *uploads = store_list_workloads(store, user, err);
    if (!uploads)
        return NULL;
    GPtrArray *ids = g_ptr_array_new_with_free_func(g_free);
    add_builtin_names(ids);
    g_ptr_array_extend_and_steal(ids, uploads);
    return ids;
}

struct registration {
    struct store *store;
    int64_t owner;
    GPtrArray *blobs;
};

static GBytes *read_start(struct store *store, const char *hash, size_t size, struct error *err)
{
    g_autofree void *bytes = g_malloc(size);
    return store_read_blob(store, hash, 0, bytes, size, err) ? g_bytes_new_take(g_steal_pointer(&bytes), size) : NULL;
}

static GBytes *fetch_code(void *store, const char *hash, struct error *err)
{
    int64_t size = 0;
    char limit[SIZE_TEXT_MAX];
    const bool ok = store_blob_size(store, USER_SERVER, hash, &size, err) &&
                    (size <= CODE_BYTES_MAX || error_set(err, ERR_TOO_LARGE, "a code object may be at most %s",
                                                         size_format(CODE_BYTES_MAX, limit)));
    return ok ? read_start(store, hash, size, err) : NULL;
}

static GBytes *fetch_data_head(void *store, const char *hash, size_t *size, struct error *err)
{
    int64_t whole = 0;
    if (!store_blob_size(store, USER_SERVER, hash, &whole, err))
        return NULL;
    *size = whole;
    return read_start(store, hash, MIN(whole, DATA_HEAD_BYTES), err);
}

static bool check_code(struct store *store, const char *hash, struct error *err)
{
    g_autoptr(GBytes) code = fetch_code(store, hash, err);
    enum arch arch = ARCH_GFX942;
    if (!code)
        return false;
    size_t size = 0;
    const void *bytes = g_bytes_get_data(code, &size);
    if (g_utf8_validate_len(bytes, size, NULL))
        return error_set(
            err, ERR_INVALID,
            "this is text, and the server takes code objects only: compile it first, or let `mfmasim sweep` do so");
    return sim_code_arch(bytes, size, &arch, err);
}

static bool check_asset(void *context, const char *name, enum asset_kind kind, struct error *err)
{
    struct registration *registration = context;
    const char *hash = asset_name_hash(name);
    if (!hash)
        return error_set(err, ERR_INVALID,
                         "the server reads no files and compiles nothing: upload a code object or data to /blobs, "
                         "and write \"" ASSET_HASH_PREFIX "HASH\" in place of \"%s\"",
                         name);
    g_ptr_array_add(registration->blobs, (char *)hash);
    int64_t size;
    return store_blob_size(registration->store, registration->owner, hash, &size, err) &&
           (kind != ASSET_CODE || check_code(registration->store, hash, err));
}

static char *keep(struct store *store, int64_t owner, const struct workload *workload, struct error *err)
{
    const cJSON *json = workload_source(workload);
    g_autoptr(GPtrArray) blobs = g_ptr_array_new();
    if (!sweep_check_metric_names(workload, err) ||
        !workload_visit_assets(json, check_asset, &(struct registration){store, owner, blobs}, err))
        return NULL;
    g_autofree char *file = json_print(json, false);
    g_autofree char *id = id_of(file);
    return store_add_workload(store, owner, id, workload_name(workload), file, blobs, err) ? g_steal_pointer(&id)
                                                                                           : NULL;
}

char *workloads_register(struct store *store, int64_t owner, const cJSON *file, struct error *err)
{
    g_autofree char *name = NULL;
    struct workload *workload =
        field_read_name(&(struct field){.json = file}, "name", &name, err)
            ? workload_open(file, model_is_config(file) ? NULL : "upload", &sim_builtin_assets, err)
            : NULL;
    if (!workload)
        return NULL;
    char *id = keep(store, owner, workload, err);
    workload_free(workload);
    return id;
}

static GBytes *fetch_workload(void *store, const char *id, struct error *err)
{
    struct sim_builtin builtin;
    if (find_builtin(id, &builtin) || case_workload_find(id, &builtin))
        return g_bytes_new_static(builtin.json, builtin.json_size);
    char *file = store_read_workload(store, USER_SERVER, id, NULL, err);
    return file ? g_bytes_new_take(file, strlen(file)) : NULL;
}

struct catalog *workloads_catalog(struct store *store)
{
    return catalog_new((struct catalog_origin){.workload_file = fetch_workload,
                                               .blob = fetch_code,
                                               .data_head = fetch_data_head,
                                               .context = store,
                                               .builtin_assets = &program_assets,
                                               .spare_bytes_max = GIB / 2,
                                               .spare_blob_bytes_max = GIB / 2});
}
