/* Resolves what says where something lies: places in buffers, the pointers of a file, addresses and modules. */
#include "base/suggest.h"
#include "schema/workload/steps.h"

#include <stdlib.h>

static bool find_buffer(struct resolver *r, const struct field *field, const char *name, int *index)
{
    *index = GPOINTER_TO_INT(g_hash_table_lookup(r->buffer_indices, name)) - 1;
    return *index >= 0 || plan_find_buffer(r->plan, name, index, r->err) || field_blame(field, r->err);
}

bool resolve_place(struct resolver *r, const struct field *field, struct plan_place *place)
{
    const struct field name = field_text(field) ? *field : field_member(field, "buffer"),
                       plus = field_member(field, "plus");
    if (!field->json)
        return true;
    g_autofree char *text = scope_template(&r->scope, &name, r->err);
    return text && find_buffer(r, &name, text, &place->buffer) &&
           scope_size(&r->scope, &plus, 0, plan_buffer_bytes(&r->plan->buffers[place->buffer]), &place->plus, r->err);
}

bool resolve_address(struct resolver *r, const struct field *field, uint64_t *address)
{
    if (!field->json)
        return true;
    return scope_element(&r->scope, field, TYPE_U64, address, r->err) &&
           (*address || field_error(field, r->err, "0 is the null pointer, and no address"));
}

static int by_base(const void *a, const void *b)
{
    const struct plan_target *x = a, *y = b;
    return x->base != y->base ? (x->base < y->base ? -1 : 1) : x->buffer - y->buffer;
}

bool resolve_targets(struct resolver *r, const struct field *owner, struct plan_contents *contents)
{
    const struct field pointers = field_member(owner, "pointers");
    if (!field_count(&pointers))
        return true;
    struct plan_target *targets = contents->targets = g_new0(struct plan_target, field_count(&pointers));
    FIELD_FOR_EACH (pointer, &pointers) {
        struct plan_target *target = &targets[contents->target_count++];
        if (!find_buffer(r, &pointer, pointer.key, &target->buffer) || !resolve_address(r, &pointer, &target->base))
            return false;
        target->bytes = plan_buffer_bytes(&r->plan->buffers[target->buffer]);
    }
    qsort(targets, contents->target_count, sizeof *targets, by_base);
    for (size_t i = 1; i < contents->target_count; i++)
        if (targets[i].base - targets[i - 1].base < targets[i - 1].bytes)
            return field_error(&pointers, r->err, "at these addresses, buffers %s and %s would overlap",
                               r->plan->buffers[targets[i - 1].buffer].name, r->plan->buffers[targets[i].buffer].name);
    return true;
}

bool resolve_module(struct resolver *r, const struct field *owner, size_t *module)
{
    const struct field name = field_member(owner, "module"), modules = field_member(&r->root, "modules");
    if (!name.json)
        return true;
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, true);
    FIELD_FOR_EACH (candidate, &modules) {
        g_ptr_array_add(names, (char *)candidate.key);
        *module = names->len;
        if (g_str_equal(candidate.key, field_text(&name)))
            return true;
    }
    suggest_list(r->err, "module", field_text(&name), (const char *const *)names->pdata);
    return field_blame(&name, r->err);
}
