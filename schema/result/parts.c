#include "schema/result/parts.h"

struct part_sum parts_sum(const struct result *result, const struct plan *plan, size_t phase, const char *kind)
{
    struct part_sum sum = {0};
    for (size_t i = 0; i < plan->part_count; i++) {
        const struct part_sum *own = &result->parts[i].sum;
        if (plan->parts[i].phase != phase || (kind && !g_str_equal(plan->parts[i].kind, kind)))
            continue;
        sum.time_us += own->time_us;
        sum.energy_j += own->energy_j;
        sum.spared_j += own->spared_j;
        for (int limit = 0; limit < BOTTLENECK_COUNT; limit++)
            sum.bound_us[limit] += own->bound_us[limit];
    }
    return sum;
}

struct phase_of_result {
    const struct result *result;
    const struct plan *plan;
    size_t phase;
};

static int by_falling_time(const void *a, const void *b, void *context)
{
    const struct phase_of_result *of = context;
    const double first = parts_sum(of->result, of->plan, of->phase, *(const char *const *)a).time_us,
                 second = parts_sum(of->result, of->plan, of->phase, *(const char *const *)b).time_us;
    return ORDERING(second, first);
}

const char **parts_kinds(const struct result *result, const struct plan *plan, size_t phase)
{
    GPtrArray *kinds = g_ptr_array_new_null_terminated(1, NULL, true);
    for (const struct plan_part *part = plan->parts; part < plan->parts + plan->part_count; part++)
        if (part->phase == phase && !g_ptr_array_find_with_equal_func(kinds, part->kind, g_str_equal, NULL))
            g_ptr_array_add(kinds, part->kind);
    g_ptr_array_sort_with_data(kinds, by_falling_time, &(struct phase_of_result){result, plan, phase});
    return (const char **)g_ptr_array_free(kinds, false);
}

static cJSON *add_row(cJSON *list, const char *name, struct part_sum sum)
{
    cJSON *row = json_append_object(list);
    cJSON_AddStringToObject(row, "name", name);
    cJSON_AddNumberToObject(row, "time_us", sum.time_us);
    cJSON_AddNumberToObject(row, "energy_j", sum.energy_j);
    cJSON_AddStringToObject(row, "bottleneck", bottleneck_name(bottleneck_largest(sum.bound_us)));
    return row;
}

static void add_part(cJSON *json, const struct result *result, const struct plan *plan, size_t index)
{
    const struct plan_part *part = &plan->parts[index];
    const struct part_result *own = &result->parts[index];
    cJSON *row = add_row(json_get(json, "parts"), part->name, own->sum);
    cJSON_AddStringToObject(row, "phase", plan->phases[part->phase]);
    cJSON_AddStringToObject(row, "kind", part->kind);
    cJSON_AddNumberToObject(row, "times", part->times);
    cJSON_AddNumberToObject(row, "each_us", own->sum.time_us / part->times);
    if (!own->plan)
        return;
    cJSON_AddStringToObject(row, "workload", own->plan->name);
    cJSON_AddItemToObject(row, "params", json_from_settings(&own->plan->params));
    for (size_t i = 0; i < own->plan->launch_count; i++) {
        cJSON *launch = json_append_object(json_get(json, "launches"));
        cJSON_AddStringToObject(launch, "kernel", own->plan->launches[i].kernel);
        cJSON_AddNumberToObject(launch, "part", (double)index);
        figures_add_to_json(launch, &own->launches[i]);
    }
}

void parts_add_to_json(cJSON *json, const struct result *result, const struct plan *plan)
{
    if (!plan->part_count)
        return;
    cJSON *phases = cJSON_AddArrayToObject(json, "phases");
    for (size_t phase = 0; plan->phases[phase]; phase++) {
        g_autofree const char **kinds = parts_kinds(result, plan, phase);
        if (!*kinds)
            continue;
        cJSON *rows =
            cJSON_AddArrayToObject(add_row(phases, plan->phases[phase], parts_sum(result, plan, phase, NULL)), "kinds");
        for (const char **kind = kinds; *kind; kind++)
            add_row(rows, *kind, parts_sum(result, plan, phase, *kind));
    }
    cJSON_AddArrayToObject(json, "parts");
    for (size_t i = 0; i < plan->part_count; i++)
        add_part(json, result, plan, i);
}
