/* Reasons name sizes, so nearly every design has its own. They are counted by kind, and each kind quotes its first. */
#include "server/sweeps/failures.h"

#include "schema/candidates.h"
#include "schema/footprint.h"
#include "server/sweeps/search/explorer.h"
#include "sim/design.h"

#include <inttypes.h>
#include <math.h>

enum failure { FAILS_NOT, FAILS_DESIGN, FAILS_PARAMS, FAILS_MEMORY, FAILURE_COUNT };

struct failure_tally {
    int64_t designs;
    char *example;
};

struct failure_counts {
    const struct study *study;
    struct catalog *catalog;
    int64_t designs;
    struct failure_tally tallies[SWEEP_WORKLOADS_MAX][FAILURE_COUNT];
};

static bool leaves_a_choice(const struct settings *params)
{
    for (size_t i = 0; i < params->count; i++)
        if (value_is_best(params->items[i].value))
            return true;
    return false;
}

static enum failure check_footprint(const struct workload *workload, const struct job_spec *spec, struct error *reason)
{
    if (leaves_a_choice(&spec->params))
        return FAILS_NOT;
    struct plan plan;
    const enum failure failure = !footprint_resolve(workload, &spec->config, &spec->params, &plan, reason)
                                     ? FAILS_PARAMS
                                 : !sim_check_capacity(&spec->config, &plan, reason) ? FAILS_MEMORY
                                                                                     : FAILS_NOT;
    plan_free(&plan);
    return failure;
}

static enum failure foresee(const struct study *study, struct catalog *catalog, const struct design *design,
                            size_t index, struct error *reason)
{
    const struct workload *workload = catalog_workload(catalog, study->sweep->workloads[index].workload, reason);
    if (!workload)
        return FAILS_NOT;
    struct job_spec spec;
    const bool sound =
        sweep_job(study->sweep, design, index, workload, &spec, reason) && sim_check_design(&spec.config, reason);
    const enum failure failure = sound ? check_footprint(workload, &spec, reason) : FAILS_DESIGN;
    job_spec_free(&spec);
    return failure;
}

bool failure_is_sure(const struct study *study, struct catalog *catalog, const struct design *design, size_t workload)
{
    struct error reason;
    return foresee(study, catalog, design, workload, &reason) != FAILS_NOT;
}

/* " at l2.size=4MiB, param.tp=1", or "" if no axis varies. Free with g_free. */
static char *place_text(const struct study *study, const struct design *design)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < study->sweep->axis_count; i++) {
        const struct axis *axis = &study->sweep->axes[i];
        if (axis->count == 1)
            continue;
        g_autofree char *value = column_spell(study_axis_column(study, axis), axis->values[design->at[i]]);
        g_string_append_printf(text, "%s%s=%s", text->len ? ", " : " at ", axis->name, value);
    }
    return g_string_free(text, false);
}

struct failure_counts *failure_counts_new(const struct study *study, struct catalog *catalog)
{
    struct failure_counts *counts = g_new(struct failure_counts, 1);
    *counts = (struct failure_counts){.study = study, .catalog = catalog};
    return counts;
}

void failure_counts_free(struct failure_counts *counts)
{
    for (size_t i = 0; i < SWEEP_WORKLOADS_MAX; i++)
        for (enum failure failure = FAILS_DESIGN; failure < FAILURE_COUNT; failure++)
            g_free(counts->tallies[i][failure].example);
    g_free(counts);
}

static enum failure count_job(struct failure_counts *counts, const struct design *design, size_t workload)
{
    struct error reason;
    const enum failure failure = foresee(counts->study, counts->catalog, design, workload, &reason);
    struct failure_tally *tally = &counts->tallies[workload][failure];
    if (failure != FAILS_NOT && !tally->designs++) {
        g_autofree char *place = place_text(counts->study, design);
        tally->example = g_strdup_printf("%s%s: %s", *place ? ", as" : "", place, reason.message);
    }
    return failure;
}

void failures_count(struct failure_counts *counts, const struct design *design, bool *fails)
{
    enum failure failure = FAILS_NOT;
    for (size_t i = 0; i < counts->study->sweep->workload_count; i++) {
        failure = failure == FAILS_DESIGN ? failure : count_job(counts, design, i);
        fails[i] = failure != FAILS_NOT;
    }
    counts->designs++;
}

/* `who` is the subject. A design that cannot be built fails on every workload. */
static void warn(const struct study *study, const char *who, size_t workload, enum failure failure, const char *example)
{
    const bool on_all = failure == FAILS_DESIGN;
    g_autofree char *text = g_strconcat(who, " will fail", on_all ? "" : " on ",
                                        on_all ? "" : study->sweep->workloads[workload].label, example, NULL);
    cJSON_AddItemToArray(study->warnings, cJSON_CreateString(text));
}

static void warn_of_baseline(const struct study *study, struct catalog *catalog)
{
    enum failure failure = FAILS_NOT;
    for (size_t i = 0; failure != FAILS_DESIGN && i < study->sweep->workload_count; i++) {
        struct error reason;
        failure = foresee(study, catalog, NULL, i, &reason);
        if (failure == FAILS_NOT)
            continue;
        g_autofree char *example = g_strconcat(": ", reason.message, NULL);
        warn(study, "the baseline", i, failure, example);
    }
}

/* Free with g_free. */
static char *count_text(int64_t failing, int64_t tried, int64_t designs, bool exact)
{
    if (exact && failing == designs)
        return g_strdup(designs == 1 ? "the design" : "every design");
    if (exact)
        return g_strdup_printf("%" PRId64 " of the %" PRId64 " designs", failing, designs);
    return g_strdup_printf("about %.0f of the %" PRId64 " designs (%" PRId64 " of %" PRId64 " tried)",
                           round((double)failing * (double)designs / (double)tried), designs, failing, tried);
}

void failures_warn(const struct failure_counts *counts, const struct survey *survey, bool saw_all)
{
    const struct study *study = counts->study;
    const int64_t designs = MAX(survey->designs, counts->designs);
    for (size_t i = 0; i < study->sweep->workload_count; i++)
        for (enum failure failure = FAILS_DESIGN; failure < FAILURE_COUNT; failure++) {
            const struct failure_tally *tally = &counts->tallies[i][failure];
            if (!tally->designs)
                continue;
            g_autofree char *who =
                count_text(tally->designs, counts->designs, designs, saw_all && counts->designs == designs);
            warn(study, who, i, failure, tally->example);
        }
    if (explorer_has_baseline(study->goals))
        warn_of_baseline(study, counts->catalog);
}
