/* Cases worked from the manuals, above all for what compiled C does not reach. */
#include "schema/minifloat.h"
#include "tests/sim/exec/alu_machine.h"
#include "tests/support/suite.h"

#include <math.h>

#define OLD UINT64_C(0xdddddddddddddddd)
#define OLD_HIGH UINT64_C(0xdddddddd00000000)

/* The inputs are in registers 2:3, 4:5 and 6:7, both scalar and vector. The result, in registers 0:1 of the kind that
 * the text begins with, starts as OLD. One below 2^32 is compared with the low register alone. */
struct value_case {
    const char *text;
    uint64_t inputs[3], result;
};

#define THEN_SCC "; s_cselect_b32 s1, 1, 2"
#define SCC_1(low) (UINT64_C(1) << 32 | (low))
#define SCC_0(low) (UINT64_C(2) << 32 | (low))
#define THEN_VCC "; v_cndmask_b32 v1, 2, 1, vcc"
#define IN_MODE(mode) "v_nop; s_setreg_imm32_b32 hwreg(HW_REG_MODE), " #mode "; "

static const struct value_case common_cases[] = {
    {"s_add_i32 s0, s2, s4" THEN_SCC, {0x7fffffff, 1}, SCC_1(0x80000000)},
    {"s_sub_i32 s0, s2, s4" THEN_SCC, {0, 1}, SCC_0(0xffffffff)},
    {"s_sub_u32 s0, s2, s4; s_subb_u32 s1, s3, s5", {0x500000000, 0x100000001}, 0x3ffffffff},
    {"s_max_u32 s0, s2, s4" THEN_SCC, {5, 5}, SCC_1(5)},
    {"s_lshl3_add_u32 s0, s2, s4" THEN_SCC, {0x20000001, 2}, SCC_1(10)},
    {"s_nand_b32 s0, s2, s4" THEN_SCC, {0xffffffff, 0xffffffff}, SCC_0(0)},
    {"s_absdiff_i32 s0, s2, s4", {0x80000000, 1}, 0x7fffffff},
    {"s_bfe_i32 s0, s2, 0x40004", {0xa5}, 0xfffffffa},
    {"s_bfe_u64 s[0:1], s[2:3], 0x28001c", {0xfedcba9876543210}, 0xfedcba987},
    {"s_bfm_b64 s[0:1], 8, 28", {0}, 0xff0000000},
    {"s_pack_lh_b32_b16 s0, s2, s4", {0x11112222, 0x33334444}, 0x33332222},
    {"s_wqm_b32 s0, s2", {0x01200008}, 0x0ff0000f},
    {"s_quadmask_b32 s0, s2", {0x01200008}, 0x61},
    {"s_bitreplicate_b64_b32 s[0:1], s2", {0x80000005}, 0xc000000000000033},
    {"s_brev_b64 s[0:1], s[2:3]", {0xd}, 0xb000000000000000},
    {"s_bcnt0_i32_b32 s0, s2", {0xcccccccc}, 16},
    {"s_ff0_i32_b32 s0, s2", {0xffffffff}, 0xffffffff},
    {"s_flbit_i32 s0, s2", {0xffff3333}, 16},
    {"s_bitset0_b64 s[0:1], 32", {0}, 0xdddddddcdddddddd},
    {"s_cmp_eq_u32 0, 1; s_cmovk_i32 s0, 5", {0}, OLD},
    {"s_movk_i32 s0, 0xfffe; s_mulk_i32 s0, 3; s_addk_i32 s0, 0xffff", {0}, 0xfffffff9},
    {"s_mov_b32 s0, 0; s_cmpk_lt_u32 s2, 0x8001" THEN_SCC, {0x10000}, SCC_0(0)},
    {"s_mov_b64 s[0:1], 1.0", {0}, 0x3ff0000000000000},
    {"s_mov_b64 s[0:1], src_private_limit", {0}, (uint64_t)APERTURE_PRIVATE_HIGH << 32 | 0xffffffff},
    {"s_mov_b32 m0, 4; s_movrels_b64 s[0:1], s[2:3]", {1, 2, 0x300000004}, 0x300000004},
    {"s_mov_b32 m0, 1; s_movreld_b32 s0, 7", {0}, 0x7dddddddd},
    {"s_mov_b64 exec, s[2:3]; s_andn2_saveexec_b64 s[6:7], s[4:5]; s_mov_b32 s0, exec_lo; s_mov_b32 s1, s6",
     {0xc, 0xa},
     0xc00000002},
    {"s_setreg_b32 hwreg(HW_REG_MODE, 4, 2), s2; s_getreg_b32 s0, hwreg(HW_REG_MODE, 4, 8)", {0xfd}, 0x3d},
    {"s_call_b64 s[8:9], 1; s_mov_b32 s8, 0; s_getpc_b64 s[10:11]; s_lshl4_add_u32 s0, s10, s8", {0}, 12 * 16 + 4},
    {"s_swappc_b64 s[2:3], s[2:3]; s_mov_b32 s2, 0; s_mov_b32 s0, s2", {8}, 4},
    {"s_memtime s[0:1]; s_memrealtime s[2:3]; s_mov_b32 s1, s2", {0}, UINT64_C(100) << 32 | 2100},

    {"v_add_u32 v0, v2, v4 clamp", {0xfffffff0, 0x20}, 0xffffffff},
    {"v_sub_i32 v0, v2, v4 clamp", {0x80000001, 2}, 0x80000000},
    {"v_subrev_co_u32 v0, vcc, v2, v4" THEN_VCC, {3, 2}, SCC_1(0xffffffff)},
    {"v_nop; s_mov_b64 vcc, -1; v_addc_co_u32 v0, vcc, v2, v4, vcc" THEN_VCC, {0xffffffff, 0}, SCC_1(0)},
    {"v_mad_u64_u32 v[0:1], vcc, v2, v4, v[6:7]" THEN_VCC, {2, 3, UINT64_MAX}, SCC_1(5)},
    {"v_mad_i64_i32 v[0:1], vcc, v2, v4, v[6:7]", {0xfffffffe, 3, 1}, (uint64_t)-5},
    {"v_mul_hi_i32_i24 v0, v2, v4", {0x12800000, 0x400}, 0xfffffffe},
    {"v_med3_i32 v0, v2, v4, v6", {5, 0xffffffff, 9}, 5},
    {"v_bfe_i32 v0, v2, 28, 8", {0x90000000}, 0xfffffff9},
    {"v_alignbyte_b32 v0, v2, v4, 1", {0x11223344, 0x55667788}, 0x44556677},
    {"v_perm_b32 v0, v2, v4, v6", {0x11223344, 0x55668788, 0x0c080d05}, 0x00ffff33},
    {"v_ffbh_i32 v0, v2", {0xffffffff}, 0xffffffff},
    {"v_lerp_u8 v0, v2, v4, v6", {0x01ff0102, 0x02ff0204, 0x00000100}, 0x01ff0203},
    {"v_sad_u8 v0, v2, v4, 10", {0x01020304, 0x04030201}, 18},
    {"v_msad_u8 v0, v2, v4, 0", {0x01020304, 0x00030001}, 4},
    {"v_qsad_pk_u16_u8 v[0:1], v[2:3], v4, v[6:7]", {0x0007060504030201, 0, 0x100}, 0x00160012000e010a},
    {"v_sat_pk_u8_i16 v0, v2", {0x0123ff00}, 0xff00},
    {"v_cvt_pk_i16_i32 v0, v2, v4", {0x12345, 0xfff00000}, 0x80007fff},
    {"v_dot4_i32_i8 v0, v2, v4, 1", {0xff020304, 0x05060708}, 61},
    {"v_dot8_u32_u4 v0, v2, v4, 0", {0xf0000021, 0xf0000043}, 236},
    {"v_dot2_i32_i16 v0, v2, v4, v6 clamp", {0x7fff7fff, 0x7fff7fff, 0x7fffffff}, 0x7fffffff},
    {"v_mov_b32 v0, 1.0; v_dot2c_f32_f16 v0, v2, v4", {0x40003c00, 0x44004200}, 0x41400000},
    {"v_dot2_f32_f16 v0, v2, v4, 1.0 neg_hi:[1,0,0]", {0x40003c00, 0x44004200}, 0xc0800000},
    {"v_swap_b32 v0, v2; v_mov_b32 v1, v2", {7}, OLD_HIGH | 7},
    {"v_accvgpr_write_b32 a9, v2; v_accvgpr_mov_b32 a1, a9; v_accvgpr_read_b32 v0, a1", {7}, 7},

    /* Halves and bytes. */
    {"v_add_u16 v0, v2, v4", {0x1111ffff, 2}, 1},
    {"v_mad_u16 v0, v2, v4, v6", {2, 3, 4}, 0xdddd000a},
    {"v_mad_legacy_u16 v0, v2, v4, v6", {2, 3, 4}, 0xa},
    {"v_add_i16 v0, v2, v4 op_sel:[1,0,1] clamp", {0x7ffe0000, 5}, 0x7fffdddd},
    {"v_add_u32_sdwa v0, sext(v2), v4 dst_sel:DWORD src0_sel:BYTE_1 src1_sel:WORD_1", {0xfe00, 0x90001}, 7},
    {"v_mov_b32_sdwa v0, s2 dst_sel:BYTE_2 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_3", {0x81000000}, 0xdd81dddd},
    {"v_mov_b32_sdwa v0, v2 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT", {0x81}, 0xffff8100},
    {"v_add_f16_sdwa v0, -v2, |v4| dst_sel:WORD_1 dst_unused:UNUSED_PAD src0_sel:WORD_1",
     {0x3c000000, 0xc200},
     0x40000000},
    {"v_pk_sub_i16 v0, v2, v4 op_sel:[1,0] op_sel_hi:[0,1]", {0x00050009, 0x00010007}, 0x0008fffe},
    {"v_pk_ashrrev_i16 v0, 4, v2 op_sel_hi:[0,1]", {0x80000100}, 0xf8000010},
    {"v_pk_fma_f16 v0, v2, 2.0, v4 op_sel_hi:[1,0,1] neg_lo:[0,0,1]", {0x42003c00, 0x3c003c00}, 0x47003c00},
    {"v_mov_b32 v0, v6; v_pk_fmac_f16 v0, v2, v4", {0x42003c00, 0x40004000, 0x3c003c00}, 0x47004200},
    {"v_pk_mul_f32 v[0:1], v[2:3], s[4:5] op_sel_hi:[1,0] neg_hi:[1,0]",
     {0x404000003f800000, 0x40000000},
     0xc0c0000040000000},
    {"v_pk_mov_b32 v[0:1], v[2:3], v[4:5] op_sel:[1,0]", {0x100000002, 0x300000004}, 0x400000001},
    {"v_fma_mixhi_f16 v0, v2, |v4|, 1.0 op_sel:[1,0,0] op_sel_hi:[1,0,0]", {0x40000000, 0xc0400000}, 0x4700dddd},
    {"v_pack_b32_f16 v0, v2, -v4 op_sel:[1,0,0]", {0x12340000, 0x3c00}, 0xbc001234},

    /* Modifiers and modes. */
    {"v_cndmask_b32 v0, -|v2|, v4, s[6:7]", {0x3f800000}, 0xbf800000},
    {"v_add_f64 v[0:1], -v[2:3], 0.5", {0x4000000000000000}, 0xbff8000000000000},
    {"v_ceil_f64 v[0:1], 0x40040000", {0}, 0x4008000000000000},
    {"v_add_f32 v0, v2, v4 clamp", {0x3f800000, 0x3f800000}, 0x3f800000},
    {"v_mul_f32 v0, v2, v4 clamp", {0x7f800000, 0}, 0},
    {"v_add_f32 v0, 1.0, v2 mul:4", {0x3f800000}, 0x40000000},
    {IN_MODE(0) "v_add_f32 v0, 1.0, v2 mul:4", {0x3f800000}, 0x41000000},
    {IN_MODE(0x3e0) "v_mul_f32 v0, 4.0, v2", {0x80400000}, 0x80000000},
    {IN_MODE(0x3d0) "v_mul_f32 v0, 4.0, v2", {0x00400000}, 0x01000000},
    {IN_MODE(0x3d0) "v_mul_f32 v0, 0.5, v2", {0x00800000}, 0},
    {IN_MODE(0x330) "v_mul_f16 v0, 4.0, v2", {0x0200}, 0},
    {IN_MODE(0x3f1) "v_add_f32 v0, 1.0, v2", {1}, 0x3f800001},
    {IN_MODE(0x3f8) "v_add_f64 v[0:1], -1.0, -v[2:3]", {1}, 0xbff0000000000001},
    {IN_MODE(0x3f4) "v_cvt_f16_f32 v0, v2", {0xbf803fff}, 0xbc01},
    {IN_MODE(0x8003f0) "v_add_f16 v0, v2, v2", {0x7bff}, 0x7bff},

    {"v_min_f32 v0, v2, v4", {0, 0x80000000}, 0x80000000},
    {"v_max_f32 v0, v2, v4", {0x7fc00000, 0xbf800000}, 0xbf800000},
    {"v_max_f32 v0, v2, v4", {0x7f800001, 0xbf800000}, 0x7fc00000},
    {"v_min_f64 v[0:1], v[2:3], v[4:5]", {0x4000000000000000, 0x7ff8000000000000}, 0x4000000000000000},
    {"v_med3_f32 v0, v2, 4.0, 2.0", {0x7fc00000}, 0x40000000},
    {"v_med3_f16 v0, v2, 4.0, 1.0", {0x4000}, 0xdddd4000},
    {"v_mul_legacy_f32 v0, 0, v2", {0x7f800000}, 0},
    {"v_mov_b32 v0, 0; v_cmp_class_f16 vcc, v2, v4" THEN_VCC, {0x8001, 1 << 4}, SCC_1(0)},
    {"v_mov_b32 v0, 0; v_cmp_class_f64 vcc, v[2:3], v4" THEN_VCC, {0x7ff0000000000001, 0x3fe}, SCC_0(0)},
    {"v_fract_f32 v0, v2", {0xb0000000}, 0x3f7fffff},
    {"v_frexp_mant_f32 v0, v2; v_frexp_exp_i32_f32 v1, v2", {0xc1400000}, 0x4bf400000},
    {"v_ldexp_f16 v0, v2, -2", {0x4400}, 0x3c00},
    {"v_rcp_f32 v0, v2", {0x80000001}, 0xff800000},
    {"v_rsq_f32 v0, 4.0", {0}, 0x3f000000},
    {"v_exp_f32 v0, v2; v_log_f32 v1, 0", {0xff800000}, 0xff80000000000000},
    {"v_sin_f32 v0, v2; v_cos_f32 v1, 0.5", {0x80000000}, 0xbf80000080000000},
    {"v_trig_preop_f64 v[0:1], 1.0, 0", {0}, 0x3fe45f306dc9c882},
    {"v_cvt_i32_f32 v0, v2; v_cvt_u32_f32 v1, v4", {0xcf800000, 0x4f800000}, 0xffffffff80000000},
    {"v_cvt_rpi_i32_f32 v0, v2; v_cvt_flr_i32_f32 v1, v2", {0xbfc00000}, 0xfffffffeffffffff},
    {"v_cvt_off_f32_i4 v0, 12", {0}, 0xbe800000},
    {"v_cvt_pkrtz_f16_f32 v0, v2, v4", {0x3f803fff, 0x4f000000}, 0x7bff3c01},
    {"v_cvt_pkrtz_f16_f32 v0, -1.0, 2.0 clamp", {0}, 0x3c000000},
    {"v_cvt_pknorm_i16_f32 v0, -2.0, 1.0", {0}, 0x7fff8001},
    {"v_cvt_pk_u8_f32 v0, 4.0, 2, v2", {0x11223344}, 0x11043344},
};

static const struct value_case gfx90a_cases[] = {
    /* Not fused: the product's last term, 2^-46, is lost. */
    {"v_mad_f32 v0, v2, v2, v4", {0x3f800001, 0xbf800002}, 0},
    {"v_madmk_f32 v0, v2, 0x40400000, v4", {0x40000000, 0x3f800000}, 0x40e00000},
    {"v_mov_b32 v0, v4; v_mac_f32 v0, 1.0, v2", {0x00400000, 0x00400000}, 0},
};

static const struct value_case gfx942_cases[] = {
    {"v_fmaak_f32 v0, v2, v4, 0x40400000", {0x40000000, 0x3f800000}, 0x40a00000},
    {"v_lshl_add_u64 v[0:1], v[2:3], 4, s[4:5]", {0x1f0000001, 0xfffffff0}, 0x2000000000},
    {"v_mov_b64 v[0:1], -2", {0}, (uint64_t)-2},
    /* 0x7f is the largest number of each format: 240, and 57344. */
    {"v_cvt_f32_fp8_sdwa v0, v2 src0_sel:BYTE_2", {0x7f0000}, 0x43700000},
    {"v_cvt_pk_f32_bf8_sdwa v[0:1], v2 src0_sel:WORD_1", {0x7fc00000}, 0x47600000bf800000},
    {"v_cvt_pk_fp8_f32 v0, 1.0, v2 op_sel:[0,0,1]", {0x44000000}, 0x8040dddd},
    {IN_MODE(0x8003f0) "v_cvt_pk_fp8_f32 v0, 1.0, v2", {0xc4000000}, 0xddddff40},
    /* 1.0625 lies halfway between 0x40 and 0x41. */
    {"v_cvt_sr_fp8_f32 v0, v2, v4 op_sel:[0,0,1,0]", {0x3f880000, 0x80000000}, 0xdddd41dd},
    {"v_cvt_sr_fp8_f32 v0, v2, v4 op_sel:[0,0,1,1]", {0x3f880000, 0x7fffffff}, 0x40dddddd},
};

static unsigned count_wrong_values(enum arch arch, const struct value_case *cases, size_t count)
{
    g_autoptr(GPtrArray) programs = machine_assemble(arch, cases, sizeof *cases, count);
    unsigned wrong = 0;
    for (size_t i = 0; i < count; i++) {
        g_autofree struct machine *machine = machine_new();
        for (unsigned pair = 0; pair < 4; pair++) {
            const uint64_t value = pair ? cases[i].inputs[pair - 1] : OLD;
            wave_write_pair(&machine->wave, 2 * pair, value);
            machine_set_pair(machine, 2 * pair, 37, value);
        }
        machine_run(machine, arch, programs->pdata[i]);
        const uint64_t pair =
            cases[i].text[0] == 's' ? wave_read_pair(&machine->wave, 0) : machine_pair(machine, 0, 37);
        if ((cases[i].result >> 32 ? pair : (uint32_t)pair) != cases[i].result) {
            g_printerr("%s gave %#" G_GINT64_MODIFIER "x\n", cases[i].text, pair);
            wrong++;
        }
    }
    return wrong;
}

START_TEST(computes_what_the_manual_says)
{
    ck_assert_uint_eq(count_wrong_values(ARCH_GFX90A, common_cases, G_N_ELEMENTS(common_cases)), 0);
    ck_assert_uint_eq(count_wrong_values(ARCH_GFX942, common_cases, G_N_ELEMENTS(common_cases)), 0);
    ck_assert_uint_eq(count_wrong_values(ARCH_GFX90A, gfx90a_cases, G_N_ELEMENTS(gfx90a_cases)), 0);
    ck_assert_uint_eq(count_wrong_values(ARCH_GFX942, gfx942_cases, G_N_ELEMENTS(gfx942_cases)), 0);
}
END_TEST

enum { KEPT = 999 };

static const unsigned probed_lanes[] = {0, 1, 15, 16, 22, 32, 63};

/* v1 holds 100 plus the lane's number, and v2 four times that number. */
static const struct {
    const char *text;
    uint32_t v0[G_N_ELEMENTS(probed_lanes)];
} lane_cases[] = {
    {"v_mov_b32 v0, v1 quad_perm:[2,3,0,1]", {102, 103, 113, 118, 120, 134, 161}},
    {"v_mov_b32 v0, v1 row_shl:2", {102, 103, KEPT, 118, 124, 134, KEPT}},
    {"v_mov_b32 v0, v1 row_shr:1 bound_ctrl:1", {0, 100, 114, 0, 121, 0, 162}},
    {"v_mov_b32 v0, v1 row_ror:1", {115, 100, 114, 131, 121, 147, 162}},
    {"v_mov_b32 v0, v1 wave_shl:1", {101, 102, 116, 117, 123, 133, KEPT}},
    {"v_mov_b32 v0, v1 wave_rol:1", {101, 102, 116, 117, 123, 133, 100}},
    {"v_mov_b32 v0, v1 wave_shr:1", {KEPT, 100, 114, 115, 121, 131, 162}},
    {"v_mov_b32 v0, v1 wave_ror:1", {163, 100, 114, 115, 121, 131, 162}},
    {"v_mov_b32 v0, v1 row_mirror bank_mask:0x9", {115, 114, 100, 131, KEPT, 147, 148}},
    {"v_mov_b32 v0, v1 row_half_mirror", {107, 106, 108, 123, 117, 139, 156}},
    {"v_add_u32 v0, v1, v1 row_bcast:15 row_mask:0xa", {KEPT, KEPT, KEPT, 231, 237, KEPT, 310}},
    {"v_mov_b32 v0, v1 row_bcast:31 row_mask:0xc", {KEPT, KEPT, KEPT, KEPT, KEPT, 131, 131}},
    {"v_mov_b32 v0, v1 row_newbcast:3", {103, 103, 103, 119, 119, 135, 151}},
    {"s_bitset0_b64 exec, 0; v_mov_b32 v0, v1 wave_ror:1", {KEPT, KEPT, 114, 115, 121, 131, 162}},
    {"ds_swizzle_b32 v0, v1 offset:swizzle(SWAP,16)", {116, 117, 131, 100, 106, 148, 147}},
    {"ds_swizzle_b32 v0, v1 offset:swizzle(QUAD_PERM,3,3,1,0)", {103, 103, 112, 119, 121, 135, 160}},
    {"ds_swizzle_b32 v0, v1 offset:swizzle(ROTATE,1,1)", {131, 100, 114, 115, 121, 163, 162}},
    {"ds_swizzle_b32 v0, v1 offset:swizzle(FFT,0)", {100, 116, 130, 101, 113, 132, 163}},
    {"s_bitset0_b64 exec, 2; ds_bpermute_b32 v0, v2, v1 offset:4", {101, 0, 116, 117, 123, 133, 100}},
    {"s_bitset0_b64 exec, 15; ds_permute_b32 v0, v2, v1 offset:4", {163, 100, KEPT, 0, 121, 131, 162}},
    {"v_mbcnt_lo_u32_b32 v0, -2, 0; v_mbcnt_hi_u32_b32 v0, 7, v0", {0, 0, 14, 15, 21, 31, 34}},
    {"v_readlane_b32 s0, v1, 40; s_mov_b64 exec, 0; v_writelane_b32 v0, s0, 16",
     {KEPT, KEPT, KEPT, 140, KEPT, KEPT, KEPT}},
    {"v_cmpx_lt_u32 vcc, 60, v2; v_readfirstlane_b32 s0, v1; v_mov_b32 v0, s0", {KEPT, KEPT, KEPT, 116, 116, 116, 116}},
    {"s_mov_b64 exec, 2; v_cmp_eq_u32 vcc, v1, v1; s_mov_b64 exec, -1; v_cndmask_b32 v0, 0, 1, vcc",
     {0, 1, 0, 0, 0, 0, 0}},
};

START_TEST(moves_values_between_lanes)
{
    g_autoptr(GPtrArray) programs = machine_assemble_table(ARCH_GFX942, lane_cases);
    for (guint i = 0; i < programs->len; i++) {
        g_autofree struct machine *machine = machine_new();
        for (unsigned lane = 0; lane < WAVE_LANES; lane++) {
            machine->vgpr[0][lane] = KEPT;
            machine->vgpr[1][lane] = 100 + lane;
            machine->vgpr[2][lane] = 4 * lane;
        }
        machine_run(machine, ARCH_GFX942, programs->pdata[i]);
        for (size_t n = 0; n < G_N_ELEMENTS(probed_lanes); n++) {
            const uint32_t got = machine->vgpr[0][probed_lanes[n]];
            ck_assert_msg(got == lane_cases[i].v0[n], "%s: lane %u has %u", lane_cases[i].text, probed_lanes[n], got);
        }
    }
}
END_TEST

static double sin_turns(double x)
{
    return sin(2 * M_PI * x);
}

static double cos_turns(double x)
{
    return cos(2 * M_PI * x);
}

static const struct {
    const char *text;
    double (*on_host)(double);
    double low, high;
} functions[] = {
    {"v_exp_f32 v0, v0", exp2, -120, 120},  {"v_log_f32 v0, v0", log2, 1e-3, 3},    {"v_log_f32 v0, v0", log2, 3, 1e30},
    {"v_sin_f32 v0, v0", sin_turns, -3, 3}, {"v_cos_f32 v0, v0", cos_turns, -3, 3},
};

START_TEST(transcendentals_are_within_an_ulp)
{
    g_autoptr(GPtrArray) programs = machine_assemble_table(ARCH_GFX942, functions);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autofree struct machine *machine = machine_new();
    for (size_t round = 0; round < 10 * G_N_ELEMENTS(functions); round++) {
        const size_t i = round % G_N_ELEMENTS(functions);
        float x[WAVE_LANES], y[WAVE_LANES];
        for (unsigned lane = 0; lane < WAVE_LANES; lane++)
            x[lane] = (float)g_rand_double_range(random, functions[i].low, functions[i].high);
        memcpy(machine->vgpr[0], x, sizeof x);
        machine_run(machine, ARCH_GFX942, programs->pdata[i]);
        memcpy(y, machine->vgpr[0], sizeof y);
        for (unsigned lane = 0; lane < WAVE_LANES; lane++)
            ck_assert_double_eq_tol(y[lane] / functions[i].on_host(x[lane]), 1, 0x1p-23);
    }
}
END_TEST

static const struct {
    const char *text;
    enum minifloat format;
    uint32_t count;
} narrow_formats[] = {{"v_cvt_f32_f16 v0, v0", MINIFLOAT_F16, 65536},
                      {"v_cvt_f32_fp8 v0, v0", MINIFLOAT_FP8, 256},
                      {"v_cvt_f32_bf8 v0, v0", MINIFLOAT_BF8, 256}};

START_TEST(widens_every_narrow_float)
{
    g_autoptr(GPtrArray) programs = machine_assemble(ARCH_GFX942, &narrow_formats[_i], 0, 1);
    g_autofree struct machine *machine = machine_new();
    for (uint32_t bits = 0; bits < narrow_formats[_i].count; bits++) {
        const float expected = minifloat_decode(narrow_formats[_i].format, bits);
        float got;
        machine->vgpr[0][0] = bits;
        machine_run(machine, ARCH_GFX942, programs->pdata[0]);
        memcpy(&got, machine->vgpr[0], sizeof got);
        if (isnan(expected) ? !isnan(got) : got != expected || !signbit(got) != !signbit(expected))
            ck_abort_msg("%s of %#x gave %a", narrow_formats[_i].text, bits, got);
    }
}
END_TEST

static const char *const refused[] = {
    "s_setvskip s0, 0",
    "s_set_gpr_idx_on s0, gpr_idx(DST)",
    "s_getreg_b32 s0, hwreg(HW_REG_TRAPSTS)",
    "ds_gws_barrier v0 gds",
    "buffer_load_format_x v0, off, s[0:3], 0",
    "v_smfmac_f32_16x16x32_f16 v[0:3], v[4:5], v[6:9], v10",
};

START_TEST(refuses_by_name)
{
    g_autoptr(GPtrArray) programs = machine_assemble_table(ARCH_GFX942, refused);
    for (guint i = 0; i < programs->len; i++) {
        const GArray *words = programs->pdata[i];
        struct insn insn;
        char text[INSN_TEXT_MAX];
        ck_assert(insn_decode(ARCH_GFX942, (const uint32_t *)words->data, words->len, &insn));
        ck_assert_int_eq(insn.class, CLASS_UNSUPPORTED);
        ck_assert(g_str_has_prefix(refused[i], insn_format(&insn, text)));
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, computes_what_the_manual_says);
    tcase_add_test(tests, moves_values_between_lanes);
    tcase_add_test(tests, transcendentals_are_within_an_ulp);
    add_table_test(tests, widens_every_narrow_float, narrow_formats);
    tcase_add_test(tests, refuses_by_name);
}
