#include "tests/sim/running.h"

/* Dense operations per CU and cycle, from the CDNA2 and CDNA3 white papers. They hold for the full-rate shapes; with
 * them an instruction's cycles follow from its shape, without the table under test. */
static double white_paper_cycles(const struct mfma_def *def, enum arch arch)
{
    static const double rates[ARCH_COUNT][MFMA_I8 + 1] = {
        [ARCH_GFX90A] = {[MFMA_F64] = 256, [MFMA_F32] = 256, [MFMA_F16] = 1024, [MFMA_BF16] = 1024, [MFMA_I8] = 1024},
        [ARCH_GFX942] = {[MFMA_F64] = 256,
                         [MFMA_F32] = 256,
                         [MFMA_XF32] = 1024,
                         [MFMA_F16] = 2048,
                         [MFMA_BF16] = 2048,
                         [MFMA_FP8] = 4096,
                         [MFMA_BF8] = 4096,
                         [MFMA_I8] = 4096},
    };
    return 2.0 * def->m * def->n * def->k * def->blocks / (rates[arch][def->a] / 4);
}

static const char *const gpus[ARCH_COUNT] = {[ARCH_GFX90A] = "mi210", [ARCH_GFX942] = "mi300x"};

static double chain_cycles(const char *words)
{
    g_autoptr(Run) run = succeeded(try_workload("mfma-latency", words));
    return own_metric(run, "cycles_per_instruction");
}

START_TEST(every_chain_takes_its_published_cycles)
{
    const struct mfma_def *def = &mfma_defs[_i / ARCH_COUNT];
    const enum arch arch = (enum arch)(_i % ARCH_COUNT);
    const char *name = def->on[arch].name ? def->on[arch].name : def->on[!arch].name;
    g_autofree char *words = g_strdup_printf("%s instruction=%s count=50 cache=cold", gpus[arch], name),
                    *verifying = g_strconcat(words, " --verify", NULL);
    g_autoptr(Run) timing = try_workload("mfma-latency", words), full = try_workload("mfma-latency", verifying);
    if (!def->on[arch].name) {
        assert_contains(timing->err.message, name);
        return;
    }
    ck_assert_int_eq(succeeded(full)->result.verified, VERIFY_PASSED);
    assert_same_figures(succeeded(timing), full);
    ck_assert_double_eq(timing->result.total.metrics.mfma_instructions, 50);

    /* The manuals' waits: 4 after the fp64 4x4x4, and on CDNA3 2 after any 2-pass instruction. */
    const double cycles = def->on[arch].cycles;
    const double expected = def->a == MFMA_F64 && def->m == 4    ? 4 + 4 * 4
                            : arch == ARCH_GFX942 && cycles == 8 ? 4 + 2 * 4
                                                                 : cycles;
    ck_assert_double_eq(own_metric(timing, "cycles_per_instruction"), expected);
    if (def->blocks == 1 && !(def->a == MFMA_BF16 && def->k * def->m == 128))
        ck_assert_double_eq(cycles, white_paper_cycles(def, arch));
}
END_TEST

static const struct {
    const char *words;
    double cycles;
} what_ifs[] = {
    {"count=2", 16},
    {"count=5", 16},
    {"count=1024", 16},
    {"count=1025", 16},
    {"count=5000", 16},
    {"mfma.scale=2", 32},
    {"mfma.scale=0.5", 8},
    {"mfma.scale=1.1", 17.6},
    {"mfma.scale=100", 1600},
    {"mfma.cores_per_cu=16", 16},
    {"mfma.cycles.v_mfma_f32_16x16x16_f16=21", 21},
    {"mfma.cycles.v_mfma_f32_16x16x16f16=20 mfma.scale=1.5", 30},
    {"mfma.cycles.v_mfma_f32_32x32x8_f16=100", 16},
    {"mi210 mfma.scale=0.75", 24},
    {"instruction=v_mfma_f32_4x4x4_16b_f16 mfma.scale=0.5", 4 + 4},
    {"instruction=v_mfma_f32_4x4x4_16b_f16 mfma.scale=2", 16 + 4},
    {"mfma.scale=0.01", 4}, /* a wavefront issues no faster */
};

START_TEST(chains_follow_the_configuration)
{
    assert_near(chain_cycles(what_ifs[_i].words), what_ifs[_i].cycles, 0.002);
}
END_TEST

/* Peak fp16 rates of the ROCm specifications, on a slice of each chip. */
static const struct {
    const char *chip;
    double tflops;
} peaks[] = {{"mi300x chip.cus_per_xcd=1", 1307.4 * 8 / 304}, {"mi210 chip.cus_per_xcd=8", 181.0 * 8 / 104}};

static double throughput(const char *chip, int waves, int cores)
{
    g_autofree char *words = g_strdup_printf("%s waves=%d mfma.cores_per_cu=%d count=16384", chip, waves, cores);
    g_autoptr(Run) run = succeeded(try_workload("mfma-throughput", words));
    return run->result.total.metrics.tflops;
}

START_TEST(throughput_rises_with_wavefronts_to_the_peak)
{
    const double peak = peaks[_i].tflops;
    for (int waves = 1; waves <= 128; waves *= 2)
        assert_near(throughput(peaks[_i].chip, waves, 4), peak * MIN(waves, 32) / 32, 0.01);
    assert_near(throughput(peaks[_i].chip, 64, 2), peak / 2, 0.01);
    assert_near(throughput(peaks[_i].chip, 64, 8), peak * 2, 0.01);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_chain_takes_its_published_cycles, 0, MFMA_COUNT * ARCH_COUNT);
    add_table_test(tests, chains_follow_the_configuration, what_ifs);
    add_table_test(tests, throughput_rises_with_wavefronts_to_the_peak, peaks);
}
