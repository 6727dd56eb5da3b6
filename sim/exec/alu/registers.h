/* Moves whole operands between a wavefront's registers and rows of 64 lanes. */
#pragma once

#include "sim/exec/alu/uniform.h"
#include "sim/exec/alu/vectorise.h"

/* Room for an operand of up to 64 bits. */
struct rows {
    _Alignas(64) vector_register row[2];
};

static inline vector_register *registers_of(const struct wave *wave, struct operand operand)
{
    return (vector_register *)wave_vector(wave, operand.code);
}

/* Lanes of `mask` get 1, and the others 0. */
LANE_INLINE void mask_to_lanes(uint64_t mask, uint32_t *lanes)
{
    for (unsigned half = 0; half < 2; half++)
        for (unsigned lane = 0; lane < 32; lane++)
            lanes[32 * half + lane] = (uint32_t)(mask >> 32 * half) >> lane & 1;
}

/* The operand's own registers, or `spare` filled with its uniform value. */
LANE_INLINE const vector_register *registers_read(const struct insn *insn, const struct wave *wave,
                                                  struct operand operand, struct rows *spare)
{
    if (operand_is_vector(operand))
        return registers_of(wave, operand);
    const uint64_t value = uniform_read(insn, wave, operand);
    if (operand.type == TYPE_MASK) {
        mask_to_lanes(value, spare->row[0]);
        return spare->row;
    }
    FOR_LANES (lane)
        spare->row[0][lane] = (uint32_t)value;
    if (operand.dwords > 1)
        FOR_LANES (lane)
            spare->row[1][lane] = value >> 32;
    return spare->row;
}

/* Writes the lanes of `mask`. */
void registers_write(struct wave *wave, struct operand dst, const vector_register *rows, uint64_t mask);
