/* The commands as a user sees them: arguments in; status, output and files out. */
#include "cli/commands.h"
#include "cli/files.h"
#include "tests/schema/support.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

typedef int command(int argc, char **argv);

static char *scratch;      /* a directory; '@' in a command line stands for it */
static char *out, *errors; /* what the last command wrote to standard output and standard error */

static void set_up(void)
{
    scratch = g_dir_make_tmp("mfmasim-test-XXXXXX", NULL);
}

static void tear_down(void)
{
    g_autoptr(GDir) directory = g_dir_open(scratch, 0, NULL);
    for (const char *name; (name = g_dir_read_name(directory));) {
        g_autofree char *path = file_path(scratch, name);
        g_remove(path);
    }
    g_remove(scratch);
    g_clear_pointer(&scratch, g_free);
    g_clear_pointer(&out, g_free);
    g_clear_pointer(&errors, g_free);
}

static void write_file(const char *name, const char *quoted)
{
    g_autofree char *path = file_path(scratch, name), *text = requote(quoted);
    ck_assert(g_file_set_contents(path, text, -1, NULL));
}

static char *read_file(const char *name, size_t *size)
{
    g_autofree char *path = file_path(scratch, name);
    char *content = NULL;
    ck_assert(g_file_get_contents(path, &content, size, NULL));
    return content;
}

/* Points a stream at a scratch file, and returns a copy of what it was. */
static int redirect(int stream, const char *name)
{
    g_autofree char *path = file_path(scratch, name);
    const int saved = dup(stream), file = creat(path, 0600);
    ck_assert(saved >= 0 && file >= 0 && dup2(file, stream) == stream);
    close(file);
    return saved;
}

static void restore(int stream, int saved, const char *name, char **text)
{
    dup2(saved, stream);
    close(saved);
    g_free(*text);
    *text = read_file(name, NULL);
}

static int call(command *function, const char *line)
{
    g_autoptr(GString) expanded = g_string_new(line);
    g_string_replace(expanded, "@", scratch, 0);
    g_auto(GStrv) words = g_strsplit(expanded->str, " ", -1);
    const int argc = (int)g_strv_length(words);
    g_autofree char **argv = g_memdup2(words, (argc + 1) * sizeof *words); /* parsing rearranges it */
    fflush(NULL);
    const int saved_out = redirect(STDOUT_FILENO, "out"), saved_errors = redirect(STDERR_FILENO, "errors");
    const int status = function(argc, argv);
    fflush(NULL);
    restore(STDOUT_FILENO, saved_out, "out", &out);
    restore(STDERR_FILENO, saved_errors, "errors", &errors);
    return status;
}

static void succeed(command *function, const char *line)
{
    const int status = call(function, line);
    ck_assert_msg(status == 0 && !*errors, "%s: status %d: %s", line, status, errors);
}

static cJSON *json_of(command *function, const char *line)
{
    succeed(function, line);
    struct error err;
    cJSON *json = json_parse(out, strlen(out), &err);
    assert_ok(json, err);
    return json;
}

struct example {
    command *function;
    const char *line, *text;
};

static const struct example answers[] = {
    {command_run, "run --help", "--dump=BUFFER=FILE"},
    {command_run, "run examples/saxpy.json --param n=100 --set l2.size=1m", "mi300x l2.size=1MiB\n"},
    {command_run, "run examples/saxpy.json --param n=1000 --verify --gpu MI210", "verified    yes"},
    {command_run, "run tests/cli/data/prelude.json --verify", "out = 1 1 1"},
    {command_run, "run tests/cli/data/prelude.json --verify --gpu mi210", "out = 1 1 1"},
    {command_run, "run tests/cli/data/prelude.json --verify --param variant=opencl", "out = 1 1 1"},
    {command_run, "run MFMA-Latency", "cycles_per_instruction"},
    {command_disasm, "disasm examples/saxpy.hip --gpu mi210", "s_endpgm"},
    {command_gpus, "gpus", "mi300x   gfx942"},
    {command_gpus, "gpus MI210", "8MiB  published"},
    {command_params, "params", "mfma.cycles.INSTRUCTION  1..4096 (cycles)"},
    {command_params, "params l2.size", "mi300x   4MiB"},
    {command_workloads, "workloads", "pointer-chase"},
    {command_workloads, "workloads examples/saxpy.json", "n = 1048576  (1..)"},
};

static const struct example refusals[] = {
    {command_run, "run", "expected WORKLOAD"},
    {command_run, "run gemm stream", "unexpected argument \"stream\""},
    {command_run, "run gemm --verfy", "did you mean \"--verify\"?"},
    {command_run, "run gemm --gpu", "--gpu"},
    {command_run, "run gem", "unknown workload \"gem\"; choose from"},
    {command_run, "run none.json", "none.json: No such file"},
    {command_run, "run examples/saxpy.hip", "is code, not a workload"},
    {command_run, "run gemm --gpu h100", "choose from mi60"},
    {command_run, "run gemm --gpu examples/saxpy.json", "examples/saxpy.json: unknown key"},
    {command_run, "run gemm --set l2.size", "--set: \"l2.size\" is not of the form KEY=VALUE"},
    {command_run, "run gemm --param m=\xff", "not UTF-8"},
    {command_run, "run gemm --mode quick", "choose from exact, fast"},
    {command_run, "run examples/saxpy.json --dump z=@/z", "--dump: unknown buffer \"z\"; choose from x, y"},
    {command_run, "run examples/saxpy.json --dump y=@/none/y", "none/y: No such file"},
    {command_run, "run examples/saxpy.json --dump y=@", "Is a directory"},
    {command_disasm, "disasm examples/saxpy.json", "examples/saxpy.json: "},
    {command_params, "params l2.sise", "did you mean \"l2.size\"?"},
};

START_TEST(answers_on_standard_output)
{
    succeed(answers[_i].function, answers[_i].line);
    assert_contains(out, answers[_i].text);
}
END_TEST

START_TEST(refuses_bad_input_with_status_2)
{
    ck_assert_int_eq(call(refusals[_i].function, refusals[_i].line), 2);
    assert_contains(errors, refusals[_i].text);
    ck_assert_str_eq(out, "");
}
END_TEST

START_TEST(a_gpu_file_equals_the_same_settings)
{
    write_file("gpu.json", "\xef\xbb\xbf{'base': 'mi210', 'set': {'l2.size': '2 MB', 'chip.xcds': 4}}");
    g_autoptr(cJSON) json = json_of(
        command_run, "run examples/saxpy.json --param n=64 --json --gpu @/gpu.json --set chip.xcds=2 --mode fast");
    g_autofree char *from_file = g_strdup(out);
    succeed(command_run, "run examples/saxpy.json --param n=64 --json --gpu mi210 --set l2.size=2m --set chip.xcds=2");
    ck_assert_str_eq(out, from_file);
    assert_json(json_get(json_get(json, "config"), "l2.size"), "2097152");
}
END_TEST

/* A C++ kernel, which the workloads below name by its plain name. */
#define TWICE "__global__ void twice(float *x) { x[threadIdx.x] *= 2; }"
#define TWICE_WORKLOAD(buffer)                                                                                         \
    "{'code': 'twice.hip', 'buffers': {'x': {'type': 'f32', 'count': 3, " buffer "}},"                                 \
    " 'launches': [{'kernel': 'twice', 'grid': [1], 'block': [3], 'args': ['x']}]}"

START_TEST(a_dump_can_be_the_next_runs_input)
{
    write_file("twice.hip", TWICE);
    write_file("first.json", TWICE_WORKLOAD("'init': 'iota'"));
    write_file("second.json", TWICE_WORKLOAD("'init': {'file': 'x.npy'}, 'output': true"));
    succeed(command_run, "run @/first.json --dump x=@/x.npy --dump x=@/x.bin");
    size_t size;
    g_autofree char *raw = read_file("x.bin", &size);
    ck_assert_uint_eq(size, 3 * sizeof(float));
    ck_assert_mem_eq(raw, ((float[]){0, 2, 4}), size);
    g_autoptr(cJSON) json = json_of(command_run, "run @/second.json --json");
    assert_json(json_get(json, "outputs"), "{'x': [0, 4, 8]}");
    assert_json(json_get(json, "workload"), "'second'");
}
END_TEST

START_TEST(a_failed_verification_has_status_1_and_a_result)
{
    write_file("twice.hip", TWICE);
    write_file("wrong.json", TWICE_WORKLOAD("'init': {'fill': 1}, 'expect': {'fill': 3}"));
    ck_assert_int_eq(call(command_run, "run @/wrong.json --verify --json"), 1);
    assert_contains(out, "\"verified\": false");
    assert_contains(errors, "verification failed");
}
END_TEST

START_TEST(the_compilers_messages_reach_the_user)
{
    write_file("broken.hip", "__global__ void k() { undeclared = 1; }");
    ck_assert_int_eq(call(command_disasm, "disasm @/broken.hip"), 2);
    assert_contains(errors, "broken.hip:1:23: error: use of undeclared identifier");
}
END_TEST

START_TEST(listings_print_an_array_or_one_object)
{
    g_autoptr(cJSON) all = json_of(command_workloads, "workloads --json");
    g_autofree char *line = g_strdup_printf("workloads %s --json", json_get(all->child, "name")->valuestring);
    g_autoptr(cJSON) one = json_of(command_workloads, line);
    ck_assert(cJSON_IsArray(all) && cJSON_Compare(all->child, one, true));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    add_table_test(tests, answers_on_standard_output, answers);
    add_table_test(tests, refuses_bad_input_with_status_2, refusals);
    tcase_add_test(tests, a_gpu_file_equals_the_same_settings);
    tcase_add_test(tests, a_dump_can_be_the_next_runs_input);
    tcase_add_test(tests, a_failed_verification_has_status_1_and_a_result);
    tcase_add_test(tests, the_compilers_messages_reach_the_user);
    tcase_add_test(tests, listings_print_an_array_or_one_object);
}
