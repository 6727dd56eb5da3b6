/* What results come to: objectives, constraints, marks and refinement. */
#include "server/sweeps/goals/marks.h"
#include "tests/server/sweeps/bench.h"

#include <math.h>

#define TWO_WORKLOADS "'workloads': [{'workload': 'pre-fill', 'weight': 3}, 'decode'], "

/* The first workload takes l1.ways microseconds, and the second 16 times as long. Only the second has a tflops. */
static bool by_ways(struct bench *bench, size_t row, const struct config *config, size_t workload)
{
    bench_set(bench, row, "time_us", (double)config->l1_ways * (workload ? 16 : 1));
    bench_set(bench, row, "tflops", workload ? 7 : NAN);
    return true;
}

static const struct {
    const char *objective;
    double value;
} objectives[] = {
    {"time_us", 2 * 2}, /* (2^3 * 32)^(1/4) */
    {"decode.time_us", 32},
    {"pre-fill.time_us - decode.time_us", -30},
    {"tflops", 7},
    {"baseline.time_us / time_us", 4},
    {"baseline.pre-fill.time_us", 8},
    {"time_us * l2.ways * param.n", 4 * 3 * 5},
};

START_TEST(an_objective_is_a_weighted_geometric_mean)
{
    g_autofree char *members =
        g_strdup_printf(TWO_WORKLOADS "'gpu': {'base': 'mi210', 'set': {'l1.ways': 8}}, 'set': {'l2.ways': 3},"
                                      "'space': {'l1.ways': [2], 'param.n': [5]}, 'objectives': {'%s': 'max'}",
                        objectives[_i].objective);
    struct bench *bench = bench_new(members);
    struct scores scores;
    bench_run(bench, by_ways, true);
    scores_read(bench->goals, &bench->table, &scores);
    ck_assert_double_eq_tol(scores.costs[scores.count - 1], -objectives[_i].value, 1e-13);
    scores_free(&scores);
    bench_free(bench);
}
END_TEST

/* A digit for each trial's first row, or '-' where the mark has no value. */
static void assert_marks(const struct bench *bench, enum mark mark, const char *expected)
{
    g_autofree uint8_t *marks = marks_read(bench->goals, &bench->table);
    g_autoptr(GString) found = g_string_new(NULL);
    for (size_t row = 0; row < bench->table.rows; row += bench->table.width) {
        const double value = mark_value(marks[row], mark);
        g_string_append_c(found, isnan(value) ? '-' : '0' + (int)value);
    }
    ck_assert_str_eq(found->str, expected);
}

static const struct {
    const char *constraint, *feasible;
} constraints[] = {
    {"time_us <= 32", "110"},
    {"pre-fill.time_us >= 2", "011"},
    {"tflops > 5", "111"},
    {"useful_tflops > 5", "000"},
    {"time_us < baseline.time_us", "-100"},
    {"gpu != \\'MI300X\\' && gpu == baseline.gpu && chip.compute_partition != \\'cpx\\'", "111"},
};

START_TEST(a_constraint_holds_for_every_workload_that_has_its_figures)
{
    g_autofree char *members = g_strdup_printf(TWO_WORKLOADS "'gpu': {'base': 'mi210', 'set': {'l1.ways': 2}},"
                                                             "'space': {'l1.ways': [1, 2, 3]}, 'constraints': ['%s'],"
                                                             "'objectives': {'time_us': 'min'}",
                                               constraints[_i].constraint);
    struct bench *bench = bench_new(members);
    bench_run(bench, by_ways, true);
    assert_marks(bench, MARK_FEASIBLE, constraints[_i].feasible);
    bench_free(bench);
}
END_TEST

/* The first design has the area that the former release gave for an MI300X. */
static bool as_released(struct bench *bench, size_t row, const struct config *config, G_GNUC_UNUSED size_t workload)
{
    bench_set(bench, row, "time_us", 1);
    bench_set(bench, row, "area_mm2", config->l1_ways == 1 ? 2087.195686875 : 2100);
    return true;
}

START_TEST(a_released_row_meets_the_released_baseline)
{
    struct bench *bench = bench_new(TWO_WORKLOADS "'space': {'l1.ways': [1, 2]}, 'objectives': {'time_us': 'min'}, "
                                                  "'constraints': ['area_mm2 * time_us <= baseline.area_mm2']");
    bench_run(bench, as_released, true);
    assert_marks(bench, MARK_FEASIBLE, "10");
    bench_free(bench);
}
END_TEST

static const struct {
    const char *members, *message;
} refusals[] = {
    {"'objectives': {'time': 'min'}", "objectives.time: unknown name \"time\"; did you mean \"time_us\", in us?"},
    {"'objectives': {'decod.time_us': 'min'}", "did you mean \"decode.time_us\"?"},
    {"'constraints': ['true', 'area_mm2 <']", "constraints[1]: expected a number"},
    {"'constraints': ['pareto']", "constraints[0]: unknown name"},
    {"'constraints': ['param.n > 1']", "param.n: only a design's own axes"},
    {"'solve': {'l2.size': 'power_w < 500'}", "solve.l2.size: is solved before simulating"},
    {"'constraints': ['gpu != \\'mi21\\'']", "constraints[0]: unknown value \"mi21\"; choose from mi60"},
    {"'constraints': ['bottleneck != \\'memory\\'']", "unknown value \"memory\"; choose from mfma"},
    {"'constraints': ['chip.compute_partition == 1']", "chip.compute_partition can be"},
    {"'constraints': ['param.m <= 4096']", "constraints[0]: param.m can be \"2 * n\", which is text here"},
    {"'constraints': ['l2.size <= \\'4MiB\\'']", "\"4MiB\" is text, and is used as a number"},
    {"'objectives': {'bottleneck': 'min'}", "objectives.bottleneck: bottleneck can be \"mfma\""},
};

START_TEST(refuses_a_name_with_the_field_and_the_cause)
{
    g_autofree char *members =
        g_strconcat(TWO_WORKLOADS "'space': {'param.m': [1, '2 * n']}, ", refusals[_i].members, NULL);
    struct error err;
    ck_assert_ptr_null(bench_try(members, &err));
    assert_contains(err.message, refusals[_i].message);
}
END_TEST

/* Design 1 loses to design 0 by half the error, and design 2 to both by far. Design 3 is the leanest, and design 4
 * fails. Exact mode finds design 0 slower than it seemed. */
static bool close_race(struct bench *bench, size_t row, const struct config *config, G_GNUC_UNUSED size_t workload)
{
    static const double times[] = {100, 100.5, 150, 300, NAN}, energies[] = {5, 5, 6, 1, NAN};
    const int64_t design = config->l1_ways - 1;
    const bool exact = row > 4;
    bench_set(bench, row, "time_us", exact && design == 0 ? 120 : times[design]);
    bench_set(bench, row, "energy_j", energies[design]);
    bench_set(bench, row, "time_error", exact ? 0 : 0.01);
    return design != 4;
}

static struct bench *run_close_race(const char *refine)
{
    g_autofree char *members = g_strconcat("'space': {'l1.ways': [1, 2, 3, 4, 5]},"
                                           "'objectives': {'time_us': 'min', 'energy_j': 'min'}, 'refine': ",
                                           refine, NULL);
    struct bench *bench = bench_new(members);
    bench_run(bench, close_race, true);
    return bench;
}

START_TEST(marks_what_fast_mode_cannot_tell_apart)
{
    struct bench *bench = run_close_race("'pareto'");
    assert_marks(bench, MARK_FEASIBLE, "1111-");
    assert_marks(bench, MARK_PARETO, "10010");
    assert_marks(bench, MARK_NEAR_FRONT, "01000");
    assert_marks(bench, MARK_TOO_CLOSE, "11000");
    bench_free(bench);
}
END_TEST

enum { RACERS = 4 };

static const struct {
    double times[RACERS], errors[RACERS];
    const char *too_close, *near_front;
} races[] = {
    {{100, 101, 102, 103}, {0.005, 0.005, 0.005, 0.005}, "0000", "0000"},
    {{100, 100.1, 100.3, 200}, {0.0015, 0.0015, 0.0015, 0.0015}, "1100", "0100"},
    /* One wide error reaches past its neighbours, in either direction. */
    {{100, 102, 104, 110}, {0.05, 0.001, 0.001, 0.001}, "1110", "0000"},
    {{110, 104, 102, 100}, {0.001, 0.05, 0.001, 0.001}, "0111", "0100"},
    /* An exact time is in no doubt itself, but a sampled one beside it is. */
    {{100, 101, 300, 300}, {0, 0.02, 0, 0}, "0100", "0100"},
};

static struct bench *run_race(const double *times, const char *column, const double *values)
{
    struct bench *bench = bench_new("'space': {'l1.ways': [1, 2, 3, 4]}, 'objectives': {'time_us': 'min'}");
    bench_run(bench, close_race, true);
    for (size_t row = 0; row < RACERS; row++) {
        bench_set(bench, row, "time_us", times[row]);
        bench_set(bench, row, column, values[row]);
    }
    return bench;
}

START_TEST(marks_by_each_results_own_error)
{
    struct bench *bench = run_race(races[_i].times, "time_error", races[_i].errors);
    assert_marks(bench, MARK_TOO_CLOSE, races[_i].too_close);
    assert_marks(bench, MARK_NEAR_FRONT, races[_i].near_front);
    bench_free(bench);
}
END_TEST

START_TEST(a_sampled_result_without_an_error_counts_as_3_percent)
{
    struct bench *bench =
        run_race((double[]){100, 102.9, 106.5, 101}, "simulated_fraction", (double[]){0.1, 0.1, 0.1, 1});
    bench->columns.names[columns_find(&bench->columns, "time_error")] = "not yet a metric";
    assert_marks(bench, MARK_TOO_CLOSE, "1100");
    assert_marks(bench, MARK_NEAR_FRONT, "0100");
    bench_free(bench);
}
END_TEST

/* One at a time, as after a crash in between, with each rerun's result already in. */
START_TEST(reruns_take_over_from_the_first_results)
{
    static const struct {
        const char *refine, *reruns, *front;
    } cases[] = {
        {"'pareto'", "013", "00000011"}, {"{'top': 3}", "012", "00010010"}, {"{'top': 9}", "0123", "000000101"}};
    struct bench *bench = run_close_race(cases[_i].refine);
    for (const char *design = cases[_i].reruns;; design++) {
        g_autoptr(GArray) picks = g_array_new(false, false, sizeof(struct pick));
        explorer_refine(bench->explorer, &bench->table, 5, picks);
        ck_assert_uint_eq(picks->len, strlen(design));
        if (!*design)
            break;
        ck_assert_int_eq(g_array_index(picks, struct pick, 0).number, *design - '0');
        bench_add(bench, (const struct pick *)picks->data);
        bench_finish(bench, bench->picks->len - 1, close_race);
    }
    assert_marks(bench, MARK_PARETO, cases[_i].front);
    bench_free(bench);
}
END_TEST

/* A design takes 96 us over its ways, and exact mode finds every GPU half as fast. */
static bool slower_when_exact(struct bench *bench, size_t row, const struct config *config,
                              G_GNUC_UNUSED size_t workload)
{
    const bool exact = row / bench->table.width > (size_t)bench->progress.designs;
    bench_set(bench, row, "time_us", (exact ? 192 : 96) / (double)config->l1_ways);
    return true;
}

static bool out_of_time(G_GNUC_UNUSED struct bench *bench, G_GNUC_UNUSED size_t row,
                        G_GNUC_UNUSED const struct config *config, G_GNUC_UNUSED size_t workload)
{
    return false;
}

/* Even designs are as quick as the baseline, and odd ones twice as quick. Their first trials end two short of a block's
 * end, so that the baseline's rerun is in one block, and that of a design in the next. */
enum { FIRST_TRIALS = BLOCK_ROWS_MIN - 2 };

static struct bench *run_against_baseline(void)
{
    struct bench *bench =
        bench_new("'gpu': {'base': 'mi210', 'set': {'l1.ways': 2}}, 'budget': 1021, 'refine': {'top': 2},"
                  "'space': {'hbm.latency': {'min': 1, 'max': 511, 'step': 1}, 'l1.ways': [2, 4]},"
                  "'objectives': {'baseline.time_us / time_us': 'max'},"
                  "'constraints': ['time_us <= baseline.time_us']");
    bench_run(bench, slower_when_exact, true);
    ck_assert_uint_eq(bench->picks->len, FIRST_TRIALS);
    return bench;
}

/* `model` is NULL for one that has yet to run. */
static void rerun(struct bench *bench, int64_t design, bench_model *model)
{
    const struct pick pick = *bench_pick(bench, design + 1);
    bench_add(bench, &pick);
    if (model)
        bench_finish(bench, bench->picks->len - 1, model);
}

/* Without the baseline's rerun, it is a sweep as the former release stored it. */
START_TEST(a_rerun_meets_the_baseline_in_its_own_mode)
{
    const bool reruns_baseline = _i;
    struct bench *bench = run_against_baseline();
    if (reruns_baseline)
        rerun(bench, BASELINE_DESIGN, slower_when_exact);
    for (int64_t design = 0; design < 4; design++)
        rerun(bench, design, slower_when_exact);
    struct scores scores;
    scores_read(bench->goals, &bench->table, &scores);
    ck_assert_int_eq(scores.states[FIRST_TRIALS] == TRIAL_ASIDE, reruns_baseline);
    for (size_t design = 0; design < 4; design++) {
        const size_t trial = FIRST_TRIALS + reruns_baseline + design;
        const double speedup = design % 2 ? 2 : 1;
        ck_assert_double_eq(scores.costs[1 + design], -speedup);
        ck_assert_int_eq(scores.states[1 + design], TRIAL_ASIDE);
        ck_assert_double_eq(scores.costs[trial], reruns_baseline ? -speedup : -speedup / 2);
        ck_assert_int_eq(scores.states[trial], reruns_baseline || design % 2 ? TRIAL_FEASIBLE : TRIAL_INFEASIBLE);
    }
    ck_assert_int_eq(scores.states[1 + 4], TRIAL_FEASIBLE);
    scores_free(&scores);
    bench_free(bench);
}
END_TEST

START_TEST(first_results_stand_until_the_baseline_has_been_rerun)
{
    struct bench *bench = run_against_baseline();
    rerun(bench, BASELINE_DESIGN, _i ? out_of_time : NULL);
    rerun(bench, 1, slower_when_exact);
    struct scores scores;
    scores_read(bench->goals, &bench->table, &scores);
    ck_assert_int_eq(scores.states[1 + 1], TRIAL_FEASIBLE);
    ck_assert_int_eq(scores.states[FIRST_TRIALS + 1], TRIAL_PENDING);
    scores_free(&scores);
    bench_free(bench);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, an_objective_is_a_weighted_geometric_mean, objectives);
    add_table_test(tests, a_constraint_holds_for_every_workload_that_has_its_figures, constraints);
    tcase_add_test(tests, a_released_row_meets_the_released_baseline);
    add_table_test(tests, refuses_a_name_with_the_field_and_the_cause, refusals);
    tcase_add_test(tests, marks_what_fast_mode_cannot_tell_apart);
    add_table_test(tests, marks_by_each_results_own_error, races);
    tcase_add_test(tests, a_sampled_result_without_an_error_counts_as_3_percent);
    add_loop_test(tests, reruns_take_over_from_the_first_results, 0, 3);
    add_loop_test(tests, a_rerun_meets_the_baseline_in_its_own_mode, 0, 2);
    add_loop_test(tests, first_results_stand_until_the_baseline_has_been_rerun, 0, 2);
}
