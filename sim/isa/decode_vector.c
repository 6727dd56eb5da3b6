/* Decodes the vector ALU formats. All encodings of a row give the same operands and modifiers: op_sel
 * becomes the parts that SDWA would select, and implicit operands become explicit. */
#include "sim/isa/decode.h"

/* Operand codes as an encoding gives them. */
struct fields {
    unsigned vdst, src[3], mask_dst;
};

static struct operand decode_lanes(struct decoder *d, unsigned code, enum operand_type type)
{
    if (type == TYPE_MASK) {
        d->invalid |= code >= REG_VGPR || code == CODE_LITERAL;
        return decode_typed(d, code, type);
    }
    return decode_operand(d, code, type, (type_bits(type) * (d->def->flags & PACKED ? 2 : 1) + 31) / 32);
}

static void decode_operands(struct decoder *d, struct fields f)
{
    struct insn *insn = d->insn;
    const struct insn_def *def = d->def;
    if (def->flags & SCALAR_DST)
        insn->dst = decode_sgprs(d, f.vdst, def->dst, 1);
    else if (def->dst != TYPE_MASK)
        insn->dst = decode_lanes(d, (def->flags & AGPR_DST ? REG_AGPR : REG_VGPR) + f.vdst, def->dst);
    if (def->dst == TYPE_MASK || def->flags & CARRY_OUT)
        insn->mask_dst = decode_sgprs(d, f.mask_dst, TYPE_MASK, 2);
    if (def->flags & (AGPR_S0 | SCALAR_DST | SWAPS))
        d->invalid |= f.src[0] < REG_VGPR;
    if (def->flags & AGPR_S0)
        f.src[0] += REG_AGPR - REG_VGPR;
    if (def->flags & TIED)
        f.src[2] = insn->dst.code;
    for (int i = 0; i < 3; i++)
        insn->src[i] = decode_lanes(d, f.src[i], def->src[i]);
    if (def->flags & READS_VCC)
        insn->src[3] = decode_typed(d, REG_VCC, TYPE_MASK);
}

static bool decode_vector_row(struct decoder *d, enum insn_format format, unsigned opcode)
{
    struct valu_modifiers *m = &d->insn->valu;
    m->src_part[0] = m->src_part[1] = m->src_part[2] = m->dst_part = PART_DWORD;
    m->op_sel_hi = 7;
    return decode_row(d, format, opcode);
}

/* The assembler accepts some modifiers to which the manuals give no meaning. */
static bool modifiers_are_defined(const struct insn *insn)
{
    const struct valu_modifiers *m = &insn->valu;
    const bool vop3p = insn_def(insn)->format == FORMAT_VOP3P;
    for (int i = 0; i < 3; i++) {
        const enum operand_type type = insn->src[i].type;
        const bool has_two_signs =
            type_is_pair(type) ? !insn_has(insn, TIED) : type == TYPE_F32X2 || insn_has(insn, PACKED);
        const bool signs_apply = type_has_sign_bit(type) && (vop3p || !has_two_signs);
        if (type != TYPE_NONE && !signs_apply && bit_at(m->neg | m->neg_hi | m->abs, i))
            return false;
    }
    if (insn->id == ID_VOP3_v_pack_b32_f16 && m->clamp)
        return false;
    if (insn->encoding == ENCODING_SDWA && (insn_has(insn, PACKED) || type_is_pair(insn->src[0].type)))
        return false;
    return insn->encoding == ENCODING_OWN || insn->encoding == ENCODING_E64 || !insn_has(insn, NO_SUFFIX | SWAPS);
}

static void summarise(struct decoder *d)
{
    struct insn *insn = d->insn;
    struct valu_modifiers *m = &insn->valu;
    const uint64_t flags = d->def->flags;
    const unsigned flops = flags & ONE_FLOP ? 1 : flags & TWO_FLOPS ? 2 : flags & FOUR_FLOPS ? 4 : 0;
    insn->flops_per_lane = flags & PACKED ? 2 * flops : flops;
    m->floating = type_kind(d->def->dst) == KIND_FLOAT || type_kind(d->def->src[0]) == KIND_FLOAT;
    m->any = insn->encoding == ENCODING_SDWA || insn->encoding == ENCODING_DPP || flags & (PACKED | KEEPS_REST) ||
             d->def->src[0] == TYPE_MIX || type_is_pair(d->def->src[0]) || m->neg || m->abs || m->op_sel || m->omod ||
             m->clamp;
    if (insn->class == CLASS_VALU && d->def->dst == TYPE_MASK && m->floating && insn->src[0].dwords == 2)
        insn->class = CLASS_VALU_F64;
    if (!modifiers_are_defined(insn))
        insn->class = CLASS_UNSUPPORTED;
}

static void decode_sdwa(struct decoder *d, struct fields *f)
{
    const uint32_t word = d->word[1];
    struct valu_modifiers *m = &d->insn->valu;
    f->src[0] = REG_VGPR + bit_field(word, 7, 0);
    for (unsigned i = 0; i < 2 && d->def->src[i] != TYPE_NONE; i++) {
        const uint32_t byte = word >> (16 + 8 * i);
        m->src_part[i] = bit_field(byte, 2, 0);
        m->sext |= bit_at(byte, 3) << i;
        m->neg |= bit_at(byte, 4) << i;
        m->abs |= bit_at(byte, 5) << i;
        f->src[i] -= bit_at(byte, 7) ? REG_VGPR : 0;
        d->invalid |= m->src_part[i] > PART_DWORD || type_dwords(d->def->src[i]) > 1;
    }
    if (d->def->format == FORMAT_VOPC) {
        f->mask_dst = bit_at(word, 15) ? bit_field(word, 14, 8) : REG_VCC;
        return;
    }
    m->clamp = bit_at(word, 13);
    m->omod = bit_field(word, 15, 14);
    if (d->def->flags & SRC_PART_ONLY)
        return;
    m->dst_part = bit_field(word, 10, 8);
    m->dst_unused = bit_field(word, 12, 11);
    d->invalid |= m->dst_part > PART_DWORD || m->dst_unused > UNUSED_PRESERVE || type_dwords(d->def->dst) > 1;
}

static bool dpp_ctrl_exists(const struct insn *insn, unsigned ctrl)
{
    switch (ctrl & ~15U) {
    case DPP_ROW_SHL:
    case DPP_ROW_SHR:
    case DPP_ROW_ROR: return ctrl % 16 != 0;
    case DPP_WAVE_SHL: return ctrl % 4 == 0;
    case DPP_ROW_MIRROR: return ctrl <= DPP_ROW_BCAST31;
    case DPP_ROW_NEWBCAST: return insn_is_from_cdna2(insn);
    default: return ctrl < DPP_ROW_SHL;
    }
}

static void decode_dpp(struct decoder *d, struct fields *f)
{
    const uint32_t word = d->word[1];
    struct valu_modifiers *m = &d->insn->valu;
    f->src[0] = REG_VGPR + bit_field(word, 7, 0);
    m->dpp_ctrl = bit_field(word, 16, 8);
    m->bound_ctrl = bit_at(word, 19);
    m->neg = bit_at(word, 20) | bit_at(word, 22) << 1;
    m->abs = bit_at(word, 21) | bit_at(word, 23) << 1;
    m->bank_mask = bit_field(word, 27, 24);
    m->row_mask = bit_field(word, 31, 28);
    d->invalid |= !dpp_ctrl_exists(d->insn, m->dpp_ctrl);
}

static bool decode_short_row(struct decoder *d)
{
    const uint32_t word = d->word[0];
    switch (bit_field(word, 30, 25)) {
    case 0x3f: return decode_vector_row(d, FORMAT_VOP1, bit_field(word, 16, 9));
    case 0x3e: return decode_vector_row(d, FORMAT_VOPC, bit_field(word, 24, 17));
    default: return decode_vector_row(d, FORMAT_VOP2, bit_field(word, 30, 25));
    }
}

void decode_short_vector(struct decoder *d)
{
    if (!decode_short_row(d))
        return;
    const uint32_t word = d->word[0];
    struct fields f = {
        bit_field(word, 24, 17), {bit_field(word, 8, 0), REG_VGPR + bit_field(word, 16, 9), REG_VCC}, REG_VCC};
    if (f.src[0] == CODE_SDWA || f.src[0] == CODE_DPP) {
        d->insn->size_bytes = 8;
        d->insn->encoding = f.src[0] == CODE_SDWA ? ENCODING_SDWA : ENCODING_DPP;
        d->takes_literal = false;
        f.src[0] == CODE_SDWA ? decode_sdwa(d, &f) : decode_dpp(d, &f);
    }
    if (d->def->flags & LITERAL_S1) {
        f.src[2] = f.src[1];
        f.src[1] = CODE_LITERAL;
    } else if (d->def->flags & LITERAL_S2) {
        f.src[2] = CODE_LITERAL;
    }
    decode_operands(d, f);
    summarise(d);
}

static struct fields long_fields(const struct decoder *d)
{
    const uint32_t word = d->word[1];
    return (struct fields){.vdst = bit_field(d->word[0], 7, 0),
                           .src = {bit_field(word, 8, 0), bit_field(word, 17, 9), bit_field(word, 26, 18)}};
}

/* Bits 0 to 2 choose a half of each 16-bit source, and bit 3 of the result. A byte source takes bits 1 and 0, and a
 * byte result bits 3 and 2. */
static void apply_op_sel(struct decoder *d, unsigned op_sel)
{
    struct valu_modifiers *m = &d->insn->valu;
    unsigned unexplained = op_sel;
    for (int i = 0; i < 3; i++)
        if (type_bits(d->def->src[i]) == 16 && bit_at(op_sel, i)) {
            m->src_part[i] = PART_WORD_1;
            unexplained &= ~(1U << i);
        }
    if (d->def->src[0] == TYPE_U8) {
        m->src_part[0] = PART_BYTE_0 + (op_sel & 3);
        unexplained &= ~3U;
    }
    const unsigned dst_bits = type_bits(d->def->dst);
    if (d->def->flags & KEEPS_REST || (dst_bits == 16 && bit_at(op_sel, 3))) {
        m->dst_part = dst_bits == 8 ? PART_BYTE_0 + (op_sel >> 2) : PART_WORD_0 + (op_sel >> 3);
        m->dst_unused = UNUSED_PRESERVE;
        unexplained &= dst_bits == 8 ? 3 : 7;
    }
    /* For the lane swaps they are fi and bound_ctrl, to which the manual gives no effect there. */
    if (unexplained && !(d->def->flags & SWAPS))
        d->insn->class = CLASS_UNSUPPORTED;
}

static bool decode_vop3_row(struct decoder *d)
{
    enum { FIRST_VOP2 = 0x100, FIRST_VOP1 = 0x140, FIRST_VOP3 = 0x1c0 };
    const unsigned opcode = bit_field(d->word[0], 25, 16);
    if (opcode >= FIRST_VOP3)
        return decode_vector_row(d, FORMAT_VOP3, opcode);
    d->insn->encoding = ENCODING_E64;
    if (opcode >= FIRST_VOP1)
        return decode_vector_row(d, FORMAT_VOP1, opcode - FIRST_VOP1);
    if (opcode >= FIRST_VOP2)
        return decode_vector_row(d, FORMAT_VOP2, opcode - FIRST_VOP2);
    return decode_vector_row(d, FORMAT_VOPC, opcode);
}

void decode_vop3(struct decoder *d)
{
    if (!decode_vop3_row(d))
        return;
    struct valu_modifiers *m = &d->insn->valu;
    struct fields f = long_fields(d);
    f.mask_dst = d->def->flags & CARRY_OUT ? bit_field(d->word[0], 14, 8) : f.vdst;
    if (!(d->def->flags & CARRY_OUT)) {
        m->abs = bit_field(d->word[0], 10, 8);
        m->op_sel = bit_field(d->word[0], 14, 11);
    }
    m->clamp = bit_at(d->word[0], 15);
    m->omod = bit_field(d->word[1], 28, 27);
    m->neg = bit_field(d->word[1], 31, 29);
    if (d->def->flags & TRUTH_TABLE) {
        d->insn->immediate = m->omod << 6 | m->abs << 3 | m->neg;
        m->omod = m->abs = m->neg = 0;
    }
    d->invalid |= d->def->flags & (LITERAL_S1 | LITERAL_S2);
    if (d->insn->id == ID_VOP3_v_readlane_b32 || d->insn->id == ID_VOP3_v_writelane_b32)
        d->invalid |= f.src[1] >= REG_VGPR || (!(d->def->flags & SCALAR_DST) && f.src[0] >= REG_VGPR);
    decode_operands(d, f);
    apply_op_sel(d, m->op_sel);
    summarise(d);
}

/* A dot product has halves to choose from only in its 16-bit pairs. */
static bool selects_missing_halves(const struct insn *insn)
{
    if (insn_has(insn, PACKED | AGPR_DST | AGPR_S0) || insn->src[0].type == TYPE_MIX)
        return false;
    const unsigned whole = type_is_pair(insn->src[0].type) ? 4 : 7;
    return (insn->valu.op_sel | ~insn->valu.op_sel_hi) & whole;
}

void decode_vop3p(struct decoder *d)
{
    if (!decode_vector_row(d, FORMAT_VOP3P, bit_field(d->word[0], 22, 16)))
        return;
    struct valu_modifiers *m = &d->insn->valu;
    *(d->def->src[0] == TYPE_MIX ? &m->abs : &m->neg_hi) = bit_field(d->word[0], 10, 8);
    m->op_sel = bit_field(d->word[0], 13, 11);
    m->op_sel_hi = bit_at(d->word[0], 14) << 2 | bit_field(d->word[1], 28, 27);
    m->clamp = bit_at(d->word[0], 15);
    m->neg = bit_field(d->word[1], 31, 29);
    decode_operands(d, long_fields(d));
    apply_op_sel(d, d->def->flags & HIGH_HALF ? 8 : 0);
    summarise(d);
    if (selects_missing_halves(d->insn))
        d->insn->class = CLASS_UNSUPPORTED;
}
