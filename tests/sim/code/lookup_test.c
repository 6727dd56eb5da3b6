/* Kernels are found, and listed in errors, by the names in their source. */
#include "sim/code/names.h"
#include "sim/code/object.h"
#include "tests/sim/running.h"

/* As clang spells them. */
static const char *const symbols[] = {
    "plain",
    "_Z5scalePfi",
    "_Z5scalePi",
    "_Z5scalePi", /* from another source file */
    "_ZN3ops6reduceIfLi256EEEvPKT_PS1_",
    "_ZN3ops6reduceIfLi64EEEvPKT_PS1_",
    "_ZN3ops6reduceIDF16_Li64EEEvPKT_PS1_",
    "_ZN12_GLOBAL__N_16hiddenEv",
    "_ZN3opsL5localEv",
};

static const struct {
    const char *name;
    int index;
    const char *error;
} lookups[] = {
    {"plain", 0, NULL},
    {"_Z5scalePfi", 1, NULL},
    {"scale(float *, int)", 1, NULL},
    {"scale(int*)", 2, NULL},
    {"reduce<float,256>", 4, NULL},
    {"ops::reduce<float, 64>", 5, NULL},
    {"reduce<half, 64>(half const*, half*)", 6, NULL},
    {"hidden", 7, NULL},
    {"ops::local", 8, NULL},
    {"scale", -1, "several kernels; choose one of scale(float*, int); scale(int*)"},
    {"reduce<float, 6>", -1, "no kernel; choose one of ops::reduce<float, 256>(float const*, float*); "},
    {"duce", -1, "no kernel \"duce\"; it has plain; scale(float*, int); scale(int*); ops::reduce"},
};

START_TEST(as_much_of_a_declaration_as_singles_it_out_will_do)
{
    struct kernel_metadata metadata[G_N_ELEMENTS(symbols)];
    g_autoptr(GPtrArray) titles = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) kernels = g_array_new(false, false, sizeof(struct kernel));
    for (size_t i = 0; i < G_N_ELEMENTS(symbols); i++) {
        g_ptr_array_add(titles, symbol_plain_name(symbols[i]));
        metadata[i] = (struct kernel_metadata){.name = (char *)symbols[i], .title = titles->pdata[i]};
        g_array_append_vals(kernels, &(struct kernel){.metadata = &metadata[i]}, 1);
    }
    struct error err = {0};
    const struct kernel *found =
        code_object_find_kernel(&(struct code_object){.kernels = kernels}, lookups[_i].name, &err);
    ck_assert_msg((found ? found->metadata - metadata : -1) == lookups[_i].index, "%s", err.message);
    if (!found)
        assert_contains(err.message, lookups[_i].error);
}
END_TEST

/* Each parameter is a pair of the one before, so the text would have 2^30 names. */
START_TEST(a_symbol_whose_text_explodes_is_left_alone)
{
    g_autoptr(GString) symbol = g_string_new("_Z1k1pIiiE");
    for (int i = 0; i < 30; i++)
        g_string_append_printf(symbol, "S_IS%1$c_S%1$c_E", "0123456789ABCDEFGHIJKLMNOPQRST"[i]);
    g_autofree char *text = symbol_declaration(symbol->str, SAFE_REFERENCES_MAX);
    ck_assert_str_eq(text, symbol->str);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, as_much_of_a_declaration_as_singles_it_out_will_do, lookups);
    tcase_add_test(tests, a_symbol_whose_text_explodes_is_left_alone);
}
