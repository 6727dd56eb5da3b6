#include "validate/jobs.h"

#include "validate/embedded.h"

#include <glib.h>

#define PREFIX "validate:"

char *case_workload_id(const char *workload)
{
    struct sim_builtin builtin;
    for (size_t i = 0; sim_builtin_at(i, &builtin); i++)
        if (g_str_equal(builtin.name, workload))
            return g_strdup(workload);
    return g_strconcat(PREFIX, workload, NULL);
}

bool case_workload_find(const char *id, struct sim_builtin *found)
{
    for (size_t i = 0; g_str_has_prefix(id, PREFIX) && embedded_workload_at(i, found); i++)
        if (g_str_equal(found->name, id + strlen(PREFIX)))
            return true;
    return false;
}

static bool open_asset(G_GNUC_UNUSED void *context, const char *name, enum asset_kind kind, enum arch arch,
                       struct asset *asset, struct error *err)
{
    struct error not_a_case;
    return sim_builtin_assets.open(sim_builtin_assets.context, name, kind, arch, asset, err) ||
           (kind == ASSET_CODE && embedded_assets.open(embedded_assets.context, name, kind, arch, asset, &not_a_case));
}

const struct asset_source program_assets = {open_asset, NULL, &sim_builtin_assets};
