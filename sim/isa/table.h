/* The instruction table: the vocabulary of its rows (see insns.def), and the rows without their semantics. */
#pragma once

#include "schema/minifloat.h"
#include "sim/isa/operand.h"

enum insn_format {
    FORMAT_SOP2,
    FORMAT_SOPK,
    FORMAT_SOP1,
    FORMAT_SOPC,
    FORMAT_SOPP,
    FORMAT_VOP2,
    FORMAT_VOP1,
    FORMAT_VOPC,
    FORMAT_VOP3,
    FORMAT_VOP3P,
    FORMAT_MATRIX,
    FORMAT_VINTRP,
    FORMAT_EXP,
    FORMAT_SMEM,
    FORMAT_DS,
    FORMAT_MUBUF,
    FORMAT_MTBUF,
    FORMAT_MIMG,
    FORMAT_FLAT,
    FORMAT_SCRATCH,
    FORMAT_GLOBAL,
    FORMAT_COUNT
};

/* How a vector instruction was encoded: a VOP1, VOP2 or VOPC row has four ways. */
enum valu_encoding { ENCODING_OWN, ENCODING_E64, ENCODING_SDWA, ENCODING_DPP };

#define FLAG(bit) (UINT64_C(1) << (bit))
enum insn_flag {
    READS_SCC = FLAG(0),
    SETS_SCC = FLAG(1),
    READS_EXEC = FLAG(2),
    SETS_EXEC = FLAG(3),
    READS_VCC = FLAG(4),
    TIED = FLAG(5),        /* the destination is an input too: D of a scalar row, S2 of a vector row */
    INDEXES_S0 = FLAG(6),  /* M0 is added to the number of that scalar register */
    INDEXES_DST = FLAG(7), /* likewise */
    LITERAL_S1 = FLAG(8),  /* that source is always a literal */
    LITERAL_S2 = FLAG(9),  /* likewise */
    NO_SUFFIX = FLAG(10),  /* spelled without _e32 */
    NAME_ONLY = FLAG(11),  /* operands are neither decoded nor printed */
    CARRY_OUT = FLAG(12),  /* also writes a lane mask */
    PACKED = FLAG(13),     /* the row describes each of two halves */
    KEEPS_REST = FLAG(14), /* a narrow result leaves the rest of its register alone */
    HIGH_HALF = FLAG(15),  /* the data is in the register's upper half */
    ONE_FLOP = FLAG(16),
    TWO_FLOPS = FLAG(17),
    FOUR_FLOPS = FLAG(18),
    AGPR_DST = FLAG(19),
    AGPR_S0 = FLAG(20),
    SCALAR_DST = FLAG(21),    /* a vector instruction whose vdst field names an SGPR */
    SRC_PART_ONLY = FLAG(22), /* ignores all of SDWA but src0_sel */
    ATOMIC = FLAG(23),
    D16 = FLAG(24), /* a load that fills half a register */
    PAIRED = FLAG(25),
    STRIDE_64 = FLAG(26), /* the offsets of a pair count 64 elements, or a scalar access's register 64 bytes */
    TO_LDS = FLAG(27),
    NO_VADDR = FLAG(28),
    RESOURCE = FLAG(29), /* scalar access through a buffer resource */
    INVALIDATES = FLAG(30),
    WRITES_BACK = FLAG(31),
    CARRIES_UP = FLAG(32),   /* the lower half of a 64-bit result depends on lower halves alone */
    CHANGES_M0 = FLAG(33),   /* writes a field of it */
    CHANGES_MODE = FLAG(34), /* likewise */
    SWAPS = FLAG(35),        /* the source is written too */
    TRUTH_TABLE = FLAG(36),  /* the fields of omod, abs and neg hold one */
    TRANSPOSES = FLAG(37),
    FORMATTED = FLAG(38),
    DATA_IN_LDS = FLAG(39),  /* an atomic's operand lies at a second address */
    COUNTS_LANES = FLAG(40), /* one atomic for the wavefront, whose operand is the number of active lanes */
};
#undef FLAG

/* The opcode column: (first architecture, last architecture, opcode). */
#define ALL(opcode) (0, ARCH_COUNT - 1, opcode)
#define FROM(arch, opcode) (ARCH_##arch, ARCH_COUNT - 1, opcode)
#define ONLY(arch, opcode) (ARCH_##arch, ARCH_##arch, opcode)
#define UNTIL(arch, opcode) (0, ARCH_##arch, opcode)

/* WITH_TYPES(F, (F32, F16), x) is F(F32, F16, NONE, NONE, x). */
#define WITH_TYPES(macro, types, ...) ROW_APPLY(macro, ROW_PAD_TYPES types, __VA_ARGS__)
#define ROW_APPLY(macro, ...) macro(__VA_ARGS__)
#define ROW_PAD_TYPES(...) ROW_FIRST_FOUR(__VA_ARGS__, NONE, NONE, NONE, NONE)
#define ROW_FIRST_FOUR(d, s0, s1, s2, ...) d, s0, s1, s2

enum insn_id {
    ID_INVALID,
#define INSN(name, format, ...) ID_##format##_##name,
#include "sim/isa/insns.def"
#undef INSN
    ID_COUNT
};

struct insn_def {
    const char *name;
    uint64_t flags;      /* enum insn_flag */
    uint8_t format;      /* enum insn_format */
    uint8_t class;       /* enum insn_class */
    uint8_t dst, src[3]; /* enum operand_type */
};

extern const struct insn_def insn_defs[ID_COUNT];

/* ID_INVALID where the architecture has no such opcode. */
enum insn_id insn_find(enum arch arch, enum insn_format format, unsigned opcode);

static inline const struct insn_def *insn_def(const struct insn *insn)
{
    return &insn_defs[insn->id];
}

static inline bool insn_has(const struct insn *insn, uint64_t flags)
{
    return insn_def(insn)->flags & flags;
}

static inline bool format_is_scalar(enum insn_format format)
{
    return format <= FORMAT_SOPP;
}

static inline bool format_is_memory(enum insn_format format)
{
    return format >= FORMAT_SMEM;
}

/* CDNA2 let memory instructions and matrix results use either register file. */
static inline bool insn_is_from_cdna2(const struct insn *insn)
{
    return insn->arch >= ARCH_GFX90A;
}

/* CDNA3 renamed the cache-control bits, and changed what they and FLAT's bit 13 mean. */
static inline bool insn_is_from_cdna3(const struct insn *insn)
{
    return insn->arch >= ARCH_GFX942;
}

/* The format of A or B where it is MFMA_F8F6F4: `code` is the cbsz or the blgp field. */
static inline enum minifloat mfma_chosen_format(unsigned code)
{
    static const uint8_t formats[] = {MINIFLOAT_OCP_FP8, MINIFLOAT_OCP_BF8, MINIFLOAT_FP6, MINIFLOAT_BF6,
                                      MINIFLOAT_FP4};
    return formats[code < sizeof formats ? code : 0];
}

/* Whether an MFMA's blgp field holds a sign for each of A, B and C, and no lane pattern. */
static inline bool insn_blgp_negates(const struct insn *insn)
{
    return insn_is_from_cdna3(insn) && insn->dst.type == TYPE_F64;
}
