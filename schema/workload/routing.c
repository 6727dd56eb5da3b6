/* Resolves a workload's "routing", and makes the tables with which it fills buffers. */
#include "schema/routing.h"

#include "base/random.h"
#include "schema/workload/steps.h"

#include <inttypes.h>

enum table { TABLE_LOGITS, TABLE_CHOICES, TABLE_ROWS, TABLE_TOKENS, TABLE_TILES };
static const char *const table_names[] = {"logits", "choices", "rows", "tokens", "tiles", NULL};

enum { TILE_WORDS = 2 };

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
    return define_count(r, &field, "routed_pairs", routing->pairs) &&
           define_count(r, &field, "routed_rows", routing->tiles * spec.tile) &&
           define_count(r, &field, "routed_experts", routing->active_experts) &&
           define_count(r, &field, "routed_tiles", routing->tiles) &&
           define_count(r, &field, "most_tiles", most_tiles(routing));
}

/* A token's own experts get positive logits, in steps that even bf16 tells apart. The rest are negative. */
static void make_logits(const struct routing *routing, enum scalar_type type, uint8_t *logits)
{
    enum { SPACINGS = 4, STEPS_PER_UNIT = 16 };
    const uint64_t experts = routing->spec.experts, top_k = routing->spec.top_k, size = scalar_bytes(type);
    uint64_t steps[SPACINGS * ROUTING_TOP_K_MAX + 1];
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++)
        scalar_store(type, (double)i / STEPS_PER_UNIT, &steps[i]);
    g_autofree uint8_t *losers = g_malloc(experts * size);
    for (uint64_t i = 0; i < experts; i++)
        scalar_store(type, -(double)(1 + mix(i) % G_N_ELEMENTS(steps)) / STEPS_PER_UNIT, losers + i * size);
    for (uint64_t token = 0; token < routing->spec.tokens; token++, logits += experts * size) {
        memcpy(logits, losers, experts * size);
        for (uint64_t i = 0; i < top_k; i++)
            memcpy(logits + routing->choices[token * top_k + i] * size,
                   &steps[(top_k - i) * (1 + mix(token) % SPACINGS)], size);
    }
}

/* Makes each pair's row, or each row's token. */
static void make_sorted(const struct routing *routing, enum table table, int32_t *words)
{
    const struct routing_spec *spec = &routing->spec;
    const int32_t held = (int32_t)(spec->experts / spec->gpus);
    g_autofree int32_t *next = g_new0(int32_t, held);
    for (int32_t expert = 1; expert < held; expert++)
        next[expert] =
            next[expert - 1] + (int32_t)((routing->loads[expert - 1] + spec->tile - 1) / spec->tile * spec->tile);
    for (uint32_t pair = 0; pair < spec->tokens * spec->top_k; pair++) {
        const int32_t expert = routing->choices[pair], row = expert < held ? next[expert]++ : -1;
        if (table == TABLE_ROWS)
            words[pair] = row;
        else if (row >= 0)
            words[row] = (int32_t)(pair / spec->top_k);
    }
}

static void make_tiles(const struct routing *routing, uint32_t *words)
{
    const uint32_t tile = (uint32_t)routing->spec.tile;
    *words++ = (uint32_t)routing->tiles;
    for (uint32_t expert = 0; expert < routing->spec.experts / routing->spec.gpus; expert++)
        for (uint32_t done = 0; done < routing->loads[expert]; done += tile) {
            *words++ = expert;
            *words++ = MIN(tile, routing->loads[expert] - done);
        }
}

static uint64_t table_count(const struct routing *routing, enum table table)
{
    const struct routing_spec *spec = &routing->spec;
    const uint64_t counts[] = {[TABLE_LOGITS] = spec->tokens * spec->experts,
                               [TABLE_CHOICES] = spec->tokens * spec->top_k,
                               [TABLE_ROWS] = spec->tokens * spec->top_k,
                               [TABLE_TOKENS] = routing->tiles * spec->tile,
                               [TABLE_TILES] = 1 + TILE_WORDS * routing->tiles};
    return counts[table];
}

static bool check_room(struct resolver *r, const struct field *field, const struct plan_buffer *buffer,
                       enum table table)
{
    const enum scalar_type type = buffer->type;
    const uint64_t count = table_count(r->routing, table);
    if (table == TABLE_LOGITS ? type != TYPE_F16 && type != TYPE_BF16 && type != TYPE_F32
                              : type != TYPE_I32 && type != TYPE_U32)
        return field_error(field, r->err, "%s need a buffer of %s, not %s", table_names[table],
                           table == TABLE_LOGITS ? "f16, bf16 or f32" : "i32 or u32", scalar_name(type));
    return (buffer->count >= count && buffer->count <= ROUTING_LOGITS_MAX) ||
           field_error(field, r->err, "%s need a buffer of %" PRIu64 " to %d elements, not %" PRIu64,
                       table_names[table], count, ROUTING_LOGITS_MAX, buffer->count);
}

/* What the table follows from is far shorter than the table. */
static void hash_table(const struct routing *routing, enum table table, char hash[HASH_TEXT_SIZE])
{
    const struct {
        struct routing_spec spec;
        uint64_t table;
    } origin = {routing->spec, table};
    hash_bytes(&origin, sizeof origin, hash);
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
    void *made = g_malloc0(plan_buffer_bytes(buffer));
    *contents = (struct plan_contents){.kind = INIT_FILE, .data = made, .made = made};
    hash_table(routing, table, contents->file_hash);
    if (table == TABLE_LOGITS)
        make_logits(routing, buffer->type, made);
    else if (table == TABLE_CHOICES)
        memcpy(made, routing->choices, table_count(routing, table) * sizeof *routing->choices);
    else if (table == TABLE_TILES)
        make_tiles(routing, made);
    else
        make_sorted(routing, table, made);
    return true;
}
