/* The simulator as a library. It touches no file, network or clock and keeps no global state:
 * equal input gives equal output, and calls on different threads are independent. */
#pragma once

#include "schema/result/result.h"

#include <stdio.h>

/* A hash of the sources that can change a result. */
const char *sim_model_version(void);

/* Checks what is wrong whatever the design: a broken code object or one of another architecture, a missing kernel,
 * arguments that do not match. Fails with ERR_INVALID. */
bool sim_check(const struct config *config, const struct plan *plan, struct error *err);

/* The design's silicon area, as a run would report it. */
double sim_area_mm2(const struct config *config);

/* Likewise what one package costs to make. */
double sim_cost_usd(const struct config *config);

/* What keeps fast mode from sampling a launch as it would. */
struct sim_obstacle {
    const char *kernel;
    const char *reason;    /* to follow "because"; NULL where there is no obstacle, and then nothing else is set */
    double ended, started; /* shares of the wavefronts in those of its repeats that are sure to be timed */
};

/* How far a run has come. It may start again, to compute more values or to correct the clock. */
struct sim_progress {
    size_t launch, launch_count;
    double share;                    /* of that launch's wavefronts that have ended */
    double instructions;             /* timed so far */
    struct sim_obstacle obstacle;    /* to that launch */
    size_t reruns_done, rerun_count; /* of a sensitivity analysis, which sets nothing else; otherwise 0 */
    size_t parts_done, part_count;   /* likewise of a workload of parts */
};

/* Keeps decoded code, hazard checks, slices and censuses from one run to the next, in at most SIM_MEMO_BYTES. It knows
 * code and data by their assets' hashes. Threads may share one. */
#define SIM_MEMO_BYTES (128 * MIB)

struct memo *sim_memo_new(void);
void sim_memo_free(struct memo *memo);

struct sim_options {
    enum mode mode;   /* exact in any case where all values are asked for */
    bool all_values;  /* evaluate every instruction, not only those that time depends on */
    bool verify;      /* compare buffers with what the plan expects, and fail on any hazard; implies all_values */
    const bool *keep; /* NULL, or per buffer of the plan: return its final bytes; implies all_values */
    void (*progress)(void *context, const struct sim_progress *progress); /* NULL, or called often */
    void *context;
    struct memo *memo;            /* optional; the result is the same to the bit, whatever it holds */
    unsigned analyses;            /* a set of ANALYSIS_BIT; none of them changes the rest of the result */
    size_t timeline_instructions; /* the most that a timeline holds; 0 for what suits a web page */
    /* The most to use; 0 means 1. They change no result. In a sensitivity analysis, and for parts, `progress` is called
     * from them, one at a time. */
    unsigned threads;
};

/* Checks and runs the plan. A fault in a kernel, or a design that cannot run it, fails with ERR_FAILED.
 * A failed verification is a result. Free the result with result_free. */
bool sim_run(const struct config *config, const struct plan *plan, const struct sim_options *options,
             struct result *result, struct error *err);

/* Checks that the code loads. *arch is the architecture to prefer; if the code lacks it, it becomes one that it has. */
bool sim_code_arch(const uint8_t *code, size_t size, enum arch *arch, struct error *err);

/* Prints a code object's instructions, one a line. */
bool sim_disassemble(const uint8_t *code, size_t size, enum arch arch, FILE *out, struct error *err);

/* A built-in workload is an ordinary workload file whose code comes from sim_builtin_assets. */
struct sim_builtin {
    const char *name;
    const char *json;
    size_t json_size;
};

/* False past the last one. */
bool sim_builtin_at(size_t index, struct sim_builtin *builtin);

extern const struct asset_source sim_builtin_assets;
