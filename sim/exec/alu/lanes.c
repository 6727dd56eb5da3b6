/* Expands each row of integer.def, float.def and compare.def into its loop over lanes. */
#include "sim/exec/alu/lanes.h"

#include "sim/exec/alu/division.h"
#include "sim/exec/alu/floating.h"
#include "sim/exec/alu/series.h"
#include "sim/exec/alu/uniform.h"

typedef uint8_t value_U8;
typedef uint16_t value_U16, value_B16;
typedef int16_t value_I16;
typedef uint32_t value_MASK;
typedef float value_F16, value_F32, value_MIX;
typedef double value_F64;

LANE_INLINE uint64_t load_bits(const vector_register *rows, size_t lane, enum operand_type type)
{
    if (type == TYPE_NONE)
        return 0;
    return type_bits(type) == 64 && type != TYPE_MASK ? join32(rows[1][lane], rows[0][lane]) : rows[0][lane];
}

LANE_INLINE void store_bits(vector_register *rows, size_t lane, enum operand_type type, uint64_t bits)
{
    if (type == TYPE_MASK)
        return;
    rows[0][lane] = bits & low_ones(type_bits(type));
    if (type_bits(type) == 64)
        rows[1][lane] = bits >> 32;
}

/* Only the branch for the row's own type is compiled. */
#define LOAD(type, rows)                                                                                               \
    (value_##type) _Generic((value_##type)0,                                                                           \
        float: (TYPE_##type == TYPE_F16 ? half_to_float(rows[0][LANE]) : as_float(rows[0][LANE])),                     \
        double: as_double(load_bits(rows, LANE, TYPE_F64)),                                                            \
        default: load_bits(rows, LANE, TYPE_##type))
#define RESULT_TYPE(type) __typeof__(__builtin_choose_expr(TYPE_##type == TYPE_F16, 0.0, (value_##type)0))
#define RESULT_BITS(type)                                                                                              \
    _Generic(D,                                                                                                        \
        float: float_result(D),                                                                                        \
        double: TYPE_##type == TYPE_F16 ? half_result(D, MODE) : double_result(D),                                     \
        default: D)

#define LOOP(d, s0, s1, s2, name, flags, ...)                                                                          \
    VECTORISED static uint64_t name(const struct lanes *lanes)                                                         \
    {                                                                                                                  \
        const vector_register *src0 = lanes->src[0], *src1 = lanes->src[1], *src2 = lanes->src[2],                     \
                              *src3 = lanes->src[3];                                                                   \
        vector_register *dst = lanes->dst;                                                                             \
        G_GNUC_UNUSED const uint32_t MODE = lanes->mode;                                                               \
        G_GNUC_UNUSED const bool CLAMP = lanes->clamp, HALF = lanes->high_half;                                        \
        const bool makes_mask = TYPE_##d == TYPE_MASK || (flags) & CARRY_OUT;                                          \
        uint8_t mask[WAVE_LANES];                                                                                      \
        FOR_LANES (LANE) {                                                                                             \
            G_GNUC_UNUSED const value_##s0 S0 = LOAD(s0, src0);                                                        \
            G_GNUC_UNUSED const value_##s1 S1 = LOAD(s1, src1);                                                        \
            G_GNUC_UNUSED const value_##s2 S2 = LOAD(s2, src2);                                                        \
            G_GNUC_UNUSED const bool VCC = (flags) & READS_VCC && src3[0][LANE];                                       \
            RESULT_TYPE(d) D = 0;                                                                                      \
            uint32_t CARRY = 0;                                                                                        \
            __VA_ARGS__;                                                                                               \
            store_bits(dst, LANE, TYPE_##d, RESULT_BITS(d));                                                           \
            if (makes_mask)                                                                                            \
                mask[LANE] = TYPE_##d == TYPE_MASK ? (uint32_t)D : CARRY;                                              \
        }                                                                                                              \
        return makes_mask ? lanes_to_mask(mask) : 0;                                                                   \
    }
#define INSN(name, format, opcodes, class, types, flags, ...) WITH_TYPES(LOOP, types, name, flags, __VA_ARGS__)
#include "sim/isa/table/lanewise.def"
#undef INSN

lane_loop *const lane_loops[ID_COUNT] = {
#define INSN(name, format, ...) [ID_##format##_##name] = name,
#include "sim/isa/table/lanewise.def"
#undef INSN
};
