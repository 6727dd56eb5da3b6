/* Operands that have one value for the whole wavefront: scalar registers and constants. */
#pragma once

#include "sim/exec/wave.h"
#include "sim/isa/table.h"

/* For any code that is neither a register nor an inline integer. */
uint64_t uniform_special(const struct insn *insn, const struct wave *wave, struct operand operand);

/* Bits above the operand's width are undefined. */
static inline uint64_t uniform_read(const struct insn *insn, const struct wave *wave, struct operand operand)
{
    if (operand.code < CODE_ZERO)
        return operand.dwords == 1 ? wave->sgpr[operand.code] : wave_read_pair(wave, operand.code);
    if (operand.code < CODE_IMMEDIATE)
        return (uint64_t)(int64_t)inline_integer(operand.code);
    return uniform_special(insn, wave, operand);
}

static inline void uniform_write(struct wave *wave, struct operand operand, uint64_t value)
{
    if (operand.dwords == 1)
        wave->sgpr[operand.code] = (uint32_t)value;
    else
        wave_write_pair(wave, operand.code, value);
}

/* The C type of an operand in a row's semantics. */
typedef uint32_t value_NONE, value_U32, value_B32, value_F16X2, value_BF16X2, value_INDEXED, value_I16X2, value_UIMM16,
    value_NUMBER, value_HWREG, value_MESSAGE, value_COUNTERS;
typedef int32_t value_I32, value_SIMM16, value_LABEL;
typedef uint64_t value_U64, value_B64, value_F32X2;
typedef int64_t value_I64;
