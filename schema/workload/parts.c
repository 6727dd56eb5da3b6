/* Resolves a workload that is made of others: each part in each phase, and at a few values of its range. */
#include "schema/candidates.h"
#include "schema/workload/steps.h"

#include <math.h>

#define ONLY_PHASE "all"

enum { POINTS_MAX = 3 };

/* Gauss and Legendre's rules of one to three points on 0..1. The last is exact for polynomials up to the fifth degree.
 */
static const struct range_point {
    double at, share;
} rules[POINTS_MAX + 1][POINTS_MAX] = {
    [1] = {{0.5, 1}},
    [2] = {{0.21132486540518713, 0.5}, {0.78867513459481287, 0.5}},
    [3] = {{0.11270166537925831, 5.0 / 18}, {0.5, 8.0 / 18}, {0.88729833462074169, 5.0 / 18}},
};

/* A range needs one more point for each of these factors by which its end passes its start. */
static const double spreads[POINTS_MAX - 1] = {1.1, 1.5};

struct part_resolver {
    struct resolver *r;
    GArray *parts;
    GHashTable *workloads; /* those written out in the file and read so far, by their JSON */
    size_t phase;
};

/* Forgets the constants of a phase or a range. */
static void keep_constants(struct plan *plan, size_t count)
{
    struct settings kept = {0};
    settings_add_all(&kept, &(struct settings){plan->constants.items, count});
    settings_free(&plan->constants);
    plan->constants = kept;
}

/* Built-ins are few, and a sweep resolves each of them in every job, so they are parsed once and kept. */
static const struct workload *parse_builtin(const struct asset *file, const char *name, struct error *err)
{
    static GMutex lock;
    static GHashTable *parsed; /* by the file's place in the program */
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
    parsed = parsed ?: g_hash_table_new(NULL, NULL);
    struct workload *workload = g_hash_table_lookup(parsed, file->data);
    if (workload)
        return workload;
    workload = workload_parse((const char *)file->data, file->size, name, err);
    if (workload)
        g_hash_table_insert(parsed, (void *)file->data, workload);
    return workload;
}

static const struct workload *read_builtin(const struct resolver *r, const char *name)
{
    const struct asset_source *builtins = r->assets->builtins;
    struct asset file;
    if (!builtins || workload_names_file(name)) {
        error_set(r->err, ERR_INVALID,
                  "%s is no built-in; only the command line reads a part's file, so put its contents here", name);
        return NULL;
    }
    return builtins->open(builtins->context, name, ASSET_WORKLOAD, r->scope.config->arch, &file, r->err)
               ? parse_builtin(&file, name, r->err)
               : NULL;
}

static const struct workload *read_inline(struct part_resolver *p, const struct field *field, const char *name)
{
    struct workload *workload = g_hash_table_lookup(p->workloads, field->json);
    if (!workload) {
        workload = workload_read(field->json, name, p->r->err);
        g_hash_table_insert(p->workloads, (void *)field->json, workload);
    }
    return workload;
}

static const struct workload *workload_of(struct part_resolver *p, const struct field *field, const char *name)
{
    const struct workload *workload =
        field_text(field) ? read_builtin(p->r, field_text(field)) : read_inline(p, field, name);
    if (workload && !json_get(workload_json(workload), "parts"))
        return workload;
    if (workload)
        error_set(p->r->err, ERR_INVALID, "%s is made of parts itself, and parts do not nest", field_text(field));
    field_blame(field, p->r->err);
    return NULL;
}

/* Whether the text is one of the part's own words, such as a choice, and no expression of this file. */
static bool is_word_of_part(const struct resolver *r, const struct workload *workload, const struct field *field)
{
    const char *text = field_text(field);
    const cJSON *declaration = json_get(json_get(workload_json(workload), "params"), field->key);
    const bool takes_text = !declaration || cJSON_IsString(declaration) || json_get(declaration, "choices") ||
                            json_get(declaration, "type");
    return text && !strpbrk(text, " ()*/+") && !settings_find(&r->plan->constants, text) &&
           !settings_find(&r->plan->params, text) && (takes_text || g_ascii_strcasecmp(text, MAX_CHOICE) == 0);
}

/* A template gives text, and none leaves the default. */
static bool add_param(struct resolver *r, const struct workload *workload, const struct field *field,
                      struct settings *params)
{
    const char *text = field_text(field);
    if (text && strchr(text, '{')) {
        g_autofree char *expanded = scope_template(&r->scope, field, r->err);
        if (expanded && *expanded)
            settings_add(params, field->key, (struct value){.text = expanded});
        return expanded != NULL;
    }
    struct value value = {.text = is_word_of_part(r, workload, field) ? (char *)text : NULL};
    if (!value.text && !scope_number(&r->scope, field, &value.number, r->err))
        return false;
    settings_add(params, field->key, value);
    return true;
}

/* What lies in the caches beforehand would be put there again for every run of a launch that has several. */
static bool check_runs_once(struct resolver *r, const struct field *key, const struct plan *plan)
{
    const struct plan_launch *first = plan->launch_count ? plan->launches : NULL;
    return !key->json || (first && !first->loop.count && first->warmup + first->repeat == 1) ||
           field_error(key, r->err, "needs a first launch that runs once, with no \"warmup\", \"repeat\" or \"loop\"");
}

static bool resolve_cached(struct resolver *r, const struct field *field, struct plan_part *part)
{
    const struct field cached = field_member(field, "cached"), reuse = field_member(field, "reuse_bytes");
    uint64_t reuse_bytes = INT64_MAX;
    FIELD_FOR_EACH (name, &cached) {
        int index;
        if (!plan_find_buffer(part->candidates->plan, field_text(&name), &index, r->err))
            return field_blame(&name, r->err);
        part->cached[name.index] = g_strdup(field_text(&name));
    }
    const bool ok = check_runs_once(r, &cached, part->candidates->plan) &&
                    check_runs_once(r, &reuse, part->candidates->plan) &&
                    scope_size(&r->scope, &reuse, 0, INT64_MAX, &reuse_bytes, r->err);
    part->reuse_bytes = (double)reuse_bytes;
    return ok;
}

static bool resolve_workload(struct part_resolver *p, const struct field *field, struct plan_part *part)
{
    struct resolver *r = p->r;
    const struct field source = field_member(field, "workload"), given = field_member(field, "params");
    const struct workload *workload = workload_of(p, &source, part->name);
    bool ok = workload != NULL;
    FIELD_FOR_EACH (param, &given)
        ok = ok && add_param(r, workload, &param, &part->given);
    part->candidates = g_new0(struct candidates, 1);
    ok = ok && (candidates_resolve(workload, r->scope.config, &part->given,
                                   field_text(&source) ? r->assets->builtins : r->assets, part->candidates, r->err) ||
                error_prefix(r->err, "part %s (%s)", part->name, workload_name(workload)));
    return ok && resolve_cached(r, field, part);
}

static bool resolve_amount(struct resolver *r, const struct field *owner, const char *key, double *amount)
{
    const struct field field = field_member(owner, key);
    return scope_number(&r->scope, &field, amount, r->err) &&
           (number_check_range(*amount, 0, EXACT_INTEGER_MAX, false, r->err) || field_blame(&field, r->err));
}

/* `values` is how many of the range's values it stands for. */
static bool add_part(struct part_resolver *p, const struct field *field, double values)
{
    const struct field cached = field_member(field, "cached");
    const cJSON *name = json_get(field->json, "name");
    double times = 1;
    if (!resolve_amount(p->r, field, "times", &times))
        return false;
    if (times == 0)
        return true;
    if (p->parts->len == PLAN_PARTS_MAX)
        return field_error(field->parent, p->r->err, "over all phases and ranges there are more than %d",
                           PLAN_PARTS_MAX);
    g_array_append_vals(p->parts,
                        &(struct plan_part){g_strdup(name->valuestring),
                                            g_strdup((json_get(field->json, "kind") ?: name)->valuestring), p->phase,
                                            times * values, .cached = g_new0(char *, field_count(&cached) + 1)},
                        1);
    struct plan_part *part = &g_array_index(p->parts, struct plan_part, p->parts->len - 1);
    return json_get(field->json, "workload") ? resolve_workload(p, field, part)
                                             : resolve_amount(p->r, field, "wait_us", &part->wait_us);
}

static bool add_range(struct part_resolver *p, const struct field *field, const struct field *range)
{
    struct resolver *r = p->r;
    const struct field from = field_member(range, "from"), to = field_member(range, "to"),
                       name = {NULL, range, json_get(range->json, "name")->valuestring, 0};
    uint64_t first = 0, last = 0;
    if (!scope_count(&r->scope, &from, 0, UINT32_MAX, &first, r->err) ||
        !scope_count(&r->scope, &to, 0, UINT32_MAX, &last, r->err))
        return false;
    const double values = (double)last - (double)first + 1;
    const size_t known = r->plan->constants.count;
    int points = 1;
    while (points < POINTS_MAX && points < values && (double)last > spreads[points - 1] * (double)first)
        points++;
    for (int i = 0; values > 0 && i < points; i++) {
        const struct range_point point =
            points == values ? (struct range_point){(i + 0.5) / values, 1 / values} : rules[points][i];
        if (!resolve_constant(r, &name, (struct value){.number = (double)first + floor(point.at * values)}) ||
            !add_part(p, field, point.share * values))
            return false;
        keep_constants(r->plan, known);
    }
    return true;
}

static bool add_phase(struct part_resolver *p, const struct field *phase)
{
    struct resolver *r = p->r;
    const struct field parts = field_member(&r->root, "parts");
    const size_t known = r->plan->constants.count;
    r->plan->phases[p->phase] = g_strdup(phase->key);
    if (!resolve_definitions(r, phase))
        return false;
    FIELD_FOR_EACH (part, &parts) {
        const struct field range = field_member(&part, "each");
        bool wanted;
        if (!scope_when(&r->scope, &part, &wanted, r->err) ||
            (wanted && !(range.json ? add_range(p, &part, &range) : add_part(p, &part, 1))))
            return false;
    }
    keep_constants(r->plan, known);
    p->phase++;
    return true;
}

bool resolve_parts(struct resolver *r)
{
    const struct field phases = field_member(&r->root, "phases"), parts = field_member(&r->root, "parts");
    g_autoptr(GHashTable) workloads = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)workload_free);
    struct part_resolver p = {r, g_array_new(false, false, sizeof(struct plan_part)), workloads, 0};
    r->plan->phases = g_new0(char *, PLAN_PHASES_MAX + 1);
    bool ok = phases.json || add_phase(&p, &(struct field){.key = ONLY_PHASE});
    FIELD_FOR_EACH (phase, &phases)
        ok = ok && add_phase(&p, &phase);
    r->plan->part_count = p.parts->len;
    r->plan->parts = (struct plan_part *)g_array_free(p.parts, false);
    for (size_t i = 0; ok && !json_get(r->root.json, "flops") && i < r->plan->part_count; i++) {
        const struct plan_part *part = &r->plan->parts[i];
        r->plan->flops += part->candidates ? part->times * part->candidates->plan->flops : 0;
    }
    return ok && (r->plan->part_count || field_error(&parts, r->err, "\"when\" and \"times\" leave out every part"));
}
