/* Results are gathered apart and written last, since they may overlap the sources. */
#include "sim/exec/alu/wide.h"

#include "sim/exec/alu/narrow.h"
#include "sim/exec/alu/registers.h"

enum { BLOCK_ELEMENTS = 32 };

/* A constant of more than 64 bits repeats in each dword. */
static uint32_t read_dword(const struct insn *insn, const struct wave *wave, struct operand operand, unsigned lane,
                           unsigned index)
{
    if (operand_is_vector(operand))
        return registers_of(wave, operand)[index][lane];
    if (operand.code < CODE_ZERO)
        return wave->sgpr[operand.code + index];
    return uniform_read(insn, wave, operand) >> (operand.dwords == 2 && index ? 32 : 0);
}

/* With bits of its neighbours above it. */
static uint32_t read_element(const struct insn *insn, const struct wave *wave, struct operand operand, unsigned lane,
                             unsigned index, unsigned bits)
{
    const unsigned first = index * bits / 32, last = (index * bits + bits - 1) / 32;
    return join32(read_dword(insn, wave, operand, lane, last), read_dword(insn, wave, operand, lane, first)) >>
           index * bits % 32;
}

static unsigned element_bits(enum wide_element element)
{
    return element == WIDE_F32 ? 32 : 16;
}

static float value_of(enum wide_element element, uint32_t bits, uint32_t mode)
{
    if (element == WIDE_F32)
        return as_float(mode_flushes_inputs(mode, 32) ? flush_f32_bits(bits) : bits);
    return minifloat_decode((enum minifloat)element, bits);
}

void narrow_block(const struct insn *insn, struct wave *wave, enum wide_element from, enum minifloat to)
{
    const bool has_third = insn->src[2].dwords, interleaves = insn->src[1].dwords > 1;
    const uint32_t mode = wave->sgpr[REG_MODE];
    vector_register result[BLOCK_ELEMENTS * 6 / 32] = {0};
    FOR_EACH_LANE_OF (lane, wave_exec(wave)) {
        const uint32_t scale = read_dword(insn, wave, insn->src[1 + has_third], lane, 0);
        uint32_t random = read_dword(insn, wave, insn->src[1], lane, 0);
        for (unsigned i = 0; i < BLOCK_ELEMENTS; i++, random = next_random(random)) {
            const struct operand source = insn->src[i & interleaves];
            const float value =
                value_of(from, read_element(insn, wave, source, lane, i >> interleaves, element_bits(from)), mode);
            const uint32_t code = has_third && !interleaves ? narrow_randomly(to, value, random, scale, mode)
                                                            : narrow(to, value, scale, mode);
            write_bit_string(result, lane, 6 * i, 6, code);
        }
    }
    registers_write(wave, insn->dst, result, wave_exec(wave));
}

void widen_block(const struct insn *insn, struct wave *wave, enum minifloat from, enum wide_element to)
{
    vector_register result[BLOCK_ELEMENTS] = {0};
    FOR_EACH_LANE_OF (lane, wave_exec(wave)) {
        const uint32_t scale = read_dword(insn, wave, insn->src[1], lane, 0);
        for (unsigned i = 0; i < BLOCK_ELEMENTS; i++) {
            const double value = widen(from, read_element(insn, wave, insn->src[0], lane, i, 6), scale);
            const uint32_t bits = to == WIDE_F32 ? float_result((float)value)
                                                 : narrow((enum minifloat)to, value, UNSCALED, wave->sgpr[REG_MODE]);
            write_bit_string(result, lane, i * element_bits(to), element_bits(to), bits);
        }
    }
    registers_write(wave, insn->dst, result, wave_exec(wave));
}

void wide_distances(const struct insn *insn, struct wave *wave)
{
    vector_register result[4] = {0};
    FOR_EACH_LANE_OF (lane, wave_exec(wave)) {
        const uint64_t window =
            join32(read_dword(insn, wave, insn->src[0], lane, 1), read_dword(insn, wave, insn->src[0], lane, 0));
        const uint32_t reference = read_dword(insn, wave, insn->src[1], lane, 0);
        for (unsigned i = 0; i < G_N_ELEMENTS(result); i++)
            result[i][lane] =
                fit_u32(distance(window >> 8 * i, reference, 8, true) + read_dword(insn, wave, insn->src[2], lane, i),
                        insn->valu.clamp);
    }
    registers_write(wave, insn->dst, result, wave_exec(wave));
}
