/* The built-in workloads: the files of this folder, and their kernels compiled for each architecture, embedded by the
 * build. */
#include "base/embed.h"
#include "base/suggest.h"
#include "sim/mfmasim.h"

#include <glib.h>

/* embedded.def has a row FILE_ROW(symbol, path, name, architecture or "", SHA-256) for each file. */
#define FILE_ROW(symbol, path, ...) EMBED(symbol, path);
#include "sim/embedded.def"
#undef FILE_ROW

static const struct file {
    const uint8_t *start, *end;
    const char *name, *arch, *hash;
} files[] = {
#define FILE_ROW(symbol, path, ...) {(const uint8_t *)(symbol), (const uint8_t *)symbol##_end, __VA_ARGS__},
#include "sim/embedded.def" // NOLINT(readability-duplicate-include)
};

static size_t size_of(const struct file *file)
{
    return (uintptr_t)file->end - (uintptr_t)file->start;
}

bool sim_builtin_at(size_t index, struct sim_builtin *builtin)
{
    for (const struct file *file = files; file < files + G_N_ELEMENTS(files); file++)
        if (!*file->arch && index-- == 0) {
            *builtin = (struct sim_builtin){file->name, (const char *)file->start, size_of(file)};
            return true;
        }
    return false;
}

static bool open_workload(const char *name, struct asset *asset, struct error *err)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, true);
    struct sim_builtin builtin = {0};
    for (size_t i = 0; sim_builtin_at(i, &builtin); i++)
        g_ptr_array_add(names, (char *)builtin.name);
    int index;
    if (!choice_find("workload", name, (const char *const *)names->pdata, &index, err))
        return false;
    sim_builtin_at((size_t)index, &builtin);
    *asset = (struct asset){.data = (const uint8_t *)builtin.json, .size = builtin.json_size};
    return true;
}

static bool open_asset(G_GNUC_UNUSED void *context, const char *name, enum asset_kind kind, enum arch arch,
                       struct asset *asset, struct error *err)
{
    if (kind == ASSET_WORKLOAD)
        return open_workload(name, asset, err);
    for (const struct file *file = files; kind == ASSET_CODE && file < files + G_N_ELEMENTS(files); file++)
        if (strcmp(file->name, name) == 0 && strcmp(file->arch, arch_name(arch)) == 0) {
            *asset = (struct asset){.data = file->start, .size = size_of(file)};
            g_strlcpy(asset->hash, file->hash, sizeof asset->hash);
            return true;
        }
    return error_set(err, ERR_INVALID, "%s is not built in for %s", name, arch_name(arch));
}

const struct asset_source sim_builtin_assets = {open_asset, NULL, &sim_builtin_assets};
