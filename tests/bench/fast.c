/* Fast mode's speed, against exact mode's and as the work grows. */
#include "tests/bench/measure.h"

enum { ROUNDS = 3 };

#define CUBE(n) "gemm --param m=" #n " --param n=" #n " --param k=" #n

static bool check_gain(const struct bench *bench, const char *title, const char *arguments, double least,
                       double *seconds)
{
    const double exact = simulate(bench, arguments, "exact", 1).cpu_seconds, exact_us = metric(bench, "time_us");
    *seconds = simulate(bench, arguments, "fast", ROUNDS).cpu_seconds;
    g_autofree char *line = g_strdup_printf("%s: %.2f s, %+.1f%% in time_us", title, *seconds,
                                            100 * (metric(bench, "time_us") / exact_us - 1));
    return at_least(line, exact / *seconds, "times faster", least);
}

static bool check_growth(const struct bench *bench, const char *title, const char *arguments, double unit_seconds)
{
    const struct usage usage = simulate(bench, arguments, "fast", 2);
    const bool met = at_most(title, usage.cpu_seconds / unit_seconds, "times 8192^3", 10);
    return at_most("its memory", usage.peak_mb, "MB", 500) && met;
}

bool bench_fast(const struct bench *bench)
{
    puts("Fast mode, MI300X, in CPU time.");
    double unit, other;
    bool met = check_gain(bench, "gemm 4096^3", CUBE(4096), 5, &other);
    met &= check_gain(bench, "attention 2,048 x 32", "attention", 5, &other);
    met &= check_gain(bench, "gemm 8192^3", CUBE(8192), 30, &unit);
    met &= check_growth(bench, "gemm 65536^3", CUBE(65536), unit);
    met &= check_growth(bench, "transformer-layer, hidden 8192, 8,192 tokens",
                        "transformer-layer --param hidden=8192 --param tokens=8192", unit);
    return met;
}
