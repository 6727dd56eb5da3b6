#include "schema/model/family.h"

#define AS_OBJECT(...) "{" #__VA_ARGS__ "}"

static const struct family families[] = {
#define FAMILY(types, architecture, traits, ...) {types, architecture, traits, AS_OBJECT(__VA_ARGS__)},
#include "schema/model/families.def"
};

static const struct family *of_type(const char *type)
{
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++) {
        g_auto(GStrv) types = g_strsplit(families[i].types, " ", -1);
        if (g_strv_contains((const char *const *)types, type))
            return &families[i];
    }
    return NULL;
}

/* The first Llama spelt its class LLaMA. */
static const struct family *of_class(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++) {
        g_autofree char *own = g_strconcat(families[i].architecture, "ForCausalLM", NULL);
        if (own && g_ascii_strcasecmp(own, name) == 0)
            return &families[i];
    }
    return NULL;
}

static const struct family *refuse(const struct field *field, struct error *err)
{
    g_autoptr(GString) covered = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++)
        g_string_append_printf(covered, "%s%.*s", i ? ", " : "", (int)strcspn(families[i].types, " "),
                               families[i].types);
    field_error(field, err, "\"%.80s\" is not covered; llm simulates text generation by %s", field_text(field),
                covered->str);
    return NULL;
}

const struct family *family_find(const struct field *root, const struct field *text, struct error *err)
{
    const struct field own_type = field_member(text, "model_type"), outer_type = field_member(root, "model_type");
    const struct field *type = field_text(&own_type) ? &own_type : &outer_type;
    const struct field classes = field_member(text, "architectures"), class = field_first(&classes);
    if (!field_text(type) && !field_text(&class)) {
        field_error(&own_type, err, "expected the model's family as text, such as \"llama\"");
        return NULL;
    }
    if (!field_text(type))
        return of_class(field_text(&class)) ?: refuse(&class, err);
    const struct family *family = of_type(field_text(type));
    if (!family)
        return refuse(type, err);
    /* Another class has another head, or code of its own. A wrapper's class says nothing of the text model. */
    const bool wrapped = text->json != root->json || json_get(root->json, "vision_config");
    return wrapped || !field_text(&class) || of_class(field_text(&class)) ? family : refuse(&class, err);
}
