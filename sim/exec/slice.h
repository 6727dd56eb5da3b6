/* The slice: the instructions whose values can change a kernel's time. A timing run evaluates no others.
 *
 * A backward liveness analysis starts from branches, EXEC, MODE and addresses. It is exact for scalar registers. For
 * vector registers it is hopeful: it takes a write to replace the register, though lanes outside EXEC keep their old
 * value, and it does not follow data through device memory. So a run tracks which lanes and which memory hold a
 * skipped result. Where one is needed after all, the run adds to the kernel's `demand` and starts again. */
#pragma once

#include "sim/exec/program.h"

struct reg_set {
    uint64_t words[REG_COUNT / 64];
};

static inline bool reg_set_has(const struct reg_set *set, unsigned reg)
{
    return set->words[reg / 64] >> reg % 64 & 1;
}

/* What earlier attempts found that a kernel's slice must hold. It only grows. */
struct demand {
    bool everything;
    bool *stores;           /* per op: its data is needed */
    struct reg_set sticky;  /* vector registers whose old lanes outlive a write */
    unsigned sticky_rounds; /* how often `sticky` has grown */
};

/* Makes a demand for a register's earlier values. Repeated demands escalate, so that attempts stay few. */
void demand_register(struct demand *demand, unsigned reg);

/* A register that both skipped and evaluated ops touch has a mask of unknown lanes. An op lists those that it uses. */
struct tracked_use {
    uint16_t reg, mask_index;
    uint8_t role; /* enum reg_role */
};

struct slice_op {
    bool evaluated;
    uint8_t tracked_count; /* reads come first */
    uint32_t first_tracked;
};

struct slice {
    struct slice_op *ops;
    struct tracked_use *tracked;
    unsigned mask_count;
    uint16_t *read_vectors; /* the vector registers that the slice reads */
    unsigned read_vector_count;
    bool reads_lds, touches_lds; /* an evaluated op may read LDS; may read or write it */
    unsigned heavy_ops;          /* evaluated MFMAs and vector loads */
};

struct slice *slice_new(const struct program *program, const struct demand *demand);
void slice_free(struct slice *slice);

bool op_writes_device_memory(const struct op *op);
bool op_writes_lds(const struct op *op);
