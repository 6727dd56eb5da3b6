/* A configuration key's values are already canonical. A parameter's may be sizes that are still text. */
#include "server/predict/ruler.h"

#include "base/series.h"
#include "schema/params.h"

#include <math.h>

static bool read_number(const struct axis *axis, struct value value, double *number, struct error *err)
{
    return value_number(value, number, err) || (axis->kind == AXIS_PARAM && value_size(value, number, err));
}

static int ascending(const void *a, const void *b)
{
    return ORDERING(*(const double *)a, *(const double *)b);
}

static bool is_whole(const struct axis *axis, const double *numbers)
{
    size_t offset;
    if (axis->kind == AXIS_CONFIG)
        return param_find(axis->key, &offset)->kind != KIND_REAL;
    bool whole = true;
    for (size_t i = 0; i < axis->count; i++)
        whole &= numbers[i] == floor(numbers[i]);
    return whole;
}

static struct ruler ruler_of(const struct axis *axis, const struct column *column)
{
    struct ruler ruler = {.axis = axis, .column = column};
    g_autofree double *numbers = g_new(double, axis->count);
    struct error is_name;
    for (size_t i = 0; i < axis->count; i++)
        if (!read_number(axis, axis->values[i], &numbers[i], &is_name))
            return ruler;
    ruler.is_whole = is_whole(axis, numbers);
    ruler.sorted = g_memdup2(numbers, axis->count * sizeof *numbers);
    ruler.numbers = g_steal_pointer(&numbers);
    qsort(ruler.sorted, axis->count, sizeof *ruler.sorted, ascending);
    for (size_t i = 0; i < axis->count; i++)
        if (!ruler.count || ruler.sorted[i] != ruler.sorted[ruler.count - 1])
            ruler.sorted[ruler.count++] = ruler.sorted[i];
    return ruler;
}

struct ruler *rulers_new(const struct study *study)
{
    const struct sweep *sweep = study->sweep;
    struct ruler *rulers = g_new0(struct ruler, sweep->axis_count + 1);
    for (size_t i = 0; i < sweep->axis_count; i++)
        rulers[i] = ruler_of(&sweep->axes[i], study_axis_column(study, &sweep->axes[i]));
    return rulers;
}

void rulers_free(struct ruler *rulers)
{
    for (struct ruler *ruler = rulers; ruler->axis; ruler++) {
        g_free(ruler->numbers);
        g_free(ruler->sorted);
    }
    g_free(rulers);
}

static bool is_same_name(struct value a, struct value b)
{
    char first[JSON_NUMBER_MAX], second[JSON_NUMBER_MAX];
    return !g_ascii_strcasecmp(a.text ?: json_format_number(a.number, first),
                               b.text ?: json_format_number(b.number, second));
}

/* `value` is a number if the ruler has numbers. */
static struct axis_place place_of(const struct ruler *ruler, struct value value)
{
    struct axis_place place = {AXIS_UNSET, ruler->numbers ? value.number : NAN};
    for (size_t i = 0; i < ruler->axis->count && place.index == AXIS_UNSET; i++)
        if (ruler->numbers ? ruler->numbers[i] == value.number : is_same_name(ruler->axis->values[i], value))
            place.index = (int)i;
    return place;
}

struct axis_place ruler_listed(const struct ruler *ruler, size_t index)
{
    return place_of(ruler,
                    ruler->numbers ? (struct value){.number = ruler->numbers[index]} : ruler->axis->values[index]);
}

bool axis_place_equal(struct axis_place a, struct axis_place b)
{
    return a.index == b.index && (a.index != AXIS_UNSET || a.number == b.number);
}

static bool refuse_name(const struct ruler *ruler, struct value value, struct error *err)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(0, g_free, true);
    for (size_t i = 0; i < ruler->axis->count; i++)
        if (ruler_listed(ruler, i).index == (int)i)
            g_ptr_array_add(names, column_spell(ruler->column, ruler->axis->values[i]));
    g_autofree char *given = column_spell(ruler->column, value), *list = g_strjoinv(", ", (char **)names->pdata);
    return error_set(err, ERR_INVALID, "%s: \"%.100s\" is outside the sweep's space, which has %.1000s",
                     ruler->axis->name, given, list);
}

/* A key of 0 often means that there is no such part or limit, so what lies next to it cannot be interpolated. */
static bool check_spanned(const struct ruler *ruler, double number, struct error *err)
{
    const double *sorted = ruler->sorted;
    const bool inside = number >= sorted[0] && number <= sorted[ruler->count - 1];
    if (inside && !(sorted[0] == 0 && number > 0 && number < sorted[1]))
        return true;
    g_autofree char *given = column_spell(ruler->column, (struct value){.number = number}),
                    *low = column_spell(ruler->column, (struct value){.number = sorted[inside]}),
                    *high = column_spell(ruler->column, (struct value){.number = sorted[ruler->count - 1]});
    return error_set(err, ERR_INVALID, "%s: %s is outside the sweep's space, which has %s%s..%s", ruler->axis->name,
                     given, inside ? "0 and " : "", low, high);
}

/* A listed value may be one that only another of the sweep's GPUs can take. */
static bool read_key(const struct ruler *ruler, const struct config *gpu, struct value *value, struct error *err)
{
    struct config config = *gpu;
    struct error other;
    size_t offset;
    const struct param_def *def = param_find(ruler->axis->key, &offset);
    if (config_set(&config, ruler->axis->key, *value, err)) {
        value->number = param_load(def, &config, offset);
        return true;
    }
    return value_number(*value, &value->number, &other) && place_of(ruler, *value).index != AXIS_UNSET;
}

bool ruler_find(const struct ruler *ruler, const struct config *gpu, struct value value, struct axis_place *place,
                struct error *err)
{
    const struct axis *axis = ruler->axis;
    if (!ruler->numbers) {
        *place = place_of(ruler, value);
        return place->index != AXIS_UNSET || refuse_name(ruler, value, err);
    }
    if (axis->kind == AXIS_CONFIG
            ? !read_key(ruler, gpu, &value, err)
            : !read_number(axis, value, &value.number, err) && !error_prefix(err, "%s", axis->name))
        return false;
    *place = place_of(ruler, value);
    return check_spanned(ruler, value.number, err);
}

struct ruler_gap ruler_gap_at(const struct ruler *ruler, struct axis_place place)
{
    const double *above = ruler->sorted + 1;
    while (*above < place.number)
        above++;
    struct ruler_gap gap = {.below = place_of(ruler, (struct value){.number = above[-1]}),
                            .above = place_of(ruler, (struct value){.number = *above})};
    const double from = ruler_feature(ruler, gap.below);
    gap.share = (ruler_feature(ruler, place) - from) / (ruler_feature(ruler, gap.above) - from);
    return gap;
}

double ruler_feature(const struct ruler *ruler, struct axis_place place)
{
    if (!ruler->numbers)
        return place.index;
    if (ruler->sorted[0] > 0)
        return series_log(place.number);
    size_t rank = 0;
    while (rank + 1 < ruler->count && ruler->sorted[rank + 1] <= place.number)
        rank++;
    const double past = place.number - ruler->sorted[rank];
    return (double)rank + (past ? past / (ruler->sorted[rank + 1] - ruler->sorted[rank]) : 0);
}
