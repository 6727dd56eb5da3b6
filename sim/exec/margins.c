#include "sim/exec/margins.h"

#include "sim/exec/alu/uniform.h"

static uint64_t value_of(const struct insn *insn, const struct wave *wave, struct operand operand, unsigned lane)
{
    uint64_t value;
    if (operand.code < REG_VGPR)
        value = uniform_read(insn, wave, operand);
    else
        value = wave_vector(wave, operand.code)[lane] |
                (operand.dwords > 1 ? (uint64_t)wave_vector(wave, operand.code + 1)[lane] << 32 : 0);
    if (operand.dwords > 1)
        return value;
    return type_kind(insn->src[0].type) == KIND_SIGNED ? (uint64_t)(int32_t)value : (uint32_t)value;
}

static uint64_t margin_of(const struct insn *insn, const struct wave *wave, unsigned lane)
{
    const uint64_t left = value_of(insn, wave, insn->src[0], lane), right = value_of(insn, wave, insn->src[1], lane);
    switch (insn->id) {
    /* A bit of a counter comes and goes. Only if the bits up to it stand still is the path sure to stay. */
    case ID_SOPC_s_bitcmp0_b32:
    case ID_SOPC_s_bitcmp1_b32:
    case ID_SOPC_s_bitcmp0_b64:
    case ID_SOPC_s_bitcmp1_b64: return left & ((UINT64_C(2) << right % (32 * insn->src[0].dwords)) - 1);
    default: return left - right;
    }
}

unsigned margins_of(const struct insn *insn, const struct wave *wave, const struct insn **scc_writer,
                    uint64_t margins[WAVE_LANES])
{
    const bool by_lane = insn_def(insn)->format == FORMAT_VOPC;
    const struct insn *writer = *scc_writer;
    unsigned count = 0;
    if (by_lane || (insn_has(insn, SETS_SCC) && !insn->dst.dwords))
        for (uint64_t lanes = by_lane ? wave_exec(wave) : 1; lanes; lanes &= lanes - 1)
            margins[count++] = margin_of(insn, wave, (unsigned)__builtin_ctzll(lanes));
    else if (insn->class == CLASS_BRANCH && insn_has(insn, READS_SCC) && writer && writer->dst.dwords)
        margins[count++] = value_of(writer, wave, writer->dst, 0); /* SCC tells whether it was zero, or carried */
    if (insn_has(insn, SETS_SCC))
        *scc_writer = insn;
    return count;
}
