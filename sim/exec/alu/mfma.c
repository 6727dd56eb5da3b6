/* The dense matrix instructions, with the layouts of section 7.1.4 of the CDNA3 manual.
 *
 * A and B are unpacked into a row of 64 lanes for each item. In those rows, and in the result's registers, the N
 * elements of a matrix row lie in adjacent lanes, so each step adds one element of A times a run of B to a run of D.
 * Products are added in order of k, each rounded once. */
#include "sim/exec/alu/floating.h"
#include "sim/exec/alu/registers.h"
#include "sim/exec/alu/units.h"

enum { ITEMS_MAX = 8, DEPTH_MAX = 32 };

/* 8-bit integers are unpacked as floats too: their sums over one instruction are exact. */
union items {
    float f32[ITEMS_MAX][WAVE_LANES];
    double f64[1][WAVE_LANES];
};

struct product {
    const struct mfma_def *def;
    union items a, b;
    vector_register *d; /* holds C at first */
};

/* Reads lane (l + rotation) % span + first in place of lane l. */
struct lane_pattern {
    unsigned rotation, span, first;
};

static struct lane_pattern pattern_of_a(struct matrix_modifiers m)
{
    const unsigned span = WAVE_LANES >> MIN(m.cbsz, 4);
    return (struct lane_pattern){0, span, span * m.abid % WAVE_LANES};
}

static struct lane_pattern pattern_of_b(struct matrix_modifiers m)
{
    static const struct lane_pattern patterns[] = {{0, 64, 0}, {0, 32, 0},  {0, 32, 32}, {16, 64, 0},
                                                   {0, 16, 0}, {0, 16, 16}, {0, 16, 32}, {0, 16, 48}};
    return patterns[m.blgp];
}

static const vector_register *rearrange(const struct wave *wave, struct operand operand, struct lane_pattern pattern,
                                        struct rows *spare)
{
    const vector_register *registers = registers_of(wave, operand);
    if (pattern.span == WAVE_LANES && !pattern.rotation)
        return registers;
    for (unsigned i = 0; i < operand.dwords; i++)
        FOR_LANES (lane)
            spare->row[i][lane] = registers[i][(lane + pattern.rotation) % pattern.span + pattern.first];
    return spare->row;
}

LANE_INLINE float item_value(enum mfma_type type, uint32_t bits, bool flushes)
{
    switch (type) {
    case MFMA_F16: return half_to_float(flushes ? flush_f16_bits(bits) : bits);
    case MFMA_BF16: return as_float(flushes ? flush_f32_bits(bits << 16) : bits << 16);
    case MFMA_XF32: return as_float(bits & ~low_ones(13));
    case MFMA_FP8: return byte_to_float(MINIFLOAT_FP8, bits);
    case MFMA_BF8: return byte_to_float(MINIFLOAT_BF8, bits);
    case MFMA_I8: return (int8_t)bits;
    default: return as_float(flushes ? flush_f32_bits(bits) : bits);
    }
}

LANE_INLINE void unpack_as(enum mfma_type type, const vector_register *rows, unsigned dwords, bool flushes,
                           union items *items)
{
    const unsigned bits = mfma_type_bits(type);
    for (unsigned item = 0, at = 0; at < 32 * dwords; item++, at += bits)
        FOR_LANES (lane)
            items->f32[item][lane] = item_value(type, rows[at / 32][lane] >> at % 32, flushes);
}

/* Each type gets a loop of its own. */
VECTORISED static void unpack(enum mfma_type type, const vector_register *rows, unsigned dwords, bool flushes,
                              union items *items)
{
    switch (type) {
    case MFMA_F16: unpack_as(MFMA_F16, rows, dwords, flushes, items); break;
    case MFMA_BF16: unpack_as(MFMA_BF16, rows, dwords, flushes, items); break;
    case MFMA_XF32: unpack_as(MFMA_XF32, rows, dwords, flushes, items); break;
    case MFMA_FP8: unpack_as(MFMA_FP8, rows, dwords, flushes, items); break;
    case MFMA_BF8: unpack_as(MFMA_BF8, rows, dwords, flushes, items); break;
    case MFMA_I8: unpack_as(MFMA_I8, rows, dwords, flushes, items); break;
    default: unpack_as(MFMA_F32, rows, dwords, flushes, items); break;
    }
}

/* Where the elements with one k lie among the unpacked items, for block 0 and row or column 0. */
static void locate_depths(const struct mfma_def *def, unsigned offsets[DEPTH_MAX])
{
    const unsigned stride = def->m * def->blocks, per_lane = def->k * stride / WAVE_LANES;
    for (unsigned k = 0, lane = 0; lane < WAVE_LANES; lane += stride)
        for (unsigned item = 0; item < per_lane; item++)
            offsets[k++] = item * WAVE_LANES + lane;
}

/* The products of narrow floats are exact, so adding them equals a fused operation, and is faster without FMA. */
enum arithmetic { EXACT_PRODUCTS, FUSED, INTEGER };

/* One register of D, whose runs of n lanes each hold a row. Counting the rows of all blocks as one sequence, the
 * runs of a register are four rows apart, and four registers fill in the rows between. */
LANE_INLINE void accumulate_register(struct product *p, unsigned reg, const unsigned *offsets, unsigned n,
                                     enum arithmetic arithmetic)
{
    const unsigned runs = WAVE_LANES / n, depth = p->def->k;
    const float *a = (const float *)&p->a, *b = (const float *)&p->b;
    uint32_t *d = p->d[reg];
    float sums[WAVE_LANES];
    FOR_LANES (lane)
        sums[lane] = arithmetic == INTEGER ? 0 : as_float(d[lane]);
    for (unsigned k = 0; k < depth; k++)
#pragma GCC unroll 16
        for (unsigned run = 0; run < runs; run++) {
            const unsigned row = reg % 4 + 4 * (run + runs * (reg / 4));
            const float factor = a[offsets[k] + row], *b_row = b + offsets[k] + row / n * n;
            float *sum = sums + run * n;
#pragma GCC unroll 4 /* unrolled further, it is no longer a loop when the vectoriser sees it */
            for (size_t j = 0; j < n; j++)
                sum[j] = arithmetic == FUSED ? fmaf(factor, b_row[j], sum[j]) : sum[j] + factor * b_row[j];
        }
    FOR_LANES (lane)
        d[lane] = arithmetic == INTEGER ? d[lane] + (uint32_t)(int32_t)sums[lane] : float_result(sums[lane]);
}

LANE_INLINE void accumulate_as(struct product *p, unsigned registers, enum arithmetic arithmetic)
{
    unsigned offsets[DEPTH_MAX] = {0};
    locate_depths(p->def, offsets);
    for (unsigned reg = 0; reg < registers; reg++)
        switch (p->def->n) {
        case 32: accumulate_register(p, reg, offsets, 32, arithmetic); break;
        case 16: accumulate_register(p, reg, offsets, 16, arithmetic); break;
        default: accumulate_register(p, reg, offsets, 4, arithmetic); break;
        }
}

VECTORISED static void accumulate(struct product *p, unsigned registers)
{
    if (p->def->cd == MFMA_I32)
        accumulate_as(p, registers, INTEGER);
    else if (p->def->a == MFMA_F32)
        accumulate_as(p, registers, FUSED);
    else
        accumulate_as(p, registers, EXACT_PRODUCTS);
}

static void unpack_f64(const vector_register *rows, bool negate, double *items)
{
    FOR_LANES (lane)
        items[lane] = as_double(join32(rows[1][lane] ^ (uint32_t)negate << 31, rows[0][lane]));
}

/* Here a lane has one item of A and of B, and the runs of a pair of registers are successive rows. With four blocks,
 * a run is one of the same row of each block, so the blocks alternate: AMD's matrix instruction calculator says so,
 * though the manual's formula does not. */
VECTORISED static void accumulate_f64(struct product *p, unsigned registers, bool negate_c)
{
    const unsigned n = p->def->n, stride = n * p->def->blocks, rows_per_item = WAVE_LANES / stride;
    for (unsigned item = 0; item < registers / 2; item++) {
        vector_register *d = p->d + 2 * item;
        double sums[WAVE_LANES];
        unpack_f64(d, negate_c, sums);
        for (unsigned first = 0; first < WAVE_LANES; first += n) {
            const unsigned block_lane = first % stride, row = first / stride + rows_per_item * item;
            for (unsigned at = block_lane; at < WAVE_LANES; at += stride)
                for (size_t j = 0; j < n; j++)
                    sums[first + j] = fma(p->a.f64[0][at + row], p->b.f64[0][at + j], sums[first + j]);
        }
        FOR_LANES (lane) {
            d[0][lane] = (uint32_t)double_result(sums[lane]);
            d[1][lane] = double_result(sums[lane]) >> 32;
        }
    }
}

static void load_accumulator(const struct insn *insn, const struct wave *wave, vector_register *d)
{
    const struct operand c = insn->src[2];
    if (operand_is_vector(c)) {
        if (c.code != insn->dst.code)
            memmove(d, registers_of(wave, c), c.dwords * sizeof *d);
        return;
    }
    struct rows constant;
    const vector_register *rows = registers_read(insn, wave, c, &constant);
    for (unsigned i = 0; i < c.dwords; i++)
        memcpy(d[i], rows[i % type_dwords(c.type)], sizeof *d);
}

VECTORISED static void flush_registers(vector_register *rows, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        FOR_LANES (lane)
            rows[i][lane] = flush_f32_bits(rows[i][lane]);
}

static void execute_f64(const struct insn *insn, const struct wave *wave, struct product *p)
{
    const unsigned negations = insn_blgp_negates(insn) ? insn->matrix.blgp : 0;
    unpack_f64(registers_of(wave, insn->src[0]), bit_at(negations, 0), p->a.f64[0]);
    unpack_f64(registers_of(wave, insn->src[1]), bit_at(negations, 1), p->b.f64[0]);
    load_accumulator(insn, wave, p->d);
    accumulate_f64(p, insn->dst.dwords, bit_at(negations, 2));
}

void mfma_execute(const struct insn *insn, struct wave *wave)
{
    const struct mfma_def *def = &mfma_defs[insn->mfma];
    struct product p;
    p.def = def;
    p.d = registers_of(wave, insn->dst);
    if (def->cd == MFMA_F64) {
        execute_f64(insn, wave, &p);
        return;
    }
    const bool lacks_denormals = !insn_is_from_cdna3(insn) && mfma_type_bits(def->a) == 16;
    const bool flushes = lacks_denormals || (def->a == MFMA_F32 && mode_flushes_inputs(wave->sgpr[REG_MODE], 32));
    struct rows spare;
    unpack(def->a, rearrange(wave, insn->src[0], pattern_of_a(insn->matrix), &spare), insn->src[0].dwords, flushes,
           &p.a);
    unpack(def->b, rearrange(wave, insn->src[1], pattern_of_b(insn->matrix), &spare), insn->src[1].dwords, flushes,
           &p.b);
    load_accumulator(insn, wave, p.d);
    accumulate(&p, insn->dst.dwords);
    if (lacks_denormals)
        flush_registers(p.d, insn->dst.dwords);
}
