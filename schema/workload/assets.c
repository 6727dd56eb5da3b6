/* One walk finds the fields that name assets; visiting and renaming are what is done at each. */
#include "schema/model/model.h"
#include "schema/workload/steps.h"
#include "schema/workload_assets.h"

struct asset_walk {
    /* The field is a name, or for code perhaps a map of names. */
    bool (*act)(const struct asset_walk *walk, const struct field *field, enum asset_kind kind);
    asset_visitor *visit;
    asset_renamer *rename;
    unsigned archs;
    void *context;
    struct error *err;
};

struct field code_for_arch(const struct field *code, enum arch arch)
{
    FIELD_FOR_EACH (entry, code)
        if (g_ascii_strcasecmp(entry.key, arch_name(arch)) == 0)
            return entry;
    return field_text(code) ? *code : (struct field){0};
}

static bool act_on(const struct asset_walk *walk, const struct field *owner, const char *key, enum asset_kind kind)
{
    const struct field field = field_member(owner, key);
    return !field.json || walk->act(walk, &field, kind);
}

static bool act_on_each(const struct asset_walk *walk, const struct field *owner, const char *list, const char *key,
                        enum asset_kind kind)
{
    const struct field items = field_member(owner, list);
    FIELD_FOR_EACH (item, &items)
        if (!act_on(walk, &item, key, kind))
            return false;
    return true;
}

static bool walk_assets(const struct asset_walk *walk, const struct field root)
{
    const struct field launches = field_member(&root, "launches"), buffers = field_member(&root, "buffers"),
                       parts = field_member(&root, "parts");
    if (model_is_config(root.json))
        return true;
    FIELD_FOR_EACH (part, &parts)
        if (!walk_assets(walk, field_member(&part, "workload")))
            return false;
    if (!act_on(walk, &root, "code", ASSET_CODE) || !act_on_each(walk, &root, "variants", "code", ASSET_CODE) ||
        !act_on_each(walk, &root, "modules", "code", ASSET_CODE))
        return false;
    FIELD_FOR_EACH (buffer, &buffers) {
        const struct field init = field_member(&buffer, "init"), expect = field_member(&buffer, "expect");
        if (!act_on(walk, &init, "file", ASSET_DATA) || !act_on(walk, &expect, "file", ASSET_DATA))
            return false;
    }
    FIELD_FOR_EACH (launch, &launches)
        if (!act_on_each(walk, &launch, "before", "file", ASSET_DATA) ||
            !act_on_each(walk, &launch, "between", "file", ASSET_DATA))
            return false;
    return true;
}

static bool visit_field(const struct asset_walk *walk, const struct field *field, enum asset_kind kind)
{
    if (field_text(field))
        return walk->visit(walk->context, field_text(field), kind, walk->err) || field_blame(field, walk->err);
    FIELD_FOR_EACH (entry, field)
        if (!visit_field(walk, &entry, kind))
            return false;
    return true;
}

bool workload_visit_assets(const cJSON *workload, asset_visitor *visit, void *context, struct error *err)
{
    return walk_assets(&(struct asset_walk){.act = visit_field, .visit = visit, .context = context, .err = err},
                       (struct field){.json = workload});
}

static cJSON *new_name(const struct asset_walk *walk, const struct field *field, enum asset_kind kind, enum arch arch)
{
    g_autofree char *name = walk->rename(walk->context, field_text(field), kind, arch, walk->err);
    if (!name)
        field_blame(field, walk->err);
    return name ? cJSON_CreateString(name) : NULL;
}

static cJSON *new_code_map(const struct asset_walk *walk, const struct field *code)
{
    g_autoptr(cJSON) map = cJSON_CreateObject();
    for (enum arch arch = 0; arch < ARCH_COUNT; arch++) {
        const struct field entry = code_for_arch(code, arch);
        if ((walk->archs >> arch & 1) && entry.json &&
            !cJSON_AddItemToObject(map, arch_name(arch), new_name(walk, &entry, ASSET_CODE, arch)))
            return NULL;
    }
    return g_steal_pointer(&map);
}

static bool rename_field(const struct asset_walk *walk, const struct field *field, enum asset_kind kind)
{
    cJSON *renamed = kind == ASSET_CODE ? new_code_map(walk, field) : new_name(walk, field, kind, 0);
    return renamed && cJSON_ReplaceItemInObjectCaseSensitive((cJSON *)field->parent->json, field->key, renamed);
}

bool workload_rename_assets(cJSON *workload, unsigned archs, asset_renamer *rename, void *context, struct error *err)
{
    const struct asset_walk walk = {
        .act = rename_field, .rename = rename, .archs = archs, .context = context, .err = err};
    return walk_assets(&walk, (struct field){.json = workload});
}
