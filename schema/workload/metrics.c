/* A workload's own metrics. Their names are checked before the run, so that a typo costs no simulation. */
#include "schema/result/parts.h"
#include "schema/workload/steps.h"

#include <inttypes.h>
#include <math.h>

struct metric_scope {
    struct name_scope scope;
    const struct result *result; /* NULL before the run */
};

static bool lookup(void *context, const char *name, const double *index, double *value, struct error *err)
{
    struct metric_scope *m = context;
    if (!index)
        return scope_lookup(&m->scope, name, NULL, value, err);
    int found;
    if (!plan_find_buffer(m->scope.plan, name, &found, err))
        return false;
    const struct plan_buffer *buffer = &m->scope.plan->buffers[found];
    if (!buffer->output)
        return error_set(err, ERR_INVALID, "the buffer %s needs \"output\": true to be read", name);
    if (*index != floor(*index) || *index < 0 || *index >= (double)buffer->count)
        return error_set(err, ERR_FAILED, "%s has no element %g; it has %" PRIu64, name, *index, buffer->count);
    if (m->result)
        *value = scalar_load(buffer->type, m->result->buffers[found] + (size_t)*index * scalar_bytes(buffer->type));
    return true;
}

static void add_phase_metric(struct settings *list, const char *phase, const char *metric, double number)
{
    g_autofree char *name = g_strconcat(phase, ".", metric, NULL);
    settings_add(list, name, (struct value){.number = number});
}

/* Before the run, with no result, they are zeros. */
static struct settings standard_metrics(const struct plan *plan, const struct result *result)
{
    struct settings list = {0};
    for (size_t i = 0; i < METRIC_DEF_COUNT; i++)
        settings_add(&list, metric_defs[i].name,
                     (struct value){.number = result ? metric_get(&result->total.metrics, &metric_defs[i]) : 0});
    double spared_j = 0;
    for (size_t i = 0; plan->phases && plan->phases[i]; i++) {
        const struct part_sum sum = result ? parts_sum(result, plan, i, NULL) : (struct part_sum){0};
        add_phase_metric(&list, plan->phases[i], "time_us", sum.time_us);
        add_phase_metric(&list, plan->phases[i], "energy_j", sum.energy_j);
        spared_j += sum.spared_j;
    }
    if (plan->phases)
        settings_add(&list, "mean_energy_j",
                     (struct value){.number = result ? result->total.metrics.energy_j - spared_j : 0});
    return list;
}

static bool resolve_metric(struct resolver *r, const struct field *field, struct settings *known)
{
    if (settings_find(known, field->key))
        return field_error(field, r->err, "every result already has a metric of this name");
    struct metric_scope m = {{r->scope.config, r->plan, known}, NULL};
    struct value value;
    if (!json_read_value(field->json, &value, r->err) || (value.text && !expr_check(value.text, lookup, &m, r->err)))
        return field_blame(field, r->err);
    settings_add(&r->plan->metrics, field->key, value);
    settings_add(known, field->key, (struct value){0});
    return true;
}

bool resolve_metrics(struct resolver *r)
{
    const struct field metrics = field_member(&r->root, "metrics");
    struct settings known = standard_metrics(r->plan, NULL);
    bool ok = true;
    FIELD_FOR_EACH (metric, &metrics)
        ok = ok && resolve_metric(r, &metric, &known);
    settings_free(&known);
    return ok;
}

bool result_add_workload_metrics(struct result *result, const struct plan *plan, const struct config *config,
                                 struct error *err)
{
    struct settings known = standard_metrics(plan, result);
    struct metric_scope m = {{config, plan, &known}, result};
    bool ok = true;
    for (size_t i = 0; ok && i < plan->metrics.count; i++) {
        const struct setting *metric = &plan->metrics.items[i];
        struct value value = {.number = metric->value.number};
        if (!metric->value.text || expr_evaluate(metric->value.text, lookup, &m, &value.number, err)) {
            settings_add(&result->workload_metrics, metric->key, value);
        } else if (err->code == ERR_FAILED) {
            ok = error_prefix(err, "metrics.%s", metric->key);
        } else {
            result_warn(result, "metrics.%s is left out: %s", metric->key, err->message);
            value.number = NAN;
        }
        settings_add(&known, metric->key, value);
    }
    settings_free(&known);
    return ok;
}
