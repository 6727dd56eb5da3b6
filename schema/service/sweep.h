/* A sweep file: a space of designs, and the workloads to run on each. */
#pragma once

#include "schema/service/job.h"
#include "schema/service/sweep_axis.h"
#include "schema/workload.h"

enum { SWEEP_AXES_MAX = 32, SWEEP_WORKLOADS_MAX = 64, SWEEP_JOBS_MAX = 1000000 };

struct sweep_workload {
    char *workload; /* as in a job */
    char *label;    /* or NULL */
    struct settings params;
};

struct sweep {
    char *name; /* or NULL */
    struct config gpu;
    struct settings set;
    struct sweep_workload workloads[SWEEP_WORKLOADS_MAX];
    size_t workload_count;
    struct axis axes[SWEEP_AXES_MAX];
    size_t axis_count;
    int64_t designs; /* how many are run: the whole space, or the budget */
    struct job_options options;
};

/* Checks all that can be checked without the workloads. GPU names and configuration values come out in canonical form.
 * NULL on error. */
struct sweep *sweep_read(const cJSON *json, struct error *err);
struct sweep *sweep_parse(const char *text, size_t size, struct error *err);
void sweep_free(struct sweep *sweep);

/* Rounds the range of each parameter that one of the sweep's workloads declares whole. */
void sweep_settle(struct sweep *sweep, const struct workload *const *workloads);

/* A sweep file that reads back as the same sweep. */
cJSON *sweep_to_json(const struct sweep *sweep);

/* The values of its "gpu" axis, or 1. */
size_t sweep_gpu_count(const struct sweep *sweep);

/* The architectures of its GPUs: bit (1 << arch) for each. */
unsigned sweep_archs(const struct sweep *sweep);

/* A point of the space: for each axis, the index of a value, or AXIS_UNSET to leave its key as the file has it. */
struct design {
    int at[SWEEP_AXES_MAX];
};

enum { AXIS_UNSET = -1 };

/* Whether the axis changes anything for this workload. */
bool axis_applies(const struct axis *axis, const struct workload *workload);

/* The job that runs the sweep's workload number `index`, which is `workload`, on a design. Fails if the design's GPU
 * lacks one of its keys. Free the spec even after a failure. */
bool sweep_job(const struct sweep *sweep, const struct design *design, size_t index, const struct workload *workload,
               struct job_spec *spec, struct error *err);
