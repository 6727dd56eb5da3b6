/* The report uses the names of the JSON, so that a figure seen here can be found there. It rounds; the JSON does not.
 */
#include "cli/run/report.h"

#include "base/printable.h"
#include "cli/listing.h"
#include "schema/candidates.h"
#include "schema/describe.h"
#include "schema/gpu.h"
#include "schema/result/hazard.h"

#include <inttypes.h>
#include <math.h>

enum { NAME_WIDTH = 26, ELEMENTS_SHOWN = 8, MOVED_WIDTH = 72 };

/* More are summed by kernel. */
enum { LAUNCHES_SHOWN = 40 };

/* Shares of wavefront time below this round to nothing. */
#define STALL_SHOWN_MIN 0.0005

char *report_gpu(const struct config *config)
{
    GString *text = g_string_new(config->gpu);
    g_autoptr(cJSON) gpu = gpu_to_json(config);
    char number[SIZE_TEXT_MAX];
    for (const cJSON *change = json_get(gpu, "set")->child; change; change = change->next)
        g_string_append_printf(text, " %s=%s", change->string,
                               listing_value(change, config_key_is_size(change->string), number));
    return g_string_free(text, false);
}

static void append_moved(GString *out, const struct config *config)
{
    g_autoptr(cJSON) moved = gpu_moved_to_json(config);
    size_t line = out->len;
    for (const cJSON *key = moved->child; key; key = key->next) {
        char number[SIZE_TEXT_MAX];
        if (key == moved->child || out->len - line > MOVED_WIDTH) {
            g_string_append(out, key == moved->child ? "moved    " : "\n         ");
            line = out->len;
        }
        if (config_key_is_size(key->string))
            g_string_append_printf(out, " %s=%s", key->string, listing_value(key, true, number));
        else
            g_string_append_printf(out, " %s=%.5g", key->string, key->valuedouble);
    }
    g_string_append(out, moved->child ? "\n" : "");
}

static void append_heading(GString *out, const struct plan *plan, const struct config *config)
{
    g_string_append_printf(out, "workload  %s", plan->name);
    for (size_t i = 0; i < plan->params.count; i++) {
        const struct value *value = &plan->params.items[i].value;
        char number[JSON_NUMBER_MAX];
        g_string_append_printf(out, " %s=%s", plan->params.items[i].key,
                               value->text ? value->text : json_format_number(value->number, number));
    }
    g_autofree char *gpu = report_gpu(config);
    g_string_append_printf(out, "\ngpu       %s\n", gpu);
    append_moved(out, config);
    g_autoptr(cJSON) trust = describe_trust(config);
    g_string_append_printf(out, "trust     about %g%% error in time on the stock GPU; see `mfmasim gpus %s`\n\n",
                           json_get(trust, "error_percent")->valuedouble, config->gpu);
}

static void append_metric(GString *out, const char *name, double value, const char *unit)
{
    if (!isfinite(value))
        return;
    g_string_append_printf(out, "%-*s ", NAME_WIDTH, name);
    if (g_str_equal(unit, "share"))
        g_string_append_printf(out, "%14.*f %%\n", value > 0 && value < 0.01 ? 2 : 1, 100 * value);
    else
        g_string_append_printf(out, value == floor(value) || fabs(value) >= 1e4 ? "%14.0f%s%s\n" : "%14.5g%s%s\n",
                               value, *unit ? " " : "", unit);
}

/* The counts of a workload of parts say little, so it shows these and the main metrics alone. */
static const char *const of_parts[] = {"useful_tflops", "hbm_used_bytes", "energy_j", "cost_usd",
                                       "usd_per_hour",  "time_error",     NULL};

static void append_metrics(GString *out, const struct result *result)
{
    const struct settings *own = &result->workload_metrics;
    for (size_t i = 0; i < own->count; i++)
        append_metric(out, own->items[i].key, own->items[i].value.number, "");
    g_string_append(out, result->part_count && own->count ? "\n" : "");
    for (const struct metric_def *def = metric_defs; def < metric_defs + METRIC_DEF_COUNT; def++)
        if (!result->part_count || def->is_main || g_strv_contains(of_parts, def->name))
            append_metric(out, def->name, metric_get(&result->total.metrics, def), def->unit);
}

static int compare_shares(const void *a, const void *b, void *shares)
{
    return ORDERING(((double *)shares)[*(const enum stall *)b], ((double *)shares)[*(const enum stall *)a]);
}

static void append_stalls(GString *out, const struct figures *figures)
{
    enum stall order[STALL_COUNT];
    for (enum stall stall = 0; stall < STALL_COUNT; stall++)
        order[stall] = stall;
    g_qsort_with_data(order, STALL_COUNT, sizeof *order, compare_shares, (void *)figures->stalls);
    g_string_append_printf(out, "\nbottleneck  %s\nstalls     ", bottleneck_name(figures->bottleneck));
    for (size_t i = 0; i < STALL_COUNT && figures->stalls[order[i]] >= STALL_SHOWN_MIN; i++)
        g_string_append_printf(out, "%s %s %.1f%%", i ? "," : "", stall_name(order[i]),
                               100 * figures->stalls[order[i]]);
    g_string_append_c(out, '\n');
}

struct launch_row {
    const char *kernel;
    double calls, cycles, time_us;
    const struct figures *longest;
};

static void append_launch_row(GString *out, const struct launch_row *row)
{
    g_string_append_printf(out, "%-*s %14.0f %12.3f  %s", NAME_WIDTH, row->kernel, row->cycles, row->time_us,
                           bottleneck_name(row->longest->bottleneck));
    g_string_append_printf(out, row->calls > 1 ? " (%.0f calls)\n" : "\n", row->calls);
}

static void append_launches(GString *out, const struct result *result, const struct plan *plan)
{
    const bool by_kernel = plan->launch_count > LAUNCHES_SHOWN;
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(struct launch_row));
    for (size_t i = 0; i < plan->launch_count; i++) {
        const struct figures *launch = &result->launches[i];
        guint at = by_kernel ? 0 : rows->len;
        while (at < rows->len &&
               !g_str_equal(g_array_index(rows, struct launch_row, at).kernel, plan->launches[i].kernel))
            at++;
        if (at == rows->len)
            g_array_append_vals(rows, &(struct launch_row){plan->launches[i].kernel, .longest = launch}, 1);
        struct launch_row *row = &g_array_index(rows, struct launch_row, at);
        row->calls += plan_launch_calls(&plan->launches[i]);
        row->cycles += launch->metrics.cycles;
        row->time_us += launch->metrics.time_us;
        row->longest = launch->metrics.time_us > row->longest->metrics.time_us ? launch : row->longest;
    }
    g_string_append_printf(out, "\n%-*s %14s %12s  bottleneck\n", NAME_WIDTH, by_kernel ? "all launches of" : "launch",
                           "cycles", "time_us");
    for (guint i = 0; i < rows->len; i++)
        append_launch_row(out, &g_array_index(rows, struct launch_row, i));
}

static void append_collectives(GString *out, const struct result *result, const struct plan *plan)
{
    for (size_t i = 0; i < plan->step_count; i++) {
        const struct plan_step *step = &plan->steps[i];
        if (plan_step_is_collective(step))
            append_launch_row(out,
                              &(struct launch_row){collective_names[step->collective.op], plan_collective_calls(step),
                                                   result->collectives[i].metrics.cycles,
                                                   result->collectives[i].metrics.time_us, &result->collectives[i]});
    }
}

static void append_candidates(GString *out, const struct candidates *candidates)
{
    g_string_append_printf(out, "\n%12s  candidate\n", "time_us");
    for (const struct candidate *each = candidates->items; each < candidates->items + candidates->count; each++) {
        g_autofree char *name = candidate_name(each), *reason = service_printable(each->error ?: "");
        if (each->error)
            g_string_append_printf(out, "%12s  %s: %s\n", "-", name, reason);
        else
            g_string_append_printf(out, "%12.3f  %s%s\n", each->time_us, name, candidate_remark(candidates, each));
    }
}

static void append_output(GString *out, const struct plan_buffer *buffer, const uint8_t *bytes)
{
    g_string_append_printf(out, "output      %s =", buffer->name);
    for (uint64_t i = 0; i < MIN(buffer->count, ELEMENTS_SHOWN); i++, bytes += scalar_bytes(buffer->type)) {
        char text[SCALAR_TEXT_MAX];
        if (scalar_is_float(buffer->type))
            g_string_append_printf(out, " %g", scalar_load(buffer->type, bytes));
        else
            g_string_append_printf(out, " %s", scalar_format(buffer->type, bytes, text));
    }
    if (buffer->count > ELEMENTS_SHOWN)
        g_string_append_printf(out, " ... (%" PRIu64 " in all)", buffer->count);
    g_string_append_c(out, '\n');
}

char *report_text(const struct result *result, const struct plan *plan, const struct config *config)
{
    GString *out = g_string_new(NULL);
    append_heading(out, plan, config);
    append_metrics(out, result);
    append_stalls(out, &result->total);
    for (size_t i = 0; i < plan->buffer_count; i++)
        if (plan->buffers[i].output)
            append_output(out, &plan->buffers[i], result->buffers[i]);
    if (result->verified != VERIFY_NOT_RUN)
        g_string_append_printf(out, "verified    %s\n", result->verified == VERIFY_PASSED ? "yes" : "NO");
    g_autofree char *hazards = hazards_text(result->hazards);
    g_string_append(out, hazards ?: "");
    if (plan->step_count > 1) {
        append_launches(out, result, plan);
        append_collectives(out, result, plan);
    }
    if (plan->part_count)
        report_parts(out, result, plan);
    if (result->candidates)
        append_candidates(out, result->candidates);
    if (result->roofline)
        roofline_text(out, result->roofline);
    if (result->sensitivity)
        report_sensitivity(out, result->sensitivity, &result->total.metrics);
    return g_string_free(out, false);
}
