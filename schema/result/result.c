/* The names in a result, its warnings and its JSON. */
#include "schema/result/result.h"

#include "schema/candidates.h"
#include "schema/describe.h"
#include "schema/gpu.h"
#include "schema/result/hazard.h"
#include "schema/result/parts.h"
#include "schema/result/profile.h"
#include "schema/result/roofline.h"
#include "schema/result/sensitivity.h"
#include "schema/result/timeline.h"

#include <math.h>

const struct metric_def metric_defs[METRIC_DEF_COUNT] = {
#define METRIC(name, label, unit, better, main, help) {#name, unit, help, offsetof(struct metrics, name), main},
#include "schema/result/metrics.def"
#undef METRIC
};

double metric_get(const struct metrics *metrics, const struct metric_def *def)
{
    return *(const double *)((const char *)metrics + def->offset);
}

#define NAME(name) #name,

const char *stall_name(enum stall stall)
{
    static const char *const names[] = {STALLS(NAME)};
    return names[stall];
}

const char *bottleneck_name(enum bottleneck bottleneck)
{
    static const char *const names[] = {BOTTLENECKS(NAME)};
    return names[bottleneck];
}

enum bottleneck bottleneck_largest(const double amounts[BOTTLENECK_COUNT])
{
    int best = 0;
    for (int i = 0; i < BOTTLENECK_COUNT; i++)
        best = amounts[i] > amounts[best] ? i : best;
    return (enum bottleneck)best;
}

void result_warn(struct result *result, const char *format, ...)
{
    g_autofree char *text = FORMAT_ARGUMENTS(format);
    const size_t count = result->warnings ? g_strv_length(result->warnings) : 0;
    result->warnings = g_renew(char *, result->warnings, count + 2);
    result->warnings[count] = g_utf8_make_valid(text, -1);
    result->warnings[count + 1] = NULL;
}

/* Returns the object "metrics". */
cJSON *figures_add_to_json(cJSON *json, const struct figures *figures)
{
    cJSON *metrics = cJSON_AddObjectToObject(json, "metrics");
    for (const struct metric_def *def = metric_defs; def < metric_defs + METRIC_DEF_COUNT; def++)
        if (isfinite(metric_get(&figures->metrics, def)))
            cJSON_AddNumberToObject(metrics, def->name, metric_get(&figures->metrics, def));
    cJSON_AddStringToObject(json, "bottleneck", bottleneck_name(figures->bottleneck));
    cJSON *stalls = cJSON_AddObjectToObject(json, "stalls");
    for (enum stall stall = 0; stall < STALL_COUNT; stall++)
        cJSON_AddNumberToObject(stalls, stall_name(stall), figures->stalls[stall]);
    return metrics;
}

static void add_parts(cJSON *json, const char *key, const char *const *names, const double *values, size_t count,
                      double factor)
{
    cJSON *parts = cJSON_AddObjectToObject(json, key);
    for (size_t i = 0; i < count; i++)
        cJSON_AddNumberToObject(parts, names[i], values[i] * factor);
}

static void add_breakdown(cJSON *json, const struct result *result, const struct plan *plan)
{
    static const char *const energy_names[] = {ENERGY_PARTS(NAME)}, *const area_names[] = {AREA_PARTS(NAME)};
    const struct figures *total = &result->total;
    cJSON *breakdown = cJSON_AddObjectToObject(json, "breakdown");
    const double per_second = total->metrics.time_us > 0 ? 1e6 / total->metrics.time_us : 0;
    add_parts(breakdown, "power_w", energy_names, total->energy.joules, ENERGY_COUNT, per_second);
    add_parts(breakdown, "energy_j", energy_names, total->energy.joules, ENERGY_COUNT, 1);
    add_parts(breakdown, "area_mm2", area_names, result->area.mm2, AREA_COUNT, 1);
    static const char *const cost_names[] = {COST_PARTS(NAME)};
    add_parts(breakdown, "cost_usd", cost_names, result->package.usd, COST_COUNT, 1);
    cJSON *sizes = cJSON_AddObjectToObject(breakdown, "package_mm2");
    cJSON_AddNumberToObject(sizes, "compute_die", result->package.compute_die_mm2);
    cJSON_AddNumberToObject(sizes, "io_die", result->package.io_die_mm2);
    cJSON_AddNumberToObject(sizes, "interposer", result->package.interposer_mm2);
    if (plan->memory.count)
        cJSON_AddItemToObject(breakdown, "hbm_used_bytes", json_from_settings(&plan->memory));
}

static void add_launches(cJSON *json, const struct result *result, const struct plan *plan)
{
    cJSON *launches = cJSON_AddArrayToObject(json, "launches");
    for (size_t i = 0; i < plan->launch_count; i++) {
        cJSON *launch = json_append_object(launches);
        cJSON_AddStringToObject(launch, "kernel", plan->launches[i].kernel);
        figures_add_to_json(launch, &result->launches[i]);
    }
}

static void add_collectives(cJSON *json, const struct result *result, const struct plan *plan)
{
    cJSON *list = plan->step_count > plan->launch_count ? cJSON_AddArrayToObject(json, "collectives") : NULL;
    for (const struct plan_step *step = plan->steps; list && step < plan->steps + plan->step_count; step++) {
        if (!plan_step_is_collective(step))
            continue;
        cJSON *item = json_append_object(list);
        cJSON_AddStringToObject(item, "collective", collective_names[step->collective.op]);
        cJSON_AddNumberToObject(item, "bytes", (double)step->collective.bytes);
        cJSON_AddNumberToObject(item, "gpus", step->collective.gpus);
        cJSON_AddNumberToObject(item, "calls", plan_collective_calls(step));
        figures_add_to_json(item, &result->collectives[step - plan->steps]);
    }
}

/* Elements go in as text, because a double does not hold every 64-bit integer. */
static void add_elements(cJSON *array, const struct plan_buffer *buffer, const uint8_t *bytes)
{
    for (uint64_t i = 0; i < buffer->count; i++, bytes += scalar_bytes(buffer->type)) {
        char text[SCALAR_TEXT_MAX];
        scalar_format(buffer->type, bytes, text);
        const bool is_number = isfinite(scalar_load(buffer->type, bytes));
        cJSON_AddItemToArray(array, is_number ? cJSON_CreateRaw(text) : cJSON_CreateString(text));
    }
}

static void add_outputs(cJSON *json, const struct result *result, const struct plan *plan)
{
    cJSON *outputs = cJSON_AddObjectToObject(json, "outputs");
    for (size_t i = 0; i < result->buffer_count; i++)
        if (plan->buffers[i].output && result->buffers[i])
            add_elements(cJSON_AddArrayToObject(outputs, plan->buffers[i].name), &plan->buffers[i], result->buffers[i]);
}

char *result_print_json(const struct result *result, const struct plan *plan, const struct config *config, bool pretty)
{
    g_autoptr(cJSON) json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "format", RESULT_FORMAT);
    cJSON_AddStringToObject(json, "model_version", result->model_version);
    cJSON_AddStringToObject(json, "input_hash", result->input_hash);
    cJSON_AddItemToObject(json, "config", config_to_json(config));
    cJSON_AddStringToObject(json, "gpu", config->gpu);
    cJSON_AddItemToObject(json, "trust", describe_trust(config));
    cJSON_AddStringToObject(json, "workload", plan->name);
    cJSON_AddItemToObject(json, "params", json_from_settings(&plan->params));
    cJSON_AddStringToObject(json, "mode", mode_name(result->mode));
    cJSON *metrics = figures_add_to_json(json, &result->total);
    for (size_t i = 0; i < result->workload_metrics.count; i++) {
        const struct setting *metric = &result->workload_metrics.items[i];
        cJSON_AddNumberToObject(metrics, metric->key, metric->value.number);
    }
    add_breakdown(json, result, plan);
    add_launches(json, result, plan);
    add_collectives(json, result, plan);
    parts_add_to_json(json, result, plan);
    add_outputs(json, result, plan);
    const bool checked = result->verified != VERIFY_NOT_RUN;
    cJSON_AddItemToObject(json, "verified",
                          checked ? cJSON_CreateBool(result->verified == VERIFY_PASSED) : cJSON_CreateNull());
    cJSON_AddItemToObject(json, "hazards", hazards_to_json(result->hazards));
    cJSON *warnings = cJSON_AddArrayToObject(json, "warnings");
    for (char **warning = result->warnings; warning && *warning; warning++)
        cJSON_AddItemToArray(warnings, cJSON_CreateString(*warning));
    if (result->candidates)
        cJSON_AddItemToObject(json, "candidates", candidates_to_json(result->candidates));
    if (result->profile)
        cJSON_AddItemToObject(json, "profile", profile_to_json(result->profile, plan));
    if (result->timeline)
        cJSON_AddItemToObject(json, "timeline", timeline_to_json(result->timeline));
    if (result->sensitivity)
        cJSON_AddItemToObject(json, "sensitivity", sensitivity_to_json(result->sensitivity));
    if (result->roofline)
        cJSON_AddItemToObject(json, "roofline", roofline_to_json(result->roofline, plan));
    return json_print(json, pretty);
}

void result_free(struct result *result)
{
    for (size_t i = 0; i < result->buffer_count; i++)
        g_free(result->buffers[i]);
    g_free(result->buffers);
    g_free(result->launches);
    g_free(result->collectives);
    for (size_t i = 0; i < result->part_count; i++)
        g_free(result->parts[i].launches);
    g_free(result->parts);
    profile_free(result->profile);
    timeline_free(result->timeline);
    sensitivity_free(result->sensitivity);
    roofline_free(result->roofline);
    g_clear_pointer(&result->hazards, g_ptr_array_unref);
    g_strfreev(result->warnings);
    settings_free(&result->workload_metrics);
    *result = (struct result){0};
}
