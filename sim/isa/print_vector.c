/* Spells vector ALU and matrix instructions. */
#include "sim/isa/print.h"

static const char *suffix_of(const struct insn *insn)
{
    static const char *const suffixes[] = {"_e32", "_e64", "_sdwa", "_dpp"};
    const bool one_encoding =
        insn_def(insn)->format >= FORMAT_VOP3 || insn_has(insn, NO_SUFFIX | LITERAL_S1 | LITERAL_S2);
    return one_encoding ? "" : suffixes[insn->encoding];
}

static bool is_constant(struct operand operand)
{
    return (operand.code >= CODE_ZERO && operand.code < CODE_IMMEDIATE) ||
           (operand.code >= CODE_FIRST_FLOAT && operand.code <= CODE_INVERSE_TWO_PI);
}

/* Packed instructions and dot products list their negations after the operands. */
static bool lists_negations(const struct insn *insn)
{
    return insn_def(insn)->format == FORMAT_VOP3P && insn->src[0].type != TYPE_MIX;
}

static void print_source(struct printer *p, unsigned i)
{
    const struct insn *insn = p->insn;
    const struct operand source = insn->src[i];
    const bool neg = bit_at(insn->valu.neg, i) && !lists_negations(insn), abs = bit_at(insn->valu.abs, i);
    print_separator(p);
    if (insn_has(insn, i == 1 ? LITERAL_S1 : i == 2 ? LITERAL_S2 : 0)) {
        print(p, "0x%x", insn->literal);
        return;
    }
    const char *before = abs ? (neg ? "-|" : "|") : neg ? "-" : "", *after = abs ? "|" : "";
    if (!type_has_sign_bit(source.type) && (neg || bit_at(insn->valu.sext, i))) {
        before = "sext(";
        after = ")";
    } else if (neg && !abs && is_constant(source)) {
        before = "neg(";
        after = ")";
    }
    print(p, "%s", before);
    print_value(p, source);
    print(p, "%s", after);
}

/* " name:[0,1,0]" unless all `count` bits equal `usual`. */
static void print_bits(struct printer *p, const char *name, unsigned bits, unsigned count, bool usual)
{
    if (!((usual ? ~bits : bits) & ((1U << count) - 1)))
        return;
    print(p, " %s:", name);
    for (unsigned i = 0; i < count; i++)
        print(p, "%c%d", i ? ',' : '[', bit_at(bits, i));
    print(p, "]");
}

static void print_vop3p_modifiers(struct printer *p, unsigned sources)
{
    const struct valu_modifiers *m = &p->insn->valu;
    if (insn_has(p->insn, AGPR_DST | AGPR_S0))
        return;
    print_bits(p, "op_sel", m->op_sel, sources, false);
    print_bits(p, "op_sel_hi", m->op_sel_hi, sources, lists_negations(p->insn));
    if (lists_negations(p->insn)) {
        print_bits(p, "neg_lo", m->neg, sources, false);
        print_bits(p, "neg_hi", m->neg_hi, sources, false);
    }
}

/* The result's bit follows those of the sources. */
static void print_vop3_op_sel(struct printer *p, unsigned sources)
{
    const unsigned op_sel = p->insn->valu.op_sel, count = p->insn->dst.type == TYPE_U8 ? 3 : sources;
    print_bits(p, "op_sel", (op_sel & ((1U << count) - 1)) | (op_sel >> 3) << count, count + 1, false);
}

static void print_swap_controls(struct printer *p)
{
    print_field(p, "bound_ctrl", bit_at(p->insn->valu.op_sel, 1));
    print_field(p, "fi", bit_at(p->insn->valu.op_sel, 0));
}

static void print_sdwa(struct printer *p)
{
    static const char *const parts[] = {"BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3", "WORD_0", "WORD_1", "DWORD"};
    static const char *const unused[] = {"PAD", "SEXT", "PRESERVE"};
    const struct insn *insn = p->insn;
    if (insn->dst.dwords && !insn_has(insn, SRC_PART_ONLY))
        print(p, " dst_sel:%s dst_unused:UNUSED_%s", parts[insn->valu.dst_part], unused[insn->valu.dst_unused]);
    for (int i = 0; i < 2 && insn->src[i].dwords; i++)
        print(p, " src%d_sel:%s", i, parts[insn->valu.src_part[i]]);
}

static void print_dpp_ctrl(struct printer *p, unsigned ctrl)
{
    static const char *const row_shifts[] = {"row_shl", "row_shr", "row_ror"};
    static const char *const wave_shifts[] = {"wave_shl", "wave_rol", "wave_shr", "wave_ror"};
    static const char *const others[] = {"row_mirror", "row_half_mirror", "row_bcast:15", "row_bcast:31"};
    if (ctrl < DPP_ROW_SHL)
        print(p, " quad_perm:[%u,%u,%u,%u]", ctrl & 3, ctrl >> 2 & 3, ctrl >> 4 & 3, ctrl >> 6);
    else if (ctrl < DPP_WAVE_SHL)
        print(p, " %s:%u", row_shifts[(ctrl - DPP_ROW_SHL) / 16], ctrl % 16);
    else if (ctrl < DPP_ROW_MIRROR)
        print(p, " %s:1", wave_shifts[ctrl % 16 / 4]);
    else if (ctrl < DPP_ROW_NEWBCAST)
        print(p, " %s", others[ctrl % 4]);
    else
        print(p, " row_newbcast:%u", ctrl % 16);
}

void print_vector(struct printer *p)
{
    static const char *const omods[] = {"", " mul:2", " mul:4", " div:2"};
    const struct insn *insn = p->insn;
    const struct valu_modifiers *m = &insn->valu;
    print(p, "%s%s", insn_def(insn)->name, suffix_of(insn));
    print_operand(p, insn->dst);
    print_operand(p, insn->mask_dst);
    unsigned sources = 0;
    while (sources < (insn_has(insn, TIED) ? 2 : 3) && insn->src[sources].dwords)
        print_source(p, sources++);
    if (insn_has(insn, TRUTH_TABLE) && insn->immediate)
        print(p, insn->immediate <= 10 ? " bitop3:%d" : " bitop3:0x%x", insn->immediate);
    if (insn_def(insn)->format == FORMAT_VOP3P)
        print_vop3p_modifiers(p, sources);
    else if (insn_has(insn, SWAPS))
        print_swap_controls(p);
    else
        print_vop3_op_sel(p, sources);
    print_flag(p, "clamp", m->clamp);
    print(p, "%s", omods[m->omod]);
    if (insn->encoding == ENCODING_SDWA)
        print_sdwa(p);
    if (insn->encoding == ENCODING_DPP) {
        print_dpp_ctrl(p, m->dpp_ctrl);
        print(p, " row_mask:0x%x bank_mask:0x%x", m->row_mask, m->bank_mask);
        print_field(p, "bound_ctrl", m->bound_ctrl);
    }
}

static void print_scales(struct printer *p)
{
    const uint8_t *bytes = p->insn->matrix.scale_bytes;
    print_operand(p, p->insn->scales[0]);
    print_operand(p, p->insn->scales[1]);
    print_bits(p, "op_sel", (bytes[0] & 1) | (bytes[1] & 1) << 1, 3, false);
    print_bits(p, "op_sel_hi", bytes[0] >> 1 | (bytes[1] & 2), 3, true);
}

void print_matrix(struct printer *p)
{
    const struct insn *insn = p->insn;
    print(p, "%s", mfma_defs[insn->mfma].on[insn->arch].name);
    print_operand(p, insn->dst);
    for (int i = 0; i < 3; i++)
        print_operand(p, insn->src[i]);
    if (mfma_defs[insn->mfma].kind == MFMA_SCALED)
        print_scales(p);
    print_field(p, "cbsz", insn->matrix.cbsz);
    print_field(p, "abid", insn->matrix.abid);
    if (insn_blgp_negates(insn))
        print_bits(p, "neg", insn->matrix.blgp, 3, false);
    else
        print_field(p, "blgp", insn->matrix.blgp);
}
