#include "tests/sim/workloads/checks.h"

static const char *const gpus[] = {"mi60",   "mi100 type=bf16",  "mi100",  "mi210",           "mi210 type=bf16",
                                   "mi300x", "mi300x type=bf16", "mi355x", "mi355x type=bf16"};

/* One for each kernel. The second has splits that a causal mask leaves empty. */
static const char *const shapes[] = {
    "batch=2 heads=3 kv_heads=1 seq=47 kv_seq=139 causal=1",
    "heads=1 seq=261 head_dim=64 causal=1 splits=3",
    "batch=3 heads=6 kv_heads=3 seq=1 kv_seq=203",
    "heads=4 kv_heads=1 seq=11 kv_seq=77 head_dim=40",
};

START_TEST(every_kernel_gives_the_hosts_result)
{
    g_autofree char *words = g_strjoin(" ", gpus[_i / G_N_ELEMENTS(shapes)], shapes[_i % G_N_ELEMENTS(shapes)], NULL);
    assert_right_and_sliced("attention", words);
}
END_TEST

static const char *const edges[] = {
    "heads=1 seq=1 head_dim=8",
    "heads=1 seq=130 kv_seq=1",
    "heads=2 seq=128 causal=1",
    "heads=1 seq=1 kv_seq=4300 head_dim=96",
    "heads=1 seq=5 kv_seq=9 splits=70 causal=1 cache=warm",
    "heads=1 seq=100 kv_seq=2100",
    "heads=1 seq=261 kv_seq=300 causal=1 rows=256",
    "mi300x type=bf16 heads=2 kv_heads=1 seq=70 kv_seq=300 head_dim=72 rows=256 splits=2",
    "mi355x heads=1 seq=230 kv_seq=140 rows=256",
    "mi355x type=bf16 heads=1 seq=261 causal=1 rows=256",
};

START_TEST(edge_shapes_give_the_hosts_result)
{
    assert_right_and_sliced("attention", edges[_i]);
}
END_TEST

/* Without the built-in reference: the documented layouts, and the mask's alignment. */
START_TEST(the_dumped_buffers_attend)
{
    enum { BATCH = 2, HEADS = 4, KV_HEADS = 2, SEQ = 3, KV_SEQ = 5, DIM = 16 };
    g_autoptr(Run) run =
        succeeded(try_workload("attention", "batch=2 heads=4 kv_heads=2 seq=3 kv_seq=5 head_dim=16 causal=1 --values"));
    const _Float16 (*q)[SEQ][HEADS][DIM] = buffer_of(run, "q"), (*out)[SEQ][HEADS][DIM] = buffer_of(run, "out");
    const _Float16 (*k)[KV_HEADS][KV_SEQ][DIM] = buffer_of(run, "k"), (*v)[KV_HEADS][KV_SEQ][DIM] = buffer_of(run, "v");
    for (int row = 0; row < BATCH * SEQ * HEADS; row++) {
        const int b = row / (SEQ * HEADS), token = row / HEADS % SEQ, head = row % HEADS;
        double sum = 0, total = 0;
        for (int key = 0; key <= token + KV_SEQ - SEQ; key++) {
            double score = 0;
            for (int i = 0; i < DIM; i++)
                score += (double)q[b][token][head][i] * (double)k[b][head / 2][key][i];
            total += exp(score / 4);
            sum += exp(score / 4) * (double)v[b][head / 2][key][row % DIM];
        }
        ck_assert_double_eq_tol((double)out[b][token][head][row % DIM], sum / total, 1e-3);
    }
    ck_assert_double_eq(run->plan.flops, 4 * BATCH * HEADS * DIM * (3 + 4 + 5));
}
END_TEST

/* Two workgroups for each CU. */
START_TEST(prefill_keeps_the_matrix_cores_busy)
{
    g_autoptr(Run) run = succeeded(try_workload("attention", "chip.xcds=1 chip.cus_per_xcd=8 heads=2 seq=1024"));
    const struct metrics *metrics = &run->result.total.metrics;
    ck_assert_double_ge(metrics->mfma_utilization, 0.55);
    ck_assert_double_eq(metrics->mfma_instructions, run->plan.flops / (2 * 32 * 32 * 8));
    ck_assert_double_eq(metrics->lds_bank_conflict_cycles, 0);
}
END_TEST

/* A second read by each head of a group would leave a quarter of the share. */
START_TEST(decoding_reads_the_cache_once_and_near_the_peak)
{
    const double cache_bytes = 2.0 * 8 * 16384 * 128 * 2;
    ck_assert_double_ge(share_of_peak_bandwidth("attention", "mi210 kv_heads=8 seq=1 kv_seq=16384", cache_bytes), 0.55);
}
END_TEST

static const struct refusal refusals[] = {
    {"heads=6 kv_heads=4", "heads must be a multiple of kv_heads"},
    {"head_dim=20", "head_dim must be a multiple of 8"},
    {"seq=9 kv_seq=8 causal=1", "kv_seq of at least seq"},
    {"mi60 type=bf16", "bf16 is not available on mi60"},
    {"v_head_dim=20", "v_head_dim must be a multiple of 8"},
    {"type=bf16 kv_type=f16", "kv_type must be f8 or the same as type"},
    {"mi210 kv_type=f8", "f8 is not available on mi210"},
    {"mi60 head_dim=256", "which gfx906 lacks"},
    {"mi60 latent=1", "latent: 1 is not available on mi60"},
    {"latent=1 head_dim=576", "a v_head_dim of at most head_dim and at most 512"},
    {"latent=1 rows=128", "a latent cache needs 16, 32 or 64 rows"},
    {"window=9 rows=32", "other rows than 32"},
    {"kv_type=f8 rows=64", "64 rows need a latent cache, or a 16-bit one"},
    {"head_dim=256 rows=128", "a head_dim of at most 192"},
    {"window=9 rows=256", "and no window"},
    {"seq=1 kv_seq=1000000 heads=1 head_dim=576", "must be at most 2^29"},
};

START_TEST(refuses)
{
    assert_refusal("attention", &refusals[_i]);
}
END_TEST

void add_tests(TCase *tests)
{
    add_loop_test(tests, every_kernel_gives_the_hosts_result, 0, G_N_ELEMENTS(gpus) * G_N_ELEMENTS(shapes));
    add_table_test(tests, edge_shapes_give_the_hosts_result, edges);
    tcase_add_test(tests, the_dumped_buffers_attend);
    tcase_add_test(tests, prefill_keeps_the_matrix_cores_busy);
    tcase_add_test(tests, decoding_reads_the_cache_once_and_near_the_peak);
    add_table_test(tests, refuses, refusals);
}
