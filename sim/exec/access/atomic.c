/* Evaluates the semantics of memory.def. */
#include "sim/exec/access/atomic.h"

#include "sim/exec/alu/floating.h"

enum atomic_operation {
    ATOMIC_SWAP,
    ATOMIC_COMPARE_SWAP,  /* stores the first operand if memory equals the second */
    ATOMIC_COMPARE_STORE, /* the other way round */
    ATOMIC_MARKED_SWAP,   /* of each dword whose top bit is set, without that bit */
    ATOMIC_ADD,
    ATOMIC_SUB,
    ATOMIC_RSUB,
    ATOMIC_MIN,
    ATOMIC_MAX,
    ATOMIC_AND,
    ATOMIC_OR,
    ATOMIC_XOR,
    ATOMIC_MASK_OR,
    ATOMIC_INC,
    ATOMIC_DEC,
    ATOMIC_WRAP,
    ATOMIC_ADD_F16X2,
    ATOMIC_ADD_BF16X2,
};

static const uint8_t operations[ID_COUNT] = {
#define INSN(name, format, opcodes, class, types, flags, ...) __VA_OPT__([ID_##format##_##name] = __VA_ARGS__, )
#include "sim/isa/table/memory.def"
#undef INSN
};

static uint32_t add_pairs(enum minifloat format, uint32_t a, uint32_t b)
{
    uint32_t sums = 0;
    for (unsigned at = 0; at < 32; at += 16) {
        const double sum =
            (double)minifloat_decode(format, a >> at & 0xffff) + minifloat_decode(format, b >> at & 0xffff);
        sums |= minifloat_encode(format, isnan(sum) ? NAN : sum) << at;
    }
    return sums;
}

static uint32_t swap_if_marked(uint32_t old, uint32_t data)
{
    return data >> 31 ? data & INT32_MAX : old;
}

static bool is_less(enum operand_type type, uint64_t a, uint64_t b)
{
    return type_kind(type) == KIND_SIGNED ? sign_extend(a, type_bits(type)) < sign_extend(b, type_bits(type)) : a < b;
}

static uint64_t apply_to_bits(enum atomic_operation operation, enum operand_type type, uint64_t old, uint64_t data,
                              uint64_t data2)
{
    switch (operation) {
    case ATOMIC_SWAP: return data;
    case ATOMIC_COMPARE_SWAP: return old == data2 ? data : old;
    case ATOMIC_COMPARE_STORE: return old == data ? data2 : old;
    case ATOMIC_MARKED_SWAP: return join32(swap_if_marked(old >> 32, data >> 32), swap_if_marked(old, data));
    case ATOMIC_ADD: return old + data;
    case ATOMIC_SUB: return old - data;
    case ATOMIC_RSUB: return data - old;
    case ATOMIC_MIN: return is_less(type, data, old) ? data : old;
    case ATOMIC_MAX: return is_less(type, old, data) ? data : old;
    case ATOMIC_AND: return old & data;
    case ATOMIC_OR: return old | data;
    case ATOMIC_XOR: return old ^ data;
    case ATOMIC_MASK_OR: return (old & ~data) | data2;
    case ATOMIC_INC: return old >= data ? 0 : old + 1;
    case ATOMIC_DEC: return old == 0 || old > data ? data : old - 1;
    case ATOMIC_WRAP: return old >= data ? old - data : old + data2;
    case ATOMIC_ADD_F16X2: return add_pairs(MINIFLOAT_F16, old, data);
    default: return add_pairs(MINIFLOAT_BF16, old, data);
    }
}

static uint64_t apply_to_floats(enum atomic_operation operation, enum operand_type type, uint64_t old, uint64_t data,
                                uint64_t data2, bool flushes)
{
    const unsigned bits = type_bits(type);
    const double a = float_from_bits(flushes ? flush_bits(old, bits) : old, type);
    const double b = float_from_bits(flushes ? flush_bits(data, bits) : data, type);
    switch (operation) {
    case ATOMIC_MIN: return float_to_bits(minimum(a, b, MODE_IEEE), type, 0);
    case ATOMIC_MAX: return float_to_bits(maximum(a, b, MODE_IEEE), type, 0);
    case ATOMIC_COMPARE_STORE: return a == b ? data2 : old;
    default: return flushes ? flush_bits(float_to_bits(a + b, type, 0), bits) : float_to_bits(a + b, type, 0);
    }
}

uint64_t atomic_apply(const struct insn *insn, uint64_t old, uint64_t data, uint64_t data2, bool in_lds, uint32_t mode)
{
    const enum atomic_operation operation = operations[insn->id];
    const enum operand_type type = insn_has(insn, COUNTS_LANES) ? TYPE_U32 : insn_def(insn)->src[0];
    if (type_kind(type) != KIND_FLOAT)
        return apply_to_bits(operation, type, old, data, data2);
    /* The L2 always flushes 32-bit denormals, and the 64-bit adders never flush. */
    const bool follows_mode = in_lds && (type == TYPE_F32 || operation != ATOMIC_ADD);
    const bool flushes = follows_mode ? mode_flushes_inputs(mode, type_bits(type)) : type == TYPE_F32;
    return apply_to_floats(operation, type, old, data, data2, flushes);
}
