/* Lists every combination of the choices that are open, and resolves each. */
#include "schema/candidates.h"

#include "schema/workload/steps.h"

struct enumeration {
    struct field root;
    const struct settings *given;
    GArray *found; /* of struct candidate */
};

bool value_is_best(struct value value)
{
    return value.text && g_ascii_strcasecmp(value.text, BEST_CHOICE) == 0;
}

static struct settings joined(const struct settings *first, const struct settings *second)
{
    struct settings both = {0};
    settings_add_all(&both, first);
    settings_add_all(&both, second);
    return both;
}

/* A variant may declare a parameter anew, with choices of its own. */
static struct field choices_of(const struct enumeration *e, const struct settings *chosen, const char *name)
{
    const struct field variants = field_member(&e->root, "variants");
    if (variants.json && g_str_equal(name, VARIANT_PARAM))
        return variants;
    const struct value *value = settings_find(chosen, VARIANT_PARAM) ?: settings_find(e->given, VARIANT_PARAM);
    struct field variant = field_first(&variants);
    char number[JSON_NUMBER_MAX];
    if (value)
        choice_named(&variants, value_text(*value, number), &variant);
    const cJSON *own = json_get(json_get(variant.json, "params"), name),
                *common = json_get(json_get(e->root.json, "params"), name);
    return (struct field){.json = json_get(cJSON_IsObject(own) ? own : common, "choices")};
}

/* A choice that is itself called "best" keeps its meaning. */
static bool is_open(const struct enumeration *e, const struct settings *chosen, const char *name)
{
    const struct value *value = settings_find(e->given, name);
    if (!value || !value_is_best(*value) || settings_find(chosen, name))
        return false;
    const struct field choices = choices_of(e, chosen, name);
    struct field namesake;
    return choices.json && !choice_named(&choices, BEST_CHOICE, &namesake);
}

static const char *next_open(const struct enumeration *e, const struct settings *chosen)
{
    if (is_open(e, chosen, VARIANT_PARAM))
        return VARIANT_PARAM;
    for (size_t i = 0; i < e->given->count; i++)
        if (is_open(e, chosen, e->given->items[i].key))
            return e->given->items[i].key;
    return NULL;
}

/* False past the limit. */
static bool enumerate(const struct enumeration *e, const struct settings *chosen)
{
    const char *name = next_open(e, chosen);
    if (!name) {
        g_array_append_vals(e->found, &(struct candidate){.choices = joined(chosen, &(struct settings){0})}, 1);
        return e->found->len <= CANDIDATES_MAX;
    }
    const struct field choices = choices_of(e, chosen, name);
    FIELD_FOR_EACH (choice, &choices) {
        char number[JSON_NUMBER_MAX];
        struct setting setting = {(char *)name, text_or_number(choice_name(&choice, number))};
        struct settings further = joined(chosen, &(struct settings){&setting, 1});
        const bool within = enumerate(e, &further);
        settings_free(&further);
        if (!within)
            return false;
    }
    return true;
}

static bool resolve_each(const struct workload *workload, const struct config *config, const struct settings *given,
                         const struct asset_source *assets, struct candidates *candidates, struct error *err)
{
    bool any = false;
    for (size_t i = 0; i < candidates->count; i++) {
        struct candidate *each = &candidates->items[i];
        struct settings params = joined(given, &each->choices);
        const bool resolved = workload_resolve(workload, config, &params, assets, &each->plan, err);
        settings_free(&params);
        any |= resolved;
        if (resolved)
            candidates->plan = candidates->plan ?: &each->plan;
        else if (err->code == ERR_SYSTEM || !candidates_compete(candidates))
            return false;
        else
            each->error = g_strdup(err->message);
    }
    return any || candidates_refuse(candidates, ERR_INVALID, err);
}

bool candidates_resolve(const struct workload *workload, const struct config *config, const struct settings *params,
                        const struct asset_source *assets, struct candidates *candidates, struct error *err)
{
    const struct settings none = {0};
    const struct enumeration e = {
        {.json = workload_json(workload)}, params ?: &none, g_array_new(false, false, sizeof(struct candidate))};
    const bool within = enumerate(&e, &none);
    *candidates = (struct candidates){.count = e.found->len};
    candidates->items = (struct candidate *)g_array_free(e.found, false);
    const bool ok = within ? resolve_each(workload, config, e.given, assets, candidates, err)
                           : error_set(err, ERR_TOO_LARGE,
                                       "params: \"" BEST_CHOICE "\" can try at most %d combinations", CANDIDATES_MAX);
    if (!ok)
        candidates_free(candidates);
    return ok;
}

void candidates_free(struct candidates *candidates)
{
    for (size_t i = 0; i < candidates->count; i++) {
        settings_free(&candidates->items[i].choices);
        plan_free(&candidates->items[i].plan);
        g_free(candidates->items[i].error);
    }
    g_free(candidates->items);
    *candidates = (struct candidates){0};
}

char *candidate_name(const struct candidate *candidate)
{
    GString *name = g_string_new(NULL);
    for (size_t i = 0; i < candidate->choices.count; i++) {
        const struct setting *choice = &candidate->choices.items[i];
        char number[JSON_NUMBER_MAX];
        g_string_append_printf(name, "%s%s=%s", i ? " " : "", choice->key, value_text(choice->value, number));
    }
    return g_string_free(name, false);
}

const char *candidate_remark(const struct candidates *candidates, const struct candidate *candidate)
{
    static const char *const remarks[] = {[DROPPED_NOT] = "",
                                          [DROPPED_BY_BOUND] = "  (at least; dropped on a bound)",
                                          [DROPPED_BY_SAMPLE] = "  (roughly; dropped on a sample)"};
    return &candidate->plan == candidates->plan ? "  (best)" : remarks[candidate->dropped];
}

/* A reason that all share has nothing to do with the choices. */
bool candidates_refuse(const struct candidates *candidates, enum error_code code, struct error *err)
{
    g_autoptr(GString) reasons = g_string_new(NULL);
    bool alike = true;
    for (size_t i = 0; i < candidates->count; i++) {
        const struct candidate *each = &candidates->items[i];
        g_autofree char *name = candidate_name(each);
        g_string_append_printf(reasons, " With %s: %s.", name, each->error);
        alike &= g_str_equal(each->error, candidates->items->error);
    }
    return alike ? error_set(err, code, "%s", candidates->items->error)
                 : error_set(err, code, "params: \"" BEST_CHOICE "\" found no choice to take.%s", reasons->str);
}

void candidates_hash(const struct candidates *candidates, const struct config *config, enum mode mode,
                     const char *model_version, char hash[HASH_TEXT_SIZE])
{
    g_autoptr(GString) record = g_string_new(BEST_CHOICE);
    for (const struct candidate *each = candidates->items; each < candidates->items + candidates->count; each++) {
        g_autofree char *name = candidate_name(each);
        if (each->plan.name)
            plan_hash(&each->plan, config, mode, model_version, hash);
        g_string_append_printf(record, "\n%s %s", name, each->plan.name ? hash : "none");
    }
    if (candidates_compete(candidates))
        hash_bytes(record->str, record->len, hash);
}

cJSON *candidates_to_json(const struct candidates *candidates)
{
    cJSON *list = cJSON_CreateArray();
    for (const struct candidate *each = candidates->items; each < candidates->items + candidates->count; each++) {
        cJSON *json = json_append_object(list);
        cJSON_AddItemToObject(json, "params", json_from_settings(&each->choices));
        if (each->error) {
            cJSON_AddStringToObject(json, "error", each->error);
            continue;
        }
        cJSON_AddNumberToObject(json, "time_us", each->time_us);
        if (each->dropped)
            cJSON_AddStringToObject(json, "dropped", each->dropped == DROPPED_BY_BOUND ? "bound" : "sample");
        else
            cJSON_AddNumberToObject(json, "time_error", each->time_error);
    }
    return list;
}
