/* Spells memory instructions. */
#include "sim/isa/print.h"

#include <stdlib.h>

static void print_or_off(struct printer *p, struct operand operand)
{
    if (operand.dwords) {
        print_operand(p, operand);
        return;
    }
    print_separator(p);
    print(p, "off");
}

/* Formats with one field for the data that goes out and the data that comes back. */
static void print_data(struct printer *p)
{
    print_operand(p, p->insn->data.dwords ? p->insn->data : p->insn->dst);
}

static void print_cache_policy(struct printer *p)
{
    const bool renamed = insn_is_from_cdna3(p->insn);
    print_flag(p, renamed ? "sc0" : "glc", p->insn->access.glc);
    print_flag(p, renamed ? "nt" : "slc", p->insn->access.slc);
    print_flag(p, renamed ? "sc1" : "scc", p->insn->access.scc);
    print_flag(p, "lds", p->insn->memory.to_lds && !insn_has(p->insn, TO_LDS));
}

static void print_smem(struct printer *p)
{
    const struct insn *insn = p->insn;
    if (insn_def(insn)->src[0] == TYPE_NUMBER) {
        print_separator(p);
        print_number(p, (int)insn->literal);
    }
    print_data(p);
    print_operand(p, insn->sbase);
    print_operand(p, insn->soffset);
    if (insn->access.has_immediate)
        print(p, "%s%s0x%x", insn->soffset.dwords ? " offset:" : ", ", insn->immediate < 0 ? "-" : "",
              abs(insn->immediate));
    print_flag(p, "glc", insn->access.glc);
}

static bool is_power_of_two(unsigned n)
{
    return n && !(n & (n - 1));
}

static void print_swizzle_masks(struct printer *p, unsigned and_mask, unsigned or_mask, unsigned xor_mask)
{
    const unsigned group = 32 - and_mask;
    if (and_mask == 31 && !or_mask && is_power_of_two(xor_mask)) {
        print(p, "swizzle(SWAP,%u)", xor_mask);
    } else if (and_mask == 31 && !or_mask && xor_mask && is_power_of_two(xor_mask + 1)) {
        print(p, "swizzle(REVERSE,%u)", xor_mask + 1);
    } else if (group > 1 && is_power_of_two(group) && or_mask < group && !xor_mask) {
        print(p, "swizzle(BROADCAST,%u,%u)", group, or_mask);
    } else {
        /* Each bit of the lane's number is made 0 or 1, preserved or inverted. */
        const unsigned from_zero = or_mask ^ xor_mask, from_one = (and_mask | or_mask) ^ xor_mask;
        print(p, "swizzle(BITMASK_PERM,\"");
        for (int i = 4; i >= 0; i--)
            print(p, "%c", "0pi1"[2 * bit_at(from_zero, i) + bit_at(from_one, i)]);
        print(p, "\")");
    }
}

static void print_swizzle(struct printer *p, unsigned offset)
{
    print(p, " offset:");
    if (offset >= SWIZZLE_FFT)
        print(p, "swizzle(FFT,%u)", bit_field(offset, 4, 0));
    else if (offset >= SWIZZLE_ROTATE)
        print(p, "swizzle(ROTATE,%d,%u)", bit_at(offset, 10), bit_field(offset, 9, 5));
    else if (offset > SWIZZLE_QUAD + 0xff)
        print(p, "%u", offset);
    else if (offset >= SWIZZLE_QUAD)
        print(p, "swizzle(QUAD_PERM,%u,%u,%u,%u)", offset & 3, offset >> 2 & 3, offset >> 4 & 3, offset >> 6 & 3);
    else
        print_swizzle_masks(p, bit_field(offset, 4, 0), bit_field(offset, 9, 5), bit_field(offset, 14, 10));
}

static void print_ds(struct printer *p)
{
    const struct insn *insn = p->insn;
    print_operand(p, insn->dst);
    print_operand(p, insn->vaddr);
    print_operand(p, insn->data);
    print_operand(p, insn->data2);
    if (insn_has(insn, PAIRED)) {
        print_field(p, "offset0", insn->immediate & 0xff);
        print_field(p, "offset1", insn->immediate >> 8);
    } else if (insn->id == ID_DS_ds_swizzle_b32 && insn->immediate) {
        print_swizzle(p, insn->immediate);
    } else {
        print_field(p, "offset", insn->immediate);
    }
    print_flag(p, "gds", insn->access.gds);
}

/* A part that has its usual value is left out. */
static void print_format(struct printer *p, unsigned format)
{
    static const char *const data[] = {"INVALID",     "8",        "16",          "8_8",        "32",      "16_16",
                                       "10_11_11",    "11_11_10", "10_10_10_2",  "2_10_10_10", "8_8_8_8", "32_32",
                                       "16_16_16_16", "32_32_32", "32_32_32_32", "RESERVED_15"};
    static const char *const number[] = {"UNORM", "SNORM", "USCALED", "SSCALED", "UINT", "SINT", "RESERVED_6", "FLOAT"};
    const bool has_data = format % 16 != 1, has_number = format / 16;
    if (!has_data && !has_number)
        return;
    print(p, " format:[");
    if (has_data)
        print(p, "BUF_DATA_FORMAT_%s%s", data[format % 16], has_number ? "," : "");
    if (has_number)
        print(p, "BUF_NUM_FORMAT_%s", number[format / 16]);
    print(p, "]");
}

static void print_buffer(struct printer *p)
{
    const struct insn *insn = p->insn;
    if (insn->memory.bytes) {
        print_data(p);
        print_or_off(p, insn->vaddr);
        print_operand(p, insn->sbase);
        print_operand(p, insn->soffset);
        if (insn_def(insn)->format == FORMAT_MTBUF)
            print_format(p, insn->access.format);
        print_flag(p, "idxen", insn->access.idxen);
        print_flag(p, "offen", insn->access.offen);
        print_field(p, "offset", insn->immediate);
    }
    print_cache_policy(p);
    print_flag(p, "tfe", insn->access.tfe);
}

static void print_flat(struct printer *p)
{
    const struct insn *insn = p->insn;
    print_operand(p, insn->dst);
    print_or_off(p, insn->vaddr);
    print_operand(p, insn->data);
    if (insn->memory.space != SPACE_FLAT)
        print_or_off(p, insn->sbase);
    print_field(p, "offset", insn->immediate);
    print_cache_policy(p);
}

void print_memory(struct printer *p)
{
    const struct insn_def *def = insn_def(p->insn);
    print(p, "%s", def->name);
    switch (def->format) {
    case FORMAT_SMEM: print_smem(p); break;
    case FORMAT_DS: print_ds(p); break;
    case FORMAT_MUBUF:
    case FORMAT_MTBUF: print_buffer(p); break;
    default: print_flat(p); break;
    }
}
