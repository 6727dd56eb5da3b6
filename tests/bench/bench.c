/* The simulator's speed and memory, as ratios between programs that run on the same machine in the same minutes.
 * Usage: bench PROGRAM RELEASE TRITON_FOLDER [PART]... Exits with 1 if a target is missed. */
#include "tests/bench/measure.h"

#include <glib/gstdio.h>

static const struct {
    const char *name;
    bool (*run)(const struct bench *bench);
} parts[] = {
    {"exact", bench_exact},       {"values", bench_values},     {"fast", bench_fast}, {"bounded", bench_bounded},
    {"fidelity", bench_fidelity}, {"programs", bench_programs}, {"best", bench_best}, {"llm", bench_llm}};

int main(int argc, char **argv)
{
    if (argc < 4)
        give_up("usage",
                "bench PROGRAM RELEASE TRITON_FOLDER [exact|values|fast|bounded|fidelity|programs|best|llm]...");
    setlinebuf(stdout);
    g_autofree char *folder = g_dir_make_tmp("mfmasim-bench-XXXXXX", NULL);
    g_autofree char *output = g_build_filename(folder, "output", NULL);
    const struct bench bench = {argv[1], argv[2], argv[3], output};
    bool met = true;
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        if (argc == 4 || g_strv_contains((const char *const *)argv + 4, parts[i].name))
            met &= parts[i].run(&bench);
    g_unlink(output);
    g_rmdir(folder);
    return met ? EXIT_SUCCESS : EXIT_FAILURE;
}
