/* A goal names a metric if that stands in it as a whole word, with or without a label before it. */
#include "cli/sweep/figures.h"

#include "base/field.h"
#include "cli/listing.h"

#include <math.h>

char *sweep_figure_text(double number, const char *unit)
{
    const double size = fabs(number);
    if (g_str_equal(unit, "share"))
        return g_strdup_printf("%.1f%%", 100 * number);
    if (size && size < 0.01)
        return g_strdup_printf("%.2e", number);
    return g_strdup_printf("%.*f", size >= 1e4 ? 0 : size >= 100 ? 1 : size >= 1 ? 2 : 3, number);
}

/* Energy is an objective by default, and the product of two main columns. So it gets a column only if it leads. */
static const char *expression_of(const char *key, const struct field *goal)
{
    if (!g_str_equal(key, "objectives"))
        return field_text(goal);
    return goal->index && g_str_equal(goal->key, "energy_j") ? "" : goal->key;
}

bool sweep_figure_is_shown(const cJSON *sweep, const cJSON *column)
{
    if (cJSON_IsTrue(json_get(column, "main")))
        return true;
    if (!g_strv_contains((const char *const[]){"metric", "stall", NULL}, listing_text(column, "kind")))
        return false;
    g_autofree char *name = g_regex_escape_string(listing_text(column, "name"), -1);
    g_autofree char *word = g_strconcat("\\b", name, "(?![\\w.])", NULL);
    bool is_named = false;
    for (const char *const *key = (const char *const[]){"objectives", "constraints", "solve", NULL}; *key; key++) {
        const struct field goals = {.json = json_get(json_get(sweep, "definition"), *key)};
        FIELD_FOR_EACH (goal, &goals)
            is_named |= g_regex_match_simple(word, expression_of(*key, &goal), 0, 0);
    }
    return is_named;
}
