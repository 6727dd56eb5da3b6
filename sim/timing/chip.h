/* The whole chip. Each CU runs ahead alone for a quantum, which is no longer than it takes anything outside the CU to
 * answer it. At the quantum's end the shared levels and the dispatchers act on what all CUs did, in time order. */
#pragma once

#include "sim/timing/counters.h"
#include "sim/timing/occupancy.h"

struct chip;

/* NULL, with ERR_FAILED, where the host lacks the memory. The configuration must outlive the chip. */
struct chip *chip_new(const struct config *config, struct error *err);
void chip_free(struct chip *chip);

/* Empties every cache. */
void chip_make_cold(struct chip *chip);

/* The engine clock. Unless `steer` is NULL, it is asked for a new one now and then, with the counts since it was last
 * asked. */
struct clock {
    double mhz;
    double (*steer)(const struct counters *stretch, const struct config *config);
};

/* Runs one launch to its end and adds its counts. After a failure the chip can only be freed. */
bool chip_run(struct chip *chip, const struct launch *launch, const struct occupancy *occupancy, struct clock *clock,
              struct counters *counters);
