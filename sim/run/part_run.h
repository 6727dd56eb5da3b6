/* One simulation of a part, on caches as the other parts would have left them. */
#pragma once

#include "sim/mfmasim.h"
#include "sim/run/subtotal.h"

struct part_run {
    const struct plan_part *part; /* the first that it stands for */
    struct run_hold hold;
    const struct plan *plan; /* of the candidate that runs; NULL until that is chosen */
    struct run_timing timing;
    struct result result; /* as run_held leaves it */
    bool failed;
    struct error err;
};

/* Equal for parts that one run can stand for. Free with g_free. */
char *part_run_key(const struct plan_part *part, struct run_hold hold, const struct config *config);

void part_run_simulate(struct part_run *run, const struct config *config, const struct sim_options *options);
void part_run_free(struct part_run *run);
