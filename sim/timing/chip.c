#include "sim/timing/chip.h"

#include "sim/timing/dispatch.h"
#include "sim/timing/exchange.h"
#include "sim/timing/watchdog.h"

/* Every CU has run between two looks of the watchdog. */
enum { AHEAD_QUANTA = 32, WATCHDOG_QUANTA = 2 * AHEAD_QUANTA };

/* Far inside what ticks can count, with room for the longest single wait. */
#define TIME_MAX (NEVER / 4)

struct chip {
    const struct config *config;
    ticks now, quantum;
    bool warm;
    struct hierarchy *hierarchy;
    struct exchange *exchange;
    struct dispatcher *dispatchers;
    struct scalar_cache *scalars; /* each made when it is first used */
    struct cu **cus;              /* likewise; by die, then by index */
    struct cu_model model;
    struct cu **active; /* the CUs that have had a workgroup of this launch */
    unsigned active_count;
};

static bool out_of_memory(struct error *err)
{
    return error_set(err, ERR_FAILED, "the host has too little memory to model this design's caches and registers");
}

static size_t count_cus(const struct config *config)
{
    return (size_t)(config->chip_xcds * config->chip_cus_per_xcd);
}

struct chip *chip_new(const struct config *config, struct error *err)
{
    struct chip *chip = g_new(struct chip, 1);
    const double round_trip = config->l2_latency + MIN(config->l1_latency, config->scalar_latency);
    *chip = (struct chip){
        .config = config,
        .quantum = ticks_of(MIN(round_trip, config->dispatch_latency)),
        .hierarchy = hierarchy_new(config),
        .exchange = exchange_new(count_cus(config)),
        .dispatchers = g_new(struct dispatcher, config->chip_xcds),
        .scalars = g_new0(struct scalar_cache, count_cus(config)),
        .cus = g_new0(struct cu *, count_cus(config)),
        .active = g_new(struct cu *, count_cus(config)),
        .model = {.config = config,
                  .lds = lds_model_new(config),
                  .vmem = vmem_model_of(config),
                  .branch = ticks_of(config->cu_branch_cycles),
                  .memtime = ticks_of(config->cu_memtime_latency),
                  .cores_per_simd = (unsigned)MAX(config->mfma_cores_per_cu / SIMDS, 1),
                  .simds_per_core = (unsigned)MAX(SIMDS / config->mfma_cores_per_cu, 1)},
    };
    for (int id = 0; id < MFMA_COUNT; id++)
        chip->model.mfma[id] = mfma_cost_of((enum mfma_id)id, config);
    for (unsigned xcd = 0; xcd < config->chip_xcds; xcd++)
        dispatcher_init(&chip->dispatchers[xcd], xcd, config);
    if (!chip->hierarchy) {
        out_of_memory(err);
        g_clear_pointer(&chip, chip_free);
    }
    return chip;
}

void chip_free(struct chip *chip)
{
    if (!chip)
        return;
    for (size_t i = 0; i < count_cus(chip->config); i++) {
        cache_destroy(&chip->scalars[i].cache);
        if (chip->cus[i]) {
            vmem_destroy(&chip->cus[i]->vmem);
            g_array_unref(chip->cus[i]->scalar_requests);
            g_free(chip->cus[i]);
        }
    }
    for (unsigned xcd = 0; xcd < chip->config->chip_xcds; xcd++)
        dispatcher_destroy(&chip->dispatchers[xcd]);
    hierarchy_free(chip->hierarchy);
    exchange_free(chip->exchange);
    lds_model_free(chip->model.lds);
    g_free(chip->dispatchers);
    g_free(chip->scalars);
    g_free(chip->cus);
    g_free(chip->active);
    g_free(chip);
}

void chip_make_cold(struct chip *chip)
{
    if (chip->warm)
        hierarchy_reset(chip->hierarchy);
    chip->warm = false;
}

static bool build_cu(struct chip *chip, unsigned xcd, unsigned index, struct cu **place)
{
    const struct config *config = chip->config;
    struct cu *cu = *place = g_new0(struct cu, 1);
    cu->xcd = xcd;
    cu->index = index;
    cu->scalar = &chip->scalars[xcd * config->chip_cus_per_xcd + index / config->scalar_shared_by];
    cu->scalar_requests = g_array_new(false, false, sizeof(struct scalar_request));
    cu->releases = chip->dispatchers[xcd].releases;
    return vmem_init(&cu->vmem, config) && (cu->scalar->cache.storage || scalar_cache_init(cu->scalar, config));
}

static struct cu *provide_cu(void *context, unsigned xcd, unsigned index)
{
    struct chip *chip = context;
    struct cu **place = &chip->cus[xcd * chip->config->chip_cus_per_xcd + index];
    if (*place && (*place)->waves)
        return *place;
    if (!*place && !build_cu(chip, xcd, index, place))
        return NULL;
    chip->active[chip->active_count++] = *place;
    return cu_begin_launch(*place, &chip->model) ? *place : NULL;
}

static ticks next_event(const struct chip *chip)
{
    ticks next = NEVER;
    for (unsigned i = 0; i < chip->active_count; i++) {
        const struct cu *cu = chip->active[i];
        next = MIN(next, cu->vmem.request_count ? MIN(cu->next_time, cu->vmem.requests[0].time) : cu->next_time);
    }
    for (unsigned xcd = 0; xcd < chip->config->chip_xcds; xcd++) {
        const ticks time = dispatcher_next_time(&chip->dispatchers[xcd], &chip->model);
        next = MIN(next, time);
    }
    return next;
}

static bool run_quantum(struct chip *chip, ticks start, ticks boundary)
{
    for (unsigned i = 0; i < chip->active_count; i++) {
        struct cu *cu = chip->active[i];
        if (cu->next_time >= boundary)
            continue;
        const bool may_get_work = dispatcher_may_send(&chip->dispatchers[cu->xcd], &chip->model, cu);
        if (!cu_run(cu, &chip->model, boundary, may_get_work ? boundary : start + AHEAD_QUANTA * chip->quantum))
            return false;
    }
    exchange_run(chip->exchange, chip->hierarchy, &chip->model, chip->active, chip->active_count, start, boundary);
    for (unsigned xcd = 0; xcd < chip->config->chip_xcds; xcd++)
        if (!dispatcher_run(&chip->dispatchers[xcd], &chip->model, boundary, provide_cu, chip))
            return out_of_memory(chip->model.launch->executor->err);
    return true;
}

static uint64_t progress(const struct chip *chip)
{
    uint64_t sum = 0;
    for (unsigned xcd = 0; xcd < chip->config->chip_xcds; xcd++)
        sum += chip->dispatchers[xcd].waves_ended + chip->dispatchers[xcd].next_group;
    return sum;
}

static bool run_to_end(struct chip *chip)
{
    struct watchdog watchdog = {0};
    uint64_t quanta = 0;
    for (ticks start; (start = next_event(chip)) != NEVER;) {
        if (start > TIME_MAX)
            return error_set(chip->model.launch->executor->err, ERR_FAILED,
                             "the workload runs for more than %.0e cycles", cycles_of(TIME_MAX));
        if (!run_quantum(chip, start, start + chip->quantum))
            return false;
        if (++quanta % WATCHDOG_QUANTA == 0 &&
            !watchdog_check(&watchdog, &chip->model, chip->active, chip->active_count, progress(chip)))
            return false;
    }
    return true;
}

/* The first-level caches do not outlive a launch. */
static void retire_cus(struct chip *chip, struct counters *counters)
{
    for (unsigned i = 0; i < chip->active_count; i++) {
        struct cu *cu = chip->active[i];
        counters_add(counters, &cu->counters);
        cu->counters = (struct counters){0};
        cache_clear(&cu->vmem.l1);
        cache_clear(&cu->scalar->cache);
        cu_end_launch(cu);
    }
    chip->active_count = 0;
}

/* The next launch starts after the gap between launches, or after the L2s' flush if that takes longer. */
static void advance_clock(struct chip *chip, struct counters *counters)
{
    const struct config *config = chip->config;
    ticks end = chip->now;
    for (unsigned xcd = 0; xcd < config->chip_xcds; xcd++) {
        end = MAX(end, chip->dispatchers[xcd].last_end);
        counters->dispatch_busy += (double)chip->dispatchers[xcd].busy;
    }
    const ticks flushed = hierarchy_end_launch(chip->hierarchy, end);
    const ticks next = MAX(flushed, end + ticks_of(config->dispatch_launch_us * config->chip_clock_mhz));
    const ticks elapsed = end - chip->now - ticks_of(config->dispatch_latency);
    counters->elapsed += (double)elapsed;
    counters->cu_time += (double)elapsed * chip->active_count;
    counters->overhead += (double)(next - chip->now - elapsed);
    chip->now = next;
}

bool chip_run(struct chip *chip, const struct launch *launch, const struct occupancy *occupancy,
              struct counters *counters)
{
    g_autofree struct op_cost *costs = op_costs_new(launch->executor->program, chip->config);
    chip->model.launch = launch;
    chip->model.occupancy = *occupancy;
    chip->model.ops = costs;
    chip->warm = true;
    for (unsigned xcd = 0; xcd < chip->config->chip_xcds; xcd++)
        dispatcher_begin_launch(&chip->dispatchers[xcd], &chip->model, chip->now);
    const bool ok = run_to_end(chip);
    if (ok) {
        advance_clock(chip, counters);
        hierarchy_collect(chip->hierarchy, counters);
    }
    retire_cus(chip, counters);
    return ok;
}
