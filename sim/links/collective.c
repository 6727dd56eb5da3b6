#include "sim/links/collective.h"

#include "sim/links/topology.h"

#include <math.h>

/* An algorithm is one or two stages, with a handshake before, between and after them. Amounts are in buffers. */
struct algorithm {
    int stages;
    double broadcast; /* sent where all peers get the same data */
    double scattered; /* sent where each gets its own */
    double memory;    /* read and written in the GPU's own memory */
};

static double transfer_us(const struct config *config, const struct topology *topology,
                          const struct algorithm *algorithm, double bytes)
{
    const double buffer_us = bytes / (topology->links * config->link_gb_per_s * config->link_efficiency * 1e3);
    const double contention_us =
        algorithm->scattered * buffer_us * config->link_contention * (topology->neighbours - 1);
    return (algorithm->broadcast + algorithm->scattered) * buffer_us + fmin(contention_us, config->link_pipeline_us);
}

static double memory_gb_per_s(const struct config *config)
{
    return fmin(config->hbm_gb_per_s * config->hbm_bus_share, (double)config_xcds(config) * config->fabric_gb_per_s);
}

/* In each round, a GPU passes on to link.fanout others what it has heard so far. */
static double handshake_us(const struct config *config, const struct topology *topology, int64_t gpus)
{
    int rounds = 0;
    for (int64_t heard = 1; heard < gpus; heard *= config->link_fanout + 1)
        rounds++;
    return fmax(rounds, topology->most_hops) * config->link_latency_us;
}

static struct collective_cost cost_of(const struct config *config, const struct collective *collective,
                                      const struct topology *topology, struct algorithm algorithm)
{
    const double bytes = (double)collective->bytes, sent_bytes = (algorithm.broadcast + algorithm.scattered) * bytes;
    const double memory_us = algorithm.memory * bytes / (memory_gb_per_s(config) * 1e3);
    return (struct collective_cost){
        .time_us = config->dispatch_launch_us + config->link_start_us +
                   (algorithm.stages + 1) * handshake_us(config, topology, collective->gpus) +
                   fmax(transfer_us(config, topology, &algorithm, bytes), memory_us),
        .sent_bytes = sent_bytes,
        .hbm_bytes = algorithm.memory * bytes,
        .link_joules = sent_bytes * config->power_link_pj_per_byte * 1e-12,
    };
}

bool collective_cost(const struct config *config, const struct collective *collective, struct collective_cost *cost,
                     struct error *err)
{
    *cost = (struct collective_cost){0};
    struct topology topology;
    if (collective->gpus <= 1)
        return true;
    if (!topology_of(config, collective->gpus, &topology, err))
        return false;

    /* Over several hops, sums and copies are made on the way, so only all-to-all sends more than in a full mesh. */
    const double peers = collective->gpus - 1, own = 1.0 / collective->gpus, others = 1 - own;
    const struct algorithm algorithms[] = {
        [COLLECTIVE_all_reduce] = {2, .broadcast = others, .scattered = others, .memory = 2 + 2 * own},
        [COLLECTIVE_all_gather] = {1, .broadcast = others, .memory = own + 1},
        [COLLECTIVE_reduce_scatter] = {1, .scattered = others, .memory = 1 + own},
        [COLLECTIVE_all_to_all] = {1, .scattered = others * topology.mean_hops, .memory = 2},
    };
    *cost = cost_of(config, collective, &topology, algorithms[collective->op]);
    if (collective->op == COLLECTIVE_all_reduce) {
        /* Each GPU adds up all the buffers by itself. */
        const struct collective_cost one_stage =
            cost_of(config, collective, &topology, (struct algorithm){1, .broadcast = peers, .memory = 2});
        if (one_stage.time_us <= cost->time_us)
            *cost = one_stage;
    }
    return true;
}
