/* The values of literals, inline floats and the sources that the hardware derives. */
#include "sim/exec/alu/uniform.h"

static uint64_t literal_value(uint32_t literal, enum operand_type type)
{
    if (type == TYPE_F64 || type == TYPE_B64)
        return (uint64_t)literal << 32;
    return type == TYPE_I64 ? (uint64_t)sign_extend(literal, 32) : literal;
}

uint64_t uniform_special(const struct insn *insn, const struct wave *wave, struct operand operand)
{
    switch (operand.code) {
    case CODE_LITERAL: return literal_value(insn->literal, operand.type);
    case CODE_IMMEDIATE: return (uint64_t)(int64_t)insn->immediate;
    case CODE_SHARED_BASE: return (uint64_t)APERTURE_SHARED_HIGH << 32;
    case CODE_SHARED_LIMIT: return (uint64_t)APERTURE_SHARED_HIGH << 32 | UINT32_MAX;
    case CODE_PRIVATE_BASE: return (uint64_t)APERTURE_PRIVATE_HIGH << 32;
    case CODE_PRIVATE_LIMIT: return (uint64_t)APERTURE_PRIVATE_HIGH << 32 | UINT32_MAX;
    case CODE_VCCZ: return wave_read_pair(wave, REG_VCC) == 0;
    case CODE_EXECZ: return wave_exec(wave) == 0;
    case CODE_SCC: return wave->sgpr[REG_SCC];
    default: return inline_float_bits(&inline_floats[operand.code - CODE_FIRST_FLOAT], operand.type);
    }
}
