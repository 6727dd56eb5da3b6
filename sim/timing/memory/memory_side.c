#include "sim/timing/memory/memory_side.h"

#include "sim/exec/vectorise.h"

#include <glib.h>

bool memory_side_init(struct memory_side *side, const struct config *config)
{
    const int64_t domains = config_memory_domains(config);
    *side = (struct memory_side){
        .config = config,
        .has_mall = config->mall_size > 0,
        .whole_line = (uint8_t)((1U << config->l2_line / SECTOR_BYTES) - 1),
        .map = address_map_of(config),
        .quarter_channels = buckets_of((uint32_t)(config->hbm_channels + QUARTERS_OF_CHIP - 1) / QUARTERS_OF_CHIP),
        .slices = g_new0(struct mall_slice, config->hbm_channels),
    };
    dram_init(&side->dram, config);
    for (int64_t xcd = 0; xcd < config->chip_xcds; xcd++)
        side->routes[xcd] = (struct fabric_route){.port_free = &side->port_free[xcd / config->fabric_xcds_per_port],
                                                  .pair_free = &side->pair_free[xcd / 2],
                                                  .domain = (unsigned)(xcd * domains / config->chip_xcds)};
    bool ok = true;
    for (struct line_cache *mall = side->malls; ok && mall < side->malls + domains; mall++) {
        ok =
            cache_init_replacing(&mall->tags, config->mall_size / domains / config->l2_line,
                                 (uint32_t)config->mall_ways, CACHE_SHARED, (enum replacement)config->mall_replacement);
        mall->tags.page_shift = side->map.page_shift;
        mall->stream_policy = HIT_EVICT;
        mall->dirty_ways = (uint32_t)MAX(lround(config->mall_dirty_share * mall->tags.ways), 1);
        mall->whole_line = side->whole_line;
    }
    return ok;
}

void memory_side_destroy(struct memory_side *side)
{
    for (int i = 0; i < DOMAINS_MAX; i++) {
        cache_destroy(&side->malls[i].tags);
        g_clear_pointer(&side->samples[i], set_sample_free);
    }
    dram_destroy(&side->dram);
    g_free(side->slices);
}

/* The XCD's port has the parts of all the XCDs on it. */
static double port_gb_per_s(const struct config *config, int64_t xcd)
{
    const int64_t first = xcd - xcd % config->fabric_xcds_per_port;
    return config->mall_gb_per_s * (double)MIN(config->fabric_xcds_per_port, config->chip_xcds - first) /
           (double)config->chip_xcds;
}

void memory_side_set_clock(struct memory_side *side, double clock_mhz)
{
    const struct config *config = side->config;
    side->link_sector = sector_ticks(config->fabric_gb_per_s, clock_mhz);
    side->pair_sector = sector_ticks(config->fabric_gb_per_s * config->fabric_pair_writes, clock_mhz);
    const double even_part = config->mall_gb_per_s / (double)config->hbm_channels;
    side->slice_sector = side->has_mall ? sector_ticks(even_part * config->mall_slice_rate, clock_mhz) : 0;
    side->mixed_sector = sector_ticks(even_part * config->mall_mixed_rate, clock_mhz);
    for (int i = 0; i < DOMAINS_MAX && side->samples[i]; i++)
        side->samples[i]->era++;
    side->atomic = ticks_of_ns(config->mall_atomic_ns, clock_mhz);
    dram_set_clock(&side->dram, config, clock_mhz);

    for (int64_t xcd = 0; xcd < config->chip_xcds && side->has_mall; xcd++)
        side->routes[xcd].port_sector = sector_ticks(port_gb_per_s(config, xcd), clock_mhz);

    /* The quarters form a square, so a request crosses once on average. */
    const double mean = side->has_mall ? config->mall_latency * clock_mhz / config->chip_latency_mhz : 0;
    for (int64_t xcd = 0; xcd < config->chip_xcds; xcd++)
        for (int quarter = 0; quarter < QUARTERS_OF_CHIP; quarter++) {
            const int crossings = __builtin_popcount((unsigned)(xcd * QUARTERS_OF_CHIP / config->chip_xcds ^ quarter));
            side->routes[xcd].latency[quarter] = ticks_of(mean * (1 + config->mall_remote_share * (crossings - 1)));
        }
}

void memory_side_reset(struct memory_side *side)
{
    for (int64_t i = 0; side->is_used && i < config_memory_domains(side->config); i++)
        if (side->samples[i])
            set_sample_clear(side->samples[i]);
        else
            cache_clear(&side->malls[i].tags);
    side->is_used = false;
    dram_reset(&side->dram);
    memset(side->slices, 0, side->dram.channel_count * sizeof *side->slices);
    for (int i = 0; i < XCDS_MAX; i++)
        side->routes[i].link_free = side->port_free[i] = side->pair_free[i] = 0;
}

void memory_side_copy_caches(struct memory_side *to, const struct memory_side *from)
{
    for (int64_t i = 0; from->has_mall && i < config_memory_domains(from->config); i++) {
        g_clear_pointer(&to->samples[i], set_sample_free);
        if (from->samples[i])
            to->samples[i] = set_sample_copy(from->samples[i]);
        else if (from->is_used || to->is_used)
            cache_copy(&to->malls[i].tags, &from->malls[i].tags);
    }
    to->is_used = from->is_used;
}

void memory_side_sample_sets(struct memory_side *side)
{
    for (int64_t i = 0; side->has_mall && i < config_memory_domains(side->config); i++)
        side->samples[i] = side->samples[i] ?: set_sample_new(&side->malls[i], !side->is_used);
}

/* With the channel's number on the whole chip. */
static inline struct channel_address locate(const struct memory_side *side, const struct fabric_route *route,
                                            uint32_t line)
{
    struct set_sample *sample = side->samples[route->domain];
    struct channel_address address =
        sample ? channel_address_at(&side->map, line + set_sample_page(sample, line)->to_physical)
               : channel_address_of(&side->map, line);
    address.channel += route->domain * side->map.channels.count;
    address.piece += route->rows_away << side->dram.row_shift;
    return address;
}

/* HBM is written in bursts of 64 bytes. One of which a cache has only a part is read first. */
static unsigned sectors_to_merge(struct write_back write_back)
{
    const unsigned dirty = write_back.state & DIRTY_SECTORS;
    return write_back.state & FETCHED ? 0 : 2 * count_sectors((dirty ^ dirty >> 1) & 0x5);
}

static unsigned sectors_to_write(struct write_back write_back)
{
    return 2 * count_sectors(halves_of(write_back.state & DIRTY_SECTORS));
}

static inline __attribute__((always_inline)) void count_look_up(struct line_use use, struct line_change change,
                                                                double times, struct counters *counters)
{
    const double hits = change.slot.hit && !change.fetches ? times : 0;
    counters->mall_requests += times;
    counters->mall_hits += hits;
    if (use.written) {
        counters->mall_writes += times;
        counters->mall_write_hits += hits;
    }
    if (change.dirtied || change.write_back.state & DIRTY_SECTORS)
        counters->mall_dirty_growth +=
            times * SECTOR_BYTES * ((int)count_sectors(change.dirtied) - (int)count_sectors(change.write_back.state));
}

/* What the MALL does with the transfer. Without one, all of it goes on. */
static inline __attribute__((always_inline)) struct line_change
look_up(struct memory_side *side, const struct fabric_route *route, struct line_use use, struct counters *counters)
{
    if (!side->has_mall)
        return (struct line_change){.fetches = use.reads,
                                    .write_back = {use.line, (uint8_t)(use.written | (use.reads ? FETCHED : 0))}};
    struct set_sample *sample = side->samples[route->domain];
    const struct line_change change =
        sample ? set_sample_access(sample, use) : line_access(&side->malls[route->domain], use, NEVER);
    side->is_used = true;
    count_look_up(use, change, 1, counters);
    return change;
}

/* When the write is taken. */
static inline __attribute__((always_inline)) ticks write_to_hbm(struct memory_side *side,
                                                                const struct fabric_route *route,
                                                                struct write_back write_back, ticks time,
                                                                struct counters *counters)
{
    const struct channel_address address = locate(side, route, write_back.line);
    if (sectors_to_merge(write_back))
        dram_serve(&side->dram, address, sectors_to_merge(write_back), false, time, counters);
    return dram_serve(&side->dram, address, sectors_to_write(write_back), true, time, counters);
}

/* What a transfer takes of the fabric's links and of its slice, which carry 64 bytes at a time. */
struct crossing {
    unsigned sectors;
    ticks link, pair, slice;
};

/* Counts so many transfers of the kind. */
static inline struct crossing crossing_of(const struct memory_side *side, struct line_use use, unsigned times,
                                          struct counters *counters)
{
    const unsigned carried = count_sectors(use.written ?: side->whole_line),
                   sectors = 2 * count_sectors(halves_of(use.written ?: side->whole_line)),
                   atomics = use.reads && use.written ? sectors / 2 : 0;
    counters->fabric_bytes += times * SECTOR_BYTES * carried;
    if (use.written) {
        counters->fabric_write_bytes += times * SECTOR_BYTES * carried;
        counters->fabric_idle_bytes += times * SECTOR_BYTES * (sectors - carried);
        counters->mall_atomics += times * atomics;
    }
    return (struct crossing){sectors, side->link_sector * sectors, side->pair_sector * sectors,
                             atomics ? side->atomic * atomics : side->slice_sector * sectors};
}

/* When the transfer has passed the links of its route. */
static inline ticks cross_links(struct fabric_route *route, const struct crossing *crossing,
                                const struct fabric_request *transfer)
{
    const ticks time = transfer->time, link = reserve(&route->link_free, time, crossing->link),
                port = reserve(route->port_free, time, route->port_sector * crossing->sectors),
                pair = transfer->use.written ? reserve(route->pair_free, time, crossing->pair) : time;
    return MAX(MAX(link, port), MAX(pair, transfer->earliest));
}

/* A slice forgets the other kind after so many sectors, which covers the bursts in which the L2s' transfers come. */
enum { MOST_TO_SLOW = 256 };

/* Notes a read hit or a write. Returns whether it meets the other kind. */
static inline bool meets_other_kind(struct mall_slice *slice, bool writes, unsigned sectors, unsigned reach)
{
    const bool meets = slice->to_slow[writes] >= sectors;
    slice->to_slow[writes] -= meets * sectors;
    slice->to_slow[!writes] = MIN(slice->to_slow[!writes] + reach * sectors, MOST_TO_SLOW);
    return meets;
}

/* When the slice starts on the transfer. Misses, atomics and the writes that it does not keep never count as mixed. */
static inline ticks take_slice(const struct memory_side *side, struct mall_slice *slice,
                               const struct crossing *crossing, struct line_use use, bool fetches, ticks time,
                               struct counters *counters)
{
    const bool counts = use.written ? side->has_mall && !use.reads && !use.non_temporal : !fetches,
               is_mixed = counts && meets_other_kind(slice, use.written, crossing->sectors,
                                                     (unsigned)side->config->mall_mixed_reach);
    counters->mall_mixed_bytes += is_mixed * SECTOR_BYTES * crossing->sectors;
    return reserve(&slice->free, time, MAX(crossing->slice, is_mixed * side->mixed_sector * crossing->sectors));
}

/* The rest of its way, for a transfer that the links let through at `taken`. */
static inline __attribute__((always_inline)) struct served
serve_at_slice(struct memory_side *side, const struct fabric_route *route, struct channel_address address,
               struct line_use use, ticks time, ticks taken, const struct crossing *crossing, struct counters *counters)
{
    const struct line_change change = look_up(side, route, use, counters);
    const ticks slice = take_slice(side, &side->slices[address.channel], crossing, use, change.fetches, time, counters);
    ticks data = 0;
    taken = MAX(taken, slice);
    if (change.fetches) {
        const ticks read = dram_serve(&side->dram, address, count_sectors(side->whole_line), false, time, counters);
        data = MAX(read, taken + side->dram.latency);
    }
    if (change.write_back.state & DIRTY_SECTORS) {
        const ticks written = write_to_hbm(side, route, change.write_back, time, counters);
        taken = MAX(taken, written);
    }
    if (side->samples[0] && use.reads) {
        data = set_sample_ready(side->samples[route->domain], use.line, time, data);
    } else if (change.slot.set && use.reads) {
        ticks *ready = cache_ready(&side->malls->tags, change.slot);
        data = change.fetches ? *ready = data : *ready;
    }
    return (struct served){taken,
                           MAX(taken, data) + route->latency[buckets_turns(side->quarter_channels, address.channel)]};
}

VECTORISED struct served memory_side_serve(struct memory_side *side, const struct fabric_request *transfer,
                                           struct counters *counters)
{
    struct fabric_route *route = &side->routes[transfer->xcd];
    const struct crossing crossing = crossing_of(side, transfer->use, 1, counters);
    return serve_at_slice(side, route, locate(side, route, transfer->use.line), transfer->use, transfer->time,
                          cross_links(route, &crossing, transfer), &crossing, counters);
}

/* Links that the XCD does not share cannot delay it, and delay the others as its own do. */
VECTORISED struct served memory_side_serve_mirrored(struct memory_side *side, const struct fabric_request *transfer,
                                                    const struct mirrored_line *lines, unsigned count,
                                                    struct counters *counters)
{
    struct fabric_route *own = &side->routes[transfer->xcd];
    const struct crossing crossing = crossing_of(side, transfer->use, count, counters);
    struct line_use use = transfer->use;
    struct served served = {0};
    struct channel_address addresses[XCDS_MAX] = {0};
    for (const struct mirrored_line *line = lines; line < lines + count; line++) {
        struct fabric_route *route = &side->routes[line->xcd];
        route->rows_away = line->rows_away;
        addresses[line - lines] = locate(side, route, line->line);
        __builtin_prefetch(dram_bank_of(&side->dram, addresses[line - lines]));
        if (side->samples[0])
            __builtin_prefetch(set_sample_recent(side->samples[route->domain], line->line));
    }
    ticks taken = MAX(MAX(own->link_free, *own->port_free), transfer->time);
    for (const struct mirrored_line *line = lines; line < lines + count; line++) {
        struct fabric_route *route = &side->routes[line->xcd];
        if (route->port_free == own->port_free || route->pair_free == own->pair_free)
            taken = cross_links(route, &crossing, transfer);
        use.line = line->line;
        const struct served each = serve_at_slice(side, route, addresses[line - lines], use,
                                                  transfer->time - line->lead, taken - line->lead, &crossing, counters);
        served = route == own ? each : served;
    }
    return served;
}

uint32_t memory_side_warm(struct memory_side *side, unsigned xcd, struct line_use use, struct counters *counters)
{
    const unsigned domain = side->routes[xcd].domain;
    struct set_sample *sample = side->samples[domain];
    const uint32_t gap = sample ? set_sample_gap(sample, use.line) : 0;
    if (gap)
        return gap;
    const struct line_change change =
        sample ? set_sample_touch(sample, use) : line_access(&side->malls[domain], use, NEVER);
    const double times = sample ? 1U << sample->shift : 1;
    const unsigned written = sectors_to_write(change.write_back);
    side->is_used = true;
    if (sample)
        sample->era++;
    count_look_up(use, change, times, counters);
    counters->hbm_write_bytes += times * SECTOR_BYTES * written;
    counters->hbm_bytes +=
        times * SECTOR_BYTES *
        (written + sectors_to_merge(change.write_back) + (change.fetches ? count_sectors(side->whole_line) : 0));
    return 1;
}

double memory_side_share(const struct config *config)
{
    const double domains = (double)config_memory_domains(config);
    return ceil(domains * (double)config_xcds(config) / (double)config->chip_xcds) / domains;
}

double memory_side_busy_us(const struct counters *c, const struct config *config)
{
    const double xcds = (double)config_xcds(config), share = memory_side_share(config),
                 bytes = c->fabric_bytes + c->fabric_idle_bytes, link_ns = bytes / xcds / config->fabric_gb_per_s,
                 pair_ns = (c->fabric_write_bytes + c->fabric_idle_bytes) / xcds * fmin(xcds, 2) /
                           config->fabric_gb_per_s / config->fabric_pair_writes,
                 port_ns = bytes / xcds * fmin(xcds, (double)config->fabric_xcds_per_port) / port_gb_per_s(config, 0),
                 mixed = fmin(c->mall_mixed_bytes, bytes),
                 slice_ns = ((bytes - mixed) / config->mall_slice_rate +
                             mixed / fmin(config->mall_mixed_rate, config->mall_slice_rate)) /
                            config->mall_gb_per_s / share,
                 atomic_ns = c->mall_atomics * config->mall_atomic_ns / (double)config->hbm_channels / share;
    return fmax(fmax(fmax(link_ns, pair_ns), atomic_ns), config->mall_size ? fmax(port_ns, slice_ns) : 0) / 1000;
}

double memory_side_hbm_busy_us(const struct counters *counters, const struct config *config)
{
    return dram_busy_us(counters, config) / memory_side_share(config);
}
