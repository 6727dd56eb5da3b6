#include "sim/exec/leap.h"

#include "sim/exec/lap.h"
#include "sim/mix.h"

#include <math.h>

enum { LEAP_LAPS_MIN = 2, LANDINGS_MAX = 6, PROBES = 16, CLAMPED_LAPS = 4, BACKOFF_MAX = 1023, PATIENCE = 3 };

static const uint8_t trips_per_lap[] = {1, 2, 3, 4, 6, 8};

/* What has been learnt of one loop, over all wavefronts. */
struct history {
    uint16_t wait, backoff; /* trips to let pass: now, and after the next failure */
    unsigned era;           /* in which `wait` was set */
    uint8_t period;         /* in trips_per_lap */
    bool proven, wavers;    /* it has been leapt; a probe has failed */
    double probed_laps;     /* leaps up to this long need no probes */
};

/* The registers that the slice reads: all scalar ones, then each vector one. */
typedef uint32_t *snapshot;

struct leaper {
    const struct slice *slice;
    struct history *histories; /* by the op of the backward branch */
    struct lap first, second, landing;
    unsigned era;
    size_t words;
    snapshot before, between, after, moved;
    uint64_t *masks; /* the tracker's, before a landing */
    uint32_t *steps; /* per word of a snapshot; 0 for registers that a lap overwrites */
};

struct leaper *leaper_new(const struct executor *executor)
{
    struct leaper *leaper = g_new0(struct leaper, 1);
    leaper->slice = executor->slice;
    leaper->histories = g_new0(struct history, executor->program->op_count);
    leaper->words = REG_SCALAR_COUNT + (size_t)executor->slice->read_vector_count * WAVE_LANES;
    leaper->before = g_new(uint32_t, 5 * leaper->words);
    leaper->between = leaper->before + leaper->words;
    leaper->after = leaper->between + leaper->words;
    leaper->moved = leaper->after + leaper->words;
    leaper->steps = leaper->moved + leaper->words;
    leaper->masks = g_new(uint64_t, executor->slice->mask_count + 1);
    lap_init(&leaper->first);
    lap_init(&leaper->second);
    lap_init(&leaper->landing);
    return leaper;
}

void leaper_free(struct leaper *leaper)
{
    lap_destroy(&leaper->first);
    lap_destroy(&leaper->second);
    lap_destroy(&leaper->landing);
    g_free(leaper->masks);
    g_free(leaper->before);
    g_free(leaper->histories);
    g_free(leaper);
}

void leaper_forget_waits(struct leaper *leaper)
{
    leaper->era++;
}

struct tally leaper_lap(const struct leaper *leaper)
{
    return leaper->second.tally;
}

static size_t vector_word(unsigned index)
{
    return REG_SCALAR_COUNT + (size_t)index * WAVE_LANES;
}

static void save(const struct leaper *leaper, const struct wave *wave, snapshot words)
{
    memcpy(words, wave->sgpr, sizeof wave->sgpr);
    for (unsigned i = 0; i < leaper->slice->read_vector_count; i++)
        memcpy(words + vector_word(i), wave_vector(wave, leaper->slice->read_vectors[i]), sizeof(vector_register));
}

static void restore(const struct leaper *leaper, struct wave *wave, const uint32_t *words)
{
    memcpy(wave->sgpr, words, sizeof wave->sgpr);
    for (unsigned i = 0; i < leaper->slice->read_vector_count; i++)
        memcpy(wave_vector(wave, leaper->slice->read_vectors[i]), words + vector_word(i), sizeof(vector_register));
}

/* Fills in the steps from one snapshot to the next. */
static void find_steps(const struct leaper *leaper, const uint32_t *from, const uint32_t *to, uint32_t *steps)
{
    const struct reg_set *live = &leaper->second.live;
    for (size_t i = 0; i < leaper->words; i++)
        steps[i] = to[i] - from[i];
    for (unsigned reg = 0; reg < REG_SCALAR_COUNT; reg++)
        steps[reg] *= reg_set_has(live, reg);
    for (unsigned i = 0; i < leaper->slice->read_vector_count; i++)
        if (!reg_set_has(live, leaper->slice->read_vectors[i]))
            memset(steps + vector_word(i), 0, sizeof(vector_register));
}

/* Overwrites `from`. */
static bool steps_hold(const struct leaper *leaper, snapshot from, const uint32_t *to)
{
    find_steps(leaper, from, to, from);
    return memcmp(from, leaper->steps, leaper->words * sizeof *from) == 0;
}

static bool same_shape(const struct lap *a, const struct lap *b)
{
    return a->path == b->path && a->margins->len == b->margins->len && a->accesses->len == b->accesses->len;
}

static struct device_access *access_at(const struct lap *lap, guint index)
{
    return &g_array_index(lap->accesses, struct lap_access, index).access;
}

static uint64_t stride_at(const struct leaper *leaper, guint index)
{
    const int lane = __builtin_ctzll(access_at(&leaper->second, index)->lanes);
    return access_at(&leaper->second, index)->address[lane] - access_at(&leaper->first, index)->address[lane];
}

/* Whether the lap is what lies so many laps after the second, going by the difference between the first two. */
static bool is_foretold(const struct leaper *leaper, const struct lap *lap, uint64_t laps)
{
    if (!same_shape(lap, &leaper->second))
        return false;
    uint64_t wrong = 0;
    for (guint i = 0; i < lap->margins->len; i++) {
        const uint64_t first = g_array_index(leaper->first.margins, uint64_t, i),
                       second = g_array_index(leaper->second.margins, uint64_t, i);
        wrong |= g_array_index(lap->margins, uint64_t, i) - second - laps * (second - first);
    }
    for (guint i = 0; i < lap->accesses->len; i++) {
        const struct device_access *second = access_at(&leaper->second, i), *access = access_at(lap, i);
        const uint64_t distance = laps * stride_at(leaper, i);
        wrong |= access->lanes ^ second->lanes;
        for (uint64_t lanes = second->lanes; lanes; lanes &= lanes - 1)
            wrong |= access->address[__builtin_ctzll(lanes)] - second->address[__builtin_ctzll(lanes)] - distance;
    }
    return !wrong;
}

/* What a load brings from a new address cannot be foretold. */
static bool loads_stand_still(const struct leaper *leaper)
{
    for (guint i = 0; i < leaper->second.accesses->len; i++)
        if (leaper->slice->ops[g_array_index(leaper->second.accesses, struct lap_access, i).op].evaluated &&
            stride_at(leaper, i))
            return false;
    return true;
}

/* How many more laps keep the sign of every margin, and wrap no register. */
static double safe_laps(const struct leaper *leaper)
{
    double laps = INFINITY;
    for (guint i = 0; i < leaper->second.margins->len; i++) {
        const uint64_t bits = g_array_index(leaper->second.margins, uint64_t, i);
        const double margin = (double)(int64_t)bits,
                     slope = (double)(int64_t)(bits - g_array_index(leaper->first.margins, uint64_t, i));
        if (slope != 0 && margin * slope <= 0)
            laps = MIN(laps, (fabs(margin) - 1) / fabs(slope));
    }
    for (size_t i = 0; i < leaper->words; i++) {
        const double step = (int32_t)leaper->steps[i];
        if (step != 0)
            laps = MIN(laps, step > 0 ? (UINT32_MAX - leaper->after[i]) / step : leaper->after[i] / -step);
    }
    return floor(laps);
}

/* Leaps so many laps and runs one more, unheard. Returns whether that went as foretold. */
static bool try_landing(struct leaper *leaper, struct scout *scout, uint32_t branch, unsigned trips, uint64_t laps)
{
    struct wave *wave = &scout->context->wave;
    const struct scout before = {.tally = scout->tally, .listener = scout->listener, .trace = scout->trace};
    for (size_t i = 0; i < leaper->words; i++)
        leaper->moved[i] = leaper->after[i] + (uint32_t)laps * leaper->steps[i];
    restore(leaper, wave, leaper->moved);
    scout->listener.hear = NULL;
    scout->trace = NULL;
    const bool foretold = lap_record(&leaper->landing, scout, branch, trips, INFINITY) == SCOUT_WENT_BACK &&
                          is_foretold(leaper, &leaper->landing, laps + 1);
    scout->listener = before.listener;
    scout->trace = before.trace;
    scout->tally = before.tally;
    save(leaper, wave, leaper->before);
    return foretold && steps_hold(leaper, leaper->moved, leaper->before);
}

/* The same, but everything is undone unless it went so and is to be kept. */
static bool land(struct leaper *leaper, struct scout *scout, uint32_t branch, unsigned trips, uint64_t laps, bool keep)
{
    struct executor *executor = scout->launch->executor;
    const struct context context = *scout->context;
    const size_t mask_bytes = leaper->slice->mask_count * sizeof *leaper->masks;
    const struct demand demand = executor->demand;
    const struct error err = *executor->err;
    const struct region *unknown_region = executor->unknown_region;
    const bool demand_grew = executor->demand_grew;
    memcpy(leaper->masks, context.tracker.masks, mask_bytes);
    const bool landed = try_landing(leaper, scout, branch, trips, laps);
    if (landed && keep) {
        tally_add(&scout->tally, &leaper->second.tally, (double)laps + 1);
        return true;
    }
    *scout->context = context;
    restore(leaper, &scout->context->wave, leaper->after);
    memcpy(context.tracker.masks, leaper->masks, mask_bytes);
    executor->demand = demand;
    executor->demand_grew = demand_grew;
    executor->unknown_region = unknown_region;
    *executor->err = err;
    return landed;
}

/* A decision such as `i & 256` can come out the same at both ends of a leap, and otherwise between them. So a loop's
 * first long leap is tried at places on the way too. Returns how many laps are still thought safe. */
static double probe(struct leaper *leaper, struct scout *scout, uint32_t branch, unsigned trips, double laps)
{
    struct history *history = &leaper->histories[branch];
    if (laps <= history->probed_laps || laps < PROBES)
        return laps;
    for (unsigned i = 0; i < PROBES; i++) {
        const double at = floor((laps - CLAMPED_LAPS) * (i + (double)(mix(i) >> 11) * 0x1p-53) / PROBES);
        if (!land(leaper, scout, branch, trips, (uint64_t)at, false)) {
            history->wavers = true;
            return probe(leaper, scout, branch, trips, floor(at / 2));
        }
    }
    history->probed_laps = history->wavers ? 0 : 2 * laps;
    return laps;
}

static void announce(const struct leaper *leaper, const struct scout_listener *listener, uint64_t laps)
{
    for (guint i = 0; listener->hear && i < leaper->second.accesses->len; i++) {
        struct lap_access next = g_array_index(leaper->second.accesses, struct lap_access, i);
        const uint64_t stride = stride_at(leaper, i);
        for (int lane = 0; lane < WAVE_LANES; lane++)
            next.access.address[lane] += stride;
        listener->hear(listener->context, &(struct access_run){next.op, &next.access, (int64_t)stride, laps});
    }
}

/* What spoils a landing is most often an index that is clamped in the last laps, so the first retries stay close. */
static bool leap(struct leaper *leaper, struct scout *scout, uint32_t branch, unsigned trips, double instructions)
{
    const double room = floor((instructions - scout->tally.all) / leaper->second.tally.all), safe = safe_laps(leaper);
    if (isinf(safe))
        return false;
    double laps = probe(leaper, scout, branch, trips, MIN(safe, room) - 1);
    for (int tries = 0; tries < LANDINGS_MAX && laps >= LEAP_LAPS_MIN; tries++) {
        if (land(leaper, scout, branch, trips, (uint64_t)laps, true)) {
            announce(leaper, &scout->listener, (uint64_t)laps + 1);
            return true;
        }
        laps = tries < 2 ? laps - CLAMPED_LAPS / 2.0 : floor(laps / 4);
    }
    return false;
}

/* Runs two laps. SCOUT_WENT_BACK if both came round. */
static enum scout_state observe(struct leaper *leaper, struct scout *scout, uint32_t branch, unsigned trips,
                                double instructions)
{
    const struct wave *wave = &scout->context->wave;
    save(leaper, wave, leaper->before);
    enum scout_state state = lap_record(&leaper->first, scout, branch, trips, instructions);
    if (state != SCOUT_WENT_BACK)
        return state;
    save(leaper, wave, leaper->between);
    state = lap_record(&leaper->second, scout, branch, trips, instructions);
    save(leaper, wave, leaper->after);
    return state;
}

static bool is_steady(struct leaper *leaper)
{
    find_steps(leaper, leaper->between, leaper->after, leaper->steps);
    return steps_hold(leaper, leaper->before, leaper->between) && is_foretold(leaper, &leaper->first, UINT64_MAX) &&
           loads_stand_still(leaper);
}

enum scout_state leaper_try(struct leaper *leaper, struct scout *scout, uint32_t branch, double instructions)
{
    struct history *history = &leaper->histories[branch];
    if (history->era != leaper->era)
        history->wait = 0;
    history->era = leaper->era;
    if (history->wait) {
        history->wait--;
        return SCOUT_GOING;
    }
    const unsigned trips = trips_per_lap[history->period];
    const enum scout_state state = observe(leaper, scout, branch, trips, instructions);
    const bool came_round = state == SCOUT_WENT_BACK;
    const bool steady = came_round && is_steady(leaper);
    if (steady && leap(leaper, scout, branch, trips, instructions)) {
        history->backoff = 0;
        history->proven = true;
        return SCOUT_LEAPT;
    }
    if (scout->tally.all >= instructions)
        return state;
    if ((came_round || history->period) && ((!steady && !history->proven) || history->backoff > PATIENCE))
        history->period = (history->period + 1) % G_N_ELEMENTS(trips_per_lap);
    /* A loop that has been leapt often fails in its last laps, which says nothing of the next wavefront. */
    history->wait = history->proven && history->backoff <= PATIENCE ? 0 : history->backoff;
    history->backoff = MIN(2 * history->backoff + 1, BACKOFF_MAX);
    return state;
}
