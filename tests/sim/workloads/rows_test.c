/* rmsnorm, swiglu, quantise, embedding and sampling. */
#include "tests/sim/workloads/checks.h"

static const struct {
    const char *gpu, *types;
} offers[] = {
    {"mi60", "f16 i8"},           {"mi100", "f16 bf16 i8"},        {"mi210", "f16 bf16 i8"},
    {"mi300x", "f16 bf16 i8 f8"}, {"mi355x", "f16 bf16 i8 f8 f4"},
};

/* Each build of rmsnorm, with a ragged end. */
static const char *const norms[] = {
    "rows=19 width=96",
    "rows=3 width=128 residual=0",
    "rows=3 width=2848 cache=warm",
    "rows=2 width=160 residual=0",

};

static void assert_right(const char *workload, const char *gpu, const char *type, const char *shape)
{
    g_autofree char *words = g_strdup_printf("%s type=%s %s", gpu, type, shape);
    assert_right_and_sliced(workload, words);
}

START_TEST(every_kernel_gives_the_hosts_rows)
{
    g_auto(GStrv) types = g_strsplit(offers[_i].types, " ", -1);
    for (char **type = types; *type; type++) {
        for (size_t i = 0; i < G_N_ELEMENTS(norms); i++)
            assert_right("rmsnorm", offers[_i].gpu, *type, norms[i]);
        assert_right("swiglu", offers[_i].gpu, *type, "rows=3 width=2144");
        if (!strstr(*type, "16"))
            assert_right("quantise", offers[_i].gpu, *type, "rows=3 width=2144");
    }
}
END_TEST

static const struct {
    const char *workload, *words;
} others[] = {
    {"rmsnorm", "rows=1 width=8"},
    {"rmsnorm", "rows=1 width=40008"},
    {"swiglu", "rows=1 width=8"},
    {"embedding", "mi60 rows=5 width=8 vocabulary=1"},
    {"embedding", "mi210 rows=5 width=1544 vocabulary=1000"},
    {"embedding", "mi300x rows=3 width=8200 vocabulary=200000"},
    {"sampling", "mi60 rows=3 vocabulary=1"},
    {"sampling", "mi100 rows=5 vocabulary=2049 temperature=0.3"},
    {"sampling", "mi210 rows=3 vocabulary=10001 splits=2 seed=4294967295"},
    {"sampling", "mi300x rows=1 vocabulary=140001"},
    {"sampling", "mi355x rows=9 vocabulary=77 splits=5 cache=warm"},
};

START_TEST(other_shapes_are_right)
{
    assert_right_and_sliced(others[_i].workload, others[_i].words);
}
END_TEST

/* Without the built-in reference: out / gain is the new residual times a factor that brings its mean square to 1. */
START_TEST(a_normalised_row_has_a_mean_square_of_1)
{
    enum { WIDTH = 520 };
    g_autoptr(Run) run = succeeded(try_workload("rmsnorm", "rows=1 width=520 --values"));
    const _Float16 *sum = buffer_of(run, "residual"), *gain = buffer_of(run, "gain"), *out = buffer_of(run, "out");
    double squares = 0;
    for (int i = 0; i < WIDTH; i++)
        squares += (double)sum[i] * (double)sum[i] / WIDTH;
    ck_assert_double_eq_tol(squares, 2.0 / 3, 0.15); /* of the sum of two uniform values */
    for (int i = 0; i < WIDTH; i++)
        ck_assert_double_eq_tol((double)out[i], (double)sum[i] * (double)gain[i] / sqrt(squares), 0.003);
}
END_TEST

/* Decoded as the microscaling specification says, from the layout that gemm's documentation gives. */
START_TEST(fp4_blocks_decode_to_the_input)
{
    enum { ROWS = 3, WIDTH = 288 };
    static const double sizes[] = {0, 0.5, 1, 1.5, 2, 3, 4, 6};
    g_autoptr(Run) run = succeeded(try_workload("quantise", "mi355x type=f4 rows=3 width=288 --values"));
    const _Float16 *x = buffer_of(run, "x");
    const uint8_t *out = buffer_of(run, "out"), *scales = buffer_of(run, "out_scales");
    for (int i = 0; i < ROWS * WIDTH; i++) {
        const int code = out[i / 2] >> i % 2 * 4 & 15, j = i % WIDTH;
        const double scale = ldexp(1, scales[(j / 128 * ROWS + i / WIDTH) * 4 + j / 32 % 4] - 127);
        const double value = (double)x[i] / scale;
        ck_assert_double_le(scale, 0.25);
        ck_assert_double_lt(fabs(value), 8);
        ck_assert_double_le(fabs((code < 8 ? 1 : -1) * sizes[code % 8] - value), fmax(0.25, fabs(value) / 4));
    }
}
END_TEST

START_TEST(a_temperature_of_0_takes_the_largest_logit)
{
    enum { ROWS = 3, VOCABULARY = 4099 };
    g_autoptr(Run) run = succeeded(try_workload("sampling", "rows=3 vocabulary=4099 temperature=0 --values"));
    const _Float16 *x = buffer_of(run, "x");
    const uint32_t *tokens = buffer_of(run, "out");
    for (int i = 0; i < ROWS * VOCABULARY; i++)
        ck_assert(x[i] <= x[i - i % VOCABULARY + tokens[i / VOCABULARY]]);
}
END_TEST

/* For logits that are uniform from -1 to 1, the softmax's mean is coth(1 / T) - T. Its standard error here is 0.02. */
START_TEST(tokens_are_drawn_from_the_softmax)
{
    enum { ROWS = 400, VOCABULARY = 200 };
    g_autoptr(Run) run = succeeded(try_workload("sampling", "rows=400 vocabulary=200 temperature=0.5 --values"));
    const _Float16 *x = buffer_of(run, "x");
    const uint32_t *tokens = buffer_of(run, "out");
    double mean = 0;
    for (size_t row = 0; row < ROWS; row++)
        mean += (double)x[row * VOCABULARY + tokens[row]] / ROWS;
    ck_assert_double_eq_tol(mean, 1 / tanh(2) - 0.5, 0.06);
}
END_TEST

static const struct {
    const char *workload;
    struct refusal refusal;
} refusals[] = {
    {"rmsnorm", {"width=100", "width must be a multiple of 8"}},
    {"swiglu", {"mi355x type=f4 width=40", "width must be a multiple of 32"}},
    {"quantise", {"mi300x type=f4", "f4 is not available on mi300x"}},
    {"embedding", {"width=12", "width must be a multiple of 8"}},
    {"sampling", {"temperature=-1", "temperature"}},
};

START_TEST(refuses)
{
    assert_refusal(refusals[_i].workload, &refusals[_i].refusal);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, every_kernel_gives_the_hosts_rows, offers);
    add_table_test(tests, other_shapes_are_right, others);
    tcase_add_test(tests, a_normalised_row_has_a_mean_square_of_1);
    tcase_add_test(tests, fp4_blocks_decode_to_the_input);
    tcase_add_test(tests, a_temperature_of_0_takes_the_largest_logit);
    tcase_add_test(tests, tokens_are_drawn_from_the_softmax);
    add_table_test(tests, refuses, refusals);
}
