#include "sim/timing/memory/l2.h"

static size_t dirty_set_words(const struct line_cache *l2)
{
    return (l2->tags.sets.count + 63) / 64;
}

bool l2_tags_init(struct cache *tags, const struct config *config)
{
    if (!cache_init_replacing(tags, config->l2_size / config->l2_line, (uint32_t)config->l2_ways, CACHE_SHARED,
                              (enum replacement)config->l2_replacement))
        return false;
    tags->page_shift = address_map_of(config).page_shift;
    tags->is_hashed = config->l2_hashed;
    tags->turn_shift = (uint8_t)__builtin_ctzll(config->l2_hash_passes);
    return true;
}

static bool xcd_cache_init(struct xcd_cache *own, const struct config *config)
{
    struct line_cache *l2 = &own->l2;
    own->channel_free = g_new0(ticks, config->l2_channels);
    if (!l2_tags_init(&l2->tags, config))
        return false;
    l2->stream_policy = HIT_STREAM;
    l2->dirty_ways =
        (uint32_t)MAX(lround((double)config->l2_dirty_limit / (double)config->l2_line / l2->tags.sets.count), 1);
    l2->dirty_sets = g_new0(uint64_t, dirty_set_words(l2));
    return second_tlb_init(&own->second_tlb, config);
}

struct hierarchy *hierarchy_new(const struct config *config)
{
    struct hierarchy *h = g_aligned_alloc(1, sizeof *h, HOST_LINE_BYTES);
    *h = (struct hierarchy){
        .config = config,
        .xcds = (unsigned)config_xcds(config),
        .by_xcd = g_aligned_alloc0(config_xcds(config), sizeof *h->by_xcd, HOST_LINE_BYTES),
        .map = address_map_of(config),
        .users = g_new0(struct region_users, REGIONS),
        .prefetches = config->l2_prefetch_lines > 0,
        .l2_latency = ticks_of(config->l2_latency),
        .queue = ticks_of(config->l2_queue_cycles),
        .atomic = ticks_of(config->l2_atomic_cycles),
        .snoop = ticks_of(config->l2_snoop_cycles / (double)config->l2_channels),
        .tlb_latency = ticks_of(config->tlb_latency),
        .fence_turn = ticks_of(config->l2_fence_cycles),
        .fence_latency = ticks_of(config->l2_fence_latency),
        .read_sector = ticks_of(SECTOR_BYTES / config->l2_channel_bytes),
        .write_half = ticks_of(2 * SECTOR_BYTES / config->l2_write_bytes),
    };
    bool ok = memory_side_init(&h->side, config);
    for (unsigned i = 0; ok && i < h->xcds; i++)
        ok = xcd_cache_init(&h->by_xcd[i], config);
    if (!ok)
        g_clear_pointer(&h, hierarchy_free);
    return h;
}

void hierarchy_free(struct hierarchy *h)
{
    if (!h)
        return;
    for (struct xcd_cache *own = h->by_xcd; own < h->by_xcd + h->xcds; own++) {
        cache_destroy(&own->l2.tags);
        cache_destroy(&own->second_tlb.tlb.pages);
        g_free(own->l2.dirty_sets);
        g_free(own->channel_free);
        g_free(own->misses);
    }
    memory_side_destroy(&h->side);
    g_aligned_free(h->by_xcd);
    g_free(h->users);
    g_aligned_free(h);
}

void hierarchy_set_clock(struct hierarchy *h, double clock_mhz)
{
    h->walk = ticks_of_ns(h->config->tlb_walk_ns, clock_mhz);
    memory_side_set_clock(&h->side, clock_mhz);
    h->link_sector = SECTOR_BYTES / h->config->host_gb_per_s * clock_mhz / 1000 * CYCLE;
    h->link_latency = ticks_of_ns(1000 * h->config->host_latency_us, clock_mhz);
}

void hierarchy_begin_launch(struct hierarchy *h, const struct host_pages *host_pages, const double *link_scale)
{
    h->host_pages = host_pages->count ? host_pages : NULL;
    h->link_scale = link_scale;
}

bool hierarchy_is_on_host(const struct hierarchy *h, uint32_t line)
{
    return h->host_pages && host_pages_hold(h->host_pages, (uint64_t)line * (uint64_t)h->config->l2_line);
}

/* A copy that has dirty sectors keeps those. */
ticks hierarchy_invalidate(struct hierarchy *h, unsigned writer, uint32_t line, ticks time)
{
    const uint32_t timed = h->proxy.serve ? h->proxy.xcds : UINT32_MAX;
    ticks answered = 0;
    for (uint32_t others = h->users[line >> REGION_SHIFT].readers & timed & ~(1U << writer); others;
         others &= others - 1) {
        struct xcd_cache *other = &h->by_xcd[__builtin_ctz(others)];
        const struct cache_slot slot = cache_peek(&other->l2.tags, line);
        if (!slot.hit || !(*cache_state(&other->l2.tags, slot) & FETCHED))
            continue;
        uint8_t *state = cache_state(&other->l2.tags, slot);
        *state &= ~FETCHED;
        if (!(*state & DIRTY_SECTORS))
            cache_drop(&other->l2.tags, slot);
        if (time == NEVER)
            continue;
        const ticks turn = reserve(&other->snoop_free, time, h->snoop);
        h->counters.snoop_busy += (double)h->snoop;
        answered = MAX(answered, turn);
    }
    return answered;
}

void hierarchy_add_user(struct hierarchy *h, unsigned xcd, uint32_t line, bool writes)
{
    const uint32_t region = line >> REGION_SHIFT, own = 1U << xcd;
    struct region_users *users = &h->users[region];
    __atomic_fetch_or(writes ? &users->writers : &users->readers, own, __ATOMIC_SEQ_CST);
    if (__atomic_load_n(writes ? &users->readers : &users->writers, __ATOMIC_SEQ_CST) & ~own)
        __atomic_store_n(&h->may_snoop, true, __ATOMIC_RELAXED);
    h->by_xcd[xcd].regions_written = MAX(h->by_xcd[xcd].regions_written, writes ? region + 1 : 0);
}

/* Call when no L2 has a dirty line. */
static void forget_writers(struct hierarchy *h)
{
    for (struct xcd_cache *own = h->by_xcd; own < h->by_xcd + h->xcds; own++)
        while (own->regions_written)
            h->users[--own->regions_written].writers = 0;
    h->may_snoop = false;
}

static struct served send_write(struct hierarchy *h, struct fabric_request *transfer)
{
    if (h->may_snoop && !h->proxy.serve && transfer->use.written) {
        const ticks snooped = hierarchy_invalidate(h, transfer->xcd, transfer->use.line, transfer->time);
        transfer->earliest = MAX(transfer->earliest, snooped);
    }
    return l2_leave(h, transfer);
}

ticks l2_write_back(struct hierarchy *h, unsigned xcd, struct write_back write_back, ticks time, ticks earliest)
{
    const struct served served =
        send_write(h, &(struct fabric_request){time, earliest, write_back_use(write_back), xcd});
    h->by_xcd[xcd].written = MAX(h->by_xcd[xcd].written, served.answered);
    return served.taken;
}

static struct line_change pass_l2(struct xcd_cache *own, struct line_use use)
{
    return line_pass(&own->l2, (struct line_use){use.line, false, use.written, use.non_temporal});
}

/* When the memory side has answered. */
static ticks serve_past_l2(struct hierarchy *h, unsigned xcd, const struct memory_request *request)
{
    const struct line_use use = line_use_of(request->kind, request->line, request->sectors, request->non_temporal);
    const struct line_change change = pass_l2(&h->by_xcd[xcd], use);
    struct fabric_request transfer = {request->time, 0, write_back_use(change.write_back), xcd};
    h->counters.dirtied_bytes += SECTOR_BYTES * count_sectors(change.dirtied);
    transfer.use.reads = use.reads;
    return send_write(h, &transfer).answered;
}

/* When the L2 has the data, or has taken it. */
LANE_INLINE ticks serve_line(struct hierarchy *h, unsigned xcd, struct l2_request *placed, enum request_kind kind)
{
    struct xcd_cache *own = &h->by_xcd[xcd];
    struct l2_counts counts = {0};
    struct l2_miss miss;
    ticks held = 0;
    if (goes_past_l2(kind, h->xcds)) {
        placed->data = serve_past_l2(h, xcd, placed->request);
    } else if (l2_meet_tags(&own->l2, placed, kind, &miss, &counts) == L2_MISS) {
        l2_cross(h, xcd, &miss);
        placed->data = *miss.slot_ready = miss.ready;
        held = miss.held;
        if (G_UNLIKELY(h->prefetches) && kind == REQUEST_READ)
            l2_prefetch(h, xcd, placed->request);
    }
    const ticks done = l2_take_channel(h, own, placed, placed->data, held, &counts);
    l2_add_counts(h, counts, h->proxy.serve ? h->proxy.weights[xcd] : 1, &h->counters);
    return done;
}

/* When an atomic is done that but for the others on its line would be so at `ready`. */
static ticks take_turn(struct hierarchy *h, const struct memory_request *request, ticks ready)
{
    const ticks turn = reserve(&h->line_free[bucket_hashed(buckets_of(ATOMIC_LOCKS), request->line)], request->time,
                               h->atomic * count_sectors(halves_of(request->sectors)));
    const ticks done = MAX(ready, turn);
    h->counters.atomic_wait += (double)(done - ready);
    h->counters.atomic_time += (double)(done + h->l2_latency - request->time);
    return done;
}

LANE_INLINE void expect_dirty_lines(const struct hierarchy *h, unsigned xcd, size_t set)
{
    const struct cache *tags = &h->by_xcd[xcd].l2.tags;
    for (struct cache_slot slot = {.set = cache_set_at(tags, set)}; !h->proxy.serve && slot.way < tags->ways;
         slot.way++)
        if (*cache_state(tags, slot) & DIRTY_SECTORS)
            memory_side_expect(&h->side, xcd, cache_line(slot));
}

/* Writes back every dirty line of the XCD's L2, and keeps it. Returns when all that it has ever written has arrived. */
static ticks write_back_all(struct hierarchy *h, unsigned xcd, ticks time)
{
    struct line_cache *l2 = &h->by_xcd[xcd].l2;
    for (size_t word = 0; word < dirty_set_words(l2); word++)
        for (uint64_t *sets = &l2->dirty_sets[word]; *sets; *sets &= *sets - 1) {
            struct cache_slot slot = {.set = cache_set_at(&l2->tags, word * 64 + __builtin_ctzll(*sets))};
            if (*sets & (*sets - 1))
                expect_dirty_lines(h, xcd, word * 64 + __builtin_ctzll(*sets & (*sets - 1)));
            for (; slot.way < l2->tags.ways; slot.way++)
                if (*cache_state(&l2->tags, slot) & DIRTY_SECTORS)
                    l2_write_back(h, xcd, line_clean(l2, slot), time, 0);
        }
    return h->by_xcd[xcd].written;
}

/* Fences take turns at their XCD's L2, and a release keeps its turn until the dirty lines have arrived. A lone L2 has
 * nothing to do for them. */
static ticks serve_fence(struct hierarchy *h, unsigned xcd, const struct memory_request *request)
{
    if (h->xcds == 1)
        return request->time;
    struct xcd_cache *own = &h->by_xcd[xcd];
    const ticks written = request->kind == REQUEST_RELEASE ? write_back_all(h, xcd, request->time) : 0;
    own->fence_free = MAX(MAX(own->fence_free, request->time), written) + h->fence_turn;
    h->counters.fence_busy += (double)h->fence_turn;
    return own->fence_free + h->fence_latency;
}

/* It carries 64 bytes at a time. A write is done once it has left, and an atomic takes both ways. */
static ticks cross_host_link(struct hierarchy *h, unsigned xcd, const struct memory_request *request)
{
    const struct line_use use = line_use_of(request->kind, request->line, request->sectors, false);
    const unsigned sectors = 2 * count_sectors(halves_of(request->sectors));
    const double weight = h->proxy.serve ? h->proxy.weights[xcd] : 1;
    const ticks service = (ticks)(sectors * weight * *h->link_scale * h->link_sector);
    ticks done = request->time;
    if (use.written) {
        h->counters.link_write_bytes += weight * SECTOR_BYTES * sectors;
        done = reserve(&h->link_free[true], request->time, service) + service;
    }
    if (use.reads) {
        h->counters.link_read_bytes += weight * SECTOR_BYTES * sectors;
        const ticks turn = reserve(&h->link_free[false], request->time, service);
        done = MAX(done, turn + service) + h->link_latency;
    }
    return done;
}

VECTORISED ticks hierarchy_serve_placed(struct hierarchy *h, unsigned xcd, struct l2_request *placed)
{
    const struct memory_request *request = placed->request;
    if (request->kind >= REQUEST_ACQUIRE)
        return serve_fence(h, xcd, request) + h->l2_latency;
    if (G_UNLIKELY(h->host_pages) && hierarchy_is_on_host(h, request->line))
        return l2_answer(h, &h->by_xcd[xcd], request, cross_host_link(h, xcd, request));
    h->by_xcd[xcd].used = true;
    const ticks done = request->kind == REQUEST_READ ? serve_line(h, xcd, placed, REQUEST_READ)
                                                     : serve_line(h, xcd, placed, request->kind);
    return l2_answer(h, &h->by_xcd[xcd], request, request->kind == REQUEST_ATOMIC ? take_turn(h, request, done) : done);
}

ticks hierarchy_serve(struct hierarchy *h, unsigned xcd, const struct memory_request *request)
{
    struct memory_request copy = *request;
    struct l2_request placed = {.request = &copy};
    l2_place(h, xcd, &h->map, &h->by_xcd[xcd].l2.tags, &placed);
    return hierarchy_serve_placed(h, xcd, &placed);
}

void hierarchy_set_proxy(struct hierarchy *h, struct memory_side_proxy proxy)
{
    /* The XCDs that were left out would have used much the same pages. */
    for (unsigned xcd = 0; h->proxy.serve && xcd < h->xcds; xcd++)
        if (!(h->proxy.xcds >> xcd & 1))
            cache_copy(&h->by_xcd[xcd].second_tlb.tlb.pages,
                       &h->by_xcd[__builtin_ctz(h->proxy.xcds)].second_tlb.tlb.pages);
    h->proxy = proxy;
}

struct memory_side *hierarchy_side(struct hierarchy *h)
{
    return &h->side;
}

struct line_change hierarchy_warm(struct hierarchy *h, unsigned xcd, enum request_kind kind, struct line_use use)
{
    struct xcd_cache *own = &h->by_xcd[xcd];
    tlb_misses(&own->second_tlb.tlb, use.line);
    own->used = true;
    if (use.reads && !goes_past_l2(kind, h->xcds))
        l2_note_user(h, xcd, use.line, false);
    if (use.written)
        l2_note_user(h, xcd, use.line, true);
    return goes_past_l2(kind, h->xcds) ? pass_l2(own, use) : line_access(&own->l2, use, NEVER);
}

void hierarchy_visit(const struct hierarchy *h, unsigned xcd,
                     void (*visit)(void *context, const struct held_line *held), void *context)
{
    const struct cache *tags = &h->by_xcd[xcd].l2.tags;
    for (int recency = 0; recency < (int)tags->ways; recency++)
        for (size_t set = 0; set < tags->sets.count; set++)
            for (struct cache_slot slot = {.set = cache_set_at(tags, set)}; slot.way < tags->ways; slot.way++)
                if (*cache_recency(tags, slot) == recency && cache_holds_line(slot))
                    visit(context, &(struct held_line){cache_line(slot), *cache_state(tags, slot) & FETCHED, slot});
}

void hierarchy_adopt(struct hierarchy *h, unsigned xcd, uint32_t line, const struct held_line *like)
{
    struct xcd_cache *own = &h->by_xcd[xcd];
    struct cache *tags = &own->l2.tags;
    tlb_misses(&own->second_tlb.tlb, line);
    own->used = true;
    if (like->fetched)
        l2_note_user(h, xcd, line, false);
    const struct cache_slot slot = cache_adopt(tags, line, tags, like->slot);
    *cache_state(tags, slot) = (slot.hit ? *cache_state(tags, slot) : 0) | (like->fetched ? FETCHED : 0);
}

ticks hierarchy_l2_idle_time(const struct hierarchy *h)
{
    ticks idle = h->link_free[true];
    for (const struct xcd_cache *own = h->by_xcd; own < h->by_xcd + h->xcds; own++)
        idle = latest(idle, own->channel_free, (size_t)h->config->l2_channels);
    return idle;
}

ticks hierarchy_end_launch(struct hierarchy *h, ticks time)
{
    ticks end = time;
    for (unsigned xcd = 0; h->config->l2_flushed && xcd < h->xcds; xcd++) {
        const ticks written = write_back_all(h, xcd, time);
        end = MAX(end, written);
    }
    if (h->config->l2_flushed)
        forget_writers(h);
    return end;
}

/* Line by line, or where that is longer, way by way. */
static void drop_lines(struct xcd_cache *own, uint32_t first, uint32_t count)
{
    struct cache *tags = &own->l2.tags;
    const bool is_short = count < tags->sets.count;
    for (uint32_t line = first; own->used && is_short && line < first + count; line++)
        line_pass(&own->l2, (struct line_use){.line = line});
    for (size_t set = 0; own->used && !is_short && set < tags->sets.count; set++)
        for (struct cache_slot slot = {.set = cache_set_at(tags, set)}; slot.way < tags->ways; slot.way++)
            if (cache_holds_line(slot) && cache_line(slot) - first < count)
                cache_drop(tags, slot);
}

/* With a memory partition every domain gets the lines, and one of them owes each to HBM. */
double hierarchy_overwrite(struct hierarchy *h, uint32_t first_line, uint32_t lines, bool dirty)
{
    const struct config *config = h->config;
    const uint32_t end = first_line + lines, domains = (uint32_t)config_memory_domains(config),
                   kept = (uint32_t)MIN(lines, config->mall_size / domains / config->l2_line *
                                                   replacement_turns(config->mall_replacement));
    struct counters uncounted = {0};
    for (unsigned xcd = 0; xcd < h->xcds; xcd++) {
        drop_lines(&h->by_xcd[xcd], first_line, lines);
        const unsigned domain = h->side.routes[xcd].domain, used = h->side.routes[h->xcds - 1].domain + 1;
        for (uint32_t line = end - kept; (!xcd || domain != h->side.routes[xcd - 1].domain) && line < end;) {
            const bool owes = dirty && line % used == domain;
            line += memory_side_warm(&h->side, xcd,
                                     (struct line_use){line, !owes, owes ? h->side.whole_line : 0, false}, &uncounted);
        }
    }
    return uncounted.hbm_write_bytes;
}

void hierarchy_reset(struct hierarchy *h)
{
    for (struct xcd_cache *own = h->by_xcd; own < h->by_xcd + h->xcds; own++) {
        if (own->used)
            cache_clear(&own->l2.tags);
        own->used = false;
        own->snoop_free = own->fence_free = own->written = own->second_tlb.walkers_free = 0;
        tlb_clear(&own->second_tlb.tlb);
        memset(own->channel_free, 0, (size_t)h->config->l2_channels * sizeof(ticks));
    }
    h->link_free[false] = h->link_free[true] = 0;
    forget_writers(h);
    memory_side_reset(&h->side);
}

void hierarchy_copy_caches(struct hierarchy *to, const struct hierarchy *from)
{
    for (unsigned xcd = 0; xcd < from->xcds; xcd++) {
        struct xcd_cache *copy = &to->by_xcd[xcd];
        const struct xcd_cache *own = &from->by_xcd[xcd];
        cache_copy(&copy->l2.tags, &own->l2.tags);
        memcpy(copy->l2.dirty_sets, own->l2.dirty_sets, dirty_set_words(&own->l2) * sizeof *own->l2.dirty_sets);
        cache_copy(&copy->second_tlb.tlb.pages, &own->second_tlb.tlb.pages);
        copy->second_tlb.tlb.last_page = own->second_tlb.tlb.last_page;
        copy->used = own->used;
        copy->regions_written = own->regions_written;
    }
    memcpy(to->users, from->users, REGIONS * sizeof *from->users);
    to->may_snoop = from->may_snoop;
    memory_side_copy_caches(&to->side, &from->side);
}

const struct counters *hierarchy_counters(const struct hierarchy *h)
{
    return &h->counters;
}

void hierarchy_collect(struct hierarchy *h, struct counters *sum)
{
    counters_add(sum, &h->counters);
    h->counters = (struct counters){0};
    for (struct xcd_cache *own = h->by_xcd; own < h->by_xcd + h->xcds; own++) {
        counters_add(sum, &own->counters);
        own->counters = (struct counters){0};
    }
}
