#include "sim/analysis/guesses.h"

#include "schema/follow.h"
#include "schema/params.h"
#include "sim/power/governor.h"

#include <glib.h>

#define SHORTFALL_WARNED 0.95 /* of what HBM sustains; refresh takes about the rest */

/* The keys that most decide the time of a run with each bottleneck. */
static const struct {
    enum bottleneck bottleneck;
    enum param_id key;
} leanings[] = {
    {BOTTLENECK_latency, PARAM_ID_l1_latency},
    {BOTTLENECK_latency, PARAM_ID_l2_latency},
    {BOTTLENECK_latency, PARAM_ID_hbm_latency},
    {BOTTLENECK_l2, PARAM_ID_l2_channel_bytes},
    {BOTTLENECK_mall, PARAM_ID_mall_gb_per_s},
    {BOTTLENECK_hbm, PARAM_ID_hbm_bus_share},
    {BOTTLENECK_dispatch, PARAM_ID_dispatch_group_cycles},
    {BOTTLENECK_link, PARAM_ID_host_gb_per_s},
    {BOTTLENECK_interconnect, PARAM_ID_link_latency_us},
    {BOTTLENECK_power, PARAM_ID_power_mfma_pj},
};

static bool is_guess_in_use(const struct config *config, enum param_id key)
{
    if (key == PARAM_ID_power_mfma_pj) /* all presets share its row, which was fitted on two nodes */
        return !config->given[key] && config->process_compute != NODE_N5 && config->process_compute != NODE_N3;
    struct error err;
    const struct preset *preset = preset_find(config->gpu, &err);
    for (const struct preset_value *value = preset->values; value < preset->values + preset->value_count; value++)
        if (value->param == key)
            return strcmp(value->basis, "GUESSED") == 0 &&
                   (!config->given[key] ||
                    value->value == param_load(&param_defs[key], config, param_defs[key].offset));
    return false;
}

/* hbm.gb_per_s alone moves nothing else, so what lies between HBM and the L2s may not carry it. */
static void warn_of_neighbours(const struct config *config, struct result *result)
{
    const enum bottleneck limit = result->total.bottleneck;
    if ((limit != BOTTLENECK_mall && limit != BOTTLENECK_hbm && limit != BOTTLENECK_latency &&
         limit != BOTTLENECK_power) ||
        config->hbm_gb_per_s <= follow_alone(config).hbm_gb_per_s)
        return;
    const double sustained = config->hbm_gb_per_s * config->hbm_bus_share * SHORTFALL_WARNED;
    const double fabric = config->fabric_gb_per_s * (double)config->chip_xcds;
    g_autoptr(GString) keys = g_string_new(NULL);
    if (config->mall_size && config->mall_gb_per_s < sustained)
        g_string_append_printf(keys, "mall.gb_per_s carries %.0f", config->mall_gb_per_s);
    if (fabric < sustained)
        g_string_append_printf(keys, "%sfabric.gb_per_s carries %.0f over all XCDs", keys->len ? " and " : "", fabric);
    if (keys->len)
        result_warn(result,
                    "hbm.gb_per_s is %.0f, but %s. hbm.stacks and hbm.generation move these together, unless they are "
                    "set, and a newer generation also lowers power.hbm_pj_per_byte",
                    config->hbm_gb_per_s, keys->str);
}

void guesses_warn(const struct config *config, struct result *result)
{
    warn_of_neighbours(config, result);
    governor_warn(config, result);
    g_autoptr(GString) keys = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(leanings); i++)
        if (leanings[i].bottleneck == result->total.bottleneck && is_guess_in_use(config, leanings[i].key))
            g_string_append_printf(keys, "%s%s", keys->len ? ", " : "", param_defs[leanings[i].key].key);
    if (keys->len)
        result_warn(result, "this result leans on %s, for which %s has no measurements", keys->str, config->gpu);
}
