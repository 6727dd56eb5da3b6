#include "tests/sim/workloads/checks.h"

static const struct {
    const char *gpu, *types;
} offers[] = {
    {"mi60", "f16 f32 f64 i8"},           {"mi100", "f16 bf16 f32 f64 i8"},     {"mi210", "f16 bf16 f32 f64 i8"},
    {"mi300x", "f16 bf16 f32 f64 i8 f8"}, {"mi355x", "f16 bf16 f32 f64 i8 f8"},
};

/* Each has more than one tile, reaches every wavefront, and gives every team a slab. The largest comes last. */
static const char *const tiles[] = {
    "tile=16x16 m=17 n=19 k=1099",    "tile=32x16 m=35 n=17 k=643",     "tile=64x64 m=67 n=45 k=259",
    "tile=128x128 m=101 n=131 k=133", "tile=256x256 m=259 n=229 k=131",
};

START_TEST(every_kernel_gives_the_hosts_product)
{
    g_auto(GStrv) types = g_strsplit(offers[_i].types, " ", -1);
    for (char **type = types; *type; type++) {
        const bool lacks_largest = g_str_equal(offers[_i].gpu, "mi60") || g_str_equal(*type, "f64");
        for (size_t i = 0; i < G_N_ELEMENTS(tiles) - lacks_largest; i++) {
            g_autofree char *words = g_strdup_printf("%s type=%s %s", offers[_i].gpu, *type, tiles[i]);
            assert_right_and_sliced("gemm", words);
        }
    }
}
END_TEST

/* The teams get shares of k that differ, and some get none. */
static const char *const splits[] = {"tile=16x16 m=17 n=19 k=2336 split_k=2", "tile=32x16 m=35 n=17 k=1312 split_k=3",
                                     "tile=64x64 m=67 n=9 k=2592 split_k=11"};

START_TEST(split_sums_give_the_hosts_product)
{
    g_autofree char *names = g_strconcat(offers[_i].types, g_str_equal(offers[_i].gpu, "mi355x") ? " f6 f4" : "", NULL);
    g_auto(GStrv) types = g_strsplit(names, " ", -1);
    for (char **type = types; *type; type++) {
        g_autofree char *words =
            g_strdup_printf("%s type=%s %s", offers[_i].gpu, *type, splits[(_i + type - types) % G_N_ELEMENTS(splits)]);
        assert_right_and_sliced("gemm", words);
    }
}
END_TEST

static const char *const scaled_tiles[] = {
    "tile=16x16 m=17 n=19 k=4384",    "tile=32x16 m=35 n=17 k=2336",    "tile=64x64 m=67 n=45 k=800",
    "tile=128x128 m=101 n=131 k=544", "tile=256x256 m=259 n=229 k=544", "m=1 n=1 k=32",
};

START_TEST(scaled_types_give_the_hosts_product)
{
    g_autofree char *words = g_strdup_printf("mi355x type=%s %s", _i % 2 ? "f6" : "f4", scaled_tiles[_i / 2]);
    assert_right_and_sliced("gemm", words);
}
END_TEST

/* Each type of weights meets each tile, whole or split, on one of the GPUs. */
START_TEST(the_decode_tiles_give_the_hosts_product)
{
    static const char *const shapes[] = {"tile=16x32 m=17 n=35", "tile=32x32 m=35 n=37", "tile=64x32 m=67 n=35",
                                         "tile=64x64x4 m=67 n=61"};
    static const char *const types[] = {"mi210 type=f16", "mi300x type=bf16", "mi210 type=i8", "mi300x type=i8 out=f16",
                                        "mi300x type=f8", "mi355x type=f8",   "mi355x type=f4"};
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        g_autofree char *words = g_strdup_printf("%s %s k=1184 split_k=%zu", types[i], shapes[_i], 1 + (i + _i) % 2);
        assert_right_and_sliced("gemm", words);
    }
}
END_TEST

static const char *const batches[] = {
    "mi60 type=f64 batch=3 m=5 n=19 k=77",
    "mi100 type=i8 out=f16 batch=2 m=70 n=9 k=600 tile=64x64 split_k=3",
    "mi300x type=i8 out=f16 batch=2 m=101 n=131 k=133 tile=128x128",
    "mi300x type=bf16 batch=5 m=32 n=72 k=128",
    "mi355x type=f4 batch=3 m=35 n=17 k=288",
    "mi355x type=f6 batch=2 m=5 n=17 k=544 split_k=2",
};

START_TEST(a_batch_gives_the_hosts_products)
{
    assert_right_and_sliced("gemm", batches[_i]);
}
END_TEST

START_TEST(i8_as_f16_counts_in_128ths)
{
    g_autoptr(Run) whole = succeeded(try_workload("gemm", "type=i8 m=3 n=5 k=64 --values")),
                   half = succeeded(try_workload("gemm", "type=i8 m=3 n=5 k=64 out=f16 --values"));
    const int32_t *sums = buffer_of(whole, "c");
    const _Float16 *results = buffer_of(half, "c");
    for (int i = 0; i < 15; i++)
        ck_assert_double_eq((double)results[i], (double)(_Float16)(sums[i] / 16384.0));
}
END_TEST

/* Each is just enough for one of the tiles. */
static const char *const cramped[] = {"lds.size=16KiB", "lds.size=24KiB",     "lds.size=32KiB", "lds.size=48KiB",
                                      "cu.vgprs=104",   "cu.vgprs=176",       "cu.vgprs=192",   "cu.vgprs=208",
                                      "cu.vgprs=264",   "cu.waves_per_simd=1"};

START_TEST(with_cus_the_default_tile_fits_the_design)
{
    static const char *const shapes[] = {"m=256 n=256 k=8",  "m=64 n=64 k=2048", "m=33 n=132 k=256",
                                         "m=32 n=128 k=256", "m=1 n=128 k=256",  "m=1 n=1 k=8"};
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
        g_autofree char *words =
            g_strdup_printf("mi300x chip.xcds=1 %s %s cus=%d", cramped[_i], shapes[i], i < 2 ? 1 : 5);
        g_autoptr(Run) run = succeeded(try_workload("gemm", words));
    }
}
END_TEST

#define ROOMY " lds.size=160KiB cu.vgprs=1024"

static const char *const largest[] = {"mi300x type=f16",  "mi300x type=bf16", "mi300x type=f8", "mi355x type=f16",
                                      "mi355x type=bf16", "mi355x type=f8",   "mi355x type=f4"};

START_TEST(the_tile_for_a_roomier_chip_gives_the_hosts_product)
{
    g_autofree char *words = g_strconcat(largest[_i], ROOMY " tile=512x256 m=515 n=201 k=288", NULL);
    assert_right_and_sliced("gemm", words);
}
END_TEST

static const char *const edges[] = {
    "mi300x m=1 n=1 k=1",
    "mi300x m=1 n=1 k=1 tile=256x256",
    "mi210 m=3 n=1100 k=7",
    "mi300x m=256 n=256 k=192 tile=256x256",
    "mi300x m=1200 n=300 k=9 tile=128x128",
    "mi300x m=16 n=32 k=512",
};

START_TEST(edge_shapes_give_the_hosts_product)
{
    assert_right_and_sliced("gemm", edges[_i]);
}
END_TEST

static const struct {
    const char *words, *kernel;
} defaults[] = {
    {"m=4096", "gemm_f16_256x256"},
    {"m=4096 chip.cus_per_xcd=200", "gemm_f16_256x256"},
    {"m=4096 type=f64", "gemm_f64_128x128"},
    {"m=4096 mi60", "gemm_f16_128x128"},
    {"m=1024", "gemm_f16_128x128"},
    {"m=256", "gemm_f16_64x64"},
    {"m=32", "gemm_f16_32x16"},
    {"m=17", "gemm_f16_16x16"},
    {"m=17 n=8192", "gemm_f16_32x16"},
    {"m=1", "gemm_f16_16x16"},
    {"m=256 cus=16", "gemm_f16_256x256"},
    {"m=1024 cus=1000", "gemm_f16_64x64"},
    {"m=256 cus=16 lds.size=32KiB", "gemm_f16_128x128"},
    {"m=256 n=256 batch=256", "gemm_f16_256x256"},
    {"m=1 n=7168 k=512", "gemm_f16_16x32"},
    {"m=32 n=7168 k=512", "gemm_f16_32x32"},
    {"m=64 n=7168 k=512", "gemm_f16_64x32"},
    {"m=128 n=7168 k=2048 --fast", "gemm_f16_64x64x4"},
};

START_TEST(the_default_tile_follows_the_shape)
{
    g_autofree char *words = g_strconcat(strstr(defaults[_i].words, "k=") ? "" : "k=1 ", defaults[_i].words, NULL);
    g_autoptr(Run) run = succeeded(try_workload("gemm", words));
    ck_assert_str_eq(run->plan.launches[0].kernel, defaults[_i].kernel);
}
END_TEST

static const struct refusal refusals[] = {
    {"mi60 type=bf16", "bf16 is not available on mi60"},
    {"mi100 type=f8", "f8 is not available on mi100"},
    {"mi60 tile=256x256", "256x256 is not available on mi60"},
    {"type=f64 tile=256x256", "f64 has no 256x256 tile"},
    {"type=i8 tile=512x256", "512x256 tile is for f16"},
    {"mi300x type=f4", "f4 is not available on mi300x"},
    {"mi355x type=f6 k=48", "multiple of 32"},
    {"split_k=2", "split_k needs a tile of 64x64 or less"},
    {"m=1 k=512 split_k=3", "split_k must be at most"},
    {"type=f32 tile=32x32", "this tile is for f16"},
    {"type=f16 out=bf16", "out follows from type"},
    {"type=i8 out=f32", "out follows from type"},
    {"type=f32 out=i32", "out follows from type"},
};

START_TEST(refuses)
{
    assert_refusal("gemm", &refusals[_i]);
}
END_TEST

static const char *const skinny[] = {"mi300x m=1 n=8192", "mi300x m=32 n=8192", "mi210 m=8 n=8192"};

START_TEST(a_skinny_product_runs_near_the_memorys_peak)
{
    ck_assert_double_ge(share_of_peak_bandwidth("gemm", skinny[_i], 8192.0 * 4096 * 2), 0.55);
}
END_TEST

static const char *const gpus[] = {"mi210", "mi250x", "mi300x", "mi355x"};

/* A large product reuses each line many times, so it is not held by the L2's sets when its rows are 64 KiB apart. */
START_TEST(rows_a_power_of_two_apart_do_not_thrash_the_l2)
{
    g_autofree char *words = g_strconcat(gpus[_i], " --fast type=f64 m=4096 n=4096 k=8192", NULL);
    g_autoptr(Run) run = succeeded(try_workload("gemm", words));
    ck_assert_double_gt(run->result.total.metrics.l2_hit_rate, 0.6);
}
END_TEST

/* Without the built-in reference, and with the compiler's own fp16. */
START_TEST(the_dumped_matrices_multiply)
{
    enum { M = 37, N = 41, K = 75 };
    g_autoptr(Run) run = succeeded(try_workload("gemm", "m=37 n=41 k=75 --values"));
    const _Float16 *a = buffer_of(run, "a"), *b = buffer_of(run, "b"), *c = buffer_of(run, "c");
    for (size_t i = 0; i < (size_t)M * N; i++) {
        double sum = 0;
        for (size_t j = 0; j < K; j++)
            sum += (double)a[i / N * K + j] * (double)b[i % N * K + j];
        ck_assert_double_eq_tol((double)c[i], sum, 1e-5 + fabs(sum) / 2048);
    }
}
END_TEST

/* E2M1 or E2M3, as the microscaling specification defines them, times the block's scale. */
static double scaled_element(const uint8_t *packed, const uint8_t *scales, int bits, int rows, int k, int row, int j)
{
    int code = 0;
    for (int bit = 0, at = (row * k + j) * bits; bit < bits; bit++, at++)
        code |= (packed[at / 8] >> at % 8 & 1) << bit;
    const int steps = bits == 6 ? 8 : 2, exponent = code / steps % 4;
    const double fraction = (double)(code % steps) / steps,
                 size = exponent ? ldexp(1 + fraction, exponent - 1) : fraction;
    return ldexp(code >= 4 * steps ? -size : size, scales[(j / 128 * rows + row) * 4 + j / 32 % 4] - 127);
}

START_TEST(the_dumped_blocks_and_scales_multiply)
{
    enum { M = 5, N = 7, K = 416 };
    const int bits = _i ? 6 : 4;
    g_autofree char *words = g_strdup_printf("mi355x type=f%d m=5 n=7 k=416 --values", bits);
    g_autoptr(Run) run = succeeded(try_workload("gemm", words));
    const uint8_t *a = buffer_of(run, "a"), *b = buffer_of(run, "b");
    const uint8_t *a_scales = buffer_of(run, "a_scales"), *b_scales = buffer_of(run, "b_scales");
    const _Float16 *c = buffer_of(run, "c");
    ck_assert_mem_ne(a_scales, a_scales + 1, M * K / 32);
    for (int i = 0; i < M * N; i++) {
        double sum = 0;
        for (int j = 0; j < K; j++)
            sum +=
                scaled_element(a, a_scales, bits, M, K, i / N, j) * scaled_element(b, b_scales, bits, N, K, i % N, j);
        ck_assert_double_eq_tol((double)c[i], sum, 1e-3 + fabs(sum) / 2048);
    }
}
END_TEST

START_TEST(fp4_on_an_mi300x_with_cdna4s_cores_is_right_and_quicker_on_a_larger_chip)
{
    assert_right_and_sliced("gemm", "mi300x chip.arch=gfx950 type=f4 tile=256x256 m=259 n=229 k=544");
    g_autoptr(Run) stock = succeeded(try_workload("gemm", "--fast mi300x power.cap_w=750 type=f8")),
                   newer = succeeded(try_workload("gemm", "--fast mi300x power.cap_w=750 chip.arch=gfx950 type=f4"));
    ck_assert_double_lt(newer->result.total.metrics.time_us, stock->result.total.metrics.time_us / 1.5);
    ck_assert_double_gt(sim_area_mm2(&newer->config), sim_area_mm2(&stock->config));
}
END_TEST

static double time_us_of(const char *words, const char *more)
{
    g_autofree char *all = g_strjoin(" ", "--fast", words, more, NULL);
    g_autoptr(Run) run = succeeded(try_workload("gemm", all));
    return run->result.total.metrics.time_us;
}

static const char *const thin[] = {"mi355x", "mi300x n=1024 k=16384", "mi300x n=512 k=8192"};

START_TEST(a_seventeenth_row_costs_little)
{
    ck_assert_double_lt(time_us_of(thin[_i], "m=17"), 1.15 * time_us_of(thin[_i], "m=16"));
}
END_TEST

START_TEST(a_long_k_with_few_tiles_is_split_and_gains)
{
    ck_assert_double_lt(time_us_of("m=16 n=256 k=32768", ""), time_us_of("m=16 n=256 k=32768", "split_k=1") / 2);
}
END_TEST

/* Memory is the limit, and the larger tile reads a quarter less. */
START_TEST(a_design_gains_from_160_kib_of_lds)
{
    const char *design = "chip.xcds=1 chip.cus_per_xcd=16 cu.vgprs=1024 l2.size=512KiB mall.size=0 hbm.gb_per_s=60 "
                         "m=2048 n=2048 k=2048";
    ck_assert_double_lt(time_us_of(design, "lds.size=160KiB tile=512x256"), time_us_of(design, "tile=256x256") / 1.1);
}
END_TEST

/* One 256 x 256 tile for each CU. */
static const char *const full_chips[] = {"mi300x m=4864 n=4096 k=1024", "mi210 m=3328 n=2048 k=1024 tile=256x256"};

START_TEST(a_size_that_fills_the_chip_keeps_the_matrix_cores_busy)
{
    g_autoptr(Run) run = succeeded(try_workload("gemm", full_chips[_i]));
    const struct metrics *metrics = &run->result.total.metrics;
    ck_assert_double_ge(metrics->mfma_utilization, 0.7);
    ck_assert_int_eq(run->result.total.bottleneck, BOTTLENECK_mfma);
    ck_assert_double_eq(metrics->mfma_instructions, run->plan.flops / (2 * 32 * 32 * 8));
    ck_assert_double_eq(metrics->lds_bank_conflict_cycles, 0);
}
END_TEST

/* With one workgroup on a CU, wavefronts issue for longer than they wait for any one thing, and no unit saturates. */
START_TEST(the_matrix_cores_are_named_where_they_are_busy_for_longer_than_wavefronts_issue)
{
    g_autoptr(Run) run = succeeded(try_workload("gemm", "--fast m=2048 n=2048 k=1024 tile=128x128"));
    ck_assert_double_lt(run->result.total.metrics.mfma_utilization, 0.6);
    ck_assert_int_eq(run->result.total.bottleneck, BOTTLENECK_mfma);
}
END_TEST

static const char *const changes[] = {
    "chip.clock_mhz=1000",
    "chip.xcds=1",
    "chip.cus_per_xcd=3",
    "cu.waves_per_simd=1",
    "mfma.cores_per_cu=2",
    "mfma.scale=1.5",
    "mfma.cycles.v_mfma_f32_32x32x8f16=48",
    "lds.size=32KiB",
    "lds.banks=8",
    "l1.latency=2000",
    "l2.size=64KiB",
    "l2.latency=2000",
    "mall.size=0",
    "mall.latency=2000",
    "hbm.gb_per_s=50",
    "hbm.latency=2000",
};

/* Each change is for the worse; the warm run without a MALL has to write to HBM. */
START_TEST(a_worse_design_is_slower)
{
    const char *base = strstr(changes[_i], "hbm") ? "cache=cold hbm.gb_per_s=200" : "cache=warm hbm.gb_per_s=30";
    g_autofree char *words =
        g_strconcat("chip.xcds=2 chip.cus_per_xcd=4 tile=128x128 m=1024 n=512 k=512 fabric.gb_per_s=100 ", base, NULL);
    g_autofree char *changed = g_strconcat(words, " ", changes[_i], NULL);
    g_autoptr(Run) before = succeeded(try_workload("gemm", words)), after = succeeded(try_workload("gemm", changed));
    ck_assert_msg(after->result.total.metrics.time_us > 1.01 * before->result.total.metrics.time_us,
                  "%s: %g us, from %g", changes[_i], after->result.total.metrics.time_us,
                  before->result.total.metrics.time_us);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, every_kernel_gives_the_hosts_product, offers);
    add_table_test(tests, split_sums_give_the_hosts_product, offers);
    add_loop_test(tests, scaled_types_give_the_hosts_product, 0, 2 * G_N_ELEMENTS(scaled_tiles));
    add_loop_test(tests, the_decode_tiles_give_the_hosts_product, 0, 4);
    add_table_test(tests, a_batch_gives_the_hosts_products, batches);
    tcase_add_test(tests, i8_as_f16_counts_in_128ths);
    add_table_test(tests, with_cus_the_default_tile_fits_the_design, cramped);
    add_table_test(tests, the_tile_for_a_roomier_chip_gives_the_hosts_product, largest);
    add_loop_test(tests, the_dumped_blocks_and_scales_multiply, 0, 2);
    tcase_add_test(tests, fp4_on_an_mi300x_with_cdna4s_cores_is_right_and_quicker_on_a_larger_chip);
    add_table_test(tests, a_seventeenth_row_costs_little, thin);
    tcase_add_test(tests, a_long_k_with_few_tiles_is_split_and_gains);
    tcase_add_test(tests, a_design_gains_from_160_kib_of_lds);
    add_table_test(tests, edge_shapes_give_the_hosts_product, edges);
    add_table_test(tests, the_default_tile_follows_the_shape, defaults);
    add_table_test(tests, refuses, refusals);
    add_table_test(tests, a_skinny_product_runs_near_the_memorys_peak, skinny);
    add_table_test(tests, rows_a_power_of_two_apart_do_not_thrash_the_l2, gpus);
    tcase_add_test(tests, the_dumped_matrices_multiply);
    tcase_add_test(tests, the_matrix_cores_are_named_where_they_are_busy_for_longer_than_wavefronts_issue);
    add_table_test(tests, a_size_that_fills_the_chip_keeps_the_matrix_cores_busy, full_chips);
    add_table_test(tests, a_worse_design_is_slower, changes);
}
