/* Bit positions: chapter 13 of the CDNA3 manual. */
#include "tests/sim/isa/encodings.h"

#include <stdbool.h>

#define MATRIX_SEED 0xd3800020

static const struct {
    uint32_t first;
    unsigned opcode_shift, opcode_count;
    uint32_t seconds[7]; /* ends before a later 0 */
} formats[] = {
    {0x80040c08, 23, 96, {0}},           /* SOP2 */
    {0xb0040001, 23, 29, {0x1234}},      /* SOPK */
    {0xbe840008, 8, 256, {0}},           /* SOP1 */
    {0xbf000c08, 16, 128, {0}},          /* SOPC */
    {0xbf800000, 16, 128, {0}},          /* SOPP */
    {0xc0020402, 18, 256, {0x10}},       /* SMEM */
    {0xc0000000, 18, 64, {0}},           /* SMEM, no operands */
    {0x00081908, 25, 62, {0x1234}},      /* VOP2 */
    {0x000818f9, 25, 62, {0x06060608}},  /* VOP2, SDWA */
    {0x000818fa, 25, 62, {0xff015108}},  /* VOP2, DPP */
    {0x7e080108, 9, 256, {0}},           /* VOP1 */
    {0x7e000000, 9, 64, {0}},            /* VOP1, no operands */
    {0x7e0800f9, 9, 128, {0x00060608}},  /* VOP1, SDWA */
    {0x7e0800fa, 9, 128, {0xff015108}},  /* VOP1, DPP */
    {0x7c001908, 17, 256, {0}},          /* VOPC */
    {0x7c0018f9, 17, 256, {0x06060008}}, /* VOPC, SDWA */
    {0xd0000004,
     16,
     896,
     {0x04421908, 0x00021908, 0x00000108, 0x00010b08, 0x00010a08, 0x00020000, 0x00000200}}, /* VOP3 */
    {0xd3804004, 16, 128, {0x1c421908, 0x18021908, 0x18000108}},                            /* VOP3P */
    {MATRIX_SEED, 16, 128, {0x05021908}},                                                   /* matrix */
    {0xc4000000, 0, 1, {0}},                                                                /* EXP */
    {0xd4000000, 16, 4, {0}},                                                               /* VINTRP */
    {0xd8000000, 17, 256, {0, 0x00000008, 0x04000008, 0x00000c08, 0x04000c08}},             /* DS */
    {0xd8010000, 17, 256, {0}},                                                             /* GDS */
    {0xe0000000, 18, 128, {0}},                                                             /* MUBUF */
    {0xe0010000, 18, 128, {0}},                                                             /* MUBUF, lds */
    {0xe8000000, 15, 16, {0}},                                                              /* MTBUF */
    {0xf0000100, 18, 128, {0}},                                                             /* MIMG */
    {0xf0000300, 18, 128, {0}},                                                             /* MIMG, two channels */
    {0xdc000000, 18, 128, {0x04000c08}},                                                    /* FLAT */
    {0xdc004000, 18, 128, {0x047f0c08}},                                                    /* SCRATCH */
    {0xdc008000, 18, 128, {0x047f0c08, 0x04020c08}},                                        /* GLOBAL */
};

/* The first half of a scaled MFMA, whose second half is of the matrix format, with abid 1. */
static const uint32_t scale_prefix[] = {0xd3ac0000, 0x00025128};

GArray *encoding_seeds(void)
{
    GArray *seeds = g_array_new(false, false, sizeof(struct encoding));
    for (size_t f = 0; f < G_N_ELEMENTS(formats); f++)
        for (size_t s = 0; s < G_N_ELEMENTS(formats[f].seconds) && (!s || formats[f].seconds[s]); s++)
            for (uint32_t opcode = 0; opcode < formats[f].opcode_count; opcode++) {
                const uint32_t first = formats[f].first | opcode << formats[f].opcode_shift;
                const struct encoding seed = {{first, formats[f].seconds[s]}};
                const struct encoding scaled = {
                    {scale_prefix[0], scale_prefix[1], first | 1 << 11, formats[f].seconds[s]}};
                g_array_append_val(seeds, seed);
                if (formats[f].first == MATRIX_SEED)
                    g_array_append_val(seeds, scaled);
            }
    return seeds;
}

struct encoding encoding_mutate(GRand *random, struct encoding encoding)
{
    for (int runs = g_rand_int_range(random, 1, 4); runs > 0; runs--) {
        uint32_t *words = encoding.words + (encoding.words[2] && g_rand_boolean(random) ? 2 : 0);
        const int width = g_rand_int_range(random, 1, 10), low = g_rand_int_range(random, 0, 64);
        const uint64_t mask = ((UINT64_C(1) << width) - 1) << low;
        /* Special operands have codes that are mostly ones. */
        const uint64_t value = g_rand_int(random) | (g_rand_boolean(random) ? g_rand_int(random) | 0xe0 : 0);
        const uint64_t bits = (((uint64_t)words[1] << 32 | words[0]) & ~mask) | (value << low & mask);
        words[0] = (uint32_t)bits;
        words[1] = bits >> 32;
    }
    return encoding;
}
