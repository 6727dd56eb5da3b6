/* What `attention` has for a serving engine: decode steps, windows, wide heads, and 8-bit and latent caches. */
#include "tests/sim/workloads/checks.h"

#define LATENT "latent=1 kv_heads=1 head_dim=576 v_head_dim=512 "

static const char *const caches[] = {
    "mi100", "mi210 type=bf16", "mi300x type=bf16", "mi300x kv_type=f8", "mi355x", "mi355x type=bf16 kv_type=f8",
    /* Those from here on are for the long tests. */
    "mi100 type=bf16", "mi210", "mi300x", "mi300x type=bf16 kv_type=f8", "mi355x type=bf16", "mi355x kv_type=f8"};

/* One for each kernel that every cache has. */
static const char *const shapes[] = {
    "rows=16 batch=2 heads=6 kv_heads=2 seq=1 kv_seq=300 head_dim=64 window=128",
    "rows=16 heads=5 kv_heads=1 seq=1 kv_seq=531 splits=2",
    "rows=16 batch=2 heads=6 kv_heads=2 seq=7 kv_seq=70 head_dim=200 v_head_dim=136 causal=1",
    "rows=16 heads=2 kv_heads=1 seq=1 kv_seq=70 head_dim=576 splits=2",
    (LATENT "rows=16 heads=16 seq=1 kv_seq=75"),
    (LATENT "rows=32 heads=20 seq=1 kv_seq=135 splits=2"),
};

START_TEST(every_decode_kernel_gives_the_hosts_result)
{
    g_autofree char *words =
        g_strjoin(" ", "chip.xcds=1", caches[_i / G_N_ELEMENTS(shapes)], shapes[_i % G_N_ELEMENTS(shapes)], NULL);
    assert_right_and_sliced("attention", words);
}
END_TEST

static const char *const others[] = {
    (LATENT "rows=64 heads=40 seq=2 kv_seq=70 causal=1"),
    (LATENT "rows=64 heads=64 seq=1 kv_seq=140 kv_type=f8 type=bf16 splits=2"),
    (LATENT "mi355x rows=64 heads=64 seq=1 kv_seq=70"),
    "latent=1 heads=2 kv_heads=1 seq=3 kv_seq=9 head_dim=40 v_head_dim=24 window=2 causal=1",
    "heads=2 kv_heads=1 seq=47 head_dim=256 causal=1 window=20",
    "mi355x type=bf16 heads=1 seq=70 head_dim=64 v_head_dim=160",
    "heads=3 kv_heads=1 seq=30 head_dim=24 causal=1 kv_type=f8",
    "heads=1 seq=5 kv_seq=9 splits=20 causal=1 rows=16",
    "heads=1 seq=1 kv_seq=1 head_dim=8 kv_type=f8",
    "heads=1 seq=150 kv_seq=170 head_dim=192 v_head_dim=128 causal=1 type=bf16",
    "heads=2 kv_heads=1 seq=140 head_dim=64 causal=1 window=70",
    "heads=1 seq=200 kv_seq=300 causal=1 window=1 splits=3",
    "heads=1 seq=70 kv_seq=300 window=50 head_dim=72 v_head_dim=104",
    "mi60 heads=1 seq=70 head_dim=192 v_head_dim=128 causal=1",
    "mi60 heads=1 seq=70 head_dim=64 window=30 causal=1",
    "mi100 heads=1 seq=70 head_dim=192 v_head_dim=128 causal=1 type=bf16",
    "mi210 heads=1 seq=70 window=30 causal=1",
    "mi355x heads=1 seq=140 head_dim=192 v_head_dim=128 causal=1",
    "mi355x heads=1 seq=140 head_dim=64 window=30 causal=1",
};

START_TEST(other_shapes_give_the_hosts_result)
{
    assert_right_and_sliced("attention", others[_i]);
}
END_TEST

/* Without the built-in reference: the window's two edges, and where a latent cache has its values. */
START_TEST(the_dumped_buffers_attend_to_a_window_of_a_latent_cache)
{
    enum { HEADS = 2, SEQ = 4, KV_SEQ = 5, DIM = 16, V_DIM = 8, WINDOW = 3 };
    g_autoptr(Run) run = succeeded(try_workload(
        "attention", "heads=2 kv_heads=1 seq=4 kv_seq=5 head_dim=16 v_head_dim=8 latent=1 causal=1 window=3 --values"));
    const _Float16 (*q)[HEADS][DIM] = buffer_of(run, "q"), (*out)[HEADS][V_DIM] = buffer_of(run, "out");
    const _Float16 (*k)[DIM] = buffer_of(run, "k");
    for (int row = 0; row < SEQ * HEADS; row++) {
        const int token = row / HEADS, head = row % HEADS, own_key = token + KV_SEQ - SEQ;
        double sum = 0, total = 0;
        for (int key = MAX(0, own_key - WINDOW + 1); key <= own_key; key++) {
            double score = 0;
            for (int i = 0; i < DIM; i++)
                score += (double)q[token][head][i] * (double)k[key][i];
            total += exp(score / 4);
            sum += exp(score / 4) * (double)k[key][row];
        }
        ck_assert_double_eq_tol((double)out[token][head][row], sum / total, 1e-3);
    }
    ck_assert_double_eq(run->plan.flops, 2 * HEADS * (DIM + V_DIM) * (2 + 3 + 3 + 3));
}
END_TEST

/* A single key has all the weight, whatever the query. Unless its score is NaN. */
START_TEST(a_query_beyond_the_range_of_f8_saturates)
{
    g_autoptr(Run) run = succeeded(try_workload("attention", "heads=1 seq=1 kv_seq=1 kv_type=f8"));
    int q;
    ck_assert(plan_find_buffer(&run->plan, "q", &q, &run->err));
    run->plan.buffers[q].init.kind = INIT_FILL;
    scalar_store(TYPE_F16, 1000, run->plan.buffers[q].init.fill);
    result_free(&run->result);
    ck_assert(sim_run(&run->config, &run->plan, &(struct sim_options){.verify = true}, &run->result, &run->err));
    ck_assert_msg(run->result.verified == VERIFY_PASSED, "%s", run->result.warnings[0]);
}
END_TEST

static const struct {
    const char *words;
    double bytes;
} reads[] = {
    {"kv_heads=8 kv_seq=2048", 8 * 2048 * 256 * 2},
    {"kv_heads=8 kv_seq=4096 kv_type=f8", 8 * 4096 * 256},
    {"kv_heads=8 kv_seq=100000 window=2048", 8 * 2048 * 256 * 2},
    {LATENT "heads=16 batch=8 kv_seq=1024", 8 * 1024 * 576 * 2},
};

/* On a chip so small that a few megabytes outlast the launch. */
START_TEST(a_step_reads_what_it_sees_once_and_near_the_peak)
{
    g_autofree char *words =
        g_strconcat("chip.xcds=1 chip.cus_per_xcd=8 cus=8 hbm.gb_per_s=140 seq=1 ", reads[_i].words, NULL);
    ck_assert_double_ge(share_of_peak_bandwidth("attention", words, reads[_i].bytes), 0.7);
}
END_TEST

static const char *const small_designs[] = {
    "lds.size=24KiB heads=1 seq=100",
    "mi355x lds.size=32KiB heads=1 seq=100",
    "cu.vgprs=256 heads=32 kv_heads=1 seq=1 kv_seq=64",
    ("cu.vgprs=256 " LATENT "heads=64 seq=1 kv_seq=64"),
    "mi60 heads=1 seq=1 kv_seq=64",
};

START_TEST(with_cus_the_default_kernel_fits_the_design)
{
    g_autofree char *words = g_strconcat(small_designs[_i], " cus=1", NULL);
    g_autoptr(Run) run = try_workload("attention", words);
    ck_assert_msg(run->ok, "%s: %s", words, run->err.message);
}
END_TEST

void add_tests(TCase *tests)
{
    const size_t cache_count = G_N_ELEMENTS(caches) / (g_getenv("MFMASIM_LONG_TESTS") ? 1 : 2);
    add_loop_test(tests, every_decode_kernel_gives_the_hosts_result, 0, cache_count * G_N_ELEMENTS(shapes));
    add_table_test(tests, other_shapes_give_the_hosts_result, others);
    tcase_add_test(tests, the_dumped_buffers_attend_to_a_window_of_a_latent_cache);
    tcase_add_test(tests, a_query_beyond_the_range_of_f8_saturates);
    add_table_test(tests, a_step_reads_what_it_sees_once_and_near_the_peak, reads);
    add_table_test(tests, with_cus_the_default_kernel_fits_the_design, small_designs);
}
