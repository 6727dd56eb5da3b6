/* Hazards as JSON and as text. */
#include "schema/result/hazard.h"

enum { HAZARDS_SHOWN = 10 };

static const char *const kind_names[] = {
#define X(name) #name,
    HAZARD_KINDS(X)
#undef X
};

static void free_hazard(void *element)
{
    struct hazard *hazard = element;
    char *texts[] = {hazard->kernel,     hazard->message,     hazard->first.text,
                     hazard->first.file, hazard->second.text, hazard->second.file};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    g_free(hazard);
}

GPtrArray *hazards_new(void)
{
    return g_ptr_array_new_with_free_func(free_hazard);
}

char *hazard_place(const struct hazard_insn *insn)
{
    if (insn->file)
        return g_strdup_printf("0x%x, %s:%u", insn->address, insn->file, insn->line);
    return insn->line ? g_strdup_printf("0x%x, line %u", insn->address, insn->line)
                      : g_strdup_printf("0x%x", insn->address);
}

static void add_insn(cJSON *json, const struct hazard_insn *insn)
{
    cJSON_AddNumberToObject(json, "address", insn->address);
    cJSON_AddStringToObject(json, "text", insn->text);
    cJSON_AddItemToObject(json, "file", insn->file ? cJSON_CreateString(insn->file) : cJSON_CreateNull());
    cJSON_AddItemToObject(json, "line", insn->line ? cJSON_CreateNumber(insn->line) : cJSON_CreateNull());
}

static gboolean say_the_same(const void *a, const void *b)
{
    return g_str_equal(((const struct hazard *)a)->message, ((const struct hazard *)b)->message);
}

void hazards_take_new(GPtrArray *hazards, GPtrArray *more)
{
    for (guint i = 0; i < more->len;)
        if (g_ptr_array_find_with_equal_func(hazards, more->pdata[i], say_the_same, NULL))
            i++;
        else
            g_ptr_array_add(hazards, g_ptr_array_steal_index(more, i));
}

cJSON *hazards_to_json(const GPtrArray *hazards)
{
    cJSON *array = cJSON_CreateArray();
    for (guint i = 0; hazards && i < hazards->len; i++) {
        const struct hazard *hazard = hazards->pdata[i];
        cJSON *json = json_append_object(array);
        cJSON_AddStringToObject(json, "kind", kind_names[hazard->kind]);
        cJSON_AddStringToObject(json, "kernel", hazard->kernel);
        add_insn(cJSON_AddObjectToObject(json, "first"), &hazard->first);
        add_insn(cJSON_AddObjectToObject(json, "second"), &hazard->second);
        cJSON_AddStringToObject(json, "message", hazard->message);
    }
    return array;
}

char *hazards_warning(const GPtrArray *hazards)
{
    if (!hazards || !hazards->len)
        return NULL;
    const struct hazard *first = hazards->pdata[0];
    if (hazards->len == 1)
        return g_strdup_printf("a hazard can make results wrong on hardware: %s", first->message);
    return g_strdup_printf("%u hazards can make results wrong on hardware. The first: %s", hazards->len,
                           first->message);
}

char *hazards_text(const GPtrArray *hazards)
{
    if (!hazards || !hazards->len)
        return NULL;
    GString *text = g_string_new("hazards\n");
    for (guint i = 0; i < MIN(hazards->len, HAZARDS_SHOWN); i++) {
        const struct hazard *hazard = hazards->pdata[i];
        g_string_append_printf(text, "  %-12s%s\n", kind_names[hazard->kind], hazard->message);
    }
    if (hazards->len > HAZARDS_SHOWN)
        g_string_append_printf(text, "  and %u more, which --json lists\n", hazards->len - HAZARDS_SHOWN);
    return g_string_free(text, false);
}
