/* The matrix instructions as data: shapes, types, and each architecture's spelling and cycles. */
#pragma once

#include "schema/arch.h"

#include <stdint.h>

enum mfma_type { MFMA_F64, MFMA_F32, MFMA_XF32, MFMA_F16, MFMA_BF16, MFMA_FP8, MFMA_BF8, MFMA_I32, MFMA_I8 };

enum mfma_id {
#define MFMA(id, ...) MFMA_ID_##id,
#include "schema/mfma.def"
#undef MFMA
    MFMA_COUNT
};

struct mfma_on_arch {
    const char *name; /* NULL where the architecture lacks the instruction */
    uint8_t opcode;
    uint8_t cycles;
    uint8_t valu_blocked_cycles;
    uint8_t chain_wait_states;
};

struct mfma_def {
    uint8_t m, n, k, blocks;
    enum mfma_type a, b, cd;
    struct mfma_on_arch on[ARCH_COUNT];
};

extern const struct mfma_def mfma_defs[MFMA_COUNT];

/* Finds an instruction by any architecture's spelling, in any letter case. */
bool mfma_find(const char *name, enum mfma_id *id);

unsigned mfma_type_bits(enum mfma_type type);
