/* What `init` writes must run as it stands. */
#include "tests/cli/calling.h"

#define SCALE                                                                                                          \
    "__global__ void scale(float by, const _Float16 *in, double *out, unsigned long threads) { *out = by * *in; }"
#define COMPILE "clang-22 -x hip --offload-device-only --no-gpu-bundle-output -nogpuinc -nogpulib -O1 "

/* Writes w.json, and returns what it holds. `errors` keeps what the command said. */
static cJSON *draft(const char *arguments)
{
    g_autofree char *line = g_strconcat("init -o @/w.json ", arguments, NULL);
    ck_assert_msg(call(command_init, line) == 0, "%s", errors);
    size_t size;
    g_autofree char *text = read_file("w.json", &size);
    struct error err;
    return json_parse(text, size, &err);
}

static const cJSON *launch_member(const cJSON *workload, const char *key)
{
    return json_get(json_get(workload, "launches")->child, key);
}

START_TEST(names_and_types_come_from_the_source)
{
    write_file("k.hip", "__global__ void other() {}\n" SCALE);
    g_autoptr(cJSON) workload = draft("@/k.hip --kernel scale");
    assert_contains(errors, "2 kernels for gfx942:\n  _Z5otherv  other()\n");
    assert_json(json_get(workload, "code"), "'k.hip'");
    assert_json(launch_member(workload, "args"), "[{'f32': 'by'}, 'in', 'out', {'u64': 'threads_arg'}]");
    assert_json(json_get(json_get(workload, "buffers"), "in"),
                "{'type': 'f16', 'count': 'elements', 'init': 'random'}");
    succeed(command_run, "run @/w.json");
}
END_TEST

START_TEST(standard_output_is_a_workload_that_runs_from_anywhere)
{
    ck_assert_int_eq(call(command_init, "init tests/sim/code/data/globals.hip --gpu mi210"), 0);
    write_file("w.json", out);
    succeed(command_run, "run @/w.json --gpu mi210");
}
END_TEST

START_TEST(a_structure_is_left_to_fill_in)
{
    write_file("k.hip", "struct S { int a[5]; };\n__global__ void k(int *p, S s) { *p = s.a[4]; }");
    g_autoptr(cJSON) workload = draft("@/k.hip");
    assert_contains(errors, "s is a structure of 20 bytes at offset 8");
    assert_json(launch_member(workload, "args"), "[{'buffer': 'p', 'offset': 0}, {'u8': 0, 'offset': 8}]");
    succeed(command_run, "run @/w.json");
}
END_TEST

START_TEST(hand_written_padding_is_left_out)
{
    shell("{ printf '.globl test\\ntest:'; cat \"$ROOT\"/tests/sim/kernel-end.inc; } |"
          "sed 's/.size: 8, .offset: 0, .value_kind: global_buffer/.name: pad, .size: 4, .offset: 0, .value_kind: "
          "by_value/' >k.s");
    g_autoptr(cJSON) workload = draft("@/k.s");
    assert_contains(errors, "The code does not say the types of arg1");
    assert_json(launch_member(workload, "args"), "[{'buffer': 'arg1', 'offset': 8}]");
    succeed(command_run, "run @/w.json");
}
END_TEST

START_TEST(opencl_states_its_block_and_takes_lds_by_pointer)
{
    write_file("k.cl",
               "__attribute__((reqd_work_group_size(8, 4, 1)))\n"
               "kernel void k(global float *p, local float *a, local float *b) { *a = *p; barrier(3); p[1] = *b; }");
    g_autoptr(cJSON) workload = draft("@/k.cl");
    assert_json(launch_member(workload, "block"), "['threads', 4, 1]");
    assert_json(launch_member(workload, "args"), "['p', {'local': 4096}, {'local': 4096}]");
    g_autoptr(cJSON) result = json_of(command_run, "run @/w.json --json");
    assert_json(json_get(json_get(result, "params"), "threads"), "8");
    assert_json(json_get(json_get(json_get(result, "launches")->child, "metrics"), "lds_bytes"), "8192");
}
END_TEST

/* Lays out a build as Triton does. Its kernel takes a buffer, perhaps a number, and the launcher's own pointer. */
static void add_build(const char *folder, const char *arch, int warps, bool with_number)
{
    g_autofree char *source =
        g_strdup_printf("extern 'C' __attribute__((global)) void add(float *x, %svoid *scratch) { *x += 1; }",
                        with_number ? "int n, " : "");
    g_autofree char *json = g_strdup_printf("{'num_warps': %d, 'num_stages': 2, 'shared': %d}", warps, warps * 1024);
    g_autofree char *ir = g_strdup_printf(
        "  tt.func public @add(%%x: !tt.ptr<bf16> {tt.divisibility = 16 : i32} loc('x'(#loc))%s) attributes {} {\n",
        with_number ? ", %n: i32 {tt.divisibility = 16 : i32}" : "");
    write_file("add.hip", source);
    write_file("add.json", json);
    write_file("add.ttir", ir);
    g_autofree char *script = g_strdup_printf(
        COMPILE "--offload-arch=%s add.hip -o add.hsaco; mkdir -p %s; mv add.* %s", arch, folder, folder);
    shell(script);
}

START_TEST(tritons_files_give_the_block_lds_and_arguments)
{
    add_build("one", "gfx90a", 2, true);
    g_autoptr(cJSON) workload = draft("@/one/add.hsaco");
    assert_contains(errors, "--gpu mi210");
    assert_json(json_get(workload, "params"),
                "{'grid_x': 1, 'grid_y': 1, 'grid_z': 1, 'elements': 16777216, 'n': 16, 'threads': 128, 'lds': 2048}");
    assert_json(launch_member(workload, "args"), "['x', {'i32': 'n'}, {'u64': 0}]");
    assert_json(json_get(json_get(json_get(workload, "buffers"), "x"), "type"), "'bf16'");
    succeed(command_run, "run @/w.json --gpu mi210");
}
END_TEST

START_TEST(a_triton_cache_gives_a_variant_for_each_build)
{
    add_build("cache/A", "gfx90a", 1, true);
    add_build("cache/B", "gfx942", 4, true);
    add_build("cache/C", "gfx942", 8, false);
    g_autoptr(cJSON) workload = draft("@/cache");
    assert_json(
        json_get(workload, "variants"),
        "{'B-t256-s2': {'code': 'cache/B/add.hsaco', 'params': {'threads': 256, 'lds': 4096}},"
        " 'C-t512-s2': {'code': 'cache/C/add.hsaco', 'params': {'threads': 512, 'lds': 8192, 'signature': 1}}}");
    succeed(command_run, "run @/w.json");
    g_autoptr(cJSON) result = json_of(command_run, "run @/w.json --param variant=C-t512-s2 --json");
    assert_json(json_get(json_get(json_get(result, "launches")->child, "metrics"), "lds_bytes"), "8192");
}
END_TEST

static const struct {
    const char *script, *line, *text;
} refusals[] = {
    {"", "init @/one --kernel sub", "no kernel \"sub\"; it has add"},
    {"", "init @/one --gpu mi210", "built for gfx942, not for gfx90a"},
    {"", "init @/one -o @/one/add.json", "exists already"},
    {"rm one/add.json", "init @/one", "a Triton cache holds KERNEL.hsaco beside KERNEL.json"},
    {"sed -i s/1024/-1/ one/add.json", "init @/one/add.hsaco", "add.json: shared: expected a whole number"},
    {"echo s_endpgm >k.s", "init @/k.s", "has no kernels"},
};

START_TEST(refuses_bad_input_with_status_2)
{
    add_build("one", "gfx942", 1, true);
    shell(refusals[_i].script);
    ck_assert_int_eq(call(command_init, refusals[_i].line), 2);
    assert_contains(errors, refusals[_i].text);
    ck_assert_str_eq(out, "");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, scratch_set_up, scratch_tear_down);
    tcase_add_test(tests, names_and_types_come_from_the_source);
    tcase_add_test(tests, standard_output_is_a_workload_that_runs_from_anywhere);
    tcase_add_test(tests, a_structure_is_left_to_fill_in);
    tcase_add_test(tests, hand_written_padding_is_left_out);
    tcase_add_test(tests, opencl_states_its_block_and_takes_lds_by_pointer);
    tcase_add_test(tests, tritons_files_give_the_block_lds_and_arguments);
    tcase_add_test(tests, a_triton_cache_gives_a_variant_for_each_build);
    add_table_test(tests, refuses_bad_input_with_status_2, refusals);
}
