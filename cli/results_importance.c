/* An objective that does not vary has dashes. */
#include "cli/results_importance.h"

#include "cli/listing.h"
#include "schema/field.h"
#include "schema/service/printable.h"

#include <stdio.h>

#define INTERACTIONS "interactions"

static char *join_axes(const cJSON *item)
{
    g_autoptr(GString) text = g_string_new(NULL);
    const struct field axes = {.json = json_get(item, "axes")};
    FIELD_FOR_EACH (axis, &axes)
        g_string_append_printf(text, "%s%s", text->len ? " + " : "", field_text(&axis) ? field_text(&axis) : "");
    return service_printable(text->str);
}

/* The lines' headings, from any objective that varies. */
static GPtrArray *list_lines(const struct field *objectives)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    FIELD_FOR_EACH (objective, objectives) {
        const struct field importance = {.json = lines->len ? NULL : json_get(objective.json, "importance")};
        FIELD_FOR_EACH (item, &importance)
            g_ptr_array_add(lines, join_axes(item.json));
    }
    g_ptr_array_add(lines, g_strdup(INTERACTIONS));
    return lines;
}

static char *cell_text(const cJSON *objective, int line)
{
    if (line < 0)
        return service_printable(listing_text(objective, "name"));
    const cJSON *item = cJSON_GetArrayItem(json_get(objective, "importance"), line);
    const cJSON *share = item ? json_get(item, "share") : json_get(objective, INTERACTIONS);
    return cJSON_IsNumber(share) ? g_strdup_printf("%.1f%%", 100 * share->valuedouble) : g_strdup("-");
}

void importance_print(const cJSON *analysis)
{
    const struct field objectives = {.json = json_get(analysis, "objectives")};
    g_autoptr(GPtrArray) lines = list_lines(&objectives);
    int width = 0;
    for (unsigned i = 0; i < lines->len; i++)
        width = MAX(width, (int)strlen(lines->pdata[i]));
    for (int line = -1; line < (int)lines->len; line++) {
        printf("%-*s", width, line < 0 ? "" : (char *)lines->pdata[line]);
        FIELD_FOR_EACH (objective, &objectives) {
            g_autofree char *text = cell_text(objective.json, line);
            printf("  %*s", (int)MAX(strlen(listing_text(objective.json, "name")), strlen("100.0%")), text);
        }
        putchar('\n');
    }
}
