/* The types of operands, and the codes that stand for something other than a register. */
#pragma once

#include "sim/isa/insn.h"

enum type_kind {
    KIND_UNSIGNED,
    KIND_SIGNED,
    KIND_FLOAT,
    KIND_FLOAT_BITS, /* takes neg, abs and float constants, but is never flushed, rounded or clamped */
    KIND_IMMEDIATE,  /* the 16-bit field of a scalar instruction */
};

/* TYPE(name, bits, kind) */
#define OPERAND_TYPES(TYPE)                                                                                            \
    TYPE(NONE, 0, UNSIGNED)                                                                                            \
    TYPE(U4, 4, UNSIGNED)                                                                                              \
    TYPE(U6, 6, UNSIGNED)                                                                                              \
    TYPE(U8, 8, UNSIGNED)                                                                                              \
    TYPE(I8, 8, SIGNED)                                                                                                \
    TYPE(U16, 16, UNSIGNED)                                                                                            \
    TYPE(I16, 16, SIGNED)                                                                                              \
    TYPE(U32, 32, UNSIGNED)                                                                                            \
    TYPE(I32, 32, SIGNED)                                                                                              \
    TYPE(U48, 48, UNSIGNED)                                                                                            \
    TYPE(U64, 64, UNSIGNED)                                                                                            \
    TYPE(I64, 64, SIGNED)                                                                                              \
    TYPE(HALVES, 64, UNSIGNED) /* U64, seen by the semantics as two dwords */                                          \
    TYPE(U96, 96, UNSIGNED)                                                                                            \
    TYPE(U128, 128, UNSIGNED)                                                                                          \
    TYPE(U192, 192, UNSIGNED)                                                                                          \
    TYPE(U256, 256, UNSIGNED)                                                                                          \
    TYPE(U512, 512, UNSIGNED)                                                                                          \
    TYPE(U1024, 1024, UNSIGNED)                                                                                        \
    TYPE(F16, 16, FLOAT)                                                                                               \
    TYPE(F32, 32, FLOAT)                                                                                               \
    TYPE(F64, 64, FLOAT)                                                                                               \
    TYPE(B16, 16, FLOAT_BITS)                                                                                          \
    TYPE(BF16, 16, FLOAT_BITS)                                                                                         \
    TYPE(B32, 32, FLOAT_BITS)                                                                                          \
    TYPE(B64, 64, FLOAT_BITS)                                                                                          \
    TYPE(MIX, 32, FLOAT) /* F32, or F16 where op_sel_hi says so */                                                     \
    TYPE(F16X2, 32, FLOAT_BITS)                                                                                        \
    TYPE(BF16X2, 32, FLOAT_BITS)                                                                                       \
    TYPE(F32X2, 64, FLOAT_BITS)                                                                                        \
    TYPE(I16X2, 32, SIGNED)                                                                                            \
    TYPE(MASK, 64, UNSIGNED) /* a bit per lane, in scalar registers */                                                 \
    TYPE(SIMM16, 16, IMMEDIATE)                                                                                        \
    TYPE(UIMM16, 16, IMMEDIATE)                                                                                        \
    TYPE(NUMBER, 16, IMMEDIATE)                                                                                        \
    TYPE(LABEL, 16, IMMEDIATE)                                                                                         \
    TYPE(HWREG, 16, IMMEDIATE)                                                                                         \
    TYPE(MESSAGE, 16, IMMEDIATE)                                                                                       \
    TYPE(INDEXED, 16, IMMEDIATE) /* enum indexed_operand */                                                            \
    TYPE(COUNTERS, 16, IMMEDIATE)

enum operand_type {
#define TYPE(name, bits, kind) TYPE_##name,
    OPERAND_TYPES(TYPE)
#undef TYPE
};

static inline unsigned type_bits(enum operand_type type)
{
#define TYPE(name, bits, kind) bits,
    static const uint16_t widths[] = {OPERAND_TYPES(TYPE)};
#undef TYPE
    return widths[type];
}

static inline enum type_kind type_kind(enum operand_type type)
{
#define TYPE(name, bits, kind) KIND_##kind,
    static const uint8_t kinds[] = {OPERAND_TYPES(TYPE)};
#undef TYPE
    return kinds[type];
}

static inline unsigned type_dwords(enum operand_type type)
{
    return (type_bits(type) + 31) / 32;
}

static inline bool type_has_sign_bit(enum operand_type type)
{
    return type_kind(type) == KIND_FLOAT || type_kind(type) == KIND_FLOAT_BITS;
}

static inline bool type_is_pair(enum operand_type type)
{
    return type == TYPE_F16X2 || type == TYPE_BF16X2 || type == TYPE_I16X2;
}

enum operand_code {
    SGPR_COUNT = 102,
    CODE_XNACK_MASK = 104,
    CODE_TTMP = 108,
    CODE_NULL = 125,
    CODE_ZERO = 128,      /* then 1 to 64 */
    CODE_MINUS_ONE = 193, /* then -2 to -16 */
    CODE_IMMEDIATE = 209, /* no encoding has it: the value is insn.immediate */
    CODE_SHARED_BASE = 235,
    CODE_SHARED_LIMIT,
    CODE_PRIVATE_BASE,
    CODE_PRIVATE_LIMIT,
    CODE_POPS_WAVE_ID,
    CODE_FIRST_FLOAT,
    CODE_INVERSE_TWO_PI = 248,
    CODE_SDWA,
    CODE_DPP,
    CODE_VCCZ,
    CODE_EXECZ,
    CODE_SCC,
    CODE_LDS_DIRECT, /* up to gfx908 */
    CODE_LITERAL,
};

static inline bool operand_is_vector(struct operand operand)
{
    return operand.code >= REG_VGPR;
}

/* For a code from CODE_ZERO up to CODE_IMMEDIATE. */
static inline int inline_integer(unsigned code)
{
    return code < CODE_MINUS_ONE ? (int)code - CODE_ZERO : CODE_MINUS_ONE - 1 - (int)code;
}

struct inline_float {
    const char *text;
    uint16_t f16;
    uint32_t f32;
    uint64_t f64;
};

/* From CODE_FIRST_FLOAT on. */
extern const struct inline_float inline_floats[CODE_SDWA - CODE_FIRST_FLOAT];

/* The bits that an operand of the type gets. */
uint64_t inline_float_bits(const struct inline_float *constant, enum operand_type type);

/* SDWA's selectors. */
enum dword_part { PART_BYTE_0, PART_BYTE_1, PART_BYTE_2, PART_BYTE_3, PART_WORD_0, PART_WORD_1, PART_DWORD };

enum dst_unused { UNUSED_PAD, UNUSED_SEXT, UNUSED_PRESERVE };

/* The first dpp_ctrl of each kind. Shifts, rotations and ROW_NEWBCAST add their count. */
enum dpp_ctrl {
    DPP_ROW_SHL = 0x100,
    DPP_ROW_SHR = 0x110,
    DPP_ROW_ROR = 0x120,
    DPP_WAVE_SHL = 0x130,
    DPP_WAVE_ROL = 0x134,
    DPP_WAVE_SHR = 0x138,
    DPP_WAVE_ROR = 0x13c,
    DPP_ROW_MIRROR = 0x140,
    DPP_ROW_HALF_MIRROR,
    DPP_ROW_BCAST15,
    DPP_ROW_BCAST31,
    DPP_ROW_NEWBCAST = 0x150,
};

/* The first offset of each mode of ds_swizzle_b32; below them all lies the mode of bit masks. */
enum { SWIZZLE_QUAD = 0x8000, SWIZZLE_ROTATE = 0xc000, SWIZZLE_FFT = 0xe000 };

/* The largest element that a formatted access converts. */
enum { FORMAT_BYTES_MAX = 16 };

enum { HWREG_MODE = 1, HWREG_TRAPSTS = 3, HWREG_HW_ID = 4, HWREG_SH_MEM_BASES = 15, HWREG_XCC_ID = 20 };

/* The message that wakes a host which waits on a signal. */
enum { MESSAGE_INTERRUPT = 1 };

/* Bits `high` down to `low`, as the manuals number fields. */
static inline uint32_t bit_field(uint32_t word, unsigned high, unsigned low)
{
    return word >> low & UINT32_MAX >> (31 - high + low);
}

static inline bool bit_at(uint64_t word, unsigned position)
{
    return word >> position % 64 & 1;
}

/* The low `bits` bits, 1 to 64, as a signed number. */
static inline int64_t sign_extend(uint64_t value, unsigned bits)
{
    return (int64_t)(value << (64 - bits)) >> (64 - bits);
}

struct hwreg_field {
    unsigned id, offset, size;
};

static inline struct hwreg_field hwreg_field(uint32_t simm16)
{
    return (struct hwreg_field){bit_field(simm16, 5, 0), bit_field(simm16, 10, 6), bit_field(simm16, 15, 11) + 1};
}

static inline uint32_t hwreg_mask(struct hwreg_field field)
{
    return UINT32_MAX >> (32 - field.size) << field.offset;
}
