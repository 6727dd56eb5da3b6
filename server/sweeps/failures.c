/* Reasons name sizes, so nearly every design has its own. They are counted by kind, and each kind quotes its first. */
#include "server/sweeps/failures.h"

#include "schema/candidates.h"
#include "schema/footprint.h"
#include "server/sweeps/search/explorer.h"
#include "sim/design.h"

#include <inttypes.h>
#include <math.h>

/* So many give a share to within a percent or two. */
enum { DESIGNS_TRIED_MAX = 4096 };

enum failure { FAILS_NOT, FAILS_DESIGN, FAILS_PARAMS, FAILS_MEMORY, FAILURE_COUNT };

struct failure_tally {
    int64_t designs;
    char *example;
};

struct failure_walk {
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
        const struct value value = axis->values[design->at[i]];
        const bool is_size = g_str_equal(study->columns.items[columns_find(&study->columns, axis->name)].unit, "bytes");
        char number[MAX((int)SIZE_TEXT_MAX, (int)JSON_NUMBER_MAX)];
        g_string_append_printf(text, "%s%s=%s", text->len ? ", " : " at ", axis->name,
                               value.text ?: (is_size ? size_format : json_format_number)(value.number, number));
    }
    return g_string_free(text, false);
}

static bool count_failures(void *context, const struct design *design)
{
    struct failure_walk *walk = context;
    enum failure failure = FAILS_NOT;
    for (size_t i = 0; failure != FAILS_DESIGN && i < walk->study->sweep->workload_count; i++) {
        struct error reason;
        failure = foresee(walk->study, walk->catalog, design, i, &reason);
        struct failure_tally *tally = &walk->tallies[i][failure];
        if (failure != FAILS_NOT && !tally->designs++) {
            g_autofree char *place = place_text(walk->study, design);
            tally->example = g_strdup_printf("%s%s: %s", *place ? ", as" : "", place, reason.message);
        }
    }
    return ++walk->designs < DESIGNS_TRIED_MAX;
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

void failures_warn(const struct study *study, struct catalog *catalog, const struct survey *survey, int64_t deadline_us)
{
    g_autofree struct failure_walk *walk = g_new(struct failure_walk, 1);
    *walk = (struct failure_walk){.study = study, .catalog = catalog};
    const bool saw_all = survey_visit(study->goals, deadline_us, count_failures, walk);
    const int64_t designs = MAX(survey->designs, walk->designs);
    for (size_t i = 0; i < study->sweep->workload_count; i++)
        for (enum failure failure = FAILS_DESIGN; failure < FAILURE_COUNT; failure++) {
            const struct failure_tally *tally = &walk->tallies[i][failure];
            if (!tally->designs)
                continue;
            g_autofree char *who =
                count_text(tally->designs, walk->designs, designs, saw_all && walk->designs == designs);
            warn(study, who, i, failure, tally->example);
            g_free(tally->example);
        }
    if (explorer_has_baseline(study->goals))
        warn_of_baseline(study, catalog);
}
