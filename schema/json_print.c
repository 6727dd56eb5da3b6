/* Prints JSON. cJSON's own printer rounds numbers. */
#include "schema/json.h"

#include <math.h>

char *json_format_number(double number, char text[JSON_NUMBER_MAX])
{
    if (number == floor(number) && fabs(number) <= EXACT_INTEGER_MAX + 1)
        return g_ascii_formatd(text, JSON_NUMBER_MAX, "%.0f", number);
    static const char *const formats[] = {"%.15g", "%.16g", "%.17g"};
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (g_ascii_strtod(g_ascii_formatd(text, JSON_NUMBER_MAX, formats[i], number), NULL) == number)
            break;
    return text;
}

static void print_string(GString *out, const char *text)
{
    g_string_append_c(out, '"');
    for (const char *c = text; *c; c++)
        if (*c == '"' || *c == '\\')
            g_string_append_c(g_string_append_c(out, '\\'), *c);
        else if (*c == '\n')
            g_string_append(out, "\\n");
        else if ((unsigned char)*c < ' ')
            g_string_append_printf(out, "\\u%04x", *c);
        else
            g_string_append_c(out, *c);
    g_string_append_c(out, '"');
}

/* Arrays of plain values stay on one line. */
static bool needs_lines(const cJSON *json)
{
    for (const cJSON *item = json->child; item; item = item->next)
        if (cJSON_IsObject(json) || item->child)
            return true;
    return false;
}

static void print_value(GString *out, const cJSON *json, bool pretty, int depth);

static void print_items(GString *out, const cJSON *json, bool pretty, int depth)
{
    const bool object = cJSON_IsObject(json), lines = pretty && needs_lines(json);
    g_string_append_c(out, object ? '{' : '[');
    for (const cJSON *item = json->child; item; item = item->next) {
        if (lines)
            g_string_append_printf(out, "\n%*s", 2 * (depth + 1), "");
        if (object) {
            print_string(out, item->string);
            g_string_append(out, pretty ? ": " : ":");
        }
        print_value(out, item, pretty, depth + 1);
        if (item->next)
            g_string_append(out, pretty && !lines ? ", " : ",");
    }
    if (lines)
        g_string_append_printf(out, "\n%*s", 2 * depth, "");
    g_string_append_c(out, object ? '}' : ']');
}

static void print_value(GString *out, const cJSON *json, bool pretty, int depth)
{
    char number[JSON_NUMBER_MAX];
    if (cJSON_IsObject(json) || cJSON_IsArray(json))
        print_items(out, json, pretty, depth);
    else if (cJSON_IsString(json))
        print_string(out, json->valuestring);
    else if (cJSON_IsRaw(json))
        g_string_append(out, json->valuestring);
    else if (cJSON_IsNumber(json) && isfinite(json->valuedouble))
        g_string_append(out, json_format_number(json->valuedouble, number));
    else
        g_string_append(out, cJSON_IsTrue(json) ? "true" : cJSON_IsFalse(json) ? "false" : "null");
}

char *json_print(const cJSON *json, bool pretty)
{
    GString *out = g_string_new(NULL);
    print_value(out, json, pretty, 0);
    return g_string_free(out, false);
}
