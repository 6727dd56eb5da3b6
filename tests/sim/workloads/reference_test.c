/* Any workload file may name a reference. Here the kernel is not the one that it describes. */
#include "tests/sim/running.h"

/* Runs a kernel that does nothing, beside buffers of 64 random elements. */
static Run *try_reference(const char *reference, const char *words)
{
    g_autoptr(GString) json = g_string_new("{\"code\": \"idle.hip\", \"params\": {");
    g_auto(GStrv) numbers = g_strsplit("m n k batch heads kv_heads seq kv_seq head_dim causal rows tokens hidden ffn "
                                       "qkv_width up_width one eight_bits hidden_scale ffn_scale",
                                       " ", -1);
    for (char **name = numbers; *name; name++)
        g_string_append_printf(json, "\"%s\": 1, ", *name);
    g_string_append(json, "\"count\": 1}, \"buffers\": {");
    g_auto(GStrv) buffers = g_strsplit("a b q k v x qkv up attention_gain", " ", -1);
    for (char **name = buffers; *name; name++)
        g_string_append_printf(json, "\"%s\": {\"type\": \"f32\", \"count\": 64, \"init\": \"random\"}, ", *name);
    g_string_append_printf(
        json,
        "\"result\": {\"type\": \"f32\", \"count\": \"count\", \"expect\": {\"reference\": \"%s\"}}},"
        " \"launches\": [{\"kernel\": \"idle\", \"grid\": [1], \"block\": [1]}]}",
        reference);
    g_autofree char *verifying = g_strconcat(words, " --verify", NULL);
    return try_files(json->str, "idle.hip", "extern \"C\" __global__ void idle() {}", verifying);
}

static const char *const undone[] = {"gemm", "attention", "layer-normed", "layer-k"};

START_TEST(a_result_that_was_not_computed_fails)
{
    g_autoptr(Run) run = succeeded(try_reference(undone[_i], ""));
    ck_assert_int_eq(run->result.verified, VERIFY_FAILED);
}
END_TEST

static const struct {
    const char *reference, *words, *message;
} misfits[] = {
    {"linear", "", "it needs a number named weight_a"},
    {"layer-y", "", "it needs a buffer residual of 1 elements"},
    {"gemm", "m=65", "it needs a buffer a of 65 elements"},
    {"gemm", "m=8 n=8 count=63", "it needs a result of 64 elements"},
    {"attention", "batch=65536 seq=65536 heads=65536 head_dim=65536", "it needs a buffer q of 1844"},
    {"attention", "heads=3 kv_heads=2", "heads to be a multiple of kv_heads"},
    {"layer-v", "tokens=2", "a key for each query"},
    {"layer-active", "ffn=3 up_width=4", "an up_width of ffn or twice that"},
};

START_TEST(a_plan_that_does_not_fit_is_refused)
{
    g_autoptr(Run) run = try_reference(misfits[_i].reference, misfits[_i].words);
    ck_assert(!run->ok);
    ck_assert_msg(strstr(run->err.message, misfits[_i].message), "%s", run->err.message);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, a_result_that_was_not_computed_fails, undone);
    add_table_test(tests, a_plan_that_does_not_fit_is_refused, misfits);
}
