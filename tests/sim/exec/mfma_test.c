/* Every matrix instruction against a plain triple loop, with the layouts of section 7.1.4 of the CDNA3 manual. */
#include "schema/minifloat.h"
#include "tests/sim/exec/alu_machine.h"
#include "tests/support/suite.h"

#include <math.h>
#include <stdlib.h>

enum { A_REG = 0, B_REG = 2, C_REG = 0, D_REG = 32, VARIANTS = 8 };

struct place {
    unsigned item, lane;
};

static struct place input_place(const struct mfma_def *def, unsigned block, unsigned index, unsigned k)
{
    const unsigned k_l = def->k / (64 / (def->m * def->blocks));
    return (struct place){k % k_l, index + def->m * (block + def->blocks * (k / k_l))};
}

static struct place output_place(const struct mfma_def *def, unsigned block, unsigned i, unsigned j)
{
    /* The formula does not hold for this one: the layout is the one that AMD's matrix instruction calculator prints. */
    if (def->cd == MFMA_F64 && def->blocks == 4)
        return (struct place){0, 16 * i + 4 * block + j};
    const unsigned h = def->cd == MFMA_F64 ? 1 : 4, per_block = def->n * def->m / h;
    const unsigned b_i = (64 + per_block - 1) / per_block, m_i = 64 / b_i / def->n, g = def->m / (h * m_i);
    return (struct place){i % h + h * (i / (h * m_i) + g * (block / b_i)),
                          j + def->n * (i / h % m_i + m_i * (block % b_i))};
}

static uint64_t encode(enum mfma_type type, int value)
{
    switch (type) {
    case MFMA_F64:
        return (union {
                   double value;
                   uint64_t bits;
               }){value}
            .bits;
    case MFMA_F32:
    case MFMA_XF32:
        return (union {
                   float value;
                   uint32_t bits;
               }){(float)value}
            .bits;
    case MFMA_F16: return minifloat_encode(MINIFLOAT_F16, value);
    case MFMA_BF16: return minifloat_encode(MINIFLOAT_BF16, value);
    case MFMA_FP8: return minifloat_encode(MINIFLOAT_FP8, value);
    case MFMA_BF8: return minifloat_encode(MINIFLOAT_BF8, value);
    case MFMA_I8: return (uint8_t)value;
    default: return (uint32_t)value;
    }
}

/* Small whole numbers, which every type holds and no sum rounds. */
struct matrix {
    int at[32][WAVE_LANES]; /* by item and lane */
};

static void write_matrix(const struct matrix *matrix, enum mfma_type type, unsigned dwords, vector_register *registers)
{
    const unsigned bits = mfma_type_bits(type);
    memset(registers, 0, dwords * sizeof *registers);
    for (unsigned item = 0; item < dwords * 32 / bits; item++)
        for (unsigned lane = 0; lane < WAVE_LANES; lane++)
            for (unsigned part = 0; part < bits; part += 32)
                registers[(item * bits + part) / 32][lane] |=
                    encode(type, matrix->at[item][lane]) >> part << item * bits % 32;
}

static void randomise(struct matrix *matrix, GRand *random, int bound)
{
    for (size_t item = 0; item < G_N_ELEMENTS(matrix->at); item++)
        for (unsigned lane = 0; lane < WAVE_LANES; lane++)
            matrix->at[item][lane] = g_rand_int_range(random, -bound, bound);
}

struct variant {
    char *text;
    const struct mfma_def *def;
    unsigned cbsz, abid, blgp, negations;
    bool constant_c;
};

/* Table 29. */
static unsigned lane_of_b(unsigned blgp, unsigned lane)
{
    return blgp >= 4   ? lane % 16 + 16 * (blgp - 4)
           : blgp == 3 ? (lane + 16) % 64
           : blgp      ? lane % 32 + 32 * (blgp - 1)
                       : lane;
}

static void multiply(const struct variant *v, const struct matrix *a, const struct matrix *b, struct matrix *d)
{
    const struct mfma_def *def = v->def;
    const unsigned span = 64 >> v->cbsz;
    for (unsigned n = 0; n < (unsigned)def->blocks * def->m * def->n; n++) {
        const unsigned block = n / def->n / def->m, i = n / def->n % def->m, j = n % def->n;
        const struct place out = output_place(def, block, i, j);
        int sum = v->constant_c ? 2 : d->at[out.item][out.lane], products = 0;
        for (unsigned k = 0; k < def->k; k++) {
            const struct place in_a = input_place(def, block, i, k), in_b = input_place(def, block, j, k);
            products +=
                a->at[in_a.item][in_a.lane % span + span * v->abid] * b->at[in_b.item][lane_of_b(v->blgp, in_b.lane)];
        }
        d->at[out.item][out.lane] =
            (v->negations & 4 ? -sum : sum) + (__builtin_parity(v->negations & 3) ? -products : products);
    }
}

static unsigned input_dwords(const struct mfma_def *def)
{
    return def->blocks * def->m * def->k * mfma_type_bits(def->a) / 2048;
}

static unsigned output_dwords(const struct mfma_def *def)
{
    return def->blocks * def->m * def->n * mfma_type_bits(def->cd) / 2048;
}

static struct variant make_variant(enum arch arch, const struct mfma_def *def, unsigned number, GRand *random)
{
    struct variant v = {.def = def, .constant_c = number == 1};
    const unsigned in = input_dwords(def) - 1, out = output_dwords(def) - 1;
    GString *text = g_string_new(def->on[arch].name);
    g_string_append_printf(text, " a[%u:%u], v[%u:%u], v[%u:%u], ", D_REG, D_REG + out, A_REG, A_REG + in, B_REG,
                           B_REG + in);
    if (v.constant_c)
        g_string_append(text, def->cd == MFMA_I32 ? "2" : "2.0");
    else
        g_string_append_printf(text, "a[%u:%u]", C_REG, C_REG + out);
    if (def->cd != MFMA_F64) {
        v.cbsz = number % (__builtin_ctz(def->blocks) + 1);
        v.abid = g_rand_int_range(random, 0, 1 << v.cbsz);
        v.blgp = number;
        g_string_append_printf(text, " cbsz:%u abid:%u blgp:%u", v.cbsz, v.abid, v.blgp);
    } else if (arch != ARCH_GFX90A) {
        v.negations = number;
        g_string_append_printf(text, " neg:[%u,%u,%u]", number & 1, number >> 1 & 1, number >> 2);
    }
    v.text = g_string_free(text, false);
    return v;
}

static void check_variant(enum arch arch, const struct variant *v, const GArray *words, GRand *random)
{
    const struct mfma_def *def = v->def;
    g_autofree struct machine *machine = machine_new();
    struct matrix a, b, d;
    randomise(&a, random, def->a == MFMA_I8 ? 128 : 8);
    randomise(&b, random, def->b == MFMA_I8 ? 128 : 8);
    randomise(&d, random, 1000000);
    write_matrix(&a, def->a, input_dwords(def), machine->vgpr + A_REG);
    write_matrix(&b, def->b, input_dwords(def), machine->vgpr + B_REG);
    write_matrix(&d, def->cd, output_dwords(def), machine->agpr + C_REG);
    wave_write_pair(&machine->wave, REG_EXEC, 1);
    machine_run(machine, arch, words);
    multiply(v, &a, &b, &d);
    vector_register expected[32];
    write_matrix(&d, def->cd, output_dwords(def), expected);
    ck_assert_msg(memcmp(expected, machine->agpr + D_REG, output_dwords(def) * sizeof *expected) == 0, "%s", v->text);
}

START_TEST(multiplies_random_matrices)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(_i);
    struct variant variants[MFMA_COUNT * VARIANTS];
    size_t count = 0;
    for (int id = 0; id < MFMA_COUNT; id++)
        for (unsigned number = 0; number < VARIANTS && mfma_defs[id].on[_i].name; number++)
            variants[count++] = make_variant(_i, &mfma_defs[id], number, random);
    g_autoptr(GPtrArray) programs = machine_assemble(_i, variants, sizeof *variants, count);
    for (size_t i = 0; i < count; i++) {
        check_variant(_i, &variants[i], programs->pdata[i], random);
        g_free(variants[i].text);
    }
}
END_TEST

/* Every lane holds the same A, B and C, in its first item. */
static const struct {
    const char *text;
    enum arch arch;
    uint32_t a, b, c, d;
} roundings[] = {
    /* The smallest denormal times 1: gfx90a flushes it. */
    {"v_mfma_f32_4x4x4f16 v[4:7], v[0:1], v[2:3], v[4:7]", ARCH_GFX90A, 0x0001, 0x3c00, 0, 0},
    {"v_mfma_f32_4x4x4f16 v[4:7], v[0:1], v[2:3], v[4:7]", ARCH_GFX942, 0x0001, 0x3c00, 0, 0x33800000},
    /* (1 + 2^-23)^2 - (1 + 2^-22) = 2^-46, if fused. */
    {"v_mfma_f32_4x4x1f32 v[4:7], v0, v2, v[4:7]", ARCH_GFX942, 0x3f800001, 0x3f800001, 0xbf800002, 0x28800000},
    /* Four products of 1 + 2^-10 + 2^-11, cut to 10 bits, and 1. */
    {"v_mfma_f32_16x16x8_xf32 v[4:7], v[0:1], v[2:3], v[4:7]", ARCH_GFX942, 0x3f803000, 0x3f800000, 0, 0x40802000},
};

START_TEST(rounds_as_the_manual_says)
{
    g_autoptr(GPtrArray) programs = machine_assemble(roundings[_i].arch, &roundings[_i], 0, 1);
    g_autofree struct machine *machine = machine_new();
    for (unsigned lane = 0; lane < WAVE_LANES; lane++) {
        machine->vgpr[0][lane] = roundings[_i].a;
        machine->vgpr[2][lane] = roundings[_i].b;
        machine->vgpr[4][lane] = roundings[_i].c;
    }
    machine_run(machine, roundings[_i].arch, programs->pdata[0]);
    ck_assert_uint_eq(machine->vgpr[4][0], roundings[_i].d);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, multiplies_random_matrices, 0, ARCH_COUNT);
    add_table_test(tests, rounds_as_the_manual_says, roundings);
}
