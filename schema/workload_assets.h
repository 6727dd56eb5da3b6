/* The places in a workload file's JSON that name an asset: "code", that of each variant and module, and the files of
 * buffers and transfers, its parts' included. The JSON must be one that workload_open accepts. */
#pragma once

#include "base/json.h"
#include "schema/asset.h"

/* Calls `visit` with every name. Stops at the first failure, and puts the field before its message. */
typedef bool asset_visitor(void *context, const char *name, enum asset_kind kind, struct error *err);
bool workload_visit_assets(const cJSON *workload, asset_visitor *visit, void *context, struct error *err);

/* Gives an asset's new name, which the caller frees with g_free, or NULL on error. `arch` matters to code alone. */
typedef char *asset_renamer(void *context, const char *name, enum asset_kind kind, enum arch arch, struct error *err);

/* Replaces every name. `archs` is the set of architectures needed, with bit (1 << arch) for each. A single "code"
 * becomes a map with an entry for each of them; a map loses its other entries. */
bool workload_rename_assets(cJSON *workload, unsigned archs, asset_renamer *rename, void *context, struct error *err);
