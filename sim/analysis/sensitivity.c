#include "sim/analysis/sensitivity.h"

#include "base/parallel.h"
#include "schema/params.h"
#include "sim/power/governor.h"

enum need {
    NEEDS_ANY,
    NEEDS_MFMA,
    NEEDS_LDS,
    NEEDS_L1,
    NEEDS_MALL,
    NEEDS_HOST,
    NEEDS_PEERS,
    NEEDS_CAP,
    NEEDS_HEADROOM
};

enum { MOVES_MAX = 3 };

struct lever_move {
    enum param_id key;
    double factor; /* 0 past the last */
};

enum lever_id {
#define RESOURCE(id, ...) LEVER_##id,
#define WHOLE_CHIP RESOURCE
#define TOGETHER(...)
#include "sim/analysis/levers.def"
};

static const struct lever {
    enum lever_scope scope;
    enum need needs;
    const char *name, *change; /* without a name, the first key is that */
    uint64_t parts;            /* the rows whose moves it makes */
    struct lever_move moves[MOVES_MAX];
} levers[] = {
#define PART(id) (UINT64_C(1) << LEVER_##id)
#define MORE(group, name) {PARAM_ID_##group##_##name, SENSITIVITY_FACTOR}
#define LESS(group, name) {PARAM_ID_##group##_##name, 1.0 / SENSITIVITY_FACTOR}
#define RESOURCE(id, needs, change, ...) {SCOPE_resources, NEEDS_##needs, NULL, change, PART(id), {__VA_ARGS__}},
#define WHOLE_CHIP(id, needs, change, ...) {SCOPE_whole_chip, NEEDS_##needs, NULL, change, PART(id), {__VA_ARGS__}},
#define TOGETHER(name, change, parts) {SCOPE_together, NEEDS_ANY, name, change, parts, {{0}}},
#include "sim/analysis/levers.def"
};

enum { LEVER_COUNT = G_N_ELEMENTS(levers) };

G_STATIC_ASSERT(LEVER_COUNT <= 64);

struct reruns {
    const struct config *config;
    const struct plan *plan;
    const struct sim_options *options;
    const struct result *unchanged;
    struct lever_trial *trials;

    GMutex lock; /* of the rest, and of calls to options->progress */
    size_t done;
    struct error *err;
    bool host_failed;
};

static const char *unmet(enum need need, const struct config *config, const struct figures *figures)
{
    const bool uses_lds = figures->metrics.lds_bytes > 0 || figures->energy.joules[ENERGY_lds] > 0;
    const bool at_cap = config->power_cap_w > 0 && figures->metrics.power_w > 0.999 * governor_limit_w(config);
    switch (need) {
    case NEEDS_MFMA: return figures->metrics.mfma_instructions > 0 ? NULL : "the workload runs no MFMA";
    case NEEDS_LDS: return uses_lds ? NULL : "the workload uses no LDS";
    case NEEDS_L1: return figures->metrics.l1_requests > 0 ? NULL : "the workload makes no vector memory access";
    case NEEDS_MALL: return config->mall_size ? NULL : "the GPU has no MALL";
    case NEEDS_HOST: return figures->metrics.host_bytes > 0 ? NULL : "nothing crosses the host's link";
    case NEEDS_PEERS: return figures->metrics.interconnect_bytes > 0 ? NULL : "the workload has no collective";
    case NEEDS_CAP: return config->power_cap_w > 0 ? NULL : "the clock is pinned";
    case NEEDS_HEADROOM: return at_cap ? "the power cap already sets the clock" : NULL;
    default: return NULL;
    }
}

/* Each key goes as far as its range allows. Lists those that moved, and says whether any did. */
static bool pull(const struct lever *lever, struct config *config, struct settings *set)
{
    const size_t listed = set->count;
    for (const struct lever_move *move = lever->moves; move < lever->moves + MOVES_MAX && move->factor > 0; move++) {
        const struct param_def *def = &param_defs[move->key];
        const double before = param_load(def, config, def->offset);
        const double after = CLAMP(before * move->factor, def->min, def->max);
        config_store(config, def, def->offset, after);
        if (after != before)
            settings_add(set, def->key, (struct value){.number = after});
    }
    return set->count > listed;
}

/* Pulls those of the lever's parts that matter to the run. */
static bool change_config(const struct reruns *reruns, const struct lever *lever, struct config *config,
                          struct settings *set, struct error *err)
{
    const char *reason = "it is at the end of its range";
    unsigned pulled = 0;
    for (size_t i = 0; i < LEVER_COUNT; i++) {
        if (!(lever->parts >> i & 1))
            continue;
        const char *lacking = unmet(levers[i].needs, reruns->config, &reruns->unchanged->total);
        reason = lacking ?: reason;
        pulled += !lacking && pull(&levers[i], config, set);
    }
    return pulled > (lever->scope == SCOPE_together) || error_set(err, ERR_INVALID, "%s", reason);
}

static double error_between(const struct metrics *a, const struct metrics *b)
{
    return fmax(a->time_error, b->time_error);
}

/* More silicon leaks more, which under a cap lowers the clock. A loss no larger than that fall is put down to it. */
static enum lever_effect effect_of(const struct lever_trial *trial, const struct metrics *unchanged)
{
    const double clock = trial->metrics.clock_mhz / unchanged->clock_mhz;
    if (fabs(trial->speedup - 1) < SENSITIVITY_CHANGE_MIN)
        return EFFECT_none;
    if (trial->speedup < 1 && trial->speedup > clock - SENSITIVITY_CHANGE_MIN)
        return EFFECT_costs_clock;
    if (trial->within_error)
        return EFFECT_unclear;
    return trial->speedup > 1 ? EFFECT_helps : EFFECT_slows;
}

static void compare(struct lever_trial *trial, const struct figures *changed, const struct metrics *unchanged)
{
    trial->metrics = changed->metrics;
    trial->bottleneck = changed->bottleneck;
    trial->speedup = unchanged->time_us / changed->metrics.time_us;
    trial->within_error = fabs(trial->speedup - 1) < error_between(unchanged, &changed->metrics);
    trial->effect = effect_of(trial, unchanged);
}

static bool run_trial(const struct reruns *reruns, const struct lever *lever, struct lever_trial *trial,
                      struct error *err)
{
    struct config config = *reruns->config;
    config.limit_reticle_mm2 = config.limit_interposer_mm2 = 0; /* a trial finds a limit, and need not be buildable */
    if (!change_config(reruns, lever, &config, &trial->set, err))
        return false;
    struct result result;
    if (!sim_run(&config, reruns->plan,
                 &(struct sim_options){.mode = reruns->unchanged->mode, .memo = reruns->options->memo}, &result, err))
        return false;
    compare(trial, &result.total, &reruns->unchanged->total.metrics);
    settings_add_all(&trial->workload_metrics, &result.workload_metrics);
    result_free(&result);
    return true;
}

static void try_lever(void *context, size_t index)
{
    struct reruns *reruns = context;
    const struct lever *lever = &levers[index];
    struct lever_trial *trial = &reruns->trials[index];
    *trial = (struct lever_trial){
        .key = lever->name ?: param_defs[lever->moves[0].key].key, .change = lever->change, .scope = lever->scope};
    struct error err;
    if (!run_trial(reruns, lever, trial, &err))
        trial->skipped = g_strdup(err.message);

    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&reruns->lock);
    if (trial->skipped && err.code == ERR_SYSTEM) {
        reruns->host_failed = true;
        *reruns->err = err;
    }
    const struct sim_progress progress = {.reruns_done = ++reruns->done, .rerun_count = LEVER_COUNT};
    if (reruns->options->progress)
        reruns->options->progress(reruns->options->context, &progress);
}

/* Resources help together only if they clearly beat every smaller set of them. */
static void discount_parts(struct lever_trial trials[LEVER_COUNT], size_t whole)
{
    struct lever_trial *trial = &trials[whole];
    for (size_t i = 0; i < LEVER_COUNT && trial->effect == EFFECT_helps; i++) {
        const double margin = fmax(error_between(&trial->metrics, &trials[i].metrics), SENSITIVITY_CHANGE_MIN);
        if (i != whole && !(levers[i].parts & ~levers[whole].parts) && trials[i].effect == EFFECT_helps &&
            trial->speedup < trials[i].speedup * (1 + margin))
            trial->effect = EFFECT_no_more;
    }
}

/* The reruns keep the code, whose padded registers take over as the limit as soon as the LDS grows. */
static void excuse_lds(struct lever_trial trials[LEVER_COUNT])
{
    struct lever_trial *alone = &trials[LEVER_lds_size];
    for (size_t i = 0; i < LEVER_COUNT; i++)
        if (levers[i].parts == (PART(registers) | PART(lds_size)) && trials[i].effect == EFFECT_helps &&
            !alone->skipped && alone->effect != EFFECT_helps)
            alone->effect = EFFECT_needs_rebuild;
}

static int by_falling_speedup(const void *a, const void *b, G_GNUC_UNUSED void *context)
{
    const struct lever_trial *first = a, *second = b;
    return ORDERING(second->speedup, first->speedup);
}

struct sensitivity *sensitivity_of(const struct config *config, const struct plan *plan,
                                   const struct sim_options *options, const struct result *unchanged, bool padded,
                                   struct error *err)
{
    struct reruns reruns = {config, plan, options, unchanged, g_new(struct lever_trial, LEVER_COUNT), .err = err};
    g_mutex_init(&reruns.lock);
    parallel_for(LEVER_COUNT, options->threads, try_lever, &reruns);
    g_mutex_clear(&reruns.lock);
    for (size_t i = 0; i < LEVER_COUNT; i++)
        discount_parts(reruns.trials, i);
    if (padded)
        excuse_lds(reruns.trials);
    g_qsort_with_data(reruns.trials, LEVER_COUNT, sizeof *reruns.trials, by_falling_speedup, NULL);

    struct sensitivity *sensitivity = g_new(struct sensitivity, 1);
    *sensitivity = (struct sensitivity){unchanged->total.metrics.time_error, reruns.trials, LEVER_COUNT};
    if (reruns.host_failed)
        g_clear_pointer(&sensitivity, sensitivity_free);
    return sensitivity;
}
