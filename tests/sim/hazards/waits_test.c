/* Registers that are used before their s_waitcnt, by the manuals' rules for the counters. */
#include "sim/hazards/check.h"
#include "tests/sim/hazards/listing.h"
#include "tests/sim/running.h"

#define LOAD_1 "global_load_dword v1, v0, s[0:1];"
#define LOAD_2 "global_load_dword v2, v0, s[0:1];"
#define READ_1 "ds_read_b32 v1, v0;"
#define READ_2 "ds_read_b32 v2, v0;"
#define SCALAR "s_load_dword s8, s[0:1], 0;"
#define WAIT "s_waitcnt vmcnt(0);"
#define USE "v_mov_b32 v9, v1;"
#define IF(condition, label, body) condition ";s_cbranch_scc0 " label ";" body label ":;"

static const struct {
    const char *listing, *message; /* NULL for no hazard */
} cases[] = {
    {LOAD_1 USE, "`v_mov_b32_e32 v9, v1` (0x8, line 2) reads v1 without waiting for `global_load_dword v1"},
    {LOAD_1 "s_waitcnt lgkmcnt(0);" USE, "vmcnt(0)"},
    {LOAD_1 LOAD_2 "s_waitcnt vmcnt(1);" USE, NULL},
    {LOAD_1 LOAD_2 "s_waitcnt vmcnt(2);" USE, "vmcnt(1)"},
    {LOAD_1 "global_store_dword v0, v0, s[0:1];s_waitcnt vmcnt(1);" USE, NULL},
    {LOAD_1 ".rept 63;" LOAD_2 ".endr;" USE, NULL},
    {LOAD_1 ".rept 62;" LOAD_2 ".endr;" USE, "vmcnt(62)"},
    {"global_atomic_add v1, v0, v2, s[0:1] sc0;" USE, "reads v1"},

    /* Overwriting. */
    {LOAD_1 "v_mov_b32 v1, 0", "overwrites v1"},
    {LOAD_1 LOAD_1, NULL},
    {LOAD_1 READ_1, "overwrites v1"},
    {SCALAR SCALAR, "overwrites s8"},
    {"s_mov_b64 exec, s[2:3];" LOAD_1 "s_not_b64 exec, exec;v_mov_b32 v1, 0", NULL},

    /* What shares lgkmcnt. */
    {READ_1 READ_2 SCALAR "s_waitcnt lgkmcnt(1);" USE, NULL},
    {READ_1 SCALAR "s_waitcnt lgkmcnt(1);" USE, "lgkmcnt(0)"},
    {SCALAR "s_load_dword s9, s[0:1], 4;s_waitcnt lgkmcnt(1);s_mov_b32 s2, s8", "lgkmcnt(0)"},
    {"s_memtime s[8:9];s_mov_b32 s2, s9", "reads s9"},
    {"ds_bpermute_b32 v1, v0, v0;" USE, "lgkmcnt(0)"},
    {"flat_load_dword v1, v[4:5];" WAIT USE, "s_waitcnt lgkmcnt(0)"},
    {"flat_load_dword v1, v[4:5];s_waitcnt lgkmcnt(0);" USE, "s_waitcnt vmcnt(0)"},
    {"flat_load_dword v1, v[4:5];s_waitcnt vmcnt(0) lgkmcnt(0);" USE, NULL},
    {LOAD_1 "flat_load_dword v2, v[4:5];s_waitcnt vmcnt(1);" USE, "vmcnt(0)"},

    /* Operands. */
    {LOAD_1 "v_pk_mul_f32 v[8:9], v[0:1], v[4:5] op_sel_hi:[0,1]", NULL},
    {LOAD_1 "v_pk_mul_f32 v[8:9], v[0:1], v[4:5]", "reads v1"},
    {LOAD_2 "s_set_gpr_idx_on s0, gpr_idx(SRC0);v_mov_b32 v9, v0;s_set_gpr_idx_off", NULL},

    /* Loops, calls and far branches. */
    {"again:;" USE LOAD_1 "s_cbranch_scc1 again", "reads v1"},
    {LOAD_1 "again:;" LOAD_2 "s_waitcnt vmcnt(1);" USE LOAD_1 "s_cbranch_scc1 again", NULL},
    {LOAD_1 "s_call_b64 s[30:31], helper;" USE "s_endpgm;helper:;s_setpc_b64 s[30:31]", "reads v1"},
    {LOAD_1 "s_call_b64 s[30:31], helper;" USE "s_endpgm;helper:;" WAIT "s_setpc_b64 s[30:31]", NULL},
    {"s_call_b64 s[30:31], helper;" USE "s_endpgm;helper:;" LOAD_1 "s_setpc_b64 s[30:31]", "reads v1"},
    {"s_call_b64 s[30:31], helper;" USE LOAD_1 "s_call_b64 s[30:31], helper;s_endpgm;helper:;s_setpc_b64 s[30:31]",
     NULL},
    {LOAD_1 "s_getpc_b64 s[8:9];here:;s_add_u32 s8, s8, far - here;s_addc_u32 s9, s9, 0;s_setpc_b64 s[8:9];" WAIT
            "far:;" USE,
     "reads v1"},

    /* Paths that a wavefront can take, and those that it cannot. */
    {LOAD_1 IF("s_cmp_eq_u32 s4, 999", "a", WAIT) USE, "reads v1"},
    {IF("s_cmp_eq_u32 s4, 1", "a", LOAD_1) IF("s_cmp_eq_u32 s4, 1", "b", WAIT) USE, NULL},
    {IF("s_cmp_eq_u32 s4, 1", "a", LOAD_1) IF("s_cmp_eq_u32 s5, 1", "b", WAIT) USE, "reads v1"},
    {IF("s_cmp_eq_u32 s4, 1", "a", LOAD_1 "s_add_u32 s4, s4, 1;") IF("s_cmp_eq_u32 s4, 1", "b", WAIT) USE, "reads v1"},
    {IF("s_cmp_gt_i32 s4, 7", "a", LOAD_1) IF("s_cmpk_ge_i32 s4, 8", "b", WAIT) USE, NULL},
    {IF("s_cmp_gt_i32 s4, 7", "a", LOAD_1) IF("s_cmpk_ge_i32 s4, 9", "b", WAIT) USE, "reads v1"},
    {LOAD_1 IF("s_cmp_lt_u32 s4, s5", "a", WAIT) IF("s_cmp_le_u32 s5, s4", "b", WAIT) USE, NULL},
    {LOAD_1 IF("s_cmp_lt_u32 s4, s5", "a", WAIT) IF("s_cmp_le_i32 s5, s4", "b", WAIT) USE, "reads v1"},
    {"s_mov_b32 s4, 0;" IF("s_cmp_eq_u32 s5, 0", "a", LOAD_1 "s_mov_b32 s4, 1;") IF("s_cmp_lg_u32 s4, 0", "b", WAIT)
         USE,
     NULL},
    {LOAD_1 "s_and_saveexec_b64 s[4:5], vcc;s_cbranch_execz a;" WAIT "a:;s_mov_b64 exec, s[4:5];" USE, "reads v1"},
    {LOAD_1 "s_and_saveexec_b64 s[4:5], vcc;s_cbranch_execz a;" WAIT
            "a:;s_xor_b64 exec, exec, s[4:5];s_cbranch_execz b;" WAIT "b:;s_mov_b64 exec, s[4:5];" USE,
     NULL},
};

START_TEST(a_register_is_used_only_after_its_wait)
{
    g_autoptr(GPtrArray) hazards = hazards_in_listing("mi300x", cases[_i].listing);
    ck_assert_uint_eq(hazards->len, cases[_i].message != NULL);
    if (!hazards->len)
        return;
    const struct hazard *hazard = hazards->pdata[0];
    ck_assert_int_eq(hazard->kind, HAZARD_wait);
    assert_contains(hazard->message, cases[_i].message);
}
END_TEST

/* No wavefront takes the path with the mistake, and the workload expects no values. */
static const char inline_workload[] =
    "{\"code\": \"k.hip\", \"buffers\": {\"x\": {\"type\": \"f32\", \"count\": 64}},"
    " \"launches\": [{\"kernel\": \"k\", \"grid\": [1], \"block\": [64], \"args\": [\"x\", {\"i32\": 1}]}]}";

static Run *run_inline(const char *last_wait, const char *words)
{
    g_autofree char *source =
        g_strdup_printf("extern \"C\" __global__ void k(float *x, int n) {\n"
                        "  float a, b = 0;\n"
                        "  asm volatile(\"global_load_dword %%0, %%1, off\" : \"=v\"(a) : \"v\"(x + threadIdx.x));\n"
                        "  if (n < 5) asm volatile(\"global_store_dword %%0, %%1, off\" :: \"v\"(x), \"v\"(b));\n"
                        "  asm volatile(\"s_nop 0\");\n"
                        "  if (n < 5) asm volatile(\"s_waitcnt vmcnt(1)\"); else asm volatile(\"%s\");\n"
                        "  asm volatile(\"v_add_f32 %%0, %%1, %%1\" : \"=v\"(b) : \"v\"(a));\n"
                        "  x[threadIdx.x] = b;\n"
                        "}\n",
                        last_wait);
    return succeeded(try_files(inline_workload, "k.hip", source, words));
}

START_TEST(a_run_names_both_source_lines_and_fails_only_when_verified)
{
    g_autoptr(Run) timed = run_inline("s_waitcnt vmcnt(2)", "--fast"),
                   verified = run_inline("s_waitcnt vmcnt(2)", "--verify"),
                   right = run_inline("s_waitcnt vmcnt(0)", "--verify");
    ck_assert(timed->result.verified == VERIFY_NOT_RUN && verified->result.verified == VERIFY_FAILED);
    ck_assert(right->result.verified == VERIFY_NOT_RUN && !right->result.hazards->len);
    assert_contains(timed->result.warnings[0], "can make results wrong on hardware");

    g_autoptr(cJSON) json = hazards_to_json(timed->result.hazards);
    ck_assert_int_eq(cJSON_GetArraySize(json), 1);
    const cJSON *first = json_get(json->child, "first"), *second = json_get(json->child, "second");
    ck_assert_str_eq(json_get(json->child, "kind")->valuestring, "wait");
    ck_assert_str_eq(json_get(json->child, "kernel")->valuestring, "k");
    ck_assert_str_eq(json_get(first, "file")->valuestring, "k.hip");
    assert_contains(json_get(first, "text")->valuestring, "global_load_dword");
    ck_assert(json_get(first, "line")->valuedouble == 3 && json_get(second, "line")->valuedouble == 7);
    ck_assert(json_get(first, "address")->valuedouble < json_get(second, "address")->valuedouble);
}
END_TEST

static void check_kernel(const struct code_object *object, const struct kernel *kernel, const struct asset *code,
                         GPtrArray *hazards)
{
    struct program *program = program_new(object, kernel);
    struct hazard_check *check = hazard_check_new(program, true);
    hazard_check_report(check, code, hazards);
    hazard_check_free(check);
    program_free(program);
}

static unsigned assert_no_hazard(const struct asset *code, enum arch arch)
{
    struct error err;
    struct code_object *object = code_object_load(code->data, code->size, arch, &err);
    ck_assert_msg(object, "%s", err.message);
    const unsigned count = object->kernels->len;
    g_autoptr(GPtrArray) hazards = hazards_new();
    for (guint i = 0; i < count; i++)
        check_kernel(object, &g_array_index(object->kernels, struct kernel, i), code, hazards);
    ck_assert_msg(!hazards->len, "%s", hazards_warning(hazards));
    code_object_free(object);
    return count;
}

/* Their LDS is checked wherever another test verifies them. */
START_TEST(no_built_in_kernel_has_one)
{
    unsigned kernels = 0;
    struct sim_builtin builtin;
    for (size_t i = 0; sim_builtin_at(i, &builtin); i++) {
        struct error err;
        struct asset code;
        g_autoptr(cJSON) json = json_parse(builtin.json, builtin.json_size, &err);
        if (!json_get(json, "code")) /* it is made of other workloads, or of collectives */
            continue;
        ck_assert(
            sim_builtin_assets.open(NULL, json_get(json, "code")->valuestring, ASSET_CODE, (enum arch)_i, &code, &err));
        kernels += assert_no_hazard(&code, (enum arch)_i);
    }
    ck_assert_uint_gt(kernels, 50);
}
END_TEST

/* Real code with words swapped about and bits flipped. The sanitizers do most of this test's work. */
START_TEST(any_code_gives_hazards_between_its_own_instructions)
{
    struct error err;
    struct asset code;
    ck_assert(sim_builtin_assets.open(NULL, "attention.hip", ASSET_CODE, (enum arch)_i, &code, &err));
    struct code_object *object = code_object_load(code.data, code.size, (enum arch)_i, &err);
    const struct kernel *kernel = &g_array_index(object->kernels, struct kernel, 0);
    uint32_t *words = (uint32_t *)(object->image + kernel->code.start);
    const int count = (int)(kernel->code.end - kernel->code.start) / 4;
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    g_autoptr(GPtrArray) hazards = hazards_new();
    g_autofree uint32_t *sound = g_memdup2(words, count * sizeof *words);
    for (int repeat = 0; repeat < 100; repeat++) {
        memcpy(words, sound, count * sizeof *words);
        for (int i = 0; i < 30; i++)
            words[g_rand_int_range(random, 0, count)] =
                words[g_rand_int_range(random, 0, count)] ^ 1U << g_rand_int_range(random, 0, 24);
        check_kernel(object, kernel, &code, hazards);
    }
    ck_assert_uint_gt(hazards->len, 0);
    for (guint i = 0; i < hazards->len; i++) {
        const struct hazard *hazard = hazards->pdata[i];
        ck_assert(MIN(hazard->first.address, hazard->second.address) >= kernel->code.start &&
                  MAX(hazard->first.address, hazard->second.address) < kernel->code.end);
    }
    code_object_free(object);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, a_register_is_used_only_after_its_wait, cases);
    tcase_add_test(tests, a_run_names_both_source_lines_and_fails_only_when_verified);
    add_loop_test(tests, any_code_gives_hazards_between_its_own_instructions, 0, ARCH_COUNT);
    add_loop_test(tests, no_built_in_kernel_has_one, 0, ARCH_COUNT);
}
