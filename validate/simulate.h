/* Turns a case into an ordinary run, and the run's result into the figure that was measured. */
#pragma once

#include "schema/result/result.h"
#include "validate/table.h"

/* Checks that the case gives a plan that the simulator accepts, and a metric that a run would have. */
bool case_check(const struct measurement *measurement, struct error *err);

/* Gives the result of each of a case's runs, of which only the metrics are read. `params` are as the case has them. */
struct case_runner {
    bool (*run)(void *context, const struct config *config, const struct settings *params, const struct plan *plan,
                struct result *result, struct error *err);
    void *context;
};

bool case_figure(const struct measurement *measurement, const struct case_runner *runner, double *figure,
                 struct error *err);

/* The same, with the simulator as the runner. Safe on any thread. */
bool case_simulate(const struct measurement *measurement, enum mode mode, double *figure, struct error *err);
