/* Reads and writes sweep files, and makes their jobs. */
#include "schema/service/sweep.h"

#include "schema/gpu.h"
#include "schema/params.h"
#include "schema/suggest.h"

/* Keys of the sweep file that nothing acts on. To ignore one would answer another question than the user's. */
static bool refuse_unsupported(const struct field *object, const char *const *keys, struct error *err)
{
    FIELD_FOR_EACH (member, object)
        if (member.key && g_strv_contains(keys, member.key))
            return field_error(&member, err, "is not supported yet");
    return true;
}

static bool read_sampler(const struct field *object, struct error *err)
{
    static const char *const samplers[] = {"grid", "random", "lhs", "search", NULL};
    g_autofree char *name = NULL;
    int sampler = 0;
    if (!field_read_text(object, "sampler", &name, err))
        return false;
    if (name && !choice_find("sampler", name, samplers, &sampler, err))
        return error_prefix(err, "sampler");
    return sampler == 0 ||
           error_set(err, ERR_INVALID, "sampler: \"%s\" is not supported yet; use \"grid\"", samplers[sampler]);
}

static bool read_workload(const struct field *object, struct sweep_workload *entry, struct error *err)
{
    static const char *const keys[] = {"workload", "params", "label", NULL};
    static const char *const unsupported[] = {"weight", NULL};
    if (field_text(object)) {
        entry->workload = g_strdup(field_text(object));
        return true;
    }
    if (!cJSON_IsObject(object->json))
        return field_error(object, err, "must be a workload's name, or an object with \"workload\"");
    return refuse_unsupported(object, unsupported, err) && field_check_keys(object, keys, err) &&
           field_require(object, "workload", err) && field_read_text(object, "workload", &entry->workload, err) &&
           field_read_name(object, "label", &entry->label, err) && job_read_params(object, &entry->params, err);
}

static bool read_workloads(const struct field *object, struct sweep *sweep, struct error *err)
{
    const struct field list = field_member(object, "workloads");
    if (!cJSON_IsArray(list.json) || !field_count(&list))
        return field_error(&list, err, "must be a list of at least one workload");
    FIELD_FOR_EACH (item, &list) {
        if (sweep->workload_count == SWEEP_WORKLOADS_MAX)
            return error_set(err, ERR_TOO_LARGE, "workloads: a sweep may have at most %d", SWEEP_WORKLOADS_MAX);
        struct sweep_workload *entry = &sweep->workloads[sweep->workload_count++];
        if (!read_workload(&item, entry, err))
            return false;
        const struct field label = field_member(&item, "label");
        for (size_t i = 0; entry->label && i < item.index; i++)
            if (g_strcmp0(sweep->workloads[i].label, entry->label) == 0)
                return field_error(&label, err, "\"%s\" is used twice", entry->label);
    }
    return true;
}

static bool read_space(const cJSON *space, struct sweep *sweep, struct error *err)
{
    if (!cJSON_IsObject(space))
        return error_set(err, ERR_INVALID, "space: must be an object with a member for each axis");
    for (const cJSON *member = space->child; member; member = member->next) {
        if (sweep->axis_count == SWEEP_AXES_MAX)
            return error_set(err, ERR_TOO_LARGE, "space: a sweep may have at most %d axes", SWEEP_AXES_MAX);
        if (!axis_read(member, &sweep->axes[sweep->axis_count++], err))
            return false;
    }
    return true;
}

static double space_size(const struct sweep *sweep)
{
    double designs = 1;
    for (size_t i = 0; i < sweep->axis_count; i++)
        designs *= (double)sweep->axes[i].count;
    return designs;
}

static bool count_designs(const struct field *object, struct sweep *sweep, struct error *err)
{
    int64_t budget = 0;
    if (!field_read_integer(object, "budget", 1, INT32_MAX, &budget, err))
        return false;
    double designs = space_size(sweep);
    if (budget)
        designs = MIN(designs, (double)budget);
    const double jobs = designs * (double)sweep->workload_count;
    if (jobs > SWEEP_JOBS_MAX)
        return error_set(err, ERR_TOO_LARGE, "space: makes %.15g jobs, and a sweep may have at most %d", jobs,
                         SWEEP_JOBS_MAX);
    sweep->designs = (int64_t)designs;
    return true;
}

static const struct axis *gpu_axis(const struct sweep *sweep)
{
    for (size_t i = 0; i < sweep->axis_count; i++)
        if (sweep->axes[i].kind == AXIS_GPU)
            return &sweep->axes[i];
    return NULL;
}

size_t sweep_gpu_count(const struct sweep *sweep)
{
    const struct axis *axis = gpu_axis(sweep);
    return axis ? axis->count : 1;
}

/* One of the sweep's GPUs, with "set" applied. */
static bool base_config(const struct sweep *sweep, int gpu, struct config *config, struct error *err)
{
    const struct axis *axis = gpu_axis(sweep);
    *config = sweep->gpu;
    if (axis && gpu != AXIS_UNSET && !config_init(config, axis->values[gpu].text, err))
        return false;
    return config_apply(config, &sweep->set, err) || error_prefix(err, "set");
}

static bool check_gpu_value(struct axis *axis, size_t index, struct error *err)
{
    struct config config;
    if (!axis->values[index].text)
        return error_set(err, ERR_INVALID, "space.gpu: must hold the names of GPUs");
    if (!config_init(&config, axis->values[index].text, err))
        return error_prefix(err, "space.gpu");
    axis_respell(axis, index, (struct value){.text = (char *)config.gpu});
    return true;
}

/* A value that only some of the sweep's GPUs can take is allowed: the other designs become failed rows. */
static bool check_config_value(const struct sweep *sweep, struct axis *axis, size_t index, struct error *err)
{
    for (size_t gpu = 0; gpu < sweep_gpu_count(sweep); gpu++) {
        struct config config;
        if (!base_config(sweep, (int)gpu, &config, err) || !config_set(&config, axis->key, axis->values[index], err))
            continue;
        size_t offset;
        const struct param_def *def = param_find(axis->key, &offset);
        g_autoptr(cJSON) canonical = param_to_json(def, param_load(def, &config, offset));
        axis_respell(axis, index, (struct value){cJSON_GetStringValue(canonical), canonical->valuedouble});
        return true;
    }
    return error_prefix(err, "space");
}

static bool check_axes(struct sweep *sweep, enum axis_kind kind, struct error *err)
{
    for (struct axis *axis = sweep->axes; axis < sweep->axes + sweep->axis_count; axis++) {
        if (axis->kind != kind)
            continue;
        for (size_t i = 0; i < axis->count; i++)
            if (!(kind == AXIS_GPU ? check_gpu_value(axis, i, err) : check_config_value(sweep, axis, i, err)))
                return false;
        if (!axis_check_distinct(axis, err))
            return false;
    }
    return true;
}

static bool check_set(const struct sweep *sweep, struct error *err)
{
    struct config config;
    g_autoptr(cJSON) gpu = gpu_to_json(&sweep->gpu);
    const cJSON *changes = json_get(gpu, "set");
    if (gpu_axis(sweep) && changes && changes->child)
        return error_set(err, ERR_INVALID, "gpu: the \"gpu\" axis would drop its changes; put them in \"set\"");
    for (size_t i = 0; i < sweep_gpu_count(sweep); i++)
        if (!base_config(sweep, (int)i, &config, err))
            return false;
    return true;
}

static bool read_sweep(const struct field *object, struct sweep *sweep, struct error *err)
{
    static const char *const keys[] = {"name",    "gpu",    "set",  "workloads", "space",
                                       "sampler", "budget", "mode", "priority",  NULL};
    static const char *const unsupported[] = {"constraints", "objectives", "seed", "solve", "refine", NULL};
    return refuse_unsupported(object, unsupported, err) && field_check_keys(object, keys, err) &&
           read_sampler(object, err) && field_read_name(object, "name", &sweep->name, err) &&
           job_options_read(object, &sweep->options, err) &&
           (gpu_read(json_get(object->json, "gpu"), &sweep->gpu, err) || error_prefix(err, "gpu")) &&
           job_read_set(object, &sweep->set, err) && read_workloads(object, sweep, err) &&
           read_space(json_get(object->json, "space"), sweep, err) && count_designs(object, sweep, err) &&
           check_axes(sweep, AXIS_GPU, err) && check_set(sweep, err) && check_axes(sweep, AXIS_CONFIG, err);
}

struct sweep *sweep_read(const cJSON *json, struct error *err)
{
    const struct field *object = &(struct field){.json = json};
    struct sweep *sweep = g_new0(struct sweep, 1);
    if (read_sweep(object, sweep, err))
        return sweep;
    sweep_free(sweep);
    return NULL;
}

struct sweep *sweep_parse(const char *text, size_t size, struct error *err)
{
    g_autoptr(cJSON) json = json_parse(text, size, err);
    return json ? sweep_read(json, err) : NULL;
}

void sweep_free(struct sweep *sweep)
{
    for (size_t i = 0; i < sweep->workload_count; i++) {
        g_free(sweep->workloads[i].workload);
        g_free(sweep->workloads[i].label);
        settings_free(&sweep->workloads[i].params);
    }
    for (size_t i = 0; i < sweep->axis_count; i++)
        axis_free(&sweep->axes[i]);
    settings_free(&sweep->set);
    g_free(sweep->name);
    g_free(sweep);
}

static cJSON *workload_to_json(const struct sweep_workload *entry)
{
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "workload", entry->workload);
    if (entry->label)
        cJSON_AddStringToObject(json, "label", entry->label);
    cJSON_AddItemToObject(json, "params", json_from_settings(&entry->params));
    return json;
}

cJSON *sweep_to_json(const struct sweep *sweep)
{
    cJSON *json = cJSON_CreateObject();
    if (sweep->name)
        cJSON_AddStringToObject(json, "name", sweep->name);
    cJSON_AddItemToObject(json, "gpu", gpu_to_json(&sweep->gpu));
    cJSON_AddItemToObject(json, "set", json_from_settings(&sweep->set));
    cJSON *workloads = cJSON_AddArrayToObject(json, "workloads");
    for (size_t i = 0; i < sweep->workload_count; i++)
        cJSON_AddItemToArray(workloads, workload_to_json(&sweep->workloads[i]));
    cJSON *space = cJSON_AddObjectToObject(json, "space");
    for (size_t i = 0; i < sweep->axis_count; i++)
        cJSON_AddItemToObject(space, sweep->axes[i].name, axis_to_json(&sweep->axes[i]));
    cJSON_AddNumberToObject(json, "budget", (double)sweep->designs);
    job_options_add_to_json(&sweep->options, json);
    return json;
}

unsigned sweep_archs(const struct sweep *sweep)
{
    unsigned archs = 0;
    struct config config;
    struct error unexpected;
    for (size_t i = 0; i < sweep_gpu_count(sweep); i++)
        if (base_config(sweep, (int)i, &config, &unexpected))
            archs |= 1U << config.arch;
    return archs;
}

bool axis_applies(const struct axis *axis, const struct workload *workload)
{
    return axis->kind != AXIS_PARAM || workload_has_param(workload, axis->key);
}

static bool param_is_whole(const struct workload *workload, const char *name)
{
    g_autoptr(cJSON) description = workload_describe(workload);
    const cJSON *param = json_get(json_get(description, "params"), name);
    return cJSON_IsTrue(json_get(param, "integer")) ||
           g_strcmp0(cJSON_GetStringValue(json_get(param, "unit")), "bytes") == 0;
}

void sweep_settle(struct sweep *sweep, const struct workload *const *workloads)
{
    for (struct axis *axis = sweep->axes; axis < sweep->axes + sweep->axis_count; axis++) {
        bool whole = false;
        for (size_t i = 0; axis->range && !whole && i < sweep->workload_count; i++)
            whole = param_is_whole(workloads[i], axis->key);
        axis_settle(axis, whole);
    }
    sweep->designs = (int64_t)MIN((double)sweep->designs, space_size(sweep));
}

static bool axis_sets(const struct sweep *sweep, const struct design *design, const char *param)
{
    for (size_t i = 0; i < sweep->axis_count; i++)
        if (sweep->axes[i].kind == AXIS_PARAM && design->at[i] != AXIS_UNSET && g_str_equal(sweep->axes[i].key, param))
            return true;
    return false;
}

bool sweep_job(const struct sweep *sweep, const struct design *design, size_t index, const struct workload *workload,
               struct job_spec *spec, struct error *err)
{
    const struct sweep_workload *entry = &sweep->workloads[index];
    const struct axis *gpus = gpu_axis(sweep);
    *spec = (struct job_spec){.workload = g_strdup(entry->workload), .options = sweep->options};
    if (!base_config(sweep, gpus ? design->at[gpus - sweep->axes] : AXIS_UNSET, &spec->config, err))
        return false;
    for (size_t i = 0; i < entry->params.count; i++) {
        const struct setting *param = &entry->params.items[i];
        if (!axis_sets(sweep, design, param->key) || !workload_has_param(workload, param->key))
            settings_add(&spec->params, param->key, param->value);
    }
    for (size_t i = 0; i < sweep->axis_count; i++) {
        const struct axis *axis = &sweep->axes[i];
        if (design->at[i] == AXIS_UNSET || !axis_applies(axis, workload))
            continue;
        if (axis->kind == AXIS_PARAM)
            settings_add(&spec->params, axis->key, axis->values[design->at[i]]);
        else if (axis->kind == AXIS_CONFIG && !config_set(&spec->config, axis->key, axis->values[design->at[i]], err))
            return false;
    }
    return true;
}
