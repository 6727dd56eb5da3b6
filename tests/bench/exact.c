/* Exact mode's speed against llvm-mca's, and how its time and memory grow. */
#include "sim/mfmasim.h"
#include "tests/bench/measure.h"

#include <glib/gstdio.h>

enum { ROUNDS = 2, MCA_ITERATIONS = 5000 };

#define PINNED " --set power.cap_w=0"
#define GEMM "gemm --param m=4864 --param n=4096"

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

static double mca_rate(const struct bench *bench)
{
    g_autofree char *loop = g_strconcat(bench->output, ".s", NULL), *quoted = g_shell_quote(loop);
    g_autofree char *arguments = g_strdup_printf(
        "-mtriple=amdgcn -mcpu=gfx942 -all-views=0 -summary-view -iterations=%d %s", MCA_ITERATIONS, quoted);
    write_gemm_loop(loop);
    const struct usage usage = run_best(bench, "llvm-mca-22", arguments, ROUNDS + 1);
    g_unlink(loop);
    return number_after(bench, "Instructions:") / usage.cpu_seconds;
}

static bool check_rate(const struct bench *bench, const char *title, const char *arguments, double least_rate,
                       double mca, struct usage *usage)
{
    *usage = simulate(bench, arguments, "exact", ROUNDS);
    const double rate = metric(bench, "wave_instructions") / usage->cpu_seconds;
    g_autofree char *line = g_strdup_printf("%s: %.2f M a second", title, rate / 1e6);
    return at_least(line, rate / mca, "times llvm-mca", least_rate);
}

/* Both sizes overflow the small caches. */
static bool check_growth(const struct bench *bench)
{
    const char *design = PINNED " --set mall.size=8MiB --set l2.size=1MiB --param cache=cold";
    g_autofree char *once = g_strconcat("stream --param n=2000000", design, NULL),
                    *tenfold = g_strconcat("stream --param n=20000000", design, NULL);
    const struct usage small = simulate(bench, once, "exact", ROUNDS),
                       large = simulate(bench, tenfold, "exact", ROUNDS);
    const bool met = at_most("ten times the stream: CPU time", large.cpu_seconds / small.cpu_seconds, "times", 12);
    return at_most("ten times the stream: memory", large.peak_mb / small.peak_mb, "times", 1.02) && met;
}

bool bench_exact(const struct bench *bench)
{
    const double mca = mca_rate(bench);
    printf("Exact mode, whole MI300X, clock pinned. llvm-mca-22 does %.3f M instructions per CPU-second.\n", mca / 1e6);
    struct usage gemm, other;
    bool met = check_rate(bench, "gemm 4864 x 4096 x 4096", GEMM PINNED, 20, mca, &gemm);
    met &= at_most("its memory", gemm.peak_mb, "MB", 300);
    met &= at_most("its CPU time under the power cap",
                   simulate(bench, GEMM, "exact", ROUNDS).cpu_seconds / gemm.cpu_seconds, "times", 1.3);
    met &= check_rate(bench, "attention, 2,048 tokens, 32 heads", "attention" PINNED, 20, mca, &other);
    met &= check_rate(bench, "stream triad, 2^24 doubles", "stream --param n=16777216 --param cache=cold" PINNED, 8,
                      mca, &other);
    return check_growth(bench) && met;
}
