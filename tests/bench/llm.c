/* What one design of a whole model costs to simulate, prefill and decode. */
#include "tests/bench/measure.h"

#define SERVED "--param type=f8 --param tp=8 --param batch=32 --param input=2048 --param output=2048"
#define PEAK_MB_MAX 500

static const struct {
    const char *model;
    double cpu_seconds_max;
} models[] = {{"llama-3.1-70b", 3}, {"deepseek-v3", 6}};

bool bench_llm(const struct bench *bench)
{
    puts("Whole models, with " SERVED ".");
    const double product_seconds =
        simulate(bench, "gemm --param m=8192 --param n=8192 --param k=8192", "fast", 3).cpu_seconds;
    bool met = true;
    for (size_t i = 0; i < G_N_ELEMENTS(models); i++) {
        g_autofree char *arguments = g_strdup_printf("llm --param model=%s " SERVED, models[i].model);
        const struct usage usage = simulate(bench, arguments, "fast", 2);
        printf("  %s takes %.3g times as long as an 8192^3 product.\n", models[i].model,
               usage.cpu_seconds / product_seconds);
        met &= at_most("its time", usage.cpu_seconds, "CPU-seconds", models[i].cpu_seconds_max);
        met &= at_most("its memory", usage.peak_mb, "MB", PEAK_MB_MAX);
    }
    return met;
}
