/* What has been learned from a sweep's results. The server keeps it, so only a sweep's first prediction reads rows.
 * While a sweep runs, it is learned again each time that its finished jobs have grown by about a sixteenth. */
#pragma once

#include "server/predict/regression.h"
#include "server/predict/ruler.h"
#include "server/sweeps/study.h"

struct workload_model {
    bool applies[SWEEP_AXES_MAX];
    size_t designs, designs_needed;
    struct regression *figures;  /* one for each column; NULL while the designs are too few */
    struct regression *failures; /* of one figure, which is 1 where a design fails; NULL if none did */
};

struct sweep_model {
    int64_t version[4];
    bool is_current;  /* the server's simulator is the one that ran the sweep */
    double *baseline; /* as row_sampler_baseline gives it */
    size_t width;
    struct workload_model workloads[];
};

struct model_shelf *model_shelf_new(void);
void model_shelf_free(struct model_shelf *shelf);

/* Others who want the sweep's model wait while it is learned, and then share it. NULL on error. */
struct sweep_model *model_acquire(struct model_shelf *shelf, struct store *store, const struct study *study,
                                  const struct ruler *rulers, struct error *err);
void model_release(void *model);
