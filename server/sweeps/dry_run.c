/* A workload's time for a job is the mean of what the store has measured: this sweep's own stored jobs, and recent jobs
 * of the same workload, parameters and mode on any GPU. A job that is sure to fail takes none. */
#include "server/sweeps/dry_run.h"

#include "schema/retired.h"
#include "server/store/lookup.h"
#include "server/store/status.h"
#include "server/store/workloads.h"
#include "server/sweeps/expander.h"
#include "server/sweeps/failures.h"
#include "server/sweeps/search/survey.h"

#include <math.h>

enum { RECENT_RUNS = 4096 };

struct cost {
    double cpu_us, jobs;
};

struct dry_run_tally {
    int64_t to_run;
    struct cost measured;
    char *job; /* the first that is not stored */
};

struct dry_run_walk {
    struct store *store;
    const struct study *study;
    struct catalog *catalog;
    struct failure_counts *failures;
    GHashTable *recent; /* struct cost, by work_of */
    int64_t designs, stored_designs, stored_jobs;
    struct dry_run_tally tallies[SWEEP_WORKLOADS_MAX];
    struct error *err;
    bool failed;
};

/* A spec's workload, parameters and mode, which stand between its GPU and its priority. */
static char *work_of(const char *spec)
{
    const char *start = strstr(spec, "\"workload\":"), *end = g_strrstr(spec, "\"priority\":");
    return start && end > start ? g_strndup(start, end - start) : g_strdup(spec);
}

static void note_recent(void *recent, const char *spec, int64_t cpu_us)
{
    g_autofree char *work = work_of(spec);
    struct cost *cost = g_hash_table_lookup(recent, work);
    if (!cost)
        g_hash_table_insert(recent, g_steal_pointer(&work), cost = g_new0(struct cost, 1));
    *cost = (struct cost){cost->cpu_us + (double)cpu_us, cost->jobs + 1};
}

static void add_measure(struct dry_run_tally *tally, double cpu_us)
{
    tally->measured = (struct cost){tally->measured.cpu_us + cpu_us, tally->measured.jobs + 1};
}

/* `cpu_us` is negative for a job that is not stored. */
static void count_job(struct dry_run_walk *r, struct dry_run_tally *tally, const char *spec, int64_t cpu_us)
{
    if (cpu_us >= 0) {
        add_measure(tally, (double)cpu_us);
        r->stored_jobs++;
        return;
    }
    g_autofree char *work = work_of(spec);
    const struct cost *like = g_hash_table_lookup(r->recent, work);
    if (like)
        add_measure(tally, like->cpu_us / like->jobs);
    if (!tally->to_run++)
        tally->job = g_strdup(spec);
}

static bool look_up(void *context, const struct design *design)
{
    struct dry_run_walk *r = context;
    const struct sweep *sweep = r->study->sweep;
    const int64_t before = r->stored_jobs;
    bool fails[SWEEP_WORKLOADS_MAX];
    failures_count(r->failures, design, fails);
    for (size_t i = 0; !r->failed && i < sweep->workload_count; i++) {
        if (fails[i])
            continue;
        struct new_job job;
        int64_t cpu_us = 0;
        r->failed = !study_job(r->study, r->catalog, design, i, sweep->options.mode, &job, r->err) ||
                    (job.spec && !store_find_cost(r->store, job.input_hash, &cpu_us, r->err));
        if (!r->failed && job.spec)
            count_job(r, &r->tallies[i], job.spec, cpu_us);
        new_job_free(&job);
    }
    r->designs++;
    r->stored_designs += r->stored_jobs - before == (int64_t)sweep->workload_count;
    return !r->failed;
}

/* Returns their CPU seconds, or NaN if some have never been measured. */
static double add_workloads(cJSON *json, const struct dry_run_walk *r, double scale)
{
    cJSON *list = cJSON_AddArrayToObject(json, "workloads");
    double seconds = 0;
    for (size_t i = 0; i < r->study->sweep->workload_count; i++) {
        const struct dry_run_tally *tally = &r->tallies[i];
        const double jobs = round((double)tally->to_run * scale);
        const double each = tally->measured.jobs ? tally->measured.cpu_us / tally->measured.jobs / G_USEC_PER_SEC : NAN;
        cJSON *item = json_append_object(list);
        cJSON_AddStringToObject(item, "workload", r->study->sweep->workloads[i].label);
        cJSON_AddNumberToObject(item, "jobs_to_run", jobs);
        cJSON_AddNumberToObject(item, "cpu_seconds_each", each);
        cJSON_AddRawToObject(item, "job", tally->job ? tally->job : "null");
        seconds += jobs ? jobs * each : 0;
    }
    return seconds;
}

static cJSON *describe(const struct dry_run_walk *r, const struct survey *survey, bool saw_all, int64_t slots)
{
    const double scale = r->designs ? (double)survey->designs / (double)r->designs : 0;
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "space", sweep_space_size(r->study->sweep));
    cJSON_AddNumberToObject(json, "designs", (double)survey->designs);
    cJSON_AddBoolToObject(json, "designs_exact", survey->exact);
    cJSON_AddItemToObject(json, "dropped", dropped_to_json(survey->dropped));
    cJSON_AddBoolToObject(json, "dropped_exact", survey->dropped_exact);
    cJSON_AddNumberToObject(json, "jobs", (double)expected_jobs(r->study->goals, survey->designs));
    cJSON_AddNumberToObject(json, "stored", round((double)r->stored_designs * scale));
    cJSON_AddNumberToObject(json, "stored_jobs", round((double)r->stored_jobs * scale));
    cJSON_AddBoolToObject(json, "stored_exact", saw_all && r->designs == survey->designs);
    cJSON_AddItemToObject(json, "warnings", cJSON_Duplicate(r->study->warnings, true));
    const double cpu_seconds = add_workloads(json, r, scale);
    cJSON_AddNumberToObject(json, "cpu_seconds", cpu_seconds);
    cJSON_AddNumberToObject(json, "slots", (double)slots);
    cJSON_AddNumberToObject(json, "seconds", cpu_seconds / (double)MAX(slots, 1));
    return json;
}

cJSON *dry_run(struct store *store, const struct study *study, int64_t effort_us, struct error *err)
{
    if (study->sweep->robustness.draws) {
        error_set(err, ERR_INVALID, "robustness: a rerun over the guesses has no dry run");
        return NULL;
    }
    const int64_t start_us = g_get_monotonic_time();
    struct survey survey;
    struct queue_status status;
    g_autoptr(GHashTable) recent = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    if (!survey_count(study->goals, start_us + effort_us / 2, &survey, err) ||
        !store_queue_status(store, &status, err) || !store_visit_costs(store, RECENT_RUNS, note_recent, recent, err))
        return NULL;
    survey_warn(&survey, study->warnings);
    g_autoptr(cJSON) definition = sweep_to_json(study->sweep);
    retired_warn(retired_named_in(definition), study->warnings);
    struct dry_run_walk r = {
        .store = store, .study = study, .catalog = workloads_catalog(store), .recent = recent, .err = err};
    r.failures = failure_counts_new(study, r.catalog);
    const bool saw_all = survey_visit(study->goals, start_us + effort_us, look_up, &r);
    failures_warn(r.failures, &survey, saw_all);
    failure_counts_free(r.failures);
    cJSON *json = r.failed ? NULL : describe(&r, &survey, saw_all, status.slots);
    for (size_t i = 0; i < SWEEP_WORKLOADS_MAX; i++)
        g_free(r.tallies[i].job);
    catalog_free(r.catalog);
    return json;
}
