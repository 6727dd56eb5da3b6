/* Builds small workloads and resolves them without files. */
#include "tests/schema/support.h"

char *requote(const char *text)
{
    return g_strdelimit(g_strdup(text), "'", '"');
}

cJSON *quoted_json(const char *text)
{
    g_autofree char *requoted = requote(text);
    struct error err;
    cJSON *json = json_parse(requoted, strlen(requoted), &err);
    assert_ok(json, err);
    return json;
}

void assert_json(const cJSON *json, const char *expected)
{
    g_autoptr(cJSON) parsed = quoted_json(expected);
    ck_assert_ptr_nonnull(json);
    g_autofree char *got = json_print(json, false), *want = json_print(parsed, false);
    ck_assert_str_eq(got, want);
}

struct config preset_config(const char *gpu)
{
    struct config config;
    struct error err;
    assert_ok(config_init(&config, gpu, &err), err);
    return config;
}

cJSON *workload_with(const char *members)
{
    g_autoptr(cJSON) defaults = quoted_json("{'code': 'k', 'buffers': {'x': {'type': 'f32', 'count': 4}},"
                                            " 'launches': [{'kernel': 'k', 'grid': [1], 'block': [64]}]}");
    g_autofree char *text = g_strdup_printf("{%s}", members);
    cJSON *json = quoted_json(text);
    for (const cJSON *member = defaults->child; member; member = member->next)
        if (!json_get(json, member->string))
            cJSON_AddItemToObject(json, member->string, cJSON_Duplicate(member, true));
    return json;
}

static bool open_name(void *context, const char *name, enum asset_kind kind, enum arch arch, struct asset *asset,
                      struct error *err)
{
    (void)context, (void)kind, (void)arch;
    if (g_str_equal(name, "missing"))
        return error_set(err, ERR_INVALID, "no such asset");
    const char *slash = strrchr(name, '/');
    const char *bytes = g_intern_string(slash ? slash + 1 : name);
    *asset = (struct asset){.data = (const uint8_t *)bytes, .size = strlen(bytes)};
    hash_bytes(asset->data, asset->size, asset->hash);
    return true;
}

bool resolve_with(const char *members, const char *gpu, const char *params, struct plan *plan, struct error *err)
{
    const struct config config = preset_config(gpu);
    struct settings settings = {0};
    g_auto(GStrv) assignments = g_strsplit(params, " ", -1);
    for (char **assignment = assignments; *assignment; assignment++)
        assert_ok(settings_add_assignment(&settings, *assignment, err), *err);
    g_autoptr(cJSON) json = workload_with(members);
    struct workload *workload = workload_read(json, "test", err);
    const struct asset_source assets = {.open = open_name};
    const bool ok = workload && workload_resolve(workload, &config, &settings, &assets, plan, err);
    workload_free(workload);
    settings_free(&settings);
    return ok;
}

struct plan plan_with(const char *members, const char *params)
{
    struct plan plan;
    struct error err;
    assert_ok(resolve_with(members, "mi300x", params, &plan, &err), err);
    return plan;
}
