/* Every name of an asset can be visited and replaced. */
#include "schema/workload_assets.h"
#include "tests/schema/support.h"

static const char members[] =
    "'code': 'a', 'variants': {'v': {'code': {'gfx90a': 'b', 'gfx942': 'c'}}, 'w': {}},"
    " 'buffers': {'x': {'type': 'u8', 'count': 1, 'init': {'file': 'd'}, 'expect': {'file': 'e'}},"
    " 'y': {'type': 'u8', 'count': 1, 'init': 'iota'}}";

static bool collect(void *names, const char *name, enum asset_kind kind, struct error *err)
{
    (void)err;
    g_string_append_printf(names, "%s%s ", name, kind == ASSET_CODE ? "!" : "");
    return true;
}

START_TEST(visits_every_name)
{
    g_autoptr(cJSON) json = workload_with(members);
    g_autoptr(GString) names = g_string_new(NULL);
    struct error err;
    assert_ok(workload_visit_assets(json, collect, names, &err), err);
    ck_assert_str_eq(names->str, "a! b! c! d e ");
}
END_TEST

static char *decorate(void *refused, const char *name, enum asset_kind kind, enum arch arch, struct error *err)
{
    if (g_strcmp0(refused, name) != 0)
        return g_strdup_printf("%s.%s", name, kind == ASSET_CODE ? arch_name(arch) : "data");
    error_set(err, ERR_INVALID, "refused");
    return NULL;
}

START_TEST(renames_for_the_architectures_needed)
{
    g_autoptr(cJSON) json = workload_with(members);
    struct error err;
    assert_ok(workload_rename_assets(json, 1U << ARCH_GFX942, decorate, NULL, &err), err);
    assert_json(json_get(json, "code"), "{'gfx942': 'a.gfx942'}");
    assert_json(json_get(json, "variants"), "{'v': {'code': {'gfx942': 'c.gfx942'}}, 'w': {}}");
    assert_json(json_get(json, "buffers")->child,
                "{'type': 'u8', 'count': 1, 'init': {'file': 'd.data'}, 'expect': {'file': 'e.data'}}");
}
END_TEST

START_TEST(a_failure_names_the_field)
{
    g_autoptr(cJSON) json = workload_with(members);
    struct error err;
    assert_refused(workload_rename_assets(json, ~0U, decorate, "c", &err), err, "variants.v.code.gfx942: refused");
}
END_TEST

START_TEST(recognises_a_hash)
{
    const char *name = "sha256:ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
    char hash[HASH_TEXT_SIZE];
    hash_bytes("abc", 3, hash);
    ck_assert_pstr_eq(asset_name_hash(name), hash);
    g_autofree char *longer = g_strconcat(name, "/..", NULL);
    ck_assert(!asset_name_hash(longer) && !asset_name_hash("sha256:ba78") && !asset_name_hash(hash));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, visits_every_name);
    tcase_add_test(tests, renames_for_the_architectures_needed);
    tcase_add_test(tests, a_failure_names_the_field);
    tcase_add_test(tests, recognises_a_hash);
}
