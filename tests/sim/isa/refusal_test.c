/* What is refused is what the manual says is refused. */
#include "sim/isa/table.h"
#include "tests/sim/exec/alu_machine.h"
#include "tests/support/suite.h"

/* The names in backquotes, which may have wildcards, in the manual's section on refusals. */
static GStrv stated_patterns(void)
{
    g_autofree char *manual = NULL;
    ck_assert(g_file_get_contents("docs/instructions.md", &manual, NULL, NULL));
    char *section = strstr(manual, "## What is refused");
    *strstr(section, "\n## ") = 0;
    return g_strsplit(section, "`", -1);
}

static bool is_stated(const GStrv pieces, const char *name)
{
    for (size_t i = 0; pieces[i]; i++)
        if (i % 2 && g_pattern_match_simple(pieces[i], name))
            return true;
    return false;
}

START_TEST(a_row_is_refused_only_if_the_manual_lists_it)
{
    g_auto(GStrv) patterns = stated_patterns();
    for (int id = ID_INVALID + 1; id < ID_COUNT; id++)
        ck_assert_msg(is_stated(patterns, insn_defs[id].name) == (insn_defs[id].class == CLASS_UNSUPPORTED), "%s",
                      insn_defs[id].name);
}
END_TEST

static const char *const refused[] = {
    "s_getreg_b32 s0, hwreg(HW_REG_IB_STS)",
    "s_sendmsg sendmsg(MSG_GS, GS_OP_EMIT, 1)",
    "ds_gws_barrier v0 gds",
    "ds_add_u32 v0, v1 gds",
    "v_mov_b32_e32 v0, src_lds_direct",
    "buffer_load_dword v[0:1], off, s[0:3], 0 tfe",
    "image_sample_l v0, v[0:3], s[0:7], s[8:11] dmask:0x1",
    "v_interp_p1_f32_e32 v0, v1, attr0.x",
};

START_TEST(refuses_by_name)
{
    g_autoptr(GPtrArray) programs = machine_assemble_table(ARCH_GFX908, refused);
    for (guint i = 0; i < programs->len; i++) {
        const GArray *words = programs->pdata[i];
        struct insn insn;
        char text[INSN_TEXT_MAX];
        ck_assert(insn_decode(ARCH_GFX908, (const uint32_t *)words->data, words->len, &insn));
        ck_assert_int_eq(insn.class, CLASS_UNSUPPORTED);
        ck_assert(g_str_has_prefix(refused[i], insn_format(&insn, text)));
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_row_is_refused_only_if_the_manual_lists_it);
    tcase_add_test(tests, refuses_by_name);
}
