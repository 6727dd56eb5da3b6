/* Runs programs and reads what they used and printed. Anything that goes wrong ends the benchmark. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

#define KERNELS "tests/bench/kernels.json"

struct bench {
    const char *program; /* mfmasim */
    const char *release; /* its last release */
    const char *triton;  /* the folder of `make triton-workloads` */
    char *output;        /* a file that holds what the last command printed */
};

struct usage {
    double cpu_seconds, wall_seconds, peak_mb;
};

G_NORETURN void give_up(const char *what, const char *why);

/* The quickest of so many runs: other load on the machine only ever adds time. */
struct usage run_best(const struct bench *bench, const char *program, const char *arguments, int rounds);

/* `mfmasim run` on one thread, with its result as the output; and the same by the release. */
struct usage simulate(const struct bench *bench, const char *arguments, const char *mode, int rounds);
struct usage simulate_released(const struct bench *bench, const char *arguments, const char *mode, int rounds);

/* The arguments for a workload and its parameters, which are parted by spaces. One that ends in .json and has no folder
 * is Triton's: then NULL, with a note, if it is not there. */
char *workload_arguments(const struct bench *bench, const char *file, const char *params);

/* The number after the first `label` in the output. */
double number_after(const struct bench *bench, const char *label);

/* One of the last result's metrics. */
double metric(const struct bench *bench, const char *name);

/* Each prints a figure with its target, and returns whether it is met. */
bool at_least(const char *title, double figure, const char *unit, double target);
bool at_most(const char *title, double figure, const char *unit, double target);

/* The parts of the benchmark. Each returns whether all its targets are met. */
bool bench_exact(const struct bench *bench);
bool bench_values(const struct bench *bench);
bool bench_fast(const struct bench *bench);
bool bench_bounded(const struct bench *bench);
bool bench_fidelity(const struct bench *bench);
bool bench_best(const struct bench *bench);
bool bench_llm(const struct bench *bench);
bool bench_programs(const struct bench *bench);
