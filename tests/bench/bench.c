/* Speed and memory, as ratios to another program that runs on the same machine in the same minute.
 * Usage: bench PROGRAM. Exits with 1 if a target is missed. */
#include "sim/mfmasim.h"

#include <glib.h>
#include <glib/gstdio.h>
#include <math.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>

enum { ROUNDS = 3, MCA_ITERATIONS = 10000 };

struct usage {
    double cpu_seconds, peak_mb;
};

static void give_up(const char *what, const char *why)
{
    fprintf(stderr, "bench: %s: %s\n", what, why);
    exit(2);
}

/* Runs a command with its output going to a file. */
static struct usage run_once(char **argv, const char *output)
{
    FILE *file = fopen(output, "w");
    GPid pid;
    GError *error = NULL;
    if (!file || !g_spawn_async_with_fds(NULL, argv, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL,
                                         &pid, -1, fileno(file), -1, &error))
        give_up(argv[0], error ? error->message : "cannot write its output");
    int status;
    struct rusage used;
    if (wait4(pid, &status, 0, &used) < 0 || status != 0)
        give_up(argv[0], "it failed");
    fclose(file);
    const double microseconds = (double)(used.ru_utime.tv_usec + used.ru_stime.tv_usec);
    return (struct usage){(double)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) + microseconds / 1e6,
                          (double)used.ru_maxrss * 1024 / 1e6};
}

/* The quickest of a few runs: other load on the machine only ever adds time. */
static struct usage run_best(const char *program, const char *arguments, const char *output)
{
    g_autofree char *quoted = g_shell_quote(program), *command = g_strjoin(" ", quoted, arguments, NULL);
    g_auto(GStrv) argv = NULL;
    g_shell_parse_argv(command, NULL, &argv, NULL);
    struct usage best = run_once(argv, output);
    for (int round = 1; round < ROUNDS; round++) {
        const struct usage usage = run_once(argv, output);
        best = usage.cpu_seconds < best.cpu_seconds ? usage : best;
    }
    return best;
}

/* The number after the first `label` in a file. */
static double number_after(const char *path, const char *label)
{
    g_autofree char *text = NULL;
    const char *place = g_file_get_contents(path, &text, NULL, NULL) ? strstr(text, label) : NULL;
    if (!place)
        give_up(label, "not in the output");
    return g_ascii_strtod(place + strlen(label), NULL);
}

/* Writes the main loop of the first built-in GEMM kernel: from its first MFMA to the branch after it. */
static void write_gemm_loop(const char *path)
{
    struct error err;
    struct asset code;
    g_autofree char *listing = NULL;
    size_t size;
    FILE *stream = open_memstream(&listing, &size);
    if (!sim_builtin_assets.open(NULL, "gemm.hip", ASSET_CODE, ARCH_GFX942, &code, &err) ||
        !sim_disassemble(code.data, code.size, ARCH_GFX942, stream, &err))
        give_up("gemm", err.message);
    fclose(stream);
    const char *start = strstr(listing, "\tv_mfma"), *end = start ? strstr(start, "\ts_cbranch") : NULL;
    if (!end || !g_file_set_contents(path, start, end - start, NULL))
        give_up("gemm", "cannot write its main loop");
}

static double mca_rate(const char *loop, const char *output)
{
    write_gemm_loop(loop);
    g_autofree char *quoted = g_shell_quote(loop);
    g_autofree char *arguments = g_strdup_printf(
        "-mtriple=amdgcn -mcpu=gfx942 -all-views=0 -summary-view -iterations=%d %s", MCA_ITERATIONS, quoted);
    const struct usage usage = run_best("llvm-mca-22", arguments, output);
    const double rate = number_after(output, "Instructions:") / usage.cpu_seconds;
    printf("%-44s %6.2f M instructions per CPU-second\n", "llvm-mca-22 on the GEMM's main loop", rate / 1e6);
    return rate;
}

static const struct timing_case {
    const char *title, *arguments;
    double least_ratio, most_mb; /* 0: no target */
} timing_cases[] = {
    {"gemm 4864 x 4096 x 4096, fp16, MI300X", "run gemm --param m=4864 --set power.cap_w=0 --mode exact --json", 10,
     300},
    {"stream triad, 2^24 doubles, MI300X",
     "run stream --param n=16777216 --param cache=cold --set power.cap_w=0 --mode exact --json", 0, 0},
};

static bool bench_timing(const char *program, const struct timing_case *c, double mca, const char *output)
{
    const struct usage usage = run_best(program, c->arguments, output);
    const double rate = number_after(output, "\"wave_instructions\":") / usage.cpu_seconds;
    const bool met = !c->least_ratio || (rate / mca >= c->least_ratio && usage.peak_mb < c->most_mb);
    printf("%-44s %6.2f M, %.1f times llvm-mca, in %.0f MB", c->title, rate / 1e6, rate / mca, usage.peak_mb);
    if (c->least_ratio)
        printf(" (target: %g times, %g MB: %s)", c->least_ratio, c->most_mb, met ? "met" : "MISSED");
    printf("\n");
    return met;
}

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

static bool bench_values(const char *program, const char *output)
{
    enum { N = 1024, MOST_RATIO = 4 };
    double host = INFINITY;
    for (int round = 0; round < ROUNDS; round++)
        host = fmin(host, host_product_seconds(N));
    g_autofree char *dump = g_strconcat(output, ".bin", NULL), *quoted = g_shell_quote(dump);
    g_autofree char *arguments = g_strdup_printf(
        "run gemm --param m=%d --param n=%d --param k=%d --set power.cap_w=0 --dump c=%s", N, N, N, quoted);
    const double seconds = run_best(program, arguments, output).cpu_seconds;
    g_unlink(dump);
    const bool met = seconds <= MOST_RATIO * host;
    printf("%-44s %6.2f s, %.1f times an fp32 loop in C (target: %d times: %s)\n", "gemm 1024^3, fp16, with all values",
           seconds, seconds / host, MOST_RATIO, met ? "met" : "MISSED");
    return met;
}

int main(int argc, char **argv)
{
    if (argc != 2)
        give_up("usage", "bench PROGRAM");
    setlinebuf(stdout);
    g_autofree char *folder = g_dir_make_tmp("mfmasim-bench-XXXXXX", NULL);
    g_autofree char *loop = g_build_filename(folder, "loop.s", NULL),
                    *output = g_build_filename(folder, "output", NULL);
    const double mca = mca_rate(loop, output);
    bool met = true;
    for (size_t i = 0; i < G_N_ELEMENTS(timing_cases); i++)
        met &= bench_timing(argv[1], &timing_cases[i], mca, output);
    met &= bench_values(argv[1], output);
    g_unlink(loop);
    g_unlink(output);
    g_rmdir(folder);
    return met ? EXIT_SUCCESS : EXIT_FAILURE;
}
