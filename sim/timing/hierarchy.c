#include "sim/timing/hierarchy.h"

#include <glib.h>

/* A line's state: its dirty sectors, and whether the rest has been fetched. Writes allocate without fetching. */
enum { ALL_SECTORS = 0x0f, FETCHED = 0x10 };

enum { LINES_PER_INTERLEAVE = 2 }; /* channels take 256 bytes in turn */

enum direction { READS, WRITES };

struct die {
    struct cache l2;
    ticks *channel_free;
    ticks fabric_free[2];
    bool used, dirty;
};

struct memory_channel {
    ticks mall_free, hbm_free;
};

struct hierarchy {
    unsigned xcds;
    bool has_mall, flushed;
    struct die *dies;
    struct cache mall;
    struct memory_channel *channels;
    struct spread l2_channel_of, memory_channel_of;
    ticks l2_latency, mall_latency, hbm_latency;
    ticks l2_sector[2], fabric_sector, mall_sector, hbm_sector[2]; /* service times */
    struct counters counters;
};

static void set_times(struct hierarchy *h, const struct config *config)
{
    const double own_clock = config->chip_clock_mhz / config->preset_clock_mhz;
    const double sector_cycles_at_1_gb_per_s = SECTOR_BYTES * config->chip_clock_mhz / 1000;
    const double hbm_cycles = sector_cycles_at_1_gb_per_s * (double)config->hbm_channels / config->hbm_gb_per_s;
    h->l2_latency = ticks_of(config->l2_latency);
    h->mall_latency = h->has_mall ? ticks_of(config->mall_latency * own_clock) : 0;
    h->hbm_latency = ticks_of(config->hbm_latency * own_clock);
    h->l2_sector[READS] = ticks_of(SECTOR_BYTES / config->l2_channel_bytes);
    h->l2_sector[WRITES] = 2 * h->l2_sector[READS]; /* a channel writes half a line a cycle */
    h->fabric_sector = ticks_of(sector_cycles_at_1_gb_per_s / config->fabric_gb_per_s);
    h->mall_sector = ticks_of(sector_cycles_at_1_gb_per_s * (double)config->hbm_channels / config->mall_gb_per_s);
    h->hbm_sector[READS] = ticks_of(hbm_cycles / config->hbm_read_efficiency);
    h->hbm_sector[WRITES] = ticks_of(hbm_cycles / config->hbm_write_efficiency);
}

struct hierarchy *hierarchy_new(const struct config *config)
{
    struct hierarchy *h = g_new(struct hierarchy, 1);
    *h = (struct hierarchy){
        .xcds = (unsigned)config->chip_xcds,
        .has_mall = config->mall_size > 0,
        .flushed = config->l2_flushed,
        .dies = g_new0(struct die, config->chip_xcds),
        .channels = g_new0(struct memory_channel, config->hbm_channels),
        .l2_channel_of = spread_of((uint32_t)config->l2_channels, true),
        .memory_channel_of = spread_of((uint32_t)config->hbm_channels, true),
    };
    set_times(h, config);
    bool ok = cache_init(&h->mall, config->mall_size / SHARED_LINE_BYTES, (uint32_t)config->mall_ways, CACHE_SHARED);
    for (unsigned i = 0; ok && i < h->xcds; i++) {
        h->dies[i].channel_free = g_new0(ticks, config->l2_channels);
        ok = cache_init(&h->dies[i].l2, config->l2_size / SHARED_LINE_BYTES, (uint32_t)config->l2_ways, CACHE_SHARED);
    }
    if (!ok)
        g_clear_pointer(&h, hierarchy_free);
    return h;
}

void hierarchy_free(struct hierarchy *h)
{
    if (!h)
        return;
    for (unsigned i = 0; i < h->xcds; i++) {
        cache_destroy(&h->dies[i].l2);
        g_free(h->dies[i].channel_free);
    }
    cache_destroy(&h->mall);
    g_free(h->dies);
    g_free(h->channels);
    g_free(h);
}

static unsigned count_sectors(unsigned sectors)
{
    return UINT64_C(0x4332322132212110) >> (sectors & ALL_SECTORS) * 4 & 7;
}

static struct memory_channel *channel_of(struct hierarchy *h, uint32_t line)
{
    return &h->channels[spread_bucket(&h->memory_channel_of, line / LINES_PER_INTERLEAVE)];
}

/* Each of these returns when the transfer starts. */
static ticks use_hbm(struct hierarchy *h, uint32_t line, unsigned sectors, enum direction direction, ticks time)
{
    const ticks service = h->hbm_sector[direction] * count_sectors(sectors);
    h->counters.hbm_busy += (double)service;
    h->counters.hbm_bytes += SECTOR_BYTES * count_sectors(sectors);
    return reserve(&channel_of(h, line)->hbm_free, time, service);
}

static ticks use_mall(struct hierarchy *h, uint32_t line, unsigned sectors, ticks time)
{
    const ticks service = h->mall_sector * count_sectors(sectors);
    h->counters.mall_busy += (double)service;
    h->counters.mall_requests++;
    return reserve(&channel_of(h, line)->mall_free, time, service);
}

static ticks use_fabric(struct hierarchy *h, struct die *die, unsigned sectors, enum direction direction, ticks time)
{
    const ticks service = h->fabric_sector * count_sectors(sectors);
    h->counters.fabric_busy[direction] += (double)service;
    h->counters.fabric_bytes += SECTOR_BYTES * count_sectors(sectors);
    return reserve(&die->fabric_free[direction], time, service);
}

static bool holds(uint8_t state, unsigned sectors)
{
    return state & FETCHED || (state & sectors) == sectors;
}

static ticks serve_in_mall(struct hierarchy *h, uint32_t line, unsigned sectors, enum direction direction, ticks time)
{
    ticks start = use_mall(h, line, sectors, time);
    const struct cache_slot slot = cache_touch(&h->mall, line);
    uint8_t *state = cache_state(&h->mall, slot);
    ticks *ready = cache_ready(&h->mall, slot);
    if (!slot.hit) {
        const ticks vacated = *state & ALL_SECTORS ? use_hbm(h, slot.evicted, *state, WRITES, time) : time;
        start = MAX(start, vacated);
        *state = 0;
        *ready = 0;
    }
    if (direction == WRITES) {
        h->counters.mall_hits += slot.hit;
        *state |= sectors;
        return start;
    }
    if (holds(*state, sectors)) {
        h->counters.mall_hits++;
    } else {
        *ready = use_hbm(h, line, ALL_SECTORS, READS, time) + h->hbm_latency;
        *state |= FETCHED;
    }
    return MAX(start, *ready);
}

/* An access to the memory side. Returns when its data is back at the L2, or when a write has been taken. */
static ticks serve_memory(struct hierarchy *h, struct die *die, uint32_t line, unsigned sectors,
                          enum direction direction, ticks time)
{
    const ticks sent = use_fabric(h, die, sectors, direction, time);
    const ticks served = h->has_mall
                             ? serve_in_mall(h, line, sectors, direction, time)
                             : use_hbm(h, line, sectors, direction, time) + (direction == READS ? h->hbm_latency : 0);
    return MAX(sent, served) + (direction == READS ? h->mall_latency : 0);
}

/* The L2s of several dies are not coherent, so such a request goes to the memory side. */
static ticks serve_past_l2(struct hierarchy *h, struct die *die, const struct request *request)
{
    const ticks read = request->kind == REQUEST_WRITE
                           ? 0
                           : serve_memory(h, die, request->line, request->sectors, READS, request->time);
    const ticks written =
        request->kind == REQUEST_READ
            ? 0
            : serve_memory(h, die, request->line, request->sectors, WRITES, request->time) + h->mall_latency;
    return MAX(read, written);
}

static ticks serve_in_l2(struct hierarchy *h, struct die *die, const struct request *request)
{
    const struct cache_slot slot = cache_touch(&die->l2, request->line);
    uint8_t *state = cache_state(&die->l2, slot);
    ticks *ready = cache_ready(&die->l2, slot);
    ticks vacated = 0;
    if (!slot.hit) {
        if (*state & ALL_SECTORS)
            vacated = serve_memory(h, die, slot.evicted, *state & ALL_SECTORS, WRITES, request->time);
        *state = 0;
        *ready = 0;
        die->used = true;
    }
    const bool fetches = request->kind != REQUEST_WRITE && !holds(*state, request->sectors);
    if (fetches) {
        *ready = serve_memory(h, die, request->line, ALL_SECTORS, READS, request->time);
        *state |= FETCHED;
    }
    h->counters.l2_hits += slot.hit && !fetches;
    if (request->kind != REQUEST_READ) {
        *state |= request->sectors;
        die->dirty = true;
    }
    return request->kind == REQUEST_WRITE ? vacated : MAX(vacated, *ready);
}

ticks hierarchy_serve(struct hierarchy *h, unsigned xcd, const struct request *request)
{
    struct die *die = &h->dies[xcd];
    const ticks service = h->l2_sector[request->kind != REQUEST_READ] * MAX(count_sectors(request->sectors), 2);
    ticks *channel = &die->channel_free[spread_bucket(&h->l2_channel_of, request->line / LINES_PER_INTERLEAVE)];
    const ticks start = reserve(channel, request->time, service);
    h->counters.l2_busy += (double)service;
    h->counters.l2_requests++;
    const ticks data =
        request->bypass_l2 && h->xcds > 1 ? serve_past_l2(h, die, request) : serve_in_l2(h, die, request);
    return MAX(start, data) + h->l2_latency;
}

void hierarchy_expect(const struct hierarchy *h, unsigned xcd, const struct request *request)
{
    const uint8_t *l2 = cache_set(&h->dies[xcd].l2, request->line), *mall = cache_set(&h->mall, request->line);
    for (int part = 0; part < 128; part += 64) {
        __builtin_prefetch(l2 + part);
        __builtin_prefetch(mall + part);
    }
}

struct flush {
    struct hierarchy *hierarchy;
    struct die *die;
    ticks start, end;
};

static void write_back(void *context, uint32_t line, uint8_t state)
{
    struct flush *flush = context;
    const ticks taken = serve_memory(flush->hierarchy, flush->die, line, state & ALL_SECTORS, WRITES, flush->start);
    flush->end = MAX(flush->end, taken);
}

static void empty_l2(struct die *die)
{
    if (die->used)
        cache_clear(&die->l2);
    die->used = die->dirty = false;
}

ticks hierarchy_end_launch(struct hierarchy *h, ticks time)
{
    struct flush flush = {h, NULL, time, time};
    for (unsigned i = 0; h->flushed && i < h->xcds; i++) {
        flush.die = &h->dies[i];
        if (flush.die->dirty)
            cache_visit(&flush.die->l2, ALL_SECTORS, write_back, &flush);
        empty_l2(flush.die);
    }
    return flush.end;
}

void hierarchy_reset(struct hierarchy *h)
{
    for (struct die *die = h->dies; die < h->dies + h->xcds; die++) {
        empty_l2(die);
        memset(die->channel_free, 0, h->l2_channel_of.buckets * sizeof(ticks));
        die->fabric_free[READS] = die->fabric_free[WRITES] = 0;
    }
    cache_clear(&h->mall);
    memset(h->channels, 0, h->memory_channel_of.buckets * sizeof *h->channels);
}

void hierarchy_collect(struct hierarchy *h, struct counters *sum)
{
    counters_add(sum, &h->counters);
    h->counters = (struct counters){0};
}
