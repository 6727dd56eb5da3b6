/* Finds an instruction's format, decodes operands, and decodes the scalar formats. Bits that an instruction does not
 * use are ignored; operands that do not exist make it invalid. */
#include "sim/isa/decode.h"

#include <string.h>

bool decode_row(struct decoder *d, enum insn_format format, unsigned opcode)
{
    d->insn->id = insn_find(d->insn->arch, format, opcode);
    d->def = insn_def(d->insn);
    d->insn->class = d->def->class;
    return !(d->def->flags & NAME_ONLY);
}

static bool scalar_registers_exist(unsigned first, unsigned count)
{
    const unsigned alignment = count > 2 ? 4 : count;
    if (first % alignment || first == CODE_NULL)
        return false;
    if (first < SGPR_COUNT)
        return first + count <= SGPR_COUNT;
    if (first >= CODE_TTMP && first < REG_M0)
        return first + count <= REG_M0;
    return count <= (first == REG_M0 ? 1 : 2);
}

static bool operand_exists(unsigned code, unsigned dwords)
{
    if (code >= REG_VGPR)
        return code % 256 + dwords <= 256;
    if (code < CODE_ZERO)
        return scalar_registers_exist(code, dwords);
    return code < CODE_IMMEDIATE || (code >= CODE_SHARED_BASE && code < CODE_SDWA) ||
           (code >= CODE_VCCZ && code <= CODE_SCC);
}

struct operand decode_operand(struct decoder *d, unsigned code, enum operand_type type, unsigned dwords)
{
    if (!dwords)
        return (struct operand){0};
    if (code == CODE_LITERAL && d->takes_literal) {
        d->insn->literal = d->word[1];
        d->insn->size_bytes = 8;
    } else if (code == CODE_LDS_DIRECT && !insn_is_from_cdna2(d->insn)) {
        d->insn->class = CLASS_UNSUPPORTED;
    } else if (!operand_exists(code, dwords)) {
        d->invalid = true;
    }
    if (code == CODE_POPS_WAVE_ID)
        d->insn->class = CLASS_UNSUPPORTED;
    return (struct operand){code, dwords, type};
}

struct operand decode_typed(struct decoder *d, unsigned code, enum operand_type type)
{
    return decode_operand(d, code, type, type_dwords(type));
}

struct operand decode_sgprs(struct decoder *d, unsigned code, enum operand_type type, unsigned dwords)
{
    d->invalid |= dwords && code >= CODE_ZERO;
    return decode_operand(d, code, type, dwords);
}

static struct operand decode_immediate(struct decoder *d, enum operand_type type)
{
    const uint32_t field = bit_field(d->word[0], 15, d->def->format == FORMAT_SOPC ? 8 : 0);
    d->insn->immediate = type == TYPE_LABEL ? (int16_t)field * 4 : type == TYPE_SIMM16 ? (int16_t)field : (int)field;
    return (struct operand){CODE_IMMEDIATE, 1, type};
}

static bool hwreg_is_modelled(const struct insn *insn)
{
    const unsigned id = hwreg_field(insn->immediate).id;
    const bool is_read = insn->dst.dwords;
    return id == HWREG_MODE || id == HWREG_TRAPSTS ||
           (is_read &&
            (id == HWREG_HW_ID || id == HWREG_SH_MEM_BASES || (id == HWREG_XCC_ID && insn_is_from_cdna3(insn))));
}

static void decode_scalar(struct decoder *d, enum insn_format format, unsigned opcode)
{
    struct insn *insn = d->insn;
    const unsigned sdst = bit_field(d->word[0], 22, 16);
    const unsigned ssrc[] = {bit_field(d->word[0], 7, 0), bit_field(d->word[0], 15, 8)};
    if (!decode_row(d, format, opcode))
        return;
    insn->dst = decode_typed(d, sdst, d->def->dst);
    for (int i = 0; i < 2; i++) {
        const enum operand_type type = d->def->src[i];
        if (type_kind(type) == KIND_IMMEDIATE)
            insn->src[i] = decode_immediate(d, type);
        else if (d->def->flags & LITERAL_S1)
            insn->src[i] = decode_typed(d, CODE_LITERAL, type);
        else
            insn->src[i] = decode_typed(d, format == FORMAT_SOPK ? sdst : ssrc[i], type);
    }
    if (insn->class == CLASS_END)
        insn->immediate = (int)bit_field(d->word[0], 15, 0);
    if ((insn->src[0].type == TYPE_HWREG && !hwreg_is_modelled(insn)) ||
        (insn->src[0].type == TYPE_MESSAGE && insn->immediate != MESSAGE_INTERRUPT) ||
        (insn_has(insn, INDEXES_S0) && insn->src[0].code >= SGPR_COUNT) ||
        (insn_has(insn, INDEXES_DST) && insn->dst.code >= SGPR_COUNT))
        insn->class = CLASS_UNSUPPORTED;
}

static void decode_short(struct decoder *d)
{
    const uint32_t word = d->word[0];
    d->takes_literal = true;
    if (!bit_at(word, 31))
        decode_short_vector(d);
    else if (word >> 23 == 0x17f)
        decode_scalar(d, FORMAT_SOPP, bit_field(word, 22, 16));
    else if (word >> 23 == 0x17e)
        decode_scalar(d, FORMAT_SOPC, bit_field(word, 22, 16));
    else if (word >> 23 == 0x17d)
        decode_scalar(d, FORMAT_SOP1, bit_field(word, 15, 8));
    else if (word >> 28 == 0xb)
        decode_scalar(d, FORMAT_SOPK, bit_field(word, 27, 23));
    else
        decode_scalar(d, FORMAT_SOP2, bit_field(word, 29, 23));
}

static void decode_long(struct decoder *d)
{
    const uint32_t word = d->word[0];
    d->insn->size_bytes = 8;
    switch (word >> 26) {
    case 0x30: decode_smem(d); break;
    case 0x31: decode_row(d, FORMAT_EXP, 0); break;
    case 0x34:
        if (!decode_matrix(d))
            word >> 23 == VOP3P_PREFIX ? decode_vop3p(d) : decode_vop3(d);
        break;
    case 0x35:
        d->insn->size_bytes = 4;
        decode_row(d, FORMAT_VINTRP, bit_field(word, 17, 16));
        break;
    case 0x36: decode_ds(d); break;
    case 0x37: decode_flat(d); break;
    case 0x38: decode_mubuf(d); break;
    case 0x3a: decode_mtbuf(d); break;
    case 0x3c: decode_row(d, FORMAT_MIMG, bit_field(word, 24, 18)); break;
    default: break;
    }
}

static void reset(struct insn *insn, enum arch arch)
{
    memset(insn, 0, sizeof *insn);
    insn->class = CLASS_UNSUPPORTED;
    insn->size_bytes = 4;
    insn->arch = arch;
}

bool insn_decode(enum arch arch, const uint32_t *words, size_t word_count, struct insn *insn)
{
    reset(insn, arch);
    if (!word_count)
        return false;
    struct decoder d = {.insn = insn};
    for (size_t i = 0; i < word_count && i < INSN_WORDS_MAX; i++)
        d.word[i] = words[i];
    if (words[0] >> 30 == 3)
        decode_long(&d);
    else
        decode_short(&d);
    if (insn->id != ID_INVALID && !d.invalid && insn->size_bytes / 4 <= word_count)
        return true;
    reset(insn, arch);
    return false;
}

bool insn_falls_through(const struct insn *insn)
{
    return insn->id != ID_SOPP_s_branch && insn->id != ID_SOP1_s_setpc_b64 && insn->class != CLASS_END;
}
