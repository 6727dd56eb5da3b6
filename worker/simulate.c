/* Runs one job after another. */
#include "worker/simulate.h"

#include "base/spool.h"
#include "schema/job/catalog.h"
#include "schema/protocol/lease.h"
#include "sim/best.h"
#include "validate/jobs.h"

#include <stdlib.h>

/* Parsed workloads count against a job's limit on memory. Blobs lie in temporary files. */
#define SPARE_BYTES_MAX (256 * MIB)
#define SPARE_BLOB_BYTES_MAX (2 * BLOB_BYTES_MAX)

static GBytes *fetch_workload(void *client, const char *id, struct error *err)
{
    g_autofree char *escaped = g_uri_escape_string(id, NULL, false);
    g_autofree char *path = g_strconcat("/workloads/", escaped, NULL);
    g_autoptr(cJSON) workload = client_get(client, path, err);
    if (!workload)
        return NULL;
    char *file = json_print(json_get(workload, "file"), false);
    return g_bytes_new_take(file, strlen(file));
}

static GBytes *fetch_blob(void *client, const char *hash, struct error *err)
{
    g_autofree char *path = g_strconcat("/blobs/" ASSET_HASH_PREFIX, hash, NULL);
    g_autoptr(FILE) blob = client_spool(client, path, err);
    char actual[HASH_TEXT_SIZE];
    if (!blob || !spool_hash(blob, actual, err))
        return NULL;
    if (g_str_equal(actual, hash))
        return spool_map(blob, err);
    error_set(err, ERR_FAILED, "the server's copy of " ASSET_HASH_PREFIX "%s is damaged", hash);
    return NULL;
}

static size_t size_without(enum analysis analysis, struct result result, const struct plan *plan,
                           const struct config *config)
{
#define X(name) result.name = analysis == ANALYSIS_##name ? NULL : result.name;
    ANALYSES(X)
#undef X
    g_autofree char *text = result_print_json(&result, plan, config, false);
    return strlen(text);
}

/* Says what each analysis takes, so that the user knows which to leave out. */
static void explain_size(const struct result *result, const struct plan *plan, const struct job_spec *spec, size_t size,
                         struct error *err)
{
    g_autoptr(GString) parts = g_string_new(NULL);
    for (enum analysis analysis = 0; analysis < ANALYSIS_COUNT; analysis++)
        if (spec->analyses >> analysis & 1)
            g_string_append_printf(parts, "%s %s %.1f", parts->len ? "," : ", of which", analysis_names[analysis],
                                   (double)(size - size_without(analysis, *result, plan, &spec->config)) / MIB);
    error_set(err, ERR_FAILED, "the result takes %.1f MiB%s, and a job's limit is %.0f MiB; `mfmasim run` has none",
              (double)size / MIB, parts->str, (double)RESULT_BYTES_MAX / MIB);
}

static enum outcome run_resolved(struct memo *memo, const struct job_spec *spec, struct candidates *candidates,
                                 char **text, struct error *err)
{
    struct result result;
    const struct sim_options options = {.mode = spec->options.mode, .memo = memo, .analyses = spec->analyses};
    if (!sim_run_best(&spec->config, candidates, &options, &result, err))
        return err->code == ERR_SYSTEM ? OUTCOME_CRASHED : OUTCOME_FAILED;
    job_extend_hash(spec, result.input_hash);
    *text = result_print_json(&result, candidates->plan, &spec->config, false);
    const size_t size = strlen(*text);
    if (size > RESULT_BYTES_MAX) {
        g_clear_pointer(text, g_free);
        explain_size(&result, candidates->plan, spec, size, err);
    }
    result_free(&result);
    return *text ? OUTCOME_DONE : OUTCOME_FAILED;
}

static enum outcome run_job(struct catalog *catalog, struct memo *memo, const char *job, char **text, struct error *err)
{
    g_autoptr(cJSON) json = json_parse(job, strlen(job), err);
    struct job_spec spec = {0};
    struct candidates candidates;
    enum outcome outcome = OUTCOME_FAILED;
    if (json && job_spec_read(json, &spec, err) && catalog_resolve(catalog, &spec, &candidates, err)) {
        outcome = run_resolved(memo, &spec, &candidates, text, err);
        candidates_free(&candidates);
    } else if (err->code == ERR_SYSTEM) {
        /* The server is away, which is no fault of the job's. The pause keeps the job from being leased over and over.
         */
        g_usleep(G_USEC_PER_SEC);
        outcome = OUTCOME_RETURNED;
    }
    job_spec_free(&spec);
    return outcome;
}

void simulate_jobs(struct client *client, FILE *in, FILE *out)
{
    struct catalog *catalog = catalog_new((struct catalog_origin){.workload_file = fetch_workload,
                                                                  .blob = fetch_blob,
                                                                  .context = client,
                                                                  .builtin_assets = &program_assets,
                                                                  .spare_bytes_max = SPARE_BYTES_MAX,
                                                                  .spare_blob_bytes_max = SPARE_BLOB_BYTES_MAX});
    struct memo *memo = sim_memo_new();
    char *job = NULL;
    size_t capacity = 0;
    while (getdelim(&job, &capacity, '\0', in) > 0) {
        struct error err = {0};
        g_autofree char *result = NULL;
        const enum outcome outcome = run_job(catalog, memo, job, &result, &err);
        fprintf(out, "%c%s%c", OUTCOME_BYTE_ZERO + outcome, result ? result : err.message, '\0');
        if (fflush(out) != 0)
            break;
    }
    free(job);
    sim_memo_free(memo);
    catalog_free(catalog);
}
