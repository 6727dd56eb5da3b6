/* Writes CSV fields. */
#include "server/csv.h"

#include "schema/service/printable.h"

/* Semicolons are quoted too, because spreadsheets in many locales split at them. */
static void append_text(GString *out, const char *raw)
{
    g_autofree char *text = service_printable(raw);
    const char *first = text + strspn(text, " ");
    const bool like_formula = *first && strchr("=+-@", *first);
    const bool quoted = strpbrk(text, ",;\"");
    if (quoted)
        g_string_append_c(out, '"');
    if (like_formula)
        g_string_append_c(out, '\'');
    for (const char *c = text; *c; c++) {
        if (*c == '"')
            g_string_append_c(out, '"');
        g_string_append_c(out, *c);
    }
    if (quoted)
        g_string_append_c(out, '"');
}

static void append_list(GString *out, const cJSON *list)
{
    g_autoptr(GString) joined = g_string_new(NULL);
    for (const cJSON *item = list->child; item; item = item->next)
        if (cJSON_IsString(item))
            g_string_append_printf(joined, "%s%s", joined->len ? " | " : "", item->valuestring);
    append_text(out, joined->str);
}

void csv_append_line(GString *out, const cJSON *values)
{
    char number[JSON_NUMBER_MAX];
    for (const cJSON *value = values->child; value; value = value->next) {
        if (cJSON_IsNumber(value))
            g_string_append(out, json_format_number(value->valuedouble, number));
        else if (cJSON_IsString(value))
            append_text(out, value->valuestring);
        else if (cJSON_IsArray(value))
            append_list(out, value);
        g_string_append_c(out, value->next ? ',' : '\n');
    }
}
