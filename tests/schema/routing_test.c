#include "schema/routing_tables.h"

#include "tests/schema/support.h"

#include <math.h>

static struct routing *routed(uint64_t tokens, uint64_t experts, uint64_t top_k, uint64_t gpus, double skew, int seed)
{
    return routing_new(&(struct routing_spec){tokens, experts, top_k, gpus, 16, (uint64_t)seed, skew});
}

/* A token leaves a given expert out with the chance 1 - top_k / experts. */
START_TEST(active_experts_are_as_many_as_expected_and_rise_with_tokens)
{
    uint64_t before = 0;
    for (uint64_t tokens = 1; tokens <= 512; tokens += 1 + tokens / 3) {
        struct routing *routing = routed(tokens, 256, 8, 1, 0, _i);
        ck_assert_double_eq_tol((double)routing->active_experts, 256 * (1 - pow(1 - 8.0 / 256, (double)tokens)), 1.5);
        ck_assert_uint_ge(routing->active_experts, before);
        ck_assert_uint_eq(routing->pairs, 8 * tokens);
        before = routing->active_experts;
        routing_free(routing);
    }
}
END_TEST

/* With one expert for each token, a GPU's load is binomial. The largest of eight normal values lies 1.424 deviations
 * above their mean, and that the loads have a fixed sum makes up for the binomial's factor of 7 / 8. */
START_TEST(this_gpu_has_the_expected_load_of_the_busiest)
{
    struct routing *routing = routed(2048, 16, 1, 8, 0, _i);
    ck_assert_double_eq_tol((double)routing->pairs, 256 + 1.424 * sqrt(256), 2.5);
    routing_free(routing);
}
END_TEST

/* Popularities of 1, 1/2, 1/3 and 1/4 are 12, 6, 4 and 3 in 25. */
START_TEST(skew_is_a_zipf_exponent)
{
    struct routing *routing = routed(2500, 4, 1, 4, 1, 0);
    for (int i = 0; i < 4; i++)
        ck_assert_double_eq_tol(routing->loads[i], 1200.0 / (i + 1), 8);
    routing_free(routing);
}
END_TEST

static const struct routing_spec shapes[] = {
    {1, 1, 1, 1, 1, 0, 0}, {50, 32, 32, 4, 4, 1, 2}, {333, 60, 4, 6, 16, 2, 0.7}, {3, 4096, 32, 4096, 1, 3, 2}};

START_TEST(each_token_has_distinct_experts_that_make_up_the_loads)
{
    const struct routing_spec *spec = &shapes[_i];
    struct routing *routing = routing_new(spec);
    g_autofree int32_t *choices = routing_deal(routing);
    uint32_t *loads = g_new0(uint32_t, spec->experts);
    for (uint64_t pair = 0; pair < spec->tokens * spec->top_k; pair++) {
        loads[choices[pair]]++;
        for (uint64_t other = pair - pair % spec->top_k; other < pair; other++)
            ck_assert_int_ne(choices[other], choices[pair]);
    }
    ck_assert_mem_eq(loads, routing->loads, spec->experts * sizeof *loads);
    g_free(loads);
    routing_free(routing);
}
END_TEST

#define ROUTING "'routing': {'tokens': 3, 'experts': 2, 'top_k': 2, 'tile': 2}"
#define TABLE(type, count, name)                                                                                       \
    "'buffers': {'x': {'type': '" type "', 'count': " count ", 'init': {'routing': '" name "'}}}"

static void *read_table(const struct plan_buffer *buffer, uint64_t first, uint64_t count)
{
    void *elements = g_malloc_n(count, scalar_bytes(buffer->type));
    routing_table_read(&buffer->init.routing, buffer->init.table, buffer->type, first, count, elements);
    return elements;
}

/* All three tokens go to both experts. */
START_TEST(tables_fill_buffers)
{
    struct plan tiles =
                    plan_with(ROUTING ", 'flops': 'routed_pairs', " TABLE("u32", "'2 + 2 * most_tiles'", "tiles"), ""),
                tokens = plan_with(ROUTING ", " TABLE("i32", "'routed_rows'", "tokens"), "");
    const uint32_t want_tiles[] = {4, 0, 2, 0, 1, 1, 2, 1, 1, 0}, want_tokens[] = {0, 1, 2, 0, 0, 1, 2, 0};
    ck_assert_double_eq(tiles.flops, 6);
    ck_assert_uint_eq(tiles.buffers[0].count, G_N_ELEMENTS(want_tiles));
    g_autofree void *got_tiles = read_table(tiles.buffers, 0, G_N_ELEMENTS(want_tiles)),
                    *got_tokens = read_table(tokens.buffers, 0, G_N_ELEMENTS(want_tokens));
    ck_assert_mem_eq(got_tiles, want_tiles, sizeof want_tiles);
    ck_assert_mem_eq(got_tokens, want_tokens, sizeof want_tokens);
    char hashes[2][HASH_TEXT_SIZE];
    plan_contents_hash(&tiles.buffers[0].init, hashes[0]);
    plan_contents_hash(&tokens.buffers[0].init, hashes[1]);
    ck_assert_str_ne(hashes[0], hashes[1]);
    plan_free(&tiles);
    plan_free(&tokens);
}
END_TEST

/* The buffer has 400 GB. The piece starts inside one token, holds the last, and runs past the table's end. */
START_TEST(a_table_is_made_only_as_far_as_it_is_read)
{
    enum { TOKENS = 32768, EXPERTS = 4096, MORE = 5 };
    struct plan plan =
        plan_with("'routing': {'tokens': 32768, 'experts': 4096, 'top_k': 1}, " TABLE("f32", "1e11", "logits"), "");
    g_autofree float *logits = read_table(plan.buffers, (TOKENS - 1) * EXPERTS - MORE, EXPERTS + 2 * MORE);
    int32_t chosen;
    routing_table_read(&plan.buffers[0].init.routing, ROUTING_CHOICES, TYPE_I32, TOKENS - 1, 1, (uint8_t *)&chosen);
    for (int expert = 0; expert < EXPERTS; expert++)
        ck_assert(expert == chosen ? logits[MORE + expert] > 0 : logits[MORE + expert] < 0);
    ck_assert_float_eq(logits[MORE + EXPERTS], 0);
    plan_free(&plan);
}
END_TEST

static const struct {
    const char *members, *message;
} refusals[] = {
    {TABLE("u32", "6", "rows"), "buffers.x.init.routing: the workload has no \"routing\""},
    {ROUTING ", " TABLE("u32", "5", "rows"), "rows need a buffer of at least 6 elements, not 5"},
    {ROUTING ", " TABLE("f32", "6", "rows"), "rows need a buffer of i32 or u32, not f32"},
    {ROUTING ", " TABLE("u8", "6", "logits"), "logits need a buffer of f16, bf16 or f32, not u8"},
    {ROUTING ", " TABLE("u32", "6", "loads"), "buffers.x.init.routing"},
    {"'routing': {'tokens': 1, 'experts': 2, 'top_k': 3}", "routing.top_k"},
    {"'routing': {'tokens': 1e9, 'experts': 2, 'top_k': 1}", "routing.tokens"},
    {"'routing': {'tokens': 1, 'experts': 2, 'top_k': 1, 'skew': 3}", "routing.skew"},
    {"'routing': {'tokens': 1, 'experts': 8, 'top_k': 1, 'gpus': 3}", "routing.gpus: 3 GPUs cannot share 8 experts"},
};

START_TEST(refuses)
{
    struct plan plan;
    struct error err = {0};
    assert_refused(resolve_with(refusals[_i].members, "mi300x", "", &plan, &err), err, refusals[_i].message);
}
END_TEST

void add_tests(TCase *tests)
{
    add_loop_test(tests, active_experts_are_as_many_as_expected_and_rise_with_tokens, 0, 3);
    add_loop_test(tests, this_gpu_has_the_expected_load_of_the_busiest, 0, 3);
    tcase_add_test(tests, skew_is_a_zipf_exponent);
    add_table_test(tests, each_token_has_distinct_experts_that_make_up_the_loads, shapes);
    tcase_add_test(tests, tables_fill_buffers);
    tcase_add_test(tests, a_table_is_made_only_as_far_as_it_is_read);
    add_table_test(tests, refuses, refusals);
}
