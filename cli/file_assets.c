/* Keeps each file's bytes and hash, so that resolving many plans reads, compiles and hashes it once. */
#include "cli/file_assets.h"

#include "base/files.h"
#include "hip/compile/compile.h"
#include "schema/data_file.h"
#include "sim/mfmasim.h"

struct file_assets {
    char *directory;
    GHashTable *entries; /* by path, with the architecture before it for compiled code */
};

struct asset_entry {
    GBytes *bytes;
    struct asset asset;
};

static FILE *open_data(const char *path, struct error *err)
{
    return data_file_check_name(path, err) || error_prefix(err, "%s", path)
               ? file_open_regular(path, DATA_BYTES_MAX, err)
               : NULL;
}

static void entry_free(void *entry)
{
    g_bytes_unref(((struct asset_entry *)entry)->bytes);
    g_free(entry);
}

static GBytes *read_code(const char *path, enum arch arch, char hash[HASH_TEXT_SIZE], struct error *err)
{
    GBytes *code = code_read(path, arch, err);
    if (code)
        hash_bytes(g_bytes_get_data(code, NULL), g_bytes_get_size(code), hash);
    return code;
}

static GBytes *map_data(const char *path, char hash[HASH_TEXT_SIZE], struct error *err)
{
    g_autoptr(FILE) file = open_data(path, err);
    GBytes *data = file && spool_hash(file, hash, err) ? spool_map(file, err) : NULL;
    if (file && !data)
        error_prefix(err, "%s", path);
    return data;
}

static bool open_file(void *context, const char *name, enum asset_kind kind, enum arch arch, struct asset *asset,
                      struct error *err)
{
    if (asset_name_hash(name))
        return error_set(err, ERR_INVALID, "%s is an upload, which only its server has; give a file's path", name);
    const struct file_assets *files = context;
    g_autofree char *path = file_path(files->directory, name);
    const bool is_source = kind == ASSET_CODE && compile_is_source(path);
    g_autofree char *key = g_strconcat(is_source ? arch_name(arch) : "", ":", path, NULL);
    struct asset_entry *entry = g_hash_table_lookup(files->entries, key);
    if (!entry) {
        struct asset_entry fresh;
        fresh.bytes =
            kind == ASSET_CODE ? read_code(path, arch, fresh.asset.hash, err) : map_data(path, fresh.asset.hash, err);
        if (!fresh.bytes)
            return false;
        fresh.asset.data = g_bytes_get_data(fresh.bytes, &fresh.asset.size) ?: (const uint8_t *)"";
        entry = g_memdup2(&fresh, sizeof fresh);
        g_hash_table_insert(files->entries, g_steal_pointer(&key), entry);
    }
    *asset = entry->asset;
    return true;
}

struct asset_source file_assets_new(const char *directory)
{
    struct file_assets *files = g_new(struct file_assets, 1);
    *files =
        (struct file_assets){g_strdup(directory), g_hash_table_new_full(g_str_hash, g_str_equal, g_free, entry_free)};
    return (struct asset_source){open_file, files, &sim_builtin_assets};
}

FILE *file_assets_open_data(const struct asset_source *assets, const char *name, struct error *err)
{
    g_autofree char *path = file_path(((const struct file_assets *)assets->context)->directory, name);
    return open_data(path, err);
}

void file_assets_free(struct asset_source *assets)
{
    struct file_assets *files = assets->context;
    if (files) {
        g_hash_table_unref(files->entries);
        g_free(files->directory);
        g_free(files);
    }
    *assets = (struct asset_source){0};
}
