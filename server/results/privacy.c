/* Members keep their types, so that a client need not know that it is reading less. */
#include "server/results/privacy.h"

#define WITHHELD "(private)"

static const char *const public_members[] = {
    "format",      "model_version", "input_hash", "config",     "gpu",         "workload", "params",
    "mode",        "metrics",       "bottleneck", "stalls",     "breakdown",   "launches", "verified",
    "sensitivity", "roofline",      "trust",      "candidates", "collectives", "phases",   NULL};

/* Within those, the paths of the strings that may pass. Any other, such as a kernel's name, is blanked. */
static const char *const public_texts[] = {"model_version",
                                           "input_hash",
                                           "gpu",
                                           "trust.measured",
                                           "workload",
                                           "mode",
                                           "config.*",
                                           "params.*",
                                           "candidates.params.*",
                                           "candidates.dropped",
                                           "best.*",
                                           "bottleneck",
                                           "launches.bottleneck",
                                           "collectives.collective",
                                           "collectives.bottleneck",
                                           "phases.name",
                                           "phases.bottleneck",
                                           "phases.kinds.name",
                                           "phases.kinds.bottleneck",
                                           "sensitivity.*.key",
                                           "sensitivity.*.change",
                                           "sensitivity.*.set.*",
                                           "sensitivity.*.effect",
                                           "sensitivity.*.bottleneck",
                                           "roofline.*.title",
                                           "roofline.*.intensity_unit",
                                           "roofline.*.rate_unit",
                                           "roofline.*.ceilings.name"};

/* The warnings that speak of the design alone, and the words of a hazard's that come before its instructions.
 * tests/server/privacy_test.c holds these to the wording that the simulator has. */
#define PUBLIC_WARNING                                                                                                 \
    "^(this result leans on [\\w., ]+, for which \\w+ has no measurements$"                                            \
    "|\\w+\\.size is [\\d.e+]+ times the preset's [\\w.; ]+$"                                                          \
    "|\\w+\\.\\w+ is retired[\\w.,; ]+$"                                                                               \
    "|hbm\\.gb_per_s is \\d+, but [\\w., ]+$"                                                                          \
    "|collectives [\\w., ]+$"                                                                                          \
    "|a whole configuration of an earlier release[a-z; ]+$"                                                            \
    "|[\\w ]+ can make results wrong on hardware)"

/* NULL if there is none. Free with g_free. */
static char *public_part(const char *warning)
{
    static GRegex *pattern;
    if (g_once_init_enter(&pattern))
        g_once_init_leave(&pattern, g_regex_new(PUBLIC_WARNING, 0, 0, NULL));
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(pattern, warning, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

static cJSON *filter_warnings(const cJSON *warnings)
{
    cJSON *kept = cJSON_CreateArray();
    int withheld = 0;
    for (const cJSON *warning = warnings ? warnings->child : NULL; warning; warning = warning->next) {
        g_autofree char *part = public_part(warning->valuestring ? warning->valuestring : "");
        if (part)
            cJSON_AddItemToArray(kept, cJSON_CreateString(part));
        withheld += !part;
    }
    g_autofree char *note = g_strdup_printf("%d warning%s withheld, since %s may quote a private upload", withheld,
                                            withheld == 1 ? " is" : "s are", withheld == 1 ? "it" : "they");
    if (withheld)
        cJSON_AddItemToArray(kept, cJSON_CreateString(note));
    return kept;
}

static bool is_public_text(const char *path)
{
    for (size_t i = 0; i < G_N_ELEMENTS(public_texts); i++)
        if (g_pattern_match_simple(public_texts[i], path))
            return true;
    return false;
}

/* The items of a list have the list's own path. */
static cJSON *blank_texts(cJSON *json, const char *path)
{
    if (cJSON_IsString(json) && !is_public_text(path))
        cJSON_SetValuestring(json, WITHHELD);
    for (cJSON *item = json->child; item; item = item->next) {
        g_autofree char *inner = cJSON_IsNumber(item) ? NULL : g_strjoin(".", path, item->string, NULL);
        blank_texts(item, inner);
    }
    return json;
}

/* That there are hazards bears on the figures, so their kinds stay. */
static cJSON *filter_hazards(const cJSON *hazards)
{
    cJSON *kinds = cJSON_CreateArray();
    for (const cJSON *hazard = hazards->child; hazard; hazard = hazard->next)
        cJSON_AddItemToObject(json_append_object(kinds), "kind", cJSON_Duplicate(json_get(hazard, "kind"), false));
    return kinds;
}

/* NULL for one that is left out. The members of a row's figures are named by its metrics, so any number may pass. */
static cJSON *filter_member(const cJSON *member, bool of_row)
{
    if (g_str_equal(member->string, "warnings"))
        return filter_warnings(member);
    if (!of_row && g_str_equal(member->string, "hazards"))
        return filter_hazards(member);
    if (g_strv_contains(public_members, member->string) || (of_row && !member->child))
        return blank_texts(cJSON_Duplicate(member, true), member->string);
    return g_str_equal(member->string, "outputs") ? cJSON_CreateObject() : NULL;
}

static char *filter_object(const char *text, bool of_row)
{
    struct error damaged;
    g_autoptr(cJSON) whole = json_parse(text, strlen(text), &damaged), kept = cJSON_CreateObject();
    for (const cJSON *member = whole ? whole->child : NULL; member; member = member->next)
        cJSON_AddItemToObject(kept, member->string, filter_member(member, of_row));
    return json_print(kept, false);
}

char *privacy_filter_result(const char *result)
{
    return filter_object(result, false);
}

char *privacy_filter_figures(const char *figures)
{
    return filter_object(figures, true);
}

const char *privacy_filter_error(const char *state, const char *error)
{
    return error && !g_str_equal(state, "cancelled") ? "the reason is withheld, since it may quote a private upload"
                                                     : error;
}

char *privacy_filter_warnings(const char *list, size_t size)
{
    struct error damaged;
    g_autoptr(cJSON) whole = json_parse(list, size, &damaged), kept = filter_warnings(whole);
    return json_print(kept, false);
}
