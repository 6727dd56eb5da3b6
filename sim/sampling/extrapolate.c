#include "sim/sampling/extrapolate.h"

#include "sim/power/governor.h"

#include "sim/timing/chip/load.h"

#define FULL_LOAD 0.9 /* at which the memory side alone sets the pace */
#define QUICKEST 0.6  /* that skipped work is taken to be, against its window */
#define BRIEF_CYCLES 6000
#define SHARED_HITS 0.3 /* of the L2's requests */
#define MIX_DOUBT 0.25
#define CORRECTION_DOUBT 0.15
#define LATENCY_DOUBT 0.5

static double ratio(double skipped, double timed, double otherwise)
{
    return timed > 0 ? skipped / timed : otherwise;
}

static void scale_mfma(struct counters *counters, double factor)
{
    counters->mfma_instructions *= factor;
    counters->mfma_flops *= factor;
    counters->mfma_work *= factor;
    counters->mfma_busy *= factor;
}

/* A window seldom holds a whole number of iterations, so each count follows the kind of instruction that causes it. The
 * memory side's follow the loads; its writes are replaced later. */
static struct counters scale(const struct counters *window, const struct tally *tally, double windows)
{
    const double memory = ratio(tally->of[TALLY_VMEM], window->vmem_instructions, windows),
                 loads = ratio(tally->of[TALLY_VMEM] - tally->of[TALLY_STORE],
                               window->vmem_instructions - window->store_instructions, memory),
                 valu = ratio(tally->of[TALLY_VALU], window->valu_instructions, 0),
                 salu = ratio(tally->of[TALLY_SALU], window->salu_instructions, windows),
                 lds = ratio(tally->of[TALLY_LDS], window->lds_instructions, windows);
    struct counters part = {0};
    counters_add_times(&part, window, memory);
#define FOLLOW(field, factor) part.field = window->field * (factor)
    FOLLOW(fabric_bytes, loads);
    FOLLOW(fabric_write_bytes, loads);
    FOLLOW(mall_requests, loads);
    FOLLOW(mall_hits, loads);
    FOLLOW(mall_writes, loads);
    FOLLOW(mall_write_hits, loads);
    FOLLOW(mall_mixed_bytes, loads);
    FOLLOW(hbm_bytes, loads);
    FOLLOW(hbm_write_bytes, loads);
    FOLLOW(hbm_activations, loads);
    FOLLOW(hbm_turnarounds, loads);
    FOLLOW(mfma_instructions, 1);
    FOLLOW(mfma_flops, 1);
    FOLLOW(mfma_work, 1);
    FOLLOW(mfma_busy, 1);
    FOLLOW(valu_instructions, valu);
    FOLLOW(vector_flops, valu);
    FOLLOW(valu_busy, windows);
    FOLLOW(salu_instructions, salu);
    FOLLOW(salu_busy, salu);
    FOLLOW(lds_instructions, lds);
    FOLLOW(lds_busy, lds);
    FOLLOW(lds_bytes, lds);
    FOLLOW(lds_conflict_cycles, lds);
    FOLLOW(dispatch_busy, windows);
    FOLLOW(elapsed, windows);
    FOLLOW(elapsed_us, windows);
    FOLLOW(cu_time, windows);
    for (int stall = 0; stall < STALL_COUNT; stall++)
        FOLLOW(stall[stall], windows);
#undef FOLLOW
    scale_mfma(&part, ratio(tally->of[TALLY_MFMA], window->mfma_instructions, 0));
    part.instructions = tally->all;
    part.timed_instructions = part.doubt_us = 0;
    return part;
}

/* What leaves an L2 in a window was written before it, and says little of what the window writes. So where warming has
 * not seen all of the work, the L2s write back what its stores make dirty, and what they no longer hold dirty. */
static double written_back_bytes(const struct counters *part, const struct counters *window,
                                 const struct skipped *skipped)
{
    if (!skipped->warming.partial && !skipped->warming.overlaps)
        return skipped->warming.counts.fabric_write_bytes;
    /* In two steps, since the L2s see a store's requests some time after it has issued. */
    const double requests =
                     skipped->tally.of[TALLY_STORE] * ratio(window->store_requests, window->store_instructions, 0),
                 dirtied = requests > 0 && window->l2_writes > 0 ? requests * window->dirtied_bytes / window->l2_writes
                                                                 : part->fabric_write_bytes;
    return fmax(dirtied + skipped->warming.cleaned_bytes, 0);
}

/* They hit in the MALL, and make it dirty, as those that are `known` did. What warming did not leave dirty there has
 * reached HBM. */
static void replace_write_backs(struct counters *part, double bytes, const struct counters *known,
                                const struct warming *warming, const struct config *config)
{
    const double owed = bytes * ratio(known->hbm_write_bytes + known->mall_dirty_growth, known->fabric_write_bytes, 1),
                 hbm_bytes = fmax(owed - warming->counts.mall_dirty_growth, 0);
    if (config->mall_size) {
        const double writes = bytes / ratio(known->fabric_write_bytes, known->mall_writes, (double)config->l2_line),
                     write_hits = writes * ratio(known->mall_write_hits, known->mall_writes, 0);
        part->mall_requests += writes - part->mall_writes;
        part->mall_hits += write_hits - part->mall_write_hits;
        part->mall_writes = writes;
        part->mall_write_hits = write_hits;
    }
    part->dirtied_bytes = bytes - warming->cleaned_bytes;
    part->fabric_bytes += bytes - part->fabric_write_bytes;
    part->fabric_write_bytes = bytes;
    part->mall_dirty_growth = warming->counts.mall_dirty_growth;
    part->hbm_bytes += hbm_bytes - part->hbm_write_bytes;
    part->hbm_write_bytes = hbm_bytes;
}

/* A window may fall between two misses of each wavefront, or where the L2 still has what an earlier launch left. */
static void add_missed_lines(struct counters *part, double lines, const struct config *config)
{
    const double line = (double)config->l2_line, more = lines - (part->fabric_bytes - part->fabric_write_bytes) / line;
    if (more <= 0)
        return;
    part->l2_requests += fmax(more - part->l2_hits, 0);
    part->l2_hits = fmax(part->l2_hits - more, 0);
    part->fabric_bytes += more * line;
    part->mall_requests += config->mall_size ? more : 0;
    part->hbm_bytes += more * line;
}

double extrapolate_memory_load(const struct counters *counters, const struct config *config)
{
    const struct load load = load_of(counters, config);
    return fmax(load.of[BOTTLENECK_mall], load.of[BOTTLENECK_hbm]);
}

double extrapolate_latency_share(const struct counters *counters, const struct config *config)
{
    const double share = counters_memory_wait(counters) * fmax(1 - extrapolate_memory_load(counters, config), 0);
    return share * share;
}

bool extrapolate_is_l2_brief(const struct counters *counters, const struct sample_port *port)
{
    const double capacity = (double)port->config->l2_size * port->xcds, write_hits = counters->l2_writes / 2;
    return counters->l2_hits - write_hits > SHARED_HITS * counters->l2_requests &&
           capacity * counters->elapsed / CYCLE < BRIEF_CYCLES * counters->fabric_bytes;
}

/* The mean latency of a request to the L2, in cycles, on an idle chip. */
static double idle_latency(const struct counters *c, const struct config *config)
{
    const double line = (double)config->l2_line, requests = fmax(c->l2_requests - c->l2_writes, 1);
    return config->l1_latency + config->l2_latency +
           ((config->mall_size ? config->mall_latency : 0) * (c->fabric_bytes - c->fabric_write_bytes) +
            config->hbm_latency * (c->hbm_bytes - c->hbm_write_bytes)) /
               line / requests;
}

static double fourth_power(double x)
{
    return x * x * x * x;
}

/* The skipped work may load the memory side more or less than the window did, as before the MALL has filled. Its time
 * is a smooth maximum of what the memory side takes and of the rest, in which waits follow the misses. Stores are also
 * taken faster than they are served until the queues behind them are full, which may outlast a window. */
static void follow_memory(struct counters *part, const struct counters *window, const struct config *config)
{
    const double window_load = extrapolate_memory_load(window, config), load = extrapolate_memory_load(part, config),
                 full = CLAMP(window_load, FULL_LOAD, 1);
    const double rest = 1 - fourth_power(fmin(window_load / full, 1)),
                 waiting =
                     counters_memory_wait(window) * (idle_latency(part, config) / idle_latency(window, config) - 1);
    const double quickest = fmax(QUICKEST, 1 - 2 * counters_memory_wait(window));
    const double slower =
        fmax(sqrt(sqrt(rest * fourth_power(1 + waiting) + fourth_power(load / full))), fmax(load, quickest));
    part->stall[STALL_vmem] = fmax(part->stall[STALL_vmem] + (slower - 1) * counters_wave_time(part), 0);
    part->doubt_us =
        part->elapsed_us * hypot((slower - fmax(window_load, 1)) * CORRECTION_DOUBT, rest * waiting * LATENCY_DOUBT);
    part->elapsed *= slower;
    part->elapsed_us *= slower;
    part->cu_time *= slower;
}

double extrapolate_unlikeness(const struct tally *tally, const struct counters *window)
{
    const double timed[TALLY_KINDS] = {[TALLY_SALU] = window->salu_instructions,
                                       [TALLY_VALU] = window->valu_instructions,
                                       [TALLY_MFMA] = window->mfma_instructions,
                                       [TALLY_LDS] = window->lds_instructions,
                                       [TALLY_VMEM] = window->vmem_instructions};
    double distance = 0;
    for (int kind = TALLY_SALU; kind <= TALLY_VMEM; kind++)
        distance += fabs(tally->of[kind] / tally->all - timed[kind] / window->instructions);
    return distance;
}

/* The window ran at the clock that fitted the launch until then, which the skipped work would soon have changed. */
static struct counters at_steered_clock(const struct counters *part, const struct counters *total,
                                        const struct config *config)
{
    struct counters both = *total;
    counters_add(&both, part);
    return governor_project(part, config, governor_steer(&both, config));
}

double extrapolate(struct sample_port *port, const struct counters *window, const struct skipped *skipped,
                   double windows)
{
    struct counters *total = port->total;
    const struct config *config = port->config;
    const struct warming *warming = &skipped->warming;
    struct counters part = scale(window, &skipped->tally, windows);
    const double scaled_hbm_bytes = part.hbm_bytes, scaled_mall_hits = part.mall_hits;
    add_missed_lines(&part, warming->missed_lines * port->work_scale, config);
    replace_write_backs(&part, written_back_bytes(&part, window, skipped),
                        window->fabric_write_bytes > 0 ? window : total, warming, config);
    /* The MALL takes long to fill, so its own misses say more than a window's. */
    if (!warming->partial && !warming->mall_partial && part.mall_requests > 0) {
        part.mall_hits = fmax(part.mall_requests - (warming->counts.mall_requests - warming->counts.mall_hits), 0);
        part.hbm_bytes = warming->counts.hbm_bytes;
        part.hbm_write_bytes = warming->counts.hbm_write_bytes;
    }
    part.mall_mixed_bytes *= ratio(part.mall_hits, scaled_mall_hits, 1);
    part.hbm_activations *= ratio(part.hbm_bytes, scaled_hbm_bytes, 1);
    part.hbm_turnarounds *= ratio(part.hbm_bytes, scaled_hbm_bytes, 1);
    follow_memory(&part, window, config);
    part.doubt_us = hypot(part.doubt_us, part.elapsed_us * MIX_DOUBT * extrapolate_unlikeness(&skipped->tally, window));
    if (sample_port_steer_soon(port))
        part = at_steered_clock(&part, total, config);
    counters_add(total, &part);
    return part.elapsed_us;
}

void extrapolate_correct(struct counters *total, const struct tally *tally)
{
    scale_mfma(total, ratio(tally->of[TALLY_MFMA], total->mfma_instructions, 0));
    total->vector_flops *= ratio(tally->of[TALLY_VALU], total->valu_instructions, 0);
    total->instructions = tally->all;
    total->mfma_instructions = tally->of[TALLY_MFMA];
    total->valu_instructions = tally->of[TALLY_VALU];
    total->salu_instructions = tally->of[TALLY_SALU];
    total->lds_instructions = tally->of[TALLY_LDS];
    total->vmem_instructions = tally->of[TALLY_VMEM];
}
