/* Spells operands and scalar instructions as LLVM's disassembler does. */
#include "sim/isa/print.h"

#include <glib.h>
#include <stdarg.h>
#include <stdio.h>

void print(struct printer *p, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(p->text + p->length, INSN_TEXT_MAX - p->length, format, arguments);
    va_end(arguments);
    p->length = MIN(p->length + length, INSN_TEXT_MAX - 1);
}

void print_separator(struct printer *p)
{
    print(p, p->operand_count++ ? ", " : " ");
}

void print_flag(struct printer *p, const char *name, bool set)
{
    if (set)
        print(p, " %s", name);
}

void print_number(struct printer *p, int value)
{
    print(p, value <= 64 ? "%d" : "0x%x", value);
}

void print_field(struct printer *p, const char *name, int value)
{
    if (value)
        print(p, " %s:%d", name, value);
}

static void print_range(struct printer *p, const char *file, unsigned first, unsigned count)
{
    if (count == 1)
        print(p, "%s%u", file, first);
    else
        print(p, "%s[%u:%u]", file, first, first + count - 1);
}

static void print_register(struct printer *p, unsigned code, unsigned dwords)
{
    static const char *const pairs[] = {
        [REG_FLAT_SCRATCH] = "flat_scratch", [CODE_XNACK_MASK] = "xnack_mask", [REG_VCC] = "vcc", [REG_EXEC] = "exec"};
    if (code >= REG_VGPR)
        print_range(p, code >= REG_AGPR ? "a" : "v", code % 256, dwords);
    else if (code < SGPR_COUNT)
        print_range(p, "s", code, dwords);
    else if (code == REG_M0)
        print(p, "m0");
    else if (code >= CODE_TTMP && code < REG_M0)
        print_range(p, "ttmp", code - CODE_TTMP, dwords);
    else
        print(p, "%s%s", pairs[code & ~1U], dwords == 2 ? "" : code % 2 ? "_hi" : "_lo");
}

/* A literal that an inline constant could have held is marked, so that it assembles to the same size. */
static void print_literal(struct printer *p, enum operand_type type)
{
    const unsigned bits = type_bits(type) * (insn_has(p->insn, PACKED) ? 2 : 1);
    const bool half =
        type == TYPE_F16 || type == TYPE_B16 || type == TYPE_F16X2 || type == TYPE_BF16 || type == TYPE_BF16X2;
    const uint32_t value = bits == 16 && half ? (uint16_t)p->insn->literal : p->insn->literal;
    const int64_t integer = bits == 64 ? value : sign_extend(value, half ? bits : 32);
    const char *inline_float = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(inline_floats) && bits < 64; i++)
        if (value == inline_float_bits(&inline_floats[i], type))
            inline_float = inline_floats[i].text;
    const bool is_small = integer >= -16 && integer <= 64;
    if (!insn_has(p->insn, LITERAL_S1) || !format_is_scalar(insn_def(p->insn)->format))
        print(p, is_small || inline_float ? "lit(0x%x)" : "0x%x", value);
    else if (inline_float)
        print(p, "%s", inline_float);
    else
        print(p, is_small ? "%d" : "0x%x", value);
}

static const char *hwreg_name(const struct insn *insn, unsigned id)
{
    static const char *const names[] = {[1] = "MODE",
                                        "STATUS",
                                        "TRAPSTS",
                                        "HW_ID",
                                        "GPR_ALLOC",
                                        "LDS_ALLOC",
                                        "IB_STS",
                                        [15] = "SH_MEM_BASES",
                                        "TBA_LO",
                                        "TBA_HI",
                                        "TMA_LO",
                                        "TMA_HI",
                                        "XCC_ID",
                                        "SQ_PERF_SNAPSHOT_DATA",
                                        "SQ_PERF_SNAPSHOT_DATA1",
                                        "SQ_PERF_SNAPSHOT_PC_LO",
                                        "SQ_PERF_SNAPSHOT_PC_HI"};
    return id < (insn_is_from_cdna3(insn) ? G_N_ELEMENTS(names) : HWREG_XCC_ID) ? names[id] : NULL;
}

static void print_hwreg(struct printer *p)
{
    const struct hwreg_field field = hwreg_field(p->insn->immediate);
    const char *name = hwreg_name(p->insn, field.id);
    if (name)
        print(p, "hwreg(HW_REG_%s", name);
    else
        print(p, "hwreg(%u", field.id);
    if (field.offset || field.size != 32)
        print(p, ", %u, %u", field.offset, field.size);
    print(p, ")");
}

enum { MESSAGE_GS = 2, MESSAGE_GS_DONE = 3, MESSAGE_SYSTEM = 15 };

/* What follows a message's name, or NULL if it has no such operation. */
static const char *message_operation(unsigned id, unsigned operation)
{
    static const char *const geometry[8] = {", GS_OP_NOP", ", GS_OP_CUT", ", GS_OP_EMIT", ", GS_OP_EMIT_CUT"};
    static const char *const system[8] = {NULL, ", SYSMSG_OP_ECC_ERR_INTERRUPT", ", SYSMSG_OP_REG_RD", NULL,
                                          ", SYSMSG_OP_TTRACE_PC"};
    switch (id) {
    case MESSAGE_GS: return operation ? geometry[operation] : NULL;
    case MESSAGE_GS_DONE: return geometry[operation];
    case MESSAGE_SYSTEM: return system[operation];
    default: return operation ? NULL : "";
    }
}

static void print_message(struct printer *p, uint32_t bits)
{
    static const char *const names[16] = {NULL,           "INTERRUPT",       "GS",
                                          "GS_DONE",      "SAVEWAVE",        "STALL_WAVE_GEN",
                                          "HALT_WAVES",   "ORDERED_PS_DONE", "EARLY_PRIM_DEALLOC",
                                          "GS_ALLOC_REQ", "GET_DOORBELL",    [MESSAGE_SYSTEM] = "SYSMSG"};
    const unsigned id = bit_field(bits, 3, 0), operation = bit_field(bits, 6, 4), stream = bit_field(bits, 9, 8);
    const char *rest = names[id] ? message_operation(id, operation) : NULL;
    if (rest && operation && id != MESSAGE_SYSTEM)
        print(p, "sendmsg(MSG_%s%s, %u)", names[id], rest, stream);
    else if (rest && !stream)
        print(p, "sendmsg(MSG_%s%s)", names[id], rest);
    else if (bits == (id | operation << 4 | stream << 8))
        print(p, "sendmsg(%u, %u, %u)", id, operation, stream);
    else
        print(p, "%u", bits);
}

/* A counter at its largest value waits for nothing, and is left out unless all are. */
static void print_counters(struct printer *p, uint32_t bits)
{
    const struct {
        const char *name;
        unsigned value, largest;
    } counters[] = {{"vmcnt", bit_field(bits, 15, 14) << 4 | bit_field(bits, 3, 0), 63},
                    {"expcnt", bit_field(bits, 6, 4), 7},
                    {"lgkmcnt", bit_field(bits, 11, 8), 15}};
    bool waits = false;
    for (size_t i = 0; i < G_N_ELEMENTS(counters); i++)
        waits |= counters[i].value != counters[i].largest;
    const char *gap = "";
    for (size_t i = 0; i < G_N_ELEMENTS(counters); i++)
        if (!waits || counters[i].value != counters[i].largest) {
            print(p, "%s%s(%u)", gap, counters[i].name, counters[i].value);
            gap = " ";
        }
}

static void print_indexed(struct printer *p, unsigned operands)
{
    static const char *const names[] = {"SRC0", "SRC1", "SRC2", "DST"};
    if (operands > INDEXED_ALL) {
        print(p, "0x%x", operands);
        return;
    }
    print(p, "gpr_idx(");
    for (unsigned i = 0; i < G_N_ELEMENTS(names); i++)
        if (bit_at(operands, i))
            print(p, "%s%s", names[i], operands >> i > 1 ? "," : "");
    print(p, ")");
}

static void print_immediate(struct printer *p, enum operand_type type)
{
    const int32_t value = p->insn->immediate;
    switch (type) {
    case TYPE_LABEL: print(p, "%u", (uint16_t)(value / 4)); break;
    case TYPE_HWREG: print_hwreg(p); break;
    case TYPE_MESSAGE: print_message(p, value); break;
    case TYPE_COUNTERS: print_counters(p, value); break;
    case TYPE_NUMBER: print_number(p, value); break;
    case TYPE_INDEXED: print_indexed(p, value); break;
    default: print(p, "0x%x", (uint16_t)value); break;
    }
}

void print_value(struct printer *p, struct operand operand)
{
    static const char *const special[] = {[CODE_SHARED_BASE] = "shared_base",
                                          "shared_limit",
                                          "private_base",
                                          "private_limit",
                                          "pops_exiting_wave_id",
                                          [CODE_VCCZ] = "vccz",
                                          "execz",
                                          "scc",
                                          "lds_direct"};
    const unsigned code = operand.code;
    if (code < CODE_ZERO || code >= REG_VGPR)
        print_register(p, code, operand.dwords);
    else if (code < CODE_IMMEDIATE)
        print(p, "%d", inline_integer(code));
    else if (code == CODE_IMMEDIATE)
        print_immediate(p, operand.type);
    else if (code == CODE_LITERAL)
        print_literal(p, operand.type);
    else if (code == CODE_INVERSE_TWO_PI && type_bits(operand.type) == 64)
        print(p, "0.15915494309189532");
    else if (code >= CODE_FIRST_FLOAT && code <= CODE_INVERSE_TWO_PI)
        print(p, "%s", inline_floats[code - CODE_FIRST_FLOAT].text);
    else
        print(p, "src_%s", special[code]);
}

void print_operand(struct printer *p, struct operand operand)
{
    if (!operand.dwords)
        return;
    print_separator(p);
    print_value(p, operand);
}

static void print_scalar(struct printer *p)
{
    const struct insn *insn = p->insn;
    print(p, "%s", insn_def(insn)->name);
    print_operand(p, insn->dst);
    print_operand(p, insn->src[0]);
    print_operand(p, insn->src[1]);
    if (insn->class == CLASS_END && insn->immediate)
        print(p, " %d", insn->immediate);
}

char *insn_format(const struct insn *insn, char text[INSN_TEXT_MAX])
{
    struct printer p = {.insn = insn, .text = text};
    const struct insn_def *def = insn_def(insn);
    if (def->flags & NAME_ONLY)
        print(&p, "%s", def->name);
    else if (format_is_scalar(def->format))
        print_scalar(&p);
    else if (format_is_memory(def->format))
        print_memory(&p);
    else if (def->format == FORMAT_MATRIX)
        print_matrix(&p);
    else
        print_vector(&p);
    return text;
}
