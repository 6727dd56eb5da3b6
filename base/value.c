/* Lists of settings, and the spellings of numbers and sizes. */
#include "base/value.h"

#include "base/json.h"

#include <inttypes.h>
#include <math.h>

/* Each is 1,024 times the one before. */
static const char size_prefixes[] = "KMGT";

void settings_add(struct settings *settings, const char *key, struct value value)
{
    const struct setting setting = {g_strdup(key), {g_strdup(value.text), value.number}};
    settings->items = g_renew(struct setting, settings->items, settings->count + 1);
    settings->items[settings->count++] = setting;
}

void settings_add_all(struct settings *settings, const struct settings *more)
{
    for (size_t i = 0; i < more->count; i++)
        settings_add(settings, more->items[i].key, more->items[i].value);
}

const struct value *settings_find(const struct settings *settings, const char *key)
{
    for (size_t i = settings->count; i-- > 0;)
        if (g_str_equal(settings->items[i].key, key))
            return &settings->items[i].value;
    return NULL;
}

void settings_free(struct settings *settings)
{
    for (size_t i = 0; i < settings->count; i++) {
        g_free(settings->items[i].key);
        g_free(settings->items[i].value.text);
    }
    g_free(settings->items);
    *settings = (struct settings){0};
}

bool settings_add_assignment(struct settings *settings, const char *assignment, struct error *err)
{
    if (!g_utf8_validate(assignment, -1, NULL))
        return error_set(err, ERR_INVALID, "\"%s\" is not UTF-8 text", assignment);
    g_auto(GStrv) parts = g_strsplit(assignment, "=", 2);
    if (g_strv_length(parts) != 2)
        return error_set(err, ERR_INVALID, "\"%s\" is not of the form KEY=VALUE", assignment);
    settings_add(settings, g_strstrip(parts[0]), (struct value){.text = g_strstrip(parts[1])});
    return true;
}

/* Returns what follows the number, without the spaces around it, or NULL if the value starts with no finite number. */
static char *split_number(struct value value, double *number)
{
    char *end = "";
    *number = (value.text ? g_ascii_strtod(value.text, &end) : value.number) + 0.0; /* adding 0 turns -0 into 0 */
    return end != value.text && isfinite(*number) ? g_strstrip(g_strdup(end)) : NULL;
}

static bool refuse(struct value value, const char *expected, struct error *err)
{
    return error_set(err, ERR_INVALID, "\"%s\" is not %s", value.text ? value.text : "infinity or NaN", expected);
}

bool value_number(struct value value, double *number, struct error *err)
{
    g_autofree char *rest = split_number(value, number);
    return (rest && !*rest) || refuse(value, "a number", err);
}

/* The bytes in a unit such as "MiB", "MB" or "m", or 0 for other text. */
static double unit_bytes(const char *unit)
{
    if (!g_ascii_strcasecmp(unit, "B"))
        return 1;
    const char *prefix = strchr(size_prefixes, g_ascii_toupper(unit[0]));
    if (!prefix || (unit[1] && g_ascii_strcasecmp(unit + 1, "B") && g_ascii_strcasecmp(unit + 1, "iB")))
        return 0;
    return ldexp(KIB, 10 * (int)(prefix - size_prefixes));
}

bool value_size(struct value value, double *bytes, struct error *err)
{
    g_autofree char *unit = split_number(value, bytes);
    if (unit && !*unit)
        return true;
    const double factor = unit ? unit_bytes(unit) : 0;
    if (factor == 0 || !isfinite(*bytes * factor))
        return refuse(value, "a size such as 65536, 64KiB or 4MiB", err);
    *bytes = round(*bytes * factor);
    return true;
}

char *size_format(double bytes, char text[SIZE_TEXT_MAX])
{
    int prefixes = 0;
    for (; size_prefixes[prefixes] && bytes >= KIB && bytes <= EXACT_INTEGER_MAX && fmod(bytes, KIB) == 0; prefixes++)
        bytes /= KIB;
    if (!prefixes)
        return json_format_number(bytes, text);
    g_snprintf(text, SIZE_TEXT_MAX, "%" PRId64 "%ciB", (int64_t)bytes, size_prefixes[prefixes - 1]);
    return text;
}

bool number_check_range(double number, double min, double max, bool is_size, struct error *err)
{
    if (number >= min && number <= max)
        return true;
    char *(*format)(double, char *) = is_size ? size_format : json_format_number;
    char given[SIZE_TEXT_MAX], low[SIZE_TEXT_MAX], high[SIZE_TEXT_MAX];
    format(number, given);
    if (isinf(max))
        return error_set(err, ERR_INVALID, "%s is below the minimum, %s", given, format(min, low));
    if (isinf(min))
        return error_set(err, ERR_INVALID, "%s is above the maximum, %s", given, format(max, high));
    return error_set(err, ERR_INVALID, "%s is outside %s..%s", given, format(min, low), format(max, high));
}

bool number_check_whole(double number, struct error *err)
{
    char text[JSON_NUMBER_MAX];
    return number == floor(number) ||
           error_set(err, ERR_INVALID, "%s is not a whole number", json_format_number(number, text));
}
