/* Resolves a workload's "routing", and the buffers that hold its tables. */
#include "schema/routing_tables.h"
#include "schema/workload/steps.h"

#include <inttypes.h>

static const char *const table_names[] = {"logits", "choices", "rows", "tokens", "tiles", NULL};

static bool read_count(struct resolver *r, const struct field *object, const char *key, uint64_t min, uint64_t max,
                       uint64_t *count)
{
    const struct field field = field_member(object, key);
    return scope_count(&r->scope, &field, min, max, count, r->err);
}

static bool read_spec(struct resolver *r, const struct field *field, struct routing_spec *spec)
{
    const struct field skew = field_member(field, "skew"), gpus = field_member(field, "gpus");
    *spec = (struct routing_spec){.gpus = 1, .tile = 1};
    return read_count(r, field, "experts", 1, ROUTING_EXPERTS_MAX, &spec->experts) &&
           read_count(r, field, "top_k", 1, MIN(spec->experts, ROUTING_TOP_K_MAX), &spec->top_k) &&
           read_count(r, field, "tokens", 1, MIN(ROUTING_PAIRS_MAX / spec->top_k, ROUTING_LOGITS_MAX / spec->experts),
                      &spec->tokens) &&
           read_count(r, field, "gpus", 1, spec->experts, &spec->gpus) &&
           (spec->experts % spec->gpus == 0 ||
            field_error(&gpus, r->err, "%" PRIu64 " GPUs cannot share %" PRIu64 " experts evenly", spec->gpus,
                        spec->experts)) &&
           read_count(r, field, "tile", 1, ROUTING_TILE_MAX, &spec->tile) &&
           read_count(r, field, "seed", 0, UINT32_MAX, &spec->seed) &&
           scope_number(&r->scope, &skew, &spec->skew, r->err) &&
           (number_check_range(spec->skew, 0, ROUTING_SKEW_MAX, false, r->err) || field_blame(&skew, r->err));
}

static bool define_count(struct resolver *r, const struct field *routing, const char *name, uint64_t count)
{
    const struct field field = field_member(routing, name);
    return resolve_constant(r, &field, (struct value){.number = (double)count});
}

/* What a host can know from the count of pairs alone: any expert's last tile may hold just one. */
static uint64_t most_tiles(const struct routing *routing)
{
    const struct routing_spec *spec = &routing->spec;
    return (routing->pairs + MIN(routing->pairs, spec->experts / spec->gpus) * (spec->tile - 1)) / spec->tile;
}

bool resolve_routing(struct resolver *r)
{
    const struct field field = field_member(&r->root, "routing");
    struct routing_spec spec;
    if (!field.json)
        return true;
    if (!read_spec(r, &field, &spec))
        return false;
    const struct routing *routing = r->routing = routing_new(&spec);
    r->plan->spared_share = routing_spared_share(routing);
    return define_count(r, &field, "routed_pairs", routing->pairs) &&
           define_count(r, &field, "routed_rows", routing->tiles * spec.tile) &&
           define_count(r, &field, "routed_experts", routing->active_experts) &&
           define_count(r, &field, "routed_tiles", routing->tiles) &&
           define_count(r, &field, "most_tiles", most_tiles(routing));
}

static bool check_room(struct resolver *r, const struct field *field, const struct plan_buffer *buffer,
                       enum routing_table table)
{
    const enum scalar_type type = buffer->type;
    const uint64_t count = routing_table_length(r->routing, table);
    if (table == ROUTING_LOGITS ? type != TYPE_F16 && type != TYPE_BF16 && type != TYPE_F32
                                : type != TYPE_I32 && type != TYPE_U32)
        return field_error(field, r->err, "%s need a buffer of %s, not %s", table_names[table],
                           table == ROUTING_LOGITS ? "f16, bf16 or f32" : "i32 or u32", scalar_name(type));
    return buffer->count >= count ||
           field_error(field, r->err, "%s need a buffer of at least %" PRIu64 " elements, not %" PRIu64,
                       table_names[table], count, buffer->count);
}

bool resolve_routing_table(struct resolver *r, const struct field *field, const struct plan_buffer *buffer,
                           struct plan_contents *contents)
{
    const struct routing *routing = r->routing;
    int table = 0;
    if (!routing)
        return field_error(field, r->err, "the workload has no \"routing\"");
    if (!scope_choice(&r->scope, field, table_names, &table, r->err) || !check_room(r, field, buffer, table))
        return false;
    *contents = (struct plan_contents){.kind = INIT_ROUTING, .routing = routing->spec, .table = table};
    return true;
}
