/* The result of one run, and its JSON form: what `run --json` prints and a job stores. */
#pragma once

#include "schema/plan.h"
#include "schema/result/kinds.h"

enum { RESULT_FORMAT = 1 };

/* A metric that does not apply is NaN, and is left out of the JSON. */
struct metrics {
#define METRIC(name, ...) double name;
#include "schema/result/metrics.def"
#undef METRIC
};

struct metric_def {
    const char *name, *unit, *help;
    size_t offset;
    bool is_main;
};

enum { METRIC_DEF_COUNT = sizeof(struct metrics) / sizeof(double) };

extern const struct metric_def metric_defs[METRIC_DEF_COUNT];

double metric_get(const struct metrics *metrics, const struct metric_def *def);

/* Where a wavefront's time goes. */
#define STALLS(X) X(issuing) X(mfma) X(valu) X(lds) X(vmem) X(smem) X(barrier) X(nop) X(fetch) X(arbitration)

enum stall {
#define X(name) STALL_##name,
    STALLS(X)
#undef X
        STALL_COUNT
};

/* `link` is the host's, and `interconnect` the links between GPUs. */
// clang-format off
#define BOTTLENECKS(X) \
    X(mfma) X(valu) X(salu) X(lds) X(vmem) X(issue) X(l1) X(l2) X(mall) X(hbm) X(latency) X(occupancy) X(launch) \
    X(power) X(dispatch) X(link) X(interconnect) X(host)
// clang-format on

enum bottleneck {
#define X(name) BOTTLENECK_##name,
    BOTTLENECKS(X)
#undef X
        BOTTLENECK_COUNT
};

const char *stall_name(enum stall stall);
const char *bottleneck_name(enum bottleneck bottleneck);

/* The one with the largest amount; of equals, the first. */
enum bottleneck bottleneck_largest(const double amounts[BOTTLENECK_COUNT]);

#define ENERGY_PARTS(X)                                                                                                \
    X(static) X(clock) X(issue) X(valu) X(mfma) X(lds) X(l1) X(l2) X(fabric) X(mall) X(hbm) X(interconnect)

enum energy_part {
#define X(name) ENERGY_##name,
    ENERGY_PARTS(X)
#undef X
        ENERGY_COUNT
};

struct energy {
    double joules[ENERGY_COUNT];
};

/* The parts up to `die` make up the compute dies. */
#define AREA_PARTS(X)                                                                                                  \
    X(cu) X(registers) X(mfma) X(lds) X(l1) X(l2) X(die) X(mall) X(hbm) X(fabric) X(io) X(interconnect)

enum area_part {
#define X(name) AREA_##name,
    AREA_PARTS(X)
#undef X
        AREA_COUNT
};

struct area {
    double mm2[AREA_COUNT];
};

#define COST_PARTS(X) X(compute_dies) X(io_dies) X(hbm) X(interposer) X(bonding)

enum cost_part {
#define X(name) COST_##name,
    COST_PARTS(X)
#undef X
        COST_COUNT
};

/* What one package is made of, and costs. A die's area is that of one; a chip without I/O dies has 0. */
struct package {
    double compute_die_mm2, io_die_mm2, interposer_mm2;
    double usd[COST_COUNT];
};

/* The figures of one launch with its repeats, or of all launches. */
struct figures {
    struct metrics metrics;
    enum bottleneck bottleneck;
    double stalls[STALL_COUNT]; /* sum to 1 */
    struct energy energy;
};

struct cJSON;

/* Adds "metrics", which it returns, "bottleneck" and "stalls" to an object. */
struct cJSON *figures_add_to_json(struct cJSON *json, const struct figures *figures);

enum verdict { VERIFY_NOT_RUN, VERIFY_PASSED, VERIFY_FAILED };

/* Read beside its plan, which names the launches and buffers. Everything is allocated with GLib. */
struct result {
    const char *model_version;
    char input_hash[HASH_TEXT_SIZE];
    enum mode mode;
    struct figures total;
    struct area area;
    struct package package;
    struct figures *launches;    /* one per launch of the plan */
    struct figures *collectives; /* one per step of the plan; zeros for a launch */
    struct part_result *parts;   /* one per part of the plan */
    size_t part_count;
    struct settings workload_metrics; /* the plan's own, as numbers */
    uint8_t **buffers;                /* per buffer of the plan: its final bytes if it is an output or was asked for */
    size_t buffer_count;
    enum verdict verified;
    /* Of struct hazard, or NULL. GLib's array, by the name that needs none of its headers. */
    struct _GPtrArray *hazards; // NOLINT(bugprone-reserved-identifier)
    char **warnings; /* NULL, or NULL-ended. After a failed verification, one names the first wrong element. */
    const struct candidates *candidates; /* borrowed; NULL unless a parameter was "best" */
    /* Each is NULL unless it was asked for. */
    struct profile *profile;
    struct timeline *timeline;
    struct sensitivity *sensitivity;
    struct roofline *roofline;
};

void result_warn(struct result *result, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Evaluates the plan's metric expressions over its parameters, the metrics and the output buffers.
 * One that has no value is left out with a warning. An index outside its buffer fails with ERR_FAILED. */
bool result_add_workload_metrics(struct result *result, const struct plan *plan, const struct config *config,
                                 struct error *err);

/* Free with g_free. */
char *result_print_json(const struct result *result, const struct plan *plan, const struct config *config, bool pretty);

void result_free(struct result *result);
