/* The instruction table as constant data, and its index by opcode. */
#include "sim/isa/table.h"

const struct insn_def insn_defs[ID_COUNT] = {
    [ID_INVALID] = {.name = "(invalid)", .flags = NAME_ONLY, .class = CLASS_UNSUPPORTED},
#define DEFINE(d, s0, s1, s2, name, format, class, flags)                                                              \
    {name, flags, format, class, TYPE_##d, {TYPE_##s0, TYPE_##s1, TYPE_##s2}},
#define INSN(name, format, opcodes, class, types, flags, ...)                                                          \
    WITH_TYPES(DEFINE, types, #name, FORMAT_##format, CLASS_##class, flags)
#include "sim/isa/insns.def"
#undef INSN
};

const struct inline_float inline_floats[] = {
    {"0.5", 0x3800, 0x3f000000, 0x3fe0000000000000},        {"-0.5", 0xb800, 0xbf000000, 0xbfe0000000000000},
    {"1.0", 0x3c00, 0x3f800000, 0x3ff0000000000000},        {"-1.0", 0xbc00, 0xbf800000, 0xbff0000000000000},
    {"2.0", 0x4000, 0x40000000, 0x4000000000000000},        {"-2.0", 0xc000, 0xc0000000, 0xc000000000000000},
    {"4.0", 0x4400, 0x40800000, 0x4010000000000000},        {"-4.0", 0xc400, 0xc0800000, 0xc010000000000000},
    {"0.15915494", 0x3118, 0x3e22f983, 0x3fc45f306dc9c882},
};

uint64_t inline_float_bits(const struct inline_float *constant, enum operand_type type)
{
    switch (type) {
    case TYPE_F16:
    case TYPE_B16:
    case TYPE_F16X2: return constant->f16;
    case TYPE_BF16:
    case TYPE_BF16X2: return constant->f32 >> 16;
    case TYPE_F32X2: return constant->f32;
    default: return type_bits(type) == 64 ? constant->f64 : constant->f32;
    }
}

enum { OPCODE_LIMIT = 0x300 };

/* Two rows that claim one opcode fail the build, through -Woverride-init. */
static const uint16_t ids[FORMAT_COUNT][OPCODE_LIMIT][ARCH_COUNT] = {
#define AT(first, last, opcode) [opcode][(first)...(last)]
#define INSN(name, format, opcodes, ...) [FORMAT_##format] AT opcodes = ID_##format##_##name,
#include "sim/isa/insns.def"
#undef INSN
};

enum insn_id insn_find(enum arch arch, enum insn_format format, unsigned opcode)
{
    return opcode < OPCODE_LIMIT ? ids[format][opcode][arch] : ID_INVALID;
}
