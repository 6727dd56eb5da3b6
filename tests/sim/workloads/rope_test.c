#include "tests/sim/workloads/checks.h"

static const char *const shapes[] = {
    "batch=2 tokens=3 context=5 heads=18 kv_heads=6",
    "tokens=2 heads=5 kv_heads=1 norm=1 type=bf16 kv_type=f8 context=70",
    "batch=2 tokens=2 heads=9 head_dim=192 rope_dim=64 latent=512 kv_type=f8 context=3",
    "tokens=2 heads=3 head_dim=24 rope_dim=8 latent=40 norm=1 type=bf16 context=3",
    "mi60 tokens=2 heads=70 head_dim=8 context=1",
    "mi100 tokens=2 heads=7 kv_heads=7 head_dim=80 rope_dim=32 norm=1 type=bf16",
    "mi210 tokens=2 heads=2 head_dim=512 norm=1 cache=warm",
    "mi355x tokens=1 heads=8 kv_heads=1 head_dim=64 type=bf16 kv_type=f8 context=3000",
};

START_TEST(gives_the_hosts_result)
{
    assert_right_and_sliced("rope", shapes[_i]);
}
END_TEST

/* Without the built-in reference. A head's first rotated pair turns by one radian for each position. */
START_TEST(the_dumped_buffers_have_attentions_layout)
{
    enum { BATCH = 2, TOKENS = 2, CONTEXT = 3, HEADS = 4, KV_HEADS = 2, DIM = 16, FIRST = 8 };
    g_autoptr(Run) run = succeeded(
        try_workload("rope", "batch=2 tokens=2 context=3 heads=4 kv_heads=2 head_dim=16 rope_dim=8 --values"));
    const _Float16 (*x)[TOKENS][HEADS + 2 * KV_HEADS][DIM] = buffer_of(run, "x");
    const _Float16 (*q)[TOKENS][HEADS][DIM] = buffer_of(run, "q");
    const _Float16 (*k)[KV_HEADS][CONTEXT + TOKENS][DIM] = buffer_of(run, "k");
    const _Float16 (*v)[KV_HEADS][CONTEXT + TOKENS][DIM] = buffer_of(run, "v");
    for (int i = 0; i < BATCH * TOKENS * KV_HEADS; i++) {
        const int b = i / (TOKENS * KV_HEADS), token = i / KV_HEADS % TOKENS, head = i % KV_HEADS, at = CONTEXT + token;
        const _Float16 *query = x[b][token][head], *key = x[b][token][HEADS + head];
        ck_assert_double_eq_tol((double)q[b][token][head][FIRST],
                                (double)query[FIRST] * cos(at) - (double)query[FIRST + 1] * sin(at), 1e-3);
        ck_assert_double_eq_tol((double)k[b][head][at][FIRST + 1],
                                (double)key[FIRST] * sin(at) + (double)key[FIRST + 1] * cos(at), 1e-3);
        ck_assert_mem_eq(k[b][head][at], key, FIRST * sizeof *key);
        ck_assert_mem_eq(v[b][head][at], x[b][token][HEADS + KV_HEADS + head], DIM * sizeof *key);
    }
}
END_TEST

static const struct refusal refusals[] = {
    {"head_dim=20", "head_dim must be a multiple of 8"},
    {"head_dim=64 rope_dim=72", "at most head_dim"},
    {"latent=20", "latent must be a multiple of 8"},
    {"latent=512 kv_heads=2", "a kv_heads of 1"},
    {"kv_type=bf16", "kv_type must be f8 or the same as type"},
};

START_TEST(refuses)
{
    assert_refusal("rope", &refusals[_i]);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, gives_the_hosts_result, shapes);
    tcase_add_test(tests, the_dumped_buffers_have_attentions_layout);
    add_table_test(tests, refuses, refusals);
}
