/* Collectives: by hand, and as properties of seeded designs. */
#include "base/random.h"
#include "schema/gpu.h"
#include "schema/params.h"
#include "sim/links/collective.h"
#include "tests/sim/running.h"

static struct config design(const char *gpu, const char *words)
{
    g_auto(GStrv) sets = g_strsplit(words, " ", -1);
    struct config config;
    struct error err;
    ck_assert_msg(load_config(gpu, sets, &config, &err), "%s", err.message);
    return config;
}

static struct collective_cost cost_on(const struct config *config, struct collective collective)
{
    struct collective_cost cost;
    struct error err;
    ck_assert_msg(collective_cost(config, &collective, &cost, &err), "%s", err.message);
    return cost;
}

/* A link carries 1,000 bytes in a microsecond, and a round of a handshake takes one. */
#define PLAIN                                                                                                          \
    "link.gb_per_s=2 link.efficiency=0.5 link.latency_us=1 link.fanout=1024 link.contention=0 link.start_us=0 "        \
    "dispatch.launch_us=0 power.link_pj_per_byte=10"

static const struct {
    const char *words;
    struct collective collective;
    double time_us, sent_bytes;
} by_hand[] = {
    {PLAIN, {COLLECTIVE_all_reduce, 1000, 1}, 0, 0},
    {PLAIN " link.count=0", {COLLECTIVE_all_reduce, 1000, 1}, 0, 0},
    {PLAIN, {COLLECTIVE_all_reduce, 800, 8}, 2 + 0.8, 7 * 800},
    {PLAIN, {COLLECTIVE_all_reduce, 8000, 8}, 3 + 2, 14 * 1000},
    {PLAIN, {COLLECTIVE_all_reduce, 8000, 2}, 2 + 8, 8000},
    {PLAIN " link.node_gpus=2", {COLLECTIVE_all_reduce, 7000, 2}, 2 + 1, 7000},
    {PLAIN " link.count=14", {COLLECTIVE_all_reduce, 8000, 8}, 3 + 1, 14 * 1000},
    {PLAIN, {COLLECTIVE_all_gather, 8000, 8}, 2 + 1, 7000},
    {PLAIN, {COLLECTIVE_reduce_scatter, 8000, 8}, 2 + 1, 7000},
    {PLAIN, {COLLECTIVE_all_to_all, 8000, 8}, 2 + 1, 7000},
    {PLAIN " link.fanout=1", {COLLECTIVE_all_gather, 8000, 8}, 2 * 3 + 1, 7000},
    {PLAIN " link.contention=0.5", {COLLECTIVE_reduce_scatter, 8000, 8}, 2 + 1 + 3, 7000},
    {PLAIN " link.contention=0.5 link.pipeline_us=2", {COLLECTIVE_reduce_scatter, 8000, 8}, 2 + 1 + 2, 7000},
    /* In a ring of eight, the peers are 1, 1, 2, 2, 3, 3 and 4 hops away. */
    {PLAIN " link.count=2", {COLLECTIVE_all_gather, 8000, 8}, 2 * 4 + 3.5, 7000},
    {PLAIN " link.count=2", {COLLECTIVE_all_to_all, 8000, 8}, 2 * 4 + 8, 16 * 1000},
    {PLAIN " hbm.gb_per_s=1 hbm.bus_share=1", {COLLECTIVE_all_to_all, 8000, 8}, 2 + 16, 7000},
};

START_TEST(costs_what_is_derived_by_hand)
{
    const struct config config = design("mi300x", by_hand[_i].words);
    const struct collective_cost cost = cost_on(&config, by_hand[_i].collective);
    ck_assert_double_eq_tol(cost.time_us, by_hand[_i].time_us, 1e-9);
    ck_assert_double_eq_tol(cost.sent_bytes, by_hand[_i].sent_bytes, 1e-6);
    ck_assert_double_eq_tol(cost.link_joules * 1e12, 10 * by_hand[_i].sent_bytes, 1e-3);
}
END_TEST

static const struct {
    const char *words, *message;
    uint32_t gpus;
} unjoined[] = {
    {"link.count=0", "link.count: joining 2 GPUs takes at least 1 on each, and the design has 0", 2},
    {"link.count=1", "link.count: joining 3 GPUs takes at least 2 on each, and the design has 1", 3},
};

START_TEST(too_few_links_fail)
{
    const struct config config = design("mi300x", unjoined[_i].words);
    struct collective_cost cost;
    struct error err;
    ck_assert(
        !collective_cost(&config, &(struct collective){COLLECTIVE_all_reduce, 8, unjoined[_i].gpus}, &cost, &err));
    ck_assert_str_eq(err.message, unjoined[_i].message);
}
END_TEST

START_TEST(better_links_never_take_longer)
{
    struct random_generator random = {(uint64_t)_i};
    for (int draw = 0; draw < 500; draw++) {
        struct config config;
        preset_load(&presets[_i], &config);
        config.link_count = 2 + (int64_t)random_below(&random, 20);
        config.link_contention = (double)random_below(&random, 11) / 10;
        const struct collective collective = {(enum collective_op)random_below(&random, 4),
                                              UINT64_C(1) << random_below(&random, 34),
                                              2 + (uint32_t)random_below(&random, 24)};
        struct config better[] = {config, config, config};
        better[0].link_count++;
        better[1].link_gb_per_s *= 1.5;
        better[2].link_latency_us /= 2;
        const struct collective_cost cost = cost_on(&config, collective);
        ck_assert_double_ge(cost.time_us, (double)collective.bytes / config.hbm_gb_per_s / 1000);
        for (size_t i = 0; i < G_N_ELEMENTS(better); i++)
            ck_assert_double_le(cost_on(&better[i], collective).time_us, cost.time_us * (1 + 1e-12));
    }
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, costs_what_is_derived_by_hand, by_hand);
    add_table_test(tests, too_few_links_fail, unjoined);
    add_table_test(tests, better_links_never_take_longer, presets);
}
