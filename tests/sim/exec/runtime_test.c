/* What kernels expect of the runtime that launches them. */
#include "tests/sim/running.h"

/* `out` has 64 integers. */
static Run *try_kernel(const char *file, const char *source, const char *launch, const char *words)
{
    g_autofree char *json =
        g_strdup_printf("{\"code\": \"%s\", \"buffers\": {\"out\": {\"type\": \"i32\", \"count\": 64}},"
                        " \"launches\": [{\"kernel\": \"k\", %s}]}",
                        file, launch);
    return try_files(json, file, source, words);
}

static void assert_all(const Run *run, int expected)
{
    for (int i = 0; i < 64; i++)
        ck_assert_int_eq(((const int *)buffer_of(run, "out"))[i], expected);
}

#define LOCALS                                                                                                         \
    "kernel void k(global int *out, local int *a, local int4 *b) { volatile local int own[65];\n"                      \
    "  int i = get_local_id(0); own[i] = 1; a[i] = 20; b[i] = 300; barrier(CLK_LOCAL_MEM_FENCE);\n"                    \
    "  out[i] = own[63 - i] + a[63 - i] + b[63 - i].w; }"
#define LOCAL_LAUNCH(a) "\"grid\": [1], \"block\": [64], \"args\": [\"out\", " a ", {\"local\": \"1KiB\"}]"

START_TEST(local_pointers_get_lds_of_their_own)
{
    g_autoptr(Run) run =
        succeeded(try_kernel("k.cl", LOCALS, LOCAL_LAUNCH("{\"local\": \"4 * 65\"}"), "mi210 --values"));
    assert_all(run, 321);
    g_autoptr(Run) wrong = try_kernel("k.cl", LOCALS, LOCAL_LAUNCH("\"out\""), "mi210");
    assert_contains(wrong->err.message, "args[1]: kernel k takes a __local pointer here; give {\"local\": BYTES}");
}
END_TEST

/* In each round a workgroup adds another's total to its own. */
START_TEST(cooperative_groups_synchronise_a_grid)
{
    const char *source = "#include <hip/hip_runtime.h>\n#include <hip/hip_cooperative_groups.h>\n"
                         "__global__ void k(int *out) { auto grid = cooperative_groups::this_grid();\n"
                         "  int i = blockIdx.x, total = i;\n"
                         "  for (int step = 1; step < 64; step *= 2) {\n"
                         "    out[i] = total; grid.sync(); total += out[i ^ step]; grid.sync(); }\n"
                         "  out[i] = total; }";
    g_autoptr(Run) run = succeeded(
        try_kernel("k.hip", source, "\"grid\": [64], \"block\": [128], \"args\": [\"out\"]", "mi300x --values"));
    assert_all(run, 2016);
}
END_TEST

/* ROCm's library finds a barrier at byte 32 of the twelfth hidden word's target, and the workgroups at byte 40. */
START_TEST(a_built_grid_barrier_finds_its_state)
{
    const char *source =
        "__global__ void k(int *out) {\n"
        "  int *state = ((int *const __attribute__((address_space(4))) *)__builtin_amdgcn_implicitarg_ptr())[11];\n"
        "  atomicAdd(state + 8, 1); while (atomicAdd(state + 8, 0) < state[10]) {}\n"
        "  out[blockIdx.y * 32 + blockIdx.x] = atomicAdd(state + 8, 0); }";
    g_autoptr(Run) run =
        succeeded(try_kernel("k.hip", source, "\"grid\": [32, 2], \"block\": [1], \"args\": [\"out\"]", "--values"));
    assert_all(run, 64);
}
END_TEST

START_TEST(printf_is_refused_by_name)
{
    const char *source = "#include <hip/hip_runtime.h>\n__global__ void k(int *out) { printf(\"%d\", *out); }";
    g_autoptr(Run) run = try_kernel("k.hip", source, "\"grid\": [1], \"block\": [1], \"args\": [\"out\"]", "");
    assert_contains(run->err.message, "kernel k at 0x");
    assert_contains(run->err.message, "printf, malloc or a failed assert needs the host");
}
END_TEST

START_TEST(a_formatted_load_takes_the_time_of_its_element)
{
    const char *setup = "s_mov_b64 s[8:9], s[4:5]\ns_mov_b32 s10, 4096\ns_mov_b32 s11, 0\nv_lshlrev_b32 v1, 2, v0";
    const double formatted =
        cycles_per_copy(setup, "tbuffer_load_format_x v2, v1, s[8:11], 0 format:[BUF_DATA_FORMAT_32] offen", "");
    assert_near(formatted, cycles_per_copy(setup, "buffer_load_dword v2, v1, s[8:11], 0 offen", ""), 0.001);
}
END_TEST

/* LLVM saves and restores the floating-point environment through MODE and TRAPSTS. */
START_TEST(the_trap_status_and_interrupts_are_harmless)
{
    g_autoptr(Run) run = succeeded(try_assembly("s_getreg_b32 s9, hwreg(HW_REG_MODE)\n"
                                                "s_setreg_imm32_b32 hwreg(HW_REG_TRAPSTS, 0, 5), 31\n"
                                                "s_sendmsg sendmsg(MSG_INTERRUPT)\n"
                                                "s_getreg_b32 s8, hwreg(HW_REG_MODE)\ns_sub_u32 s9, s9, s8\n"
                                                "s_getreg_b32 s8, hwreg(HW_REG_TRAPSTS)\ns_or_b32 s8, s8, s9\n"
                                                "v_add_u32_e64 v1, s8, 7\nv_lshlrev_b32 v0, 2, v0\n"
                                                "global_store_dword v0, v1, s[6:7]",
                                                ""));
    assert_all(run, 7);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, local_pointers_get_lds_of_their_own);
    tcase_add_test(tests, cooperative_groups_synchronise_a_grid);
    tcase_add_test(tests, a_built_grid_barrier_finds_its_state);
    tcase_add_test(tests, printf_is_refused_by_name);
    tcase_add_test(tests, a_formatted_load_takes_the_time_of_its_element);
    tcase_add_test(tests, the_trap_status_and_interrupts_are_harmless);
}
