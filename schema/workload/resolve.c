/* The order in which a workload becomes a plan. */
#include "schema/retired.h"
#include "schema/routing.h"
#include "schema/workload.h"
#include "schema/workload/steps.h"

#include <math.h>

bool resolve_definitions(struct resolver *r, const struct field *definitions)
{
    FIELD_FOR_EACH (let, definitions) {
        struct value value = {0};
        if (!scope_number(&r->scope, &let, &value.number, r->err) || !resolve_constant(r, &let, value))
            return false;
    }
    return true;
}

static bool resolve_memory(struct resolver *r)
{
    const struct field memory = field_member(&r->root, "memory"), uses = field_member(&memory, "bytes");
    FIELD_FOR_EACH (use, &uses) {
        uint64_t bytes = 0;
        if (!scope_size(&r->scope, &use, 0, INT64_MAX, &bytes, r->err))
            return false;
        settings_add(&r->plan->memory, use.key, (struct value){.number = (double)bytes});
    }
    return true;
}

static void add_warning(struct plan *plan, const char *line)
{
    g_autofree char *earlier = plan->warning;
    plan->warning = g_strjoin("\n", earlier ?: line, earlier ? line : NULL, NULL);
}

/* The message is a template if it is a sound one. */
static bool refuse(struct resolver *r, const struct field *message)
{
    g_autofree char *text = scope_template(&r->scope, message, r->err);
    return error_set(r->err, ERR_INVALID, "params: %s", text ?: field_text(message));
}

static bool check_requirements(struct resolver *r)
{
    const struct field requirements = field_member(&r->root, "require");
    FIELD_FOR_EACH (requirement, &requirements) {
        const struct field that = field_member(&requirement, "that"), message = field_member(&requirement, "else");
        double holds = 0;
        if (!scope_number(&r->scope, &that, &holds, r->err))
            return false;
        if (holds == 0 && message.json)
            return refuse(r, &message);
        if (holds == 0)
            add_warning(r->plan, json_get(requirement.json, "warn")->valuestring);
    }
    return true;
}

static bool resolve_flops(struct resolver *r)
{
    const struct field flops = field_member(&r->root, "flops");
    return scope_number(&r->scope, &flops, &r->plan->flops, r->err) &&
           (number_check_range(r->plan->flops, 0, INFINITY, false, r->err) || field_blame(&flops, r->err));
}

static bool open_code(struct resolver *r, const struct field *owner, struct asset *asset)
{
    const struct config *config = r->scope.config;
    const struct field code = field_member(owner, "code"), name = code_for_arch(&code, config->arch);
    if (!name.json)
        return field_error(&code, r->err, "has no entry for %s, the architecture of %s", arch_name(config->arch),
                           config->gpu);
    return r->assets->open(r->assets->context, field_text(&name), ASSET_CODE, config->arch, asset, r->err) ||
           field_blame(&name, r->err);
}

static bool resolve_code(struct resolver *r)
{
    const struct field code_address = field_member(&r->root, "code_address"),
                       modules = field_member(&r->root, "modules");
    if (!resolve_address(r, &code_address, &r->plan->code_address) ||
        !open_code(r, json_get(r->variant.json, "code") ? &r->variant : &r->root, &r->plan->code))
        return false;
    r->plan->modules = g_new0(struct plan_module, field_count(&modules));
    FIELD_FOR_EACH (field, &modules) {
        const struct field address = field_member(&field, "address");
        struct plan_module *module = &r->plan->modules[r->plan->module_count++];
        module->name = g_strdup(field.key);
        if (!resolve_address(r, &address, &module->address) || !open_code(r, &field, &module->code))
            return false;
    }
    return true;
}

/* The workload's own, a string or a list of them, and those of retired keys. NULL for none. */
static char *warning_lines(const cJSON *workload, const struct config *config)
{
    const cJSON *own = json_get(workload, "warning");
    g_autoptr(GPtrArray) lines = g_ptr_array_new_null_terminated(0, g_free, true);
    if (cJSON_IsString(own))
        g_ptr_array_add(lines, g_strdup(own->valuestring));
    for (const cJSON *item = own ? own->child : NULL; item; item = item->next)
        g_ptr_array_add(lines, g_strdup(item->valuestring));
    retired_add_warnings(config->retired_keys | retired_named_in(workload), lines);
    return lines->len ? g_strjoinv("\n", (char **)lines->pdata) : NULL;
}

static bool resolve_start(struct resolver *r, const struct settings *params, bool checks)
{
    const struct field lets = field_member(&r->root, "let");
    r->variants = field_member(&r->root, "variants");
    return resolve_params(r, params) && resolve_definitions(r, &lets) && (!checks || check_requirements(r)) &&
           resolve_memory(r);
}

bool resolve_sizes(const struct workload *workload, const struct config *config, const struct settings *params,
                   bool checks, struct plan *plan, struct error *err)
{
    *plan = (struct plan){0};
    struct resolver r = {.scope = {config, plan, NULL}, .plan = plan, .root.json = workload_json(workload), .err = err};
    return resolve_start(&r, params, checks);
}

/* Code comes last, because it may have to be compiled. */
static bool resolve_work(struct resolver *r)
{
    if (json_get(r->root.json, "parts"))
        return resolve_parts(r) && resolve_metrics(r);
    return resolve_buffers(r) && resolve_steps(r) && resolve_metrics(r) &&
           ((!json_get(r->root.json, "code") && !r->variants.json) || resolve_code(r));
}

bool workload_resolve(const struct workload *workload, const struct config *config, const struct settings *params,
                      const struct asset_source *assets, struct plan *plan, struct error *err)
{
    *plan = (struct plan){.name = g_strdup(workload_name(workload)),
                          .live = cJSON_IsTrue(json_get(workload_json(workload), "live")),
                          .warning = warning_lines(workload_json(workload), config)};
    g_autoptr(GHashTable) buffer_indices = g_hash_table_new(g_str_hash, g_str_equal);
    struct resolver r = {.scope = {config, plan, NULL},
                         .plan = plan,
                         .assets = assets,
                         .root.json = workload_json(workload),
                         .buffer_indices = buffer_indices,
                         .err = err};
    struct settings settled = {0};
    const bool ok = memory_settle_max(workload, config, params ?: &(struct settings){0}, &settled, err) &&
                    resolve_start(&r, &settled, true) && resolve_routing(&r) && resolve_flops(&r) && resolve_work(&r);
    routing_free(r.routing);
    if (ok)
        plan->memory_advice = memory_advice(workload, config, &settled, plan);
    else
        plan_free(plan);
    settings_free(&settled);
    return ok;
}
