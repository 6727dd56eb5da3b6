/* Where the time of a workload of parts goes, for a terminal. */
#include "base/printable.h"
#include "cli/run/report.h"
#include "schema/result/parts.h"

enum { NAME_WIDTH = 26 };

static void append_sum(GString *out, const char *indent, const char *name, struct part_sum sum, double whole_us)
{
    g_autofree char *printable = service_printable(name);
    g_string_append_printf(out, "%s%-*s %14.3f %6.1f%% %12.5g  %s\n", indent, NAME_WIDTH - (int)strlen(indent),
                           printable, sum.time_us / 1000, 100 * sum.time_us / whole_us, sum.energy_j,
                           bottleneck_name(bottleneck_largest(sum.bound_us)));
}

static void append_part(GString *out, const struct plan_part *part, const struct part_result *own)
{
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_append_printf(line, "  %-*s %10.6g %12.3f  %-12s  %s", NAME_WIDTH - 2, part->name, part->times,
                           own->sum.time_us / part->times, bottleneck_name(bottleneck_largest(own->sum.bound_us)),
                           own->plan ? own->plan->name : "");
    for (size_t i = 0; own->plan && i < own->plan->params.count; i++) {
        const struct setting *param = &own->plan->params.items[i];
        char number[JSON_NUMBER_MAX];
        if (settings_find(&part->given, param->key))
            g_string_append_printf(line, " %s=%s", param->key,
                                   param->value.text ?: json_format_number(param->value.number, number));
    }
    g_autofree char *printable = service_printable(line->str);
    g_string_append_printf(out, "%s\n", g_strchomp(printable));
}

void report_parts(GString *out, const struct result *result, const struct plan *plan)
{
    g_string_append_printf(out, "\n%-*s %14s %7s %12s  bottleneck\n", NAME_WIDTH, "phase and kind", "time_ms", "share",
                           "energy_j");
    for (size_t phase = 0; plan->phases[phase]; phase++) {
        g_autofree const char **kinds = parts_kinds(result, plan, phase);
        if (*kinds)
            append_sum(out, "", plan->phases[phase], parts_sum(result, plan, phase, NULL),
                       result->total.metrics.time_us);
        for (const char **kind = kinds; *kind; kind++)
            append_sum(out, "  ", *kind, parts_sum(result, plan, phase, *kind), result->total.metrics.time_us);
    }
    g_string_append_printf(out, "\n%-*s %10s %12s  %-12s  workload\n", NAME_WIDTH, "phase and part", "times", "each_us",
                           "bottleneck");
    for (size_t i = 0; i < plan->part_count; i++) {
        if (!i || plan->parts[i].phase != plan->parts[i - 1].phase)
            g_string_append_printf(out, "%s\n", plan->phases[plan->parts[i].phase]);
        append_part(out, &plan->parts[i], &result->parts[i]);
    }
}
