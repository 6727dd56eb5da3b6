/* A sweep with all that follows from its file and its workloads: its columns and its goals. */
#pragma once

#include "schema/job/catalog.h"
#include "server/store/jobs.h"
#include "server/sweeps/goals/goals.h"

struct study {
    int64_t id; /* or 0 before it is stored */
    struct columns columns;
    struct sweep *sweep; /* these two are NULL for a stored file that this model cannot read */
    struct goals *goals;
    cJSON *warnings;         /* a list, while it is being admitted */
    struct error unreadable; /* and this is why */
};

/* Fails with ERR_NOT_FOUND. Free the study even after a failure. */
bool study_load(struct store *store, int64_t id, struct study *study, struct error *err);

/* The same, but it also fails if the file cannot be read. */
bool study_load_whole(struct store *store, int64_t id, struct study *study, struct error *err);
void study_free(struct study *study);

struct column *study_axis_column(const struct study *study, const struct axis *axis);

/* The job of a design, or of the baseline if that is NULL, on workload number `index`. A design that the workload does
 * not suit makes a job with an `error`. Free the job even after a failure. */
bool study_job(const struct study *study, struct catalog *catalog, const struct design *design, size_t index,
               enum mode mode, struct new_job *job, struct error *err);

/* The same for a design that the screen keeps out in one draw of the guesses. Its job fails, to hold its place. */
bool study_dropped_job(const struct study *study, struct catalog *catalog, const struct design *design, size_t index,
                       const char *obstacle, struct new_job *job, struct error *err);
