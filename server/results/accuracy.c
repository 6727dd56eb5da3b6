#include "server/results/accuracy.h"

#include "server/store/job_submit.h"
#include "server/store/lookup.h"
#include "server/store/workloads.h"
#include "validate/dies.h"
#include "validate/jobs.h"
#include "validate/report.h"
#include "validate/simulate.h"

#include <math.h>

/* The search for one case's results. */
struct case_lookup {
    struct store *store;
    struct catalog *catalog;
    int64_t user;
    const char *workload;
    cJSON *runs;
    bool incomplete;
};

static struct figures figures_read(const cJSON *json)
{
    struct figures figures = {0};
#define METRIC(name, ...) figures.metrics.name = json_number(json_get(json, "metrics"), #name);
#include "schema/result/metrics.def"
#undef METRIC
    return figures;
}

/* Without a text, every metric is NaN. */
static bool metrics_read(const char *text, const struct plan *plan, struct result *result, struct error *err)
{
    g_autoptr(cJSON) json = text ? json_parse(text, strlen(text), err) : cJSON_CreateObject();
    result->total = figures_read(json);
    result->launches = g_new(struct figures, plan->launch_count);
    for (size_t i = 0; i < plan->launch_count; i++)
        result->launches[i] = figures_read(cJSON_GetArrayItem(json_get(json, "launches"), (int)i));
    return json && json_read_settings(json_get(json, "metrics"), &result->workload_metrics, err);
}

/* A job that nobody has submitted has the id 0. */
static bool find_job(const struct case_lookup *lookup, const struct job_spec *spec, struct stored_job *job,
                     struct error *err)
{
    struct candidates candidates;
    if (!catalog_resolve(lookup->catalog, spec, &candidates, err))
        return false;
    struct new_job wanted = {0};
    describe_run(spec, &candidates, &wanted);
    int64_t id = 0;
    const bool ok = store_find_job(lookup->store, wanted.input_hash, lookup->user, &id, err) &&
                    (!id || store_read_job(lookup->store, id, job, err));
    cJSON *run = json_append_object(lookup->runs);
    cJSON_AddRawToObject(run, "request", wanted.spec);
    if (ok && id) {
        cJSON_AddNumberToObject(run, "job", (double)id);
        cJSON_AddStringToObject(run, "owner", job->owner);
        cJSON_AddStringToObject(run, "state", job->state);
    }
    new_job_free(&wanted);
    candidates_free(&candidates);
    return ok;
}

/* A run that has no result yet does not fail, so that the case goes on to list its second. */
static bool run_from_store(void *context, const struct config *config, const struct settings *params,
                           const struct plan *plan, struct result *result, struct error *err)
{
    struct case_lookup *lookup = context;
    g_autofree char *workload = case_workload_id(lookup->workload);
    const struct job_spec spec = {*config, workload, *params, .options.mode = MODE_FAST};
    struct stored_job job = {0};
    bool ok = find_job(lookup, &spec, &job, err) && metrics_read(job.result, plan, result, err);
    if (ok && g_strcmp0(job.state, "failed") == 0)
        ok = error_set(err, ERR_FAILED, "%s", job.error);
    lookup->incomplete = ok && (lookup->incomplete || !job.result);
    stored_job_free(&job);
    return ok;
}

static bool settle_from_jobs(struct case_lookup lookup, struct outcome *outcome, struct error *err)
{
    const struct case_runner runner = {run_from_store, &lookup};
    const bool ok = case_figure(&outcome->measurement, &runner, &outcome->pair.simulated, err);
    if (!ok && err->code == ERR_SYSTEM)
        return false;
    if (!lookup.incomplete) {
        outcome->state = ok ? OUTCOME_DONE : OUTCOME_FAILED;
        outcome->failure = ok ? NULL : g_strdup(err->message);
    }
    return true;
}

/* The cases of a comparison's JSON, in the order of its outcomes. */
static GPtrArray *cases_of(const cJSON *comparison)
{
    GPtrArray *cases = g_ptr_array_new();
    const cJSON *group, *each;
    cJSON_ArrayForEach(group, json_get(comparison, "groups")) cJSON_ArrayForEach(each, json_get(group, "cases"))
        g_ptr_array_add(cases, (void *)each);
    return cases;
}

static const char *text_of(const cJSON *object, const char *key)
{
    return cJSON_GetStringValue(json_get(object, key)) ?: "";
}

static char *case_key(const char *name, const char *metric, const char *method)
{
    return g_strjoin("\n", name, metric, method, NULL);
}

GHashTable *accuracy_figures(const cJSON *stored)
{
    GHashTable *figures = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    const bool is_own = g_str_equal(text_of(stored, "model_version"), sim_model_version()) &&
                        g_str_equal(text_of(stored, "mode"), "fast");
    g_autoptr(GPtrArray) cases = cases_of(is_own ? stored : NULL);
    for (guint i = 0; i < cases->len; i++) {
        const cJSON *each = cases->pdata[i];
        const double simulated = json_number(each, "simulated");
        if (json_get(each, "simulated"))
            g_hash_table_insert(figures,
                                case_key(text_of(each, "name"), text_of(each, "metric"), text_of(each, "method")),
                                g_memdup2(&simulated, sizeof simulated));
    }
    return figures;
}

static bool settle_from_stored(GHashTable *stored, struct outcome *outcome)
{
    const struct series *series = outcome->measurement.series;
    g_autofree char *key = case_key(outcome->name, series->metric, series->method->name);
    const double *simulated = stored ? g_hash_table_lookup(stored, key) : NULL;
    if (!simulated)
        return false;
    outcome->pair.simulated = *simulated;
    outcome->state = OUTCOME_DONE;
    return true;
}

/* `runs` gets a list for each outcome. */
static bool settle(struct store *store, int64_t user, GHashTable *stored, struct comparison *comparison, cJSON *runs,
                   struct error *err)
{
    struct case_lookup lookup = {store, workloads_catalog(store), user, NULL, NULL, false};
    bool ok = true;
    for (size_t i = 0; ok && i < comparison->count; i++) {
        struct outcome *outcome = &comparison->outcomes[i];
        lookup.workload = outcome->measurement.series->workload;
        cJSON_AddItemToArray(runs, lookup.runs = cJSON_CreateArray());
        ok = settle_from_stored(stored, outcome) || settle_from_jobs(lookup, outcome, err);
    }
    catalog_free(lookup.catalog);
    return ok;
}

cJSON *accuracy_of(struct store *store, int64_t user, GHashTable *stored, const char *match, struct error *err)
{
    g_autoptr(cJSON) runs = cJSON_CreateArray();
    g_autoptr(cJSON) dies = dies_compare(err);
    g_autofree char *lower = match ? g_ascii_strdown(match, -1) : NULL;
    struct comparison comparison = comparison_select(&(struct selection){.match = lower, .mode = MODE_FAST});
    cJSON *json = dies && settle(store, user, stored, &comparison, runs, err) ? comparison_json(&comparison) : NULL;
    comparison_free(&comparison);
    if (!json)
        return NULL;
    g_autoptr(GPtrArray) cases = cases_of(json);
    for (guint i = 0; i < cases->len; i++)
        cJSON_AddItemToObject(cases->pdata[i], "runs", cJSON_DetachItemFromArray(runs, 0));
    cJSON_AddItemToObject(json, "dies", g_steal_pointer(&dies));
    return json;
}
