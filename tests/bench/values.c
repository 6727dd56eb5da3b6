/* The cost of computing every value, against the same product on the host. */
#include "tests/bench/measure.h"

#include <glib/gstdio.h>
#include <math.h>
#include <time.h>

enum { ROUNDS = 3, N = 1024 };

/* CPU seconds for the product of two square matrices, as plain C. */
static double host_product_seconds(size_t n)
{
    g_autofree float *a = g_new(float, n *n), *b = g_new(float, n *n), *c = g_new0(float, n *n);
    for (size_t i = 0; i < n * n; i++)
        a[i] = b[i] = (float)(i % 7);
    const clock_t start = clock();
    for (size_t i = 0; i < n; i++)
        for (size_t k = 0; k < n; k++)
            for (size_t j = 0; j < n; j++)
                c[i * n + j] += a[i * n + k] * b[k * n + j];
    __asm__ volatile("" : : "r"(c) : "memory"); /* the product is wanted, and wanted now */
    return (double)(clock() - start) / CLOCKS_PER_SEC;
}

bool bench_values(const struct bench *bench)
{
    double host = INFINITY;
    for (int round = 0; round < ROUNDS; round++)
        host = fmin(host, host_product_seconds(N));
    g_autofree char *dump = g_strconcat(bench->output, ".bin", NULL), *quoted = g_shell_quote(dump);
    g_autofree char *arguments =
        g_strdup_printf("gemm --param m=%d --param n=%d --param k=%d --dump c=%s", N, N, N, quoted);
    const double seconds = simulate(bench, arguments, "exact", ROUNDS).cpu_seconds;
    g_unlink(dump);
    printf("All values. An fp32 product of 1024^3 in C takes %.2f CPU-seconds.\n", host);
    return at_most("gemm 1024^3, fp16", seconds / host, "times as long", 4);
}
