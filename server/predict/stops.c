/* Only the listed values are offered for names, for a parameter's choices, and for axes that move together. */
#include "server/predict/stops.h"

#include "server/sweeps/failures.h"

#include <math.h>

/* An axis that lists this many values needs none between them. */
enum { STOPS_ENOUGH = 32, STOPS_PER_GAP = 4, COMPANIONS = 3 };

/* A power of two where both ends are multiples of it, and else 1, 2 or 5 times a power of ten. It is given as a
 * fraction, so that three tenths come out as 0.3. */
static void choose_step(double low, double high, double *times, double *over)
{
    const double most = (high - low) / STOPS_PER_GAP, binary = exp2(floor(log2(most)));
    if (fmod(low, binary) == 0 && fmod(high, binary) == 0 &&
        (binary < 4 || fmod(high, 10) != 0 || fmod(high, 512) == 0)) {
        *times = binary;
        *over = 1;
        return;
    }
    const double power = floor(log10(most)), digit = most / pow(10, power);
    *times = (digit >= 5 ? 5 : digit >= 2 ? 2 : 1) * pow(10, fmax(power, 0));
    *over = pow(10, fmax(-power, 0));
}

/* Whether some job with that value may run, as far as a few designs from the first to the last tell. */
static bool may_run(const struct question *question, const struct ruler *ruler, double number)
{
    const struct sweep *sweep = question->study->sweep;
    const size_t own = ruler - question->rulers;
    sweep->axes[own].values[ruler->axis->count] = (struct value){.number = number};
    for (size_t k = 0; k < COMPANIONS; k++) {
        struct design design = {0};
        for (size_t i = 0; i < sweep->axis_count; i++)
            design.at[i] = (int)(i == own ? sweep->axes[i].count : k * (sweep->axes[i].count - 1) / (COMPANIONS - 1));
        for (size_t w = 0; w < sweep->workload_count; w++) {
            struct error gone;
            const struct workload *workload = catalog_workload(question->catalog, sweep->workloads[w].workload, &gone);
            if (!workload || (axis_applies(ruler->axis, workload) &&
                              !failure_is_sure(question->study, question->catalog, &design, w)))
                return true;
        }
    }
    return false;
}

static void add_between(const struct question *question, const struct ruler *ruler, GArray *numbers)
{
    for (size_t i = 0; i + 1 < ruler->count; i++) {
        const double low = ruler->sorted[i], high = ruler->sorted[i + 1];
        double times, over;
        choose_step(low, high, &times, &over);
        for (int k = 0; k < 3 * STOPS_PER_GAP; k++) {
            const double number = (floor(low * over / times) + k) * times / over;
            struct axis_place place;
            struct error unfit;
            if (number > low && number < high && (!ruler->is_whole || number == floor(number)) &&
                ruler_find(ruler, &question->study->sweep->gpu, (struct value){.number = number}, &place, &unfit) &&
                may_run(question, ruler, number))
                g_array_append_val(numbers, number);
        }
    }
}

static bool has_choices(const struct question *question, const struct axis *axis)
{
    const struct sweep *sweep = question->study->sweep;
    bool any = false;
    for (size_t w = 0; axis->kind == AXIS_PARAM && w < sweep->workload_count; w++) {
        struct error gone;
        const struct workload *workload = catalog_workload(question->catalog, sweep->workloads[w].workload, &gone);
        g_autoptr(cJSON) description = workload ? workload_describe(workload) : NULL;
        any |= json_get(json_get(json_get(description, "params"), axis->key), "choices") != NULL;
    }
    return any;
}

static int lower_first(const void *a, const void *b)
{
    return ORDERING(*(const double *)a, *(const double *)b);
}

static void add_baselines(const struct question *question, const struct ruler *ruler, const cJSON *baselines,
                          GArray *numbers)
{
    for (const cJSON *baseline = baselines->child; baseline; baseline = baseline->next) {
        struct axis_place place;
        struct error outside;
        if (cJSON_IsNumber(baseline) && ruler_find(ruler, &question->study->sweep->gpu,
                                                   (struct value){.number = baseline->valuedouble}, &place, &outside))
            g_array_append_val(numbers, place.number);
    }
}

/* `json` is the axis so far. */
static cJSON *list_numbers(const struct question *question, const struct ruler *ruler, const cJSON *json)
{
    g_autoptr(GArray) numbers = g_array_new(false, false, sizeof(double));
    g_array_append_vals(numbers, ruler->sorted, ruler->count);
    if (ruler->count < STOPS_ENOUGH && !has_choices(question, ruler->axis))
        add_between(question, ruler, numbers);
    add_baselines(question, ruler, json_get(json, "baselines"), numbers);
    for (const cJSON *own = json_get(json, "baselines_by_gpu")->child; own; own = own->next)
        add_baselines(question, ruler, own, numbers);
    g_array_sort(numbers, lower_first);
    cJSON *list = cJSON_CreateArray();
    for (size_t i = 0; i < numbers->len; i++)
        if (!i || g_array_index(numbers, double, i) != g_array_index(numbers, double, i - 1))
            cJSON_AddItemToArray(list, cJSON_CreateNumber(g_array_index(numbers, double, i)));
    return list;
}

/* A size that is still text becomes a number, as the stops are. */
static cJSON *baseline_stop(const struct question *question, size_t axis, size_t workload)
{
    cJSON *json = question_baseline_value(question, axis, workload);
    double number;
    struct error is_name;
    if (!question->rulers[axis].numbers || !cJSON_IsString(json) ||
        !value_size((struct value){.text = json->valuestring}, &number, &is_name))
        return json ?: cJSON_CreateNull();
    cJSON_Delete(json);
    return cJSON_CreateNumber(number);
}

static cJSON *list_baselines(const struct question *question, size_t axis)
{
    cJSON *list = cJSON_CreateArray();
    for (size_t w = 0; w < question->study->sweep->workload_count; w++)
        cJSON_AddItemToArray(list, baseline_stop(question, axis, w));
    return list;
}

static cJSON *baselines_by_gpu(struct question question, size_t axis)
{
    const struct sweep *sweep = question.study->sweep;
    const struct axis *gpus = sweep_find_axis(sweep, AXIS_GPU_NAME);
    cJSON *json = cJSON_CreateObject();
    for (size_t i = 0; gpus && gpus->leader != sweep->axes[axis].leader && i < gpus->count; i++) {
        const char *name = gpus->values[i].text;
        question.is_set[gpus - sweep->axes] = true;
        question.places[gpus - sweep->axes] = (struct axis_place){(int)i, NAN};
        if (!g_str_equal(name, sweep->gpu.gpu) && !json_get(json, name))
            cJSON_AddItemToObject(json, name, list_baselines(&question, axis));
    }
    return json;
}

static cJSON *list_steps(const struct ruler *ruler)
{
    return ruler->numbers ? cJSON_CreateDoubleArray(ruler->numbers, (int)ruler->axis->count)
                          : axis_to_json(ruler->axis);
}

cJSON *stops_of_axes(const struct question *question)
{
    const struct sweep *sweep = question->study->sweep;
    question_make_room(question->study);
    cJSON *list = cJSON_CreateArray();
    for (size_t i = 0; i < sweep->axis_count; i++) {
        const struct ruler *ruler = &question->rulers[i];
        cJSON *json = json_append_object(list);
        cJSON_AddStringToObject(json, "name", sweep->axes[i].name);
        cJSON_AddStringToObject(json, "leader", sweep->axes[sweep->axes[i].leader].name);
        cJSON_AddItemToObject(json, "baselines", list_baselines(question, i));
        cJSON_AddItemToObject(json, "baselines_by_gpu", baselines_by_gpu(*question, i));
        const bool is_free = ruler->numbers && !question_is_in_group(sweep, i);
        cJSON_AddItemToObject(json, "stops", is_free ? list_numbers(question, ruler, json) : list_steps(ruler));
    }
    return list;
}
