/* What a scout saw on one lap of a loop: its path, what decided it, and its addresses. */
#pragma once

#include "sim/exec/scout.h"

struct lap_access {
    uint32_t op;
    struct device_access access;
};

struct lap {
    struct tally tally;
    uint64_t path;       /* a hash of the ops */
    struct reg_set live; /* what it read before writing it */
    GArray *margins;     /* of int64_t: differences between compared values. The path holds while their signs do. */
    GArray *accesses;    /* of struct lap_access */
};

void lap_init(struct lap *lap);
void lap_destroy(struct lap *lap);

/* Steps the scout until it has taken `branch` so many times, which gives SCOUT_WENT_BACK. SCOUT_GOING means that it
 * left the loop, that the lap is too long, or that its tally has reached `instructions`. */
enum scout_state lap_record(struct lap *lap, struct scout *scout, uint32_t branch, unsigned trips, double instructions);
