/* Evaluates the rows of scalar.def: each becomes a function. */
#include "sim/exec/alu/integer.h"
#include "sim/exec/alu/uniform.h"
#include "sim/exec/alu/units.h"

static uint32_t read_hwreg(const struct wave *wave, uint32_t simm16)
{
    const struct hwreg_field field = hwreg_field(simm16);
    uint32_t value;
    switch (field.id) {
    case HWREG_MODE: value = wave->sgpr[REG_MODE]; break;
    case HWREG_TRAPSTS: value = 0; break; /* exceptions are not recorded */
    case HWREG_HW_ID: value = wave->hw_id; break;
    case HWREG_XCC_ID: value = wave->xcc_id; break;
    default: value = join16(APERTURE_SHARED_HIGH >> 16, APERTURE_PRIVATE_HIGH >> 16); break;
    }
    return value >> field.offset & low_ones(field.size);
}

/* `field` is a mask of adjacent bits. */
static void set_field(struct wave *wave, unsigned reg, uint32_t field, uint32_t value)
{
    wave->sgpr[reg] = (wave->sgpr[reg] & ~field) | (value << __builtin_ctz(field) & field);
}

static void write_hwreg(struct wave *wave, uint32_t simm16, uint32_t value)
{
    if (hwreg_field(simm16).id == HWREG_MODE)
        set_field(wave, REG_MODE, hwreg_mask(hwreg_field(simm16)), value);
}

/* Adds M0 to the register's number. False if that leaves the SGPRs. */
static bool index_by_m0(const struct wave *wave, struct operand *operand)
{
    const uint32_t code = operand->code + wave->sgpr[REG_M0];
    const bool in_range = code <= (uint32_t)SGPR_COUNT - operand->dwords;
    operand->code = in_range ? code : 0;
    return in_range;
}

/* The row's type makes the width a constant. */
LANE_INLINE uint64_t read_source(const struct insn *insn, const struct wave *wave, struct operand operand,
                                 enum operand_type type, bool indexed)
{
    if (type == TYPE_NONE)
        return 0;
    if (type_kind(type) == KIND_IMMEDIATE)
        return (uint64_t)(int64_t)insn->immediate;
    operand.dwords = type_dwords(type);
    if (indexed)
        index_by_m0(wave, &operand);
    return uniform_read(insn, wave, operand);
}

enum { SCC_FROM_RESULT = -1 };

LANE_INLINE void write_results(const struct insn *insn, struct wave *wave, enum operand_type type, uint64_t flags,
                               uint64_t result, int scc, uint64_t exec)
{
    struct operand dst = {insn->dst.code, type_dwords(type), type};
    if (type != TYPE_NONE && (!(flags & INDEXES_DST) || index_by_m0(wave, &dst)))
        uniform_write(wave, dst, result);
    if (flags & SETS_SCC)
        wave->sgpr[REG_SCC] = scc == SCC_FROM_RESULT ? result != 0 : scc;
    if (flags & SETS_EXEC)
        wave_write_pair(wave, REG_EXEC, exec);
}

#define EVALUATE(d, s0, s1, s2, name, flags, ...)                                                                      \
    static bool name(const struct insn *insn, struct wave *wave, uint64_t address)                                     \
    {                                                                                                                  \
        G_GNUC_UNUSED const value_##s0 S0 = read_source(insn, wave, insn->src[0], TYPE_##s0, (flags) & INDEXES_S0);    \
        G_GNUC_UNUSED const value_##s1 S1 = read_source(insn, wave, insn->src[1], TYPE_##s1, false);                   \
        G_GNUC_UNUSED const uint64_t NEXT = address + insn->size_bytes, VCC = wave_read_pair(wave, REG_VCC);           \
        G_GNUC_UNUSED const bool OLD_SCC = wave->sgpr[REG_SCC];                                                        \
        value_##d D = (flags) & TIED ? read_source(insn, wave, insn->dst, TYPE_##d, false) : 0;                        \
        uint64_t EXEC = wave_exec(wave);                                                                               \
        int SCC = SCC_FROM_RESULT;                                                                                     \
        bool TAKEN = false;                                                                                            \
        __VA_ARGS__;                                                                                                   \
        write_results(insn, wave, TYPE_##d, flags, D, SCC, EXEC);                                                      \
        return TAKEN;                                                                                                  \
    }
#define INSN(name, format, opcodes, class, types, flags, ...) WITH_TYPES(EVALUATE, types, name, flags, __VA_ARGS__)
#include "sim/isa/table/scalar.def"
#undef INSN

bool scalar_execute(const struct insn *insn, struct wave *wave, uint64_t address)
{
    static bool (*const rows[])(const struct insn *, struct wave *, uint64_t) = {
#define INSN(name, format, ...) [ID_##format##_##name] = name,
#include "sim/isa/table/scalar.def"
#undef INSN
    };
    return rows[insn->id](insn, wave, address);
}
