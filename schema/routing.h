/* Which experts each token of a mixture-of-experts block goes to, as one GPU sees it.
 *
 * A token picks its experts one after another, each by its popularity among those that are left. One routing stands for
 * every layer and step of a model, so it is not a single draw: the GPUs of many draws are ranked by their work, each
 * GPU's experts by their tokens, and every rank gets its mean. This GPU is the busiest, and holds the first experts. */
#pragma once

#include <stdint.h>

enum {
    ROUTING_EXPERTS_MAX = 4096,
    ROUTING_TOP_K_MAX = 32,
    ROUTING_SKEW_MAX = 2,
    ROUTING_TILE_MAX = 4096,
    ROUTING_PAIRS_MAX = 1 << 23,
    ROUTING_LOGITS_MAX = 1 << 27,
};

struct routing_spec {
    uint64_t tokens, experts, top_k;
    uint64_t gpus; /* divides the experts */
    uint64_t tile; /* the most rows in one */
    uint64_t seed;
    double skew; /* the n-th most popular expert's popularity is n^-skew */
};

/* For a hash table whose keys are specs. */
unsigned routing_spec_hash(const void *spec);
int routing_spec_equal(const void *a, const void *b);

/* A pair is a token with one of its experts. This GPU's pairs, sorted by expert and then by token, are its rows.
 * Each expert's begin a new tile. */
struct routing {
    struct routing_spec spec;
    uint32_t *loads;                       /* by expert: its tokens */
    uint64_t pairs, active_experts, tiles; /* on this GPU */
};

struct routing *routing_new(const struct routing_spec *spec);
void routing_free(struct routing *routing);

/* The share of this GPU's work that the average GPU does not have. */
double routing_spared_share(const struct routing *routing);

/* For each token its experts, best first. The caller frees them. */
int32_t *routing_deal(const struct routing *routing);
