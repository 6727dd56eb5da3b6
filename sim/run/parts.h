/* Runs a workload that is made of others. Each distinct part is simulated once, by itself, and counts as often as the
 * plan says. A phase's parts take turns too quickly for the clock to follow them, so they share the one clock at which
 * their mean power fits the cap. */
#pragma once

#include "sim/mfmasim.h"

bool parts_check(const struct config *config, const struct plan *plan, struct error *err);

/* `options` has a memo, and its mode is settled. */
bool parts_run(const struct config *config, const struct plan *plan, const struct sim_options *options,
               struct result *result, struct error *err);
