/* A set of registers, in the numbering of insn.h. */
#pragma once

#include "sim/isa/insn.h"

struct reg_set {
    uint64_t words[REG_COUNT / 64];
};

static inline bool reg_set_has(const struct reg_set *set, unsigned reg)
{
    return set->words[reg / 64] >> reg % 64 & 1;
}

static inline bool reg_set_meets(const struct reg_set *set, struct reg_use use)
{
    for (unsigned reg = use.first; reg < use.first + use.count; reg++)
        if (reg_set_has(set, reg))
            return true;
    return false;
}

static inline void reg_set_add(struct reg_set *set, unsigned first, unsigned count)
{
    for (unsigned reg = first; reg < first + count; reg++)
        set->words[reg / 64] |= UINT64_C(1) << reg % 64;
}

static inline void reg_set_remove(struct reg_set *set, unsigned first, unsigned count)
{
    for (unsigned reg = first; reg < first + count; reg++)
        set->words[reg / 64] &= ~(UINT64_C(1) << reg % 64);
}

/* Adds the other's registers from `first_reg` on, which is a multiple of 64. */
static inline void reg_set_merge(struct reg_set *set, const struct reg_set *other, unsigned first_reg)
{
    for (unsigned i = first_reg / 64; i < REG_COUNT / 64; i++)
        set->words[i] |= other->words[i];
}
