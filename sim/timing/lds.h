/* A CU's local data share: banks of four bytes behind one bus for each pair of SIMDs. The lanes of an instruction
 * are served in fixed groups. A group takes as many cycles as its busiest bank has different dwords to give. */
#pragma once

#include "schema/config.h"
#include "sim/exec/access.h"
#include "sim/timing/counters.h"
#include "sim/timing/ticks.h"

struct lds_cost {
    uint16_t cycles, conflict_cycles;
};

/* Bank cycles for one address per lane. */
struct lds_cost lds_count_cycles(unsigned banks, const uint32_t address[WAVE_LANES], uint64_t lanes, unsigned bytes,
                                 bool writes);

/* What all CUs have in common: the parameters, and the costs of address patterns seen before. */
struct lds_model;

struct lds_model *lds_model_new(const struct config *config);
void lds_model_free(struct lds_model *model);

struct lds {
    ticks banks_free, bus_free[2];
    ticks accepts[2]; /* when the queue of each pair of SIMDs has room for another instruction */
};

/* Returns when the instruction completes. `access` is NULL for a permute, which uses the crossbar but no bank. */
ticks lds_issue(struct lds *lds, struct lds_model *model, unsigned simd, const struct insn *insn,
                const struct lds_access *access, ticks now, struct counters *counters);
