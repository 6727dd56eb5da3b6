#include "schema/routing.h"

#include "base/random.h"
#include "base/value.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

/* Draws are averaged until they hold so many pairs. A large one varies little by itself. */
enum { DRAWN_PAIRS = 1 << 18, DRAWS_MAX = 256 };

enum { KEPT_LOADS_MAX = 1024 };

/* Reading an expert's weights takes about as long as multiplying so many rows by them. */
enum { WEIGHTS_ROWS = 128 };

/* Experts go by their popularity here, from the most popular. */
struct picker {
    const struct routing_spec *spec;
    struct random_generator random;
    uint32_t *starts;     /* of each expert's interval of 0..2^POINT_BITS, which is as long as it is popular */
    uint32_t *guide;      /* by a point's upper bits: the first expert that may hold it */
    uint64_t *last_token; /* by expert: that picked it */
    uint64_t token;
};

enum { POINT_BITS = 31, GUIDE_BITS = 12, GUIDE_SHIFT = POINT_BITS - GUIDE_BITS };

static struct picker picker_new(const struct routing_spec *spec)
{
    const struct picker picker = {spec,
                                  {mix(spec->seed)},
                                  g_new0(uint32_t, spec->experts + 1),
                                  g_new(uint32_t, 1 << GUIDE_BITS),
                                  g_new0(uint64_t, spec->experts + 1),
                                  0};
    double total = 0, sum = 0;
    for (uint64_t i = 1; i <= spec->experts; i++)
        total += pow((double)i, -spec->skew);
    for (uint64_t i = 1; i <= spec->experts; i++) {
        sum += pow((double)i, -spec->skew);
        picker.starts[i] = (uint32_t)ldexp(sum / total, POINT_BITS);
    }
    for (uint32_t i = 0, expert = 0; i < 1 << GUIDE_BITS; i++) {
        while (expert + 1 < spec->experts && picker.starts[expert + 1] <= i << GUIDE_SHIFT)
            expert++;
        picker.guide[i] = expert;
    }
    return picker;
}

static void picker_free(struct picker *picker)
{
    g_free(picker->starts);
    g_free(picker->guide);
    g_free(picker->last_token);
}

/* Points are drawn only from the first expert that is left on. Under a steep skew, nearly all would be redrawn. */
static void draw_token(struct picker *picker, uint32_t *loads)
{
    const uint64_t token = ++picker->token;
    for (uint32_t picked = 0, first = 0; picked < picker->spec->top_k;) {
        const uint32_t least = picker->starts[first],
                       point = least + (uint32_t)random_below(&picker->random, (1U << POINT_BITS) - least);
        uint32_t expert = picker->guide[point >> GUIDE_SHIFT];
        while (picker->starts[expert + 1] <= point)
            expert++;
        if (picker->last_token[expert] == token)
            continue;
        picker->last_token[expert] = token;
        loads[expert]++;
        picked++;
        while (picker->last_token[first] == token)
            first++;
    }
}

static void shuffle(uint32_t *items, uint64_t count, struct random_generator *random)
{
    for (; count > 1; count--) {
        const uint64_t other = random_below(random, count);
        const uint32_t item = items[other];
        items[other] = items[count - 1];
        items[count - 1] = item;
    }
}

struct gpu_share {
    uint64_t work;
    const uint32_t *loads;
};

/* By counting, since the loads of a draw are few different numbers. */
static void sort_lightest_first(uint32_t *loads, uint64_t count)
{
    uint32_t most = 0;
    for (uint64_t i = 0; i < count; i++)
        most = MAX(most, loads[i]);
    g_autofree uint32_t *experts = g_new0(uint32_t, most + 1);
    for (uint64_t i = 0; i < count; i++)
        experts[loads[i]]++;
    for (uint32_t load = 0; load <= most; load++)
        for (uint32_t i = 0; i < experts[load]; i++)
            *loads++ = load;
}

static int busiest_first(const void *a, const void *b)
{
    const struct gpu_share *x = a, *y = b;
    return x->work != y->work ? ORDERING(y->work, x->work) : ORDERING(x->loads, y->loads);
}

static uint64_t work_of(uint32_t load)
{
    return load ? WEIGHTS_ROWS + load : 0;
}

/* Adds a draw's loads to `sums`: the busiest GPU's first, and each GPU's from its lightest expert. */
static void add_draw(struct picker *picker, uint64_t *sums)
{
    const struct routing_spec *spec = picker->spec;
    const uint64_t held = spec->experts / spec->gpus;
    g_autofree uint32_t *loads = g_new0(uint32_t, held * spec->gpus);
    g_autofree struct gpu_share *shares = g_new0(struct gpu_share, spec->gpus);
    for (uint64_t token = 0; token < spec->tokens; token++)
        draw_token(picker, loads);
    shuffle(loads, spec->experts, &picker->random);
    for (uint64_t gpu = 0; gpu < spec->gpus; gpu++) {
        uint32_t *own = loads + gpu * held;
        sort_lightest_first(own, held);
        shares[gpu].loads = own;
        for (uint64_t i = 0; i < held; i++)
            shares[gpu].work += work_of(own[i]);
    }
    qsort(shares, spec->gpus, sizeof *shares, busiest_first);
    for (uint64_t gpu = 0; gpu < spec->gpus; gpu++)
        for (uint64_t i = 0; i < held; i++)
            sums[gpu * held + i] += shares[gpu].loads[i];
}

/* It is the running sum that is rounded. That keeps the pairs in all, and this GPU's active experts near their mean. */
static uint32_t *typical_loads(const struct routing_spec *spec)
{
    const uint64_t draws = CLAMP(DRAWN_PAIRS / (spec->tokens * spec->top_k), 1, DRAWS_MAX),
                   held = spec->experts / spec->gpus;
    g_autofree uint64_t *sums = g_new0(uint64_t, spec->experts);
    struct picker picker = picker_new(spec);
    for (uint64_t i = 0; i < draws; i++)
        add_draw(&picker, sums);
    uint32_t *loads = g_new(uint32_t, spec->experts);
    for (uint64_t i = 0, sum = draws / 2; i < spec->experts; sum += sums[i++])
        loads[i] = (uint32_t)((sum + sums[i]) / draws - sum / draws);
    for (uint64_t gpu = 0; gpu < spec->gpus; gpu++)
        shuffle(loads + gpu * held, held, &picker.random);
    picker_free(&picker);
    return loads;
}

/* A sweep resolves one routing for every design and every tile, so the loads are kept. */
static uint32_t *recall_loads(struct routing_spec spec)
{
    static GMutex lock;
    static GHashTable *kept;
    spec.tile = 0;
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
    kept = kept ?: g_hash_table_new_full(routing_spec_hash, routing_spec_equal, g_free, g_free);
    uint32_t *loads = g_hash_table_lookup(kept, &spec);
    if (!loads) {
        if (g_hash_table_size(kept) == KEPT_LOADS_MAX)
            g_hash_table_remove_all(kept);
        g_hash_table_insert(kept, g_memdup2(&spec, sizeof spec), loads = typical_loads(&spec));
    }
    return g_memdup2(loads, spec.experts * sizeof *loads);
}

unsigned routing_spec_hash(const void *spec)
{
    const struct routing_spec *s = spec;
    return (unsigned)mix_pair(mix_pair(s->tokens, s->experts), mix_pair(s->seed, s->tile));
}

int routing_spec_equal(const void *a, const void *b)
{
    const struct routing_spec *x = a, *y = b;
    return x->tokens == y->tokens && x->experts == y->experts && x->top_k == y->top_k && x->gpus == y->gpus &&
           x->tile == y->tile && x->seed == y->seed && x->skew == y->skew;
}

static bool has_expert(const int32_t *choices, uint64_t top_k, int32_t expert)
{
    bool has = false;
    for (uint64_t i = 0; i < top_k; i++)
        has |= choices[i] == expert;
    return has;
}

/* Dealt out in turn, no expert comes to a token twice. Exchanges that keep it so then undo the order. */
int32_t *routing_deal(const struct routing *routing)
{
    const uint64_t tokens = routing->spec.tokens, top_k = routing->spec.top_k;
    int32_t *choices = g_malloc0_n(tokens * top_k, sizeof *choices);
    for (uint32_t expert = 0, dealt = 0; expert < routing->spec.experts; expert++)
        for (uint32_t i = 0; i < routing->loads[expert]; i++, dealt++)
            choices[dealt % tokens * top_k + dealt / tokens] = (int32_t)expert;
    struct random_generator random = {mix_pair(routing->spec.seed, tokens)};
    for (uint64_t token = 0; token < tokens; token++)
        for (int32_t *own = choices + token * top_k; own < choices + (token + 1) * top_k; own++) {
            const uint64_t partner = random_below(&random, tokens);
            int32_t *other = choices + partner * top_k + random_below(&random, top_k);
            const int32_t expert = *own;
            if (!has_expert(choices + token * top_k, top_k, *other) &&
                !has_expert(choices + partner * top_k, top_k, expert)) {
                *own = *other;
                *other = expert;
            }
        }
    return choices;
}

struct routing *routing_new(const struct routing_spec *spec)
{
    struct routing *routing = g_new(struct routing, 1);
    *routing = (struct routing){*spec, .loads = recall_loads(*spec)};
    for (uint64_t expert = 0; expert < spec->experts / spec->gpus; expert++) {
        routing->pairs += routing->loads[expert];
        routing->active_experts += routing->loads[expert] > 0;
        routing->tiles += (routing->loads[expert] + spec->tile - 1) / spec->tile;
    }
    return routing;
}

double routing_spared_share(const struct routing *routing)
{
    uint64_t own = 0, all = 0;
    for (uint64_t expert = 0; expert < routing->spec.experts; expert++) {
        all += work_of(routing->loads[expert]);
        own += expert < routing->spec.experts / routing->spec.gpus ? work_of(routing->loads[expert]) : 0;
    }
    return own ? fmax(1 - (double)all / (double)(routing->spec.gpus * own), 0) : 0;
}

void routing_free(struct routing *routing)
{
    if (!routing)
        return;
    g_free(routing->loads);
    g_free(routing);
}
