#include "schema/routing_tables.h"

#include "base/random.h"

#include <glib.h>
#include <string.h>

enum { TILE_WORDS = 2, KEPT_WORDS_MAX = 1 << 26 };

/* A token's own experts get positive logits, in steps that even bf16 tells apart. The rest are negative. */
enum { SPACINGS = 4, STEPS_PER_UNIT = 16, STEPS = SPACINGS * ROUTING_TOP_K_MAX + 1 };

/* The logits are by far the longest, so they are worked out from the choices as they are read. */
struct tables {
    struct routing *routing;
    int32_t *words[ROUTING_TABLES];
    enum scalar_type step_type;
    uint64_t positive[STEPS], negative[STEPS];
};

uint64_t routing_table_length(const struct routing *routing, enum routing_table table)
{
    const struct routing_spec *spec = &routing->spec;
    const uint64_t lengths[] = {[ROUTING_LOGITS] = spec->tokens * spec->experts,
                                [ROUTING_CHOICES] = spec->tokens * spec->top_k,
                                [ROUTING_ROWS] = spec->tokens * spec->top_k,
                                [ROUTING_TOKENS] = routing->tiles * spec->tile,
                                [ROUTING_TILES] = 1 + TILE_WORDS * routing->tiles};
    return lengths[table];
}

static void sort_pairs(const struct routing *routing, const int32_t *choices, int32_t *rows, int32_t *tokens)
{
    const struct routing_spec *spec = &routing->spec;
    const int32_t held = (int32_t)(spec->experts / spec->gpus);
    g_autofree int32_t *next = g_new0(int32_t, held);
    for (int32_t expert = 1; expert < held; expert++)
        next[expert] =
            next[expert - 1] + (int32_t)((routing->loads[expert - 1] + spec->tile - 1) / spec->tile * spec->tile);
    for (uint32_t pair = 0; pair < spec->tokens * spec->top_k; pair++) {
        rows[pair] = choices[pair] < held ? next[choices[pair]]++ : -1;
        if (rows[pair] >= 0)
            tokens[rows[pair]] = (int32_t)(pair / spec->top_k);
    }
}

static void list_tiles(const struct routing *routing, int32_t *words)
{
    const uint32_t tile = (uint32_t)routing->spec.tile;
    *words++ = (int32_t)routing->tiles;
    for (uint32_t expert = 0; expert < routing->spec.experts / routing->spec.gpus; expert++)
        for (uint32_t done = 0; done < routing->loads[expert]; done += tile) {
            *words++ = (int32_t)expert;
            *words++ = (int32_t)MIN(tile, routing->loads[expert] - done);
        }
}

static void make_steps(struct tables *tables, enum scalar_type type)
{
    tables->step_type = type;
    for (int i = 0; i < STEPS; i++) {
        scalar_store(type, (double)i / STEPS_PER_UNIT, &tables->positive[i]);
        scalar_store(type, -(double)(1 + i) / STEPS_PER_UNIT, &tables->negative[i]);
    }
}

static struct tables *tables_new(const struct routing_spec *spec)
{
    struct tables *tables = g_new0(struct tables, 1);
    const struct routing *routing = tables->routing = routing_new(spec);
    tables->words[ROUTING_CHOICES] = routing_deal(routing);
    for (enum routing_table table = ROUTING_ROWS; table < ROUTING_TABLES; table++)
        tables->words[table] = g_new0(int32_t, routing_table_length(routing, table));
    sort_pairs(routing, tables->words[ROUTING_CHOICES], tables->words[ROUTING_ROWS], tables->words[ROUTING_TOKENS]);
    list_tiles(routing, tables->words[ROUTING_TILES]);
    make_steps(tables, TYPE_F32);
    return tables;
}

static void tables_free(void *data)
{
    struct tables *tables = data;
    for (int table = 0; table < ROUTING_TABLES; table++)
        g_free(tables->words[table]);
    routing_free(tables->routing);
    g_free(tables);
}

static uint64_t words_held(const struct tables *tables)
{
    uint64_t words = sizeof *tables / sizeof(int32_t) + tables->routing->spec.experts;
    for (enum routing_table table = ROUTING_CHOICES; table < ROUTING_TABLES; table++)
        words += routing_table_length(tables->routing, table);
    return words;
}

/* All buffers and plans with one routing share its tables. They last until a later call needs their room. */
static struct tables *recall_tables(const struct routing_spec *spec)
{
    static GHashTable *kept;
    static uint64_t kept_words;
    kept = kept ?: g_hash_table_new_full(routing_spec_hash, routing_spec_equal, NULL, tables_free);
    struct tables *tables = g_hash_table_lookup(kept, spec);
    if (tables)
        return tables;
    tables = tables_new(spec);
    if (kept_words + words_held(tables) > KEPT_WORDS_MAX) {
        g_hash_table_remove_all(kept);
        kept_words = 0;
    }
    kept_words += words_held(tables);
    g_hash_table_insert(kept, &tables->routing->spec, tables);
    return tables;
}

static void read_logits(struct tables *tables, enum scalar_type type, uint64_t first, uint64_t end, uint8_t *logits)
{
    const uint64_t experts = tables->routing->spec.experts, top_k = tables->routing->spec.top_k,
                   size = scalar_bytes(type);
    if (type != tables->step_type)
        make_steps(tables, type);
    for (uint64_t token = first / experts, row = token * experts; row < end; token++, row += experts) {
        for (uint64_t at = MAX(row, first); at < MIN(row + experts, end); at++)
            memcpy(logits + (at - first) * size, &tables->negative[mix(at - row) % STEPS], size);
        for (uint64_t i = 0; i < top_k; i++) {
            const uint64_t at = row + (uint64_t)tables->words[ROUTING_CHOICES][token * top_k + i];
            if (at >= first && at < end)
                memcpy(logits + (at - first) * size, &tables->positive[(top_k - i) * (1 + mix(token) % SPACINGS)],
                       size);
        }
    }
}

void routing_table_read(const struct routing_spec *spec, enum routing_table table, enum scalar_type type,
                        uint64_t first, uint64_t count, uint8_t *elements)
{
    static GMutex lock;
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
    struct tables *tables = recall_tables(spec);
    const uint64_t length = routing_table_length(tables->routing, table), end = MIN(first + count, length);
    memset(elements, 0, count * scalar_bytes(type));
    if (first >= end)
        return;
    if (table == ROUTING_LOGITS)
        read_logits(tables, type, first, end, elements);
    else
        memcpy(elements, tables->words[table] + first, (end - first) * sizeof(int32_t));
}
