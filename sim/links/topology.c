#include "sim/links/topology.h"

#include <glib.h>

/* A node's links are dealt evenly to its pairs, whether or not they take part. */
static struct topology full_mesh(const struct config *config, int64_t peers)
{
    const int64_t per_pair = MAX(1, config->link_count / MAX(peers, config->link_node_gpus - 1));
    return (struct topology){(double)peers, (double)(peers * per_pair), 1, 1};
}

/* The best wiring that there could be (Moore's bound): each hop reaches only GPUs that no shorter path does. With two
 * links, that is a ring. */
static struct topology partial_mesh(int64_t links, int64_t peers)
{
    struct topology topology = {.neighbours = (double)links, .links = (double)links};
    for (int64_t left = peers, reached = links; left > 0; left -= reached, reached *= links - 1) {
        topology.most_hops++;
        topology.mean_hops += topology.most_hops * (double)MIN(reached, left) / (double)peers;
    }
    return topology;
}

bool topology_of(const struct config *config, int64_t gpus, struct topology *topology, struct error *err)
{
    const int64_t peers = gpus - 1, least = MIN(peers, 2);
    if (config->link_count < least)
        return error_set(err, ERR_FAILED,
                         "link.count: joining %d GPUs takes at least %d on each, and the design has %d", (int)gpus,
                         (int)least, (int)config->link_count);
    *topology = config->link_count >= peers ? full_mesh(config, peers) : partial_mesh(config->link_count, peers);
    return true;
}
