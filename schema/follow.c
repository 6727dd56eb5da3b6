#include "schema/follow.h"

#include "schema/multipliers.h"

#include <glib.h>
#include <math.h>

static const struct process_node {
    double logic, sram, phy, energy, mfma, clock, leak, io_leak, wire, mhz, usd, defects;
} nodes[] = {
#define NODE(...) {__VA_ARGS__},
#include "schema/presets/nodes.def"
};

static const struct hbm_stack {
    double gb_per_s, channels, gib, refresh_ns, phy, gb_per_s_per_w, usd_per_gib;
} generations[] = {
#define STACK(...) {__VA_ARGS__},
#include "schema/presets/stacks.def"
};

/* What the presets' shared rows are for. */
#define N5 (&nodes[NODE_N5])
#define HBM3 (&generations[GENERATION_HBM3])

/* chip.io_dies also follows, so it comes last. */
static const enum param_id leaders[] = {PARAM_ID_chip_arch,       PARAM_ID_hbm_stacks, PARAM_ID_hbm_generation,
                                        PARAM_ID_process_compute, PARAM_ID_process_io, PARAM_ID_chip_xcds,
                                        PARAM_ID_chip_io_dies};

static const struct follower {
    enum param_id key;
    bool shares_row;
} followers[] = {
#define SCALED(group, name, ...) {PARAM_ID_##group##_##name, true},
#define IN_PROPORTION(group, name, ...) {PARAM_ID_##group##_##name, false},
#define PER_STACK IN_PROPORTION
#define OF_GENERATION IN_PROPORTION
#include "schema/follows.def"
};

struct quantities {
    double of[G_N_ELEMENTS(followers)];
};

bool param_leads(const struct param_def *def)
{
    for (size_t i = 0; i < G_N_ELEMENTS(leaders); i++)
        if (def == &param_defs[leaders[i]])
            return true;
    return false;
}

bool param_follows(const struct param_def *def)
{
    for (size_t i = 0; i < G_N_ELEMENTS(followers); i++)
        if (def == &param_defs[followers[i].key])
            return true;
    return false;
}

/* power.mfma_pj is for a cycle of fp16, and an fp64 product's energy must not grow with the fp16 rate. */
static double f64_per_f16(struct multipliers core)
{
    if (core.of[MULTIPLIER_f64] == 0) /* as the first that had any */
        core = multipliers_built(ARCH_GFX90A);
    return core.of[MULTIPLIER_f64] / core.of[MULTIPLIER_f16];
}

/* An XCD's link follows the memory's bandwidth, but does not shrink as far as the XCDs have become fewer too. */
static double link_growth(double bandwidth_growth, const struct config *design, const struct config *rows)
{
    const double per_xcd = bandwidth_growth * (double)rows->chip_xcds / (double)design->chip_xcds;
    return fmax(bandwidth_growth, fmin(per_xcd, 1));
}

/* On MI210's node, an outside link is half PHY and half controller. */
static double link_scale(const struct process_node *node)
{
    return 0.65 * node->phy + 0.35 * node->logic;
}

static struct quantities quantities_of(const struct config *design, const struct config *rows)
{
    const enum arch arch = (enum arch)design->chip_arch;
    const struct multipliers core = multipliers_built(arch), cdna3 = multipliers_built(ARCH_GFX942);
    const struct process_node *node = &nodes[design->process_compute];
    const struct process_node *io = design->chip_io_dies ? &nodes[design->process_io] : node;
    const struct hbm_stack *stack = &generations[design->hbm_generation];
    const bool own = design->hbm_generation == rows->hbm_generation;
    const double stacks = (double)design->hbm_stacks, own_stacks = (double)rows->hbm_stacks;
    const double stack_gb_per_s = own ? rows->hbm_gb_per_s / own_stacks : stack->gb_per_s;
    return (struct quantities){{
#define SCALED(group, name, factor) factor,
#define IN_PROPORTION SCALED
#define PER_STACK(group, name, quantity) stacks *(own ? (double)rows->group##_##name / own_stacks : (quantity)),
#define OF_GENERATION(group, name, quantity) own ? rows->group##_##name : (quantity),
#include "schema/follows.def"
    }};
}

/* Counts are rounded up, so that none becomes 0. Other values keep six decimals, for those who read them. */
static double in_range(const struct param_def *def, double value)
{
    const double rounded = def->kind == KIND_REAL ? round(value * 1e6) / 1e6 : ceil(value - 1e-3);
    return CLAMP(rounded, def->min, def->max);
}

static void follow_arch(struct config *config)
{
    config->arch = (enum arch)config->chip_arch;
    for (size_t i = 0; i < MFMA_COUNT; i++) {
        const struct mfma_on_arch *built = &mfma_defs[i].on[config->arch];
        config->mfma_given[i] &= built->name != NULL;
        if (!config->mfma_given[i])
            config->mfma_cycles[i] = built->cycles;
    }
}

void follow_leaders(struct config *config, const struct config *rows)
{
    follow_arch(config);
    const struct quantities now = quantities_of(config, rows), stock = quantities_of(rows, rows);
    for (size_t i = 0; i < G_N_ELEMENTS(followers); i++) {
        const struct param_def *def = &param_defs[followers[i].key];
        const double factor = followers[i].shares_row ? now.of[i] : now.of[i] / stock.of[i];
        if (!config->given[followers[i].key])
            param_store(def, config, def->offset, in_range(def, param_load(def, rows, def->offset) * factor));
    }
}

struct config follow_alone(const struct config *config)
{
    struct config alone = config_preset(config);
    for (size_t i = 0; i < G_N_ELEMENTS(leaders); i++) {
        const struct param_def *def = &param_defs[leaders[i]];
        const double value = param_load(def, config, def->offset);
        if (config->given[leaders[i]] && value != param_load(def, &alone, def->offset))
            config_store(&alone, def, def->offset, value);
    }
    return alone;
}
