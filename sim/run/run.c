/* Checks and runs a plan. */
#include "sim/run/run.h"

#include "sim/analysis/profile/profiler.h"
#include "sim/analysis/profile/source_lines.h"
#include "sim/analysis/roofline.h"
#include "sim/analysis/sensitivity.h"
#include "sim/design.h"
#include "sim/exec/kernel_memo.h"
#include "sim/hazards/check.h"
#include "sim/power/area.h"
#include "sim/power/package.h"
#include "sim/run/overlap.h"
#include "sim/run/parts.h"
#include "sim/run/report.h"
#include "sim/run/simulate.h"
#include "sim/run/verify.h"

bool sim_check(const struct config *config, const struct plan *plan, struct error *err)
{
    return plan->part_count ? parts_check(config, plan, err) : device_check_code(config, plan, NULL, err);
}

struct memo *sim_memo_new(void)
{
    return memo_new(SIM_MEMO_BYTES);
}

void sim_memo_free(struct memo *memo)
{
    memo_free(memo);
}

double sim_area_mm2(const struct config *config)
{
    const struct area area = area_of(config);
    return area_total_mm2(&area);
}

double sim_cost_usd(const struct config *config)
{
    const struct area area = area_of(config);
    const struct package package = package_of(config, &area);
    return package_total_usd(&package);
}

static void begin_hazard_checks(const struct device *device, bool races)
{
    for (guint i = 0; i < device->records->len; i++) {
        struct kernel_record *record = device_record(device, i);
        record->hazards = hazard_check_recall(device->memo, record->memo->key, record->kernel.program, races);
    }
}

static void end_hazard_checks(const struct device *device, struct result *result)
{
    result->hazards = hazards_new();
    for (guint i = 0; i < device->records->len; i++) {
        struct kernel_record *record = device_record(device, i);
        const struct asset code = device_code(device, record);
        hazard_check_report(record->hazards, &code, result->hazards);
        g_clear_pointer(&record->hazards, hazard_check_free);
    }
    g_autofree char *warning = hazards_warning(result->hazards);
    if (warning)
        result_warn(result, "%s", warning);
}

static bool time_steps(struct device *device, const struct sim_options *options, struct result *result,
                       struct run_timing *timing, struct error *err)
{
    begin_hazard_checks(device, options->verify);
    const bool ran = profiler_check(device->profiler, err) && simulate(device, options, err);
    end_hazard_checks(device, result);
    if (!ran && device->stop.blamed) {
        const struct asset code = device_code(device, device->stop.record);
        source_lines_blame(&device->stop, &code);
    }
    return ran && overlap_time_steps(device, timing, err);
}

static bool run_on(struct device *device, const struct sim_options *options, struct result *result, struct error *err)
{
    struct run_timing timing = {0};
    device->profiler = profiler_new(device, options);
    const bool ran = time_steps(device, options, result, &timing, err);
    if (ran) {
        report_figures(device, &timing, result);
        report_kernel_warnings(device, result);
        profiler_report(device->profiler, result);
        result->roofline = options->analyses & ANALYSIS_BIT(roofline) ? roofline_of(device, result) : NULL;
    }
    g_clear_pointer(&timing.steps, g_array_unref);
    g_clear_pointer(&device->profiler, profiler_free);
    return ran && report_buffers(device, options->keep, result, err) &&
           (!options->verify || verify(device, result, err));
}

bool run_held(const struct config *config, const struct plan *plan, const struct sim_options *options,
              struct run_hold hold, struct result *result, struct run_timing *timing, struct error *err)
{
    const bool verifies = options->verify && plan->launch_count;
    struct device device;
    bool ok = device_open(&device, config, plan, options->memo, err) && (!verifies || verify_check(plan, err));
    device.hold = hold;
    ok = ok && time_steps(&device, options, result, timing, err);
    if (ok)
        report_kernel_warnings(&device, result);
    ok = ok && (!verifies || verify(&device, result, err));
    device_close(&device);
    return ok;
}

static bool has_padded_registers(const struct device *device)
{
    for (size_t i = 0; i < device->plan->launch_count; i++)
        if (device->launches[i].occupancy.padded)
            return true;
    return false;
}

struct outlook *run_outlooks(const struct config *config, const struct plan *plan, struct memo *memo)
{
    struct error ignored;
    struct device device = {0};
    struct outlook *outlooks = NULL;
    if (plan->launch_count && config_check(config, &ignored) && device_open(&device, config, plan, memo, &ignored)) {
        begin_hazard_checks(&device, false);
        outlooks = outlooks_of(&device);
        for (guint i = 0; i < device.records->len; i++)
            g_clear_pointer(&device_record(&device, i)->hazards, hazard_check_free);
    }
    if (device.plan)
        device_close(&device);
    return outlooks ?: g_new0(struct outlook, plan->launch_count);
}

static bool run_steps(const struct config *config, const struct plan *plan, const struct sim_options *options,
                      struct cutoff *cutoff, struct result *result, bool *padded, struct error *err)
{
    struct device device;
    bool ok = device_open(&device, config, plan, options->memo, err);
    device.cutoff = cutoff;
    ok = ok && run_on(&device, options, result, err);
    *padded = ok && has_padded_registers(&device);
    device_close(&device);
    return ok;
}

static bool check_steps(const struct plan *plan, struct error *err)
{
    return plan->step_count >= plan->launch_count ||
           error_set(err, ERR_INVALID, "the plan lacks a step for each launch; workload_resolve makes those");
}

static bool check_analyses(const struct plan *plan, unsigned analyses, struct error *err)
{
    analyses &= ~ANALYSIS_BIT(sensitivity);
    return !analyses || plan->launch_count ||
           error_set(err, ERR_INVALID, "workload %s launches no kernel of its own, so it has no %s%s", plan->name,
                     analysis_names[__builtin_ctz(analyses)],
                     plan->part_count ? ". Run one of its parts: its result gives each one's workload and parameters"
                                      : "");
}

bool sim_run(const struct config *config, const struct plan *plan, const struct sim_options *options,
             struct result *result, struct error *err)
{
    return run_with_cutoff(config, plan, options, NULL, result, err);
}

bool run_with_cutoff(const struct config *config, const struct plan *plan, const struct sim_options *options,
                     struct cutoff *cutoff, struct result *result, struct error *err)
{
    struct sim_options implied = *options;
    implied.all_values |= options->verify || options->keep;
    const enum mode mode = implied.mode = implied.all_values ? MODE_EXACT : options->mode;
    *result = (struct result){.model_version = sim_model_version(), .mode = mode};
    plan_hash(plan, config, mode, result->model_version, result->input_hash);
    if (!sim_check_design(config, err) || !check_steps(plan, err) || !check_analyses(plan, options->analyses, err) ||
        (options->verify && !verify_check(plan, err)))
        return false;
    const bool reruns = options->analyses & ANALYSIS_BIT(sensitivity);
    struct memo *own_memo = (reruns || mode == MODE_FAST || plan->part_count) && !options->memo ? sim_memo_new() : NULL;
    implied.memo = options->memo ?: own_memo;
    bool padded = false;
    bool ok = (plan->part_count ? parts_run(config, plan, &implied, result, err)
                                : run_steps(config, plan, &implied, cutoff, result, &padded, err)) &&
              result_add_workload_metrics(result, plan, config, err);
    if (ok && reruns) {
        result->sensitivity = sensitivity_of(config, plan, &implied, result, padded, err);
        ok = result->sensitivity != NULL;
    }
    memo_free(own_memo);
    if (!ok)
        result_free(result);
    return ok;
}
