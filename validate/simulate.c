#include "validate/simulate.h"

#include "schema/host_queue.h"
#include "schema/workload.h"
#include "validate/embedded.h"

#include <math.h>

/* The last two launches differ only in length, by the workload's "extra_bytes". Their difference leaves out the
 * launch, the ramps and the first misses, as a very long run does. */
#define STEADY_METRIC "steady_gb_per_s"

/* The workload's "timed_bytes" over the time. */
#define RATE_METRIC "gb_per_s"

/* Launches of kernels whose names begin so prepare the caches, and are not timed. */
#define WARM_UP_KERNEL "warm_up"

struct case_run {
    struct config config;
    struct settings params;
    struct plan plan;
    struct result result;
};

static void run_free(struct case_run *run)
{
    result_free(&run->result);
    plan_free(&run->plan);
    settings_free(&run->params);
}

static bool find_in(bool (*workload_at)(size_t, struct sim_builtin *), const char *name, struct sim_builtin *found)
{
    for (size_t i = 0; workload_at(i, found); i++)
        if (g_str_equal(found->name, name))
            return true;
    return false;
}

static bool resolve(const char *name, const struct settings *params, struct case_run *run, struct error *err)
{
    struct sim_builtin file;
    const bool builtin = find_in(sim_builtin_at, name, &file);
    if (!builtin && !find_in(embedded_workload_at, name, &file))
        return error_set(err, ERR_INVALID, "no workload is named %s", name);
    struct workload *workload = workload_parse(file.json, file.json_size, name, err);
    if (!workload)
        return false;
    const struct asset_source *assets = builtin ? &sim_builtin_assets : &embedded_assets;
    const bool ok = workload_resolve(workload, &run->config, params, assets, &run->plan, err);
    workload_free(workload);
    return ok;
}

static bool prepare(const struct measurement *measurement, const char *more_words, struct case_run *run,
                    struct error *err)
{
    const struct series *series = measurement->series;
    g_autofree char *text =
        g_strjoin(" ", series->method->settings, series->words, measurement->words, more_words, NULL);
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    struct settings keys = {0};
    bool ok = config_init(&run->config, series->gpu, err);
    for (char **word = words; ok && *word; word++)
        if (**word)
            ok = settings_add_assignment((*word)[strcspn(*word, ".=")] == '.' ? &keys : &run->params, *word, err);
    ok = ok && config_apply(&run->config, &keys, err) && resolve(series->workload, &run->params, run, err);
    settings_free(&keys);
    return ok;
}

static const struct metric_def *standard_metric(const char *name)
{
    for (size_t i = 0; i < METRIC_DEF_COUNT; i++)
        if (g_str_equal(metric_defs[i].name, name))
            return &metric_defs[i];
    return NULL;
}

static const struct value *extra_bytes(const struct plan *plan)
{
    return plan->launch_count >= 2 ? settings_find(&plan->constants, "extra_bytes") : NULL;
}

static const struct value *timed_bytes(const struct plan *plan)
{
    return settings_find(&plan->constants, "timed_bytes");
}

static bool check_metric(const struct plan *plan, const char *metric, struct error *err)
{
    return standard_metric(metric) || settings_find(&plan->metrics, metric) ||
           (g_str_equal(metric, STEADY_METRIC) && extra_bytes(plan)) ||
           (g_str_equal(metric, RATE_METRIC) && timed_bytes(plan)) ||
           error_set(err, ERR_INVALID, "%s has no metric %s", plan->name, metric);
}

static double steady_gb_per_s(const struct case_run *run)
{
    const struct figures *last = &run->result.launches[run->plan.launch_count - 1];
    return extra_bytes(&run->plan)->number / (last[0].metrics.time_us - last[-1].metrics.time_us) / 1000;
}

/* As the timer shows it in a program. */
static double timed_us(const struct case_run *run, enum timer timer)
{
    struct host_queue queue = {.call_us = timer == TIMER_QUEUED ? 0 : run->config.host_call_us,
                               .event_us = timer == TIMER_QUEUED ? 0 : run->config.host_event_us};
    double sum = 0;
    for (size_t i = 0; i < run->plan.launch_count; i++) {
        const double calls = plan_launch_calls(&run->plan.launches[i]);
        if (g_str_has_prefix(run->plan.launches[i].kernel, WARM_UP_KERNEL))
            continue;
        if (!sum || timer == TIMER_EACH) {
            host_queue_wait(&queue);
            host_queue_record_event(&queue);
        }
        for (uint64_t call = 0; call < (uint64_t)calls; call++)
            sum += host_queue_submit(&queue, run->result.launches[i].metrics.time_us / calls);
        sum += timer == TIMER_EACH ? host_queue_record_event(&queue) : 0;
    }
    return sum + (timer == TIMER_ALL ? host_queue_record_event(&queue) : 0);
}

static double figure_of(const struct case_run *run, const struct series *series)
{
    const struct metric_def *standard = standard_metric(series->metric);
    if (standard && !run->plan.launch_count)
        return metric_get(&run->result.total.metrics, standard);
    if (g_str_equal(series->metric, STEADY_METRIC))
        return steady_gb_per_s(run);
    if (g_str_equal(series->metric, "time_us"))
        return timed_us(run, series->method->timer);
    if (g_str_equal(series->metric, RATE_METRIC) && timed_bytes(&run->plan))
        return timed_bytes(&run->plan)->number / timed_us(run, series->method->timer) / 1000;
    if (standard)
        return metric_get(&run->result.launches[run->plan.launch_count - 1].metrics, standard);
    const struct value *own = settings_find(&run->result.workload_metrics, series->metric);
    return own ? own->number : NAN;
}

/* Without `figure`, it only checks. */
static bool attempt(const struct measurement *measurement, const char *more_words, const struct case_runner *runner,
                    double *figure, struct error *err)
{
    const struct series *series = measurement->series;
    struct case_run run = {0};
    const bool ok = prepare(measurement, more_words, &run, err) && check_metric(&run.plan, series->metric, err) &&
                    (figure ? runner->run(runner->context, &run.config, &run.params, &run.plan, &run.result, err)
                            : sim_check(&run.config, &run.plan, err));
    if (ok && figure)
        *figure = figure_of(&run, series) * series->method->gcds;
    run_free(&run);
    return ok;
}

static const char *second_run(const struct measurement *measurement)
{
    return measurement->series->minus ?: measurement->series->gain_with;
}

bool case_check(const struct measurement *measurement, struct error *err)
{
    return attempt(measurement, "", NULL, NULL, err) &&
           (!second_run(measurement) || attempt(measurement, second_run(measurement), NULL, NULL, err));
}

bool case_figure(const struct measurement *measurement, const struct case_runner *runner, double *figure,
                 struct error *err)
{
    if (!attempt(measurement, "", runner, figure, err))
        return false;
    if (second_run(measurement)) {
        double second;
        if (!attempt(measurement, second_run(measurement), runner, &second, err))
            return false;
        *figure = measurement->series->minus ? *figure - second : 100 * (*figure / second - 1);
    }
    return isfinite(*figure) || error_set(err, ERR_FAILED, "%s has no value", measurement->series->metric);
}

static bool run_here(void *mode, const struct config *config, G_GNUC_UNUSED const struct settings *params,
                     const struct plan *plan, struct result *result, struct error *err)
{
    return sim_run(config, plan, &(struct sim_options){.mode = *(enum mode *)mode}, result, err);
}

bool case_simulate(const struct measurement *measurement, enum mode mode, double *figure, struct error *err)
{
    return case_figure(measurement, &(struct case_runner){run_here, &mode}, figure, err);
}
