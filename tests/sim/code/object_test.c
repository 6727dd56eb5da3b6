#include "sim/code/object.h"
#include "tests/sim/running.h"

#include <elf.h>

static struct asset stream_code(void)
{
    struct asset code;
    struct error err;
    ck_assert(sim_builtin_assets.open(NULL, "stream.hip", ASSET_CODE, ARCH_GFX942, &code, &err));
    return code;
}

START_TEST(a_cut_file_is_an_error)
{
    const struct asset code = stream_code();
    for (size_t size = 0; size < code.size; size += 61) {
        struct error err = {0};
        ck_assert_ptr_null(code_object_load(code.data, size, ARCH_GFX942, &err));
        ck_assert_int_eq(err.code, ERR_INVALID);
    }
}
END_TEST

/* The sanitizers watch over this one. */
START_TEST(a_damaged_file_is_an_error_or_has_its_kernels_inside_it)
{
    const struct asset code = stream_code();
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 3000; round++) {
        g_autofree uint8_t *bytes = g_memdup2(code.data, code.size);
        for (int i = 0; i < 4; i++)
            bytes[g_rand_int_range(random, 0, (int)code.size)] = (uint8_t)g_rand_int(random);
        struct error err = {0};
        struct code_object *object = code_object_load(bytes, code.size, ARCH_GFX942, &err);
        ck_assert(object || err.code == ERR_INVALID);
        for (guint i = 0; object && i < object->kernels->len; i++)
            ck_assert_uint_le(g_array_index(object->kernels, struct kernel, i).code.end, object->image_bytes);
        code_object_free(object);
    }
}
END_TEST

static Elf64_Shdr *section_of_type(uint8_t *file, uint32_t type)
{
    Elf64_Shdr *section = (Elf64_Shdr *)(file + ((Elf64_Ehdr *)file)->e_shoff);
    while (section->sh_type != type)
        section++;
    return section;
}

/* Otherwise a file of many such sections would take quadratic time and memory. */
START_TEST(sections_may_not_claim_more_than_the_file)
{
    const struct asset code = stream_code();
    g_autofree uint8_t *file = g_memdup2(code.data, code.size);
    Elf64_Shdr *section = section_of_type(file, SHT_PROGBITS);
    section->sh_offset = 0;
    section->sh_size = code.size;
    struct error err;
    ck_assert_ptr_null(code_object_load(file, code.size, ARCH_GFX942, &err));
    assert_contains(err.message, "its sections");
}
END_TEST

START_TEST(symbols_may_not_all_share_one_long_name)
{
    const struct asset code = stream_code();
    g_autofree uint8_t *file = g_memdup2(code.data, code.size);
    const Elf64_Shdr *symbols = section_of_type(file, SHT_SYMTAB);
    const Elf64_Shdr *names = section_of_type(file, SHT_NULL) + symbols->sh_link;
    memset(file + names->sh_offset, 'a', names->sh_size - 1);
    for (size_t i = 0; i < symbols->sh_size / sizeof(Elf64_Sym); i++)
        ((Elf64_Sym *)(file + symbols->sh_offset))[i].st_name = 0;
    struct error err;
    ck_assert_ptr_null(code_object_load(file, code.size, ARCH_GFX942, &err));
    assert_contains(err.message, "its symbols' names");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_cut_file_is_an_error);
    tcase_add_test(tests, sections_may_not_claim_more_than_the_file);
    tcase_add_test(tests, symbols_may_not_all_share_one_long_name);
    tcase_add_test(tests, a_damaged_file_is_an_error_or_has_its_kernels_inside_it);
}
