/* The state of the shared levels, and a request's three steps through an L2. Private to this folder.
 *
 * It meets the tags, which may start a miss; the miss crosses the memory side; and then the request is answered. Only
 * the second step concerns other XCDs. hierarchy.c takes a request through all three, batch.c many through each. */
#pragma once

#include "sim/timing/memory/hierarchy.h"
#include "sim/timing/memory/tlb.h"

#include <glib.h>

enum { ATOMIC_LOCKS = 4096, REGION_SHIFT = 15 /* counts lines */, REGIONS = (UINT32_MAX >> REGION_SHIFT) + 1 };

/* What a request asks of the memory side: a write-back, a fetch, or both. */
struct l2_miss {
    ticks time;
    ticks ready; /* of its slot: as the tags had it, and once it has crossed, as it leaves it */
    ticks held;  /* until when it holds up its channel */
    ticks *slot_ready;
    uint32_t line, written_line;
    uint32_t order; /* its request's */
    uint8_t written_state;
    bool was_hit, fetches, non_temporal;
};

/* The padding here and below keeps apart, in the host's cache, what different threads write. */
struct xcd_cache { // NOLINT(clang-analyzer-optin.performance.Padding)
    _Alignas(HOST_LINE_BYTES) struct line_cache l2;
    struct second_tlb second_tlb;
    ticks *channel_free;
    bool used;
    uint32_t regions_written; /* it is a writer of none from here on */
    struct counters counters; /* of its batches */
    _Alignas(HOST_LINE_BYTES) ticks snoop_free;
    ticks fence_free;
    ticks written;          /* when all that it has written back has arrived */
    struct l2_miss *misses; /* of the batch in hand */
    size_t miss_count, miss_capacity;
};

/* A bit for each XCD that has ever read from a region of memory, and for each that may have dirty lines of it. They
 * only say where no snoop can find anything. */
struct region_users {
    uint32_t readers, writers;
};

struct hierarchy { // NOLINT(clang-analyzer-optin.performance.Padding)
    const struct config *config;
    unsigned xcds;
    struct xcd_cache *by_xcd;
    struct address_map map;
    struct region_users *users;
    bool may_snoop; /* one XCD has written to a region that another has read */
    bool prefetches;
    ticks l2_latency, queue, atomic, snoop, tlb_latency, walk, fence_turn, fence_latency;
    ticks read_sector, write_half; /* service times */
    struct memory_side_proxy proxy;
    const struct host_pages *host_pages; /* NULL where there are none */
    const double *link_scale;
    double link_sector;               /* in ticks */
    ticks link_latency, link_free[2]; /* from the host, and to it */
    _Alignas(HOST_LINE_BYTES) struct memory_side side;
    struct counters counters;
    ticks line_free[ATOMIC_LOCKS]; /* atomics on one line take turns; lines share these by a hash */
};

void hierarchy_add_user(struct hierarchy *h, unsigned xcd, uint32_t line, bool writes);

/* Call before a request meets the tags. XCDs may do so side by side. */
LANE_INLINE void l2_note_user(struct hierarchy *h, unsigned xcd, uint32_t line, bool writes)
{
    const struct region_users *users = &h->users[line >> REGION_SHIFT];
    if (!(__atomic_load_n(writes ? &users->writers : &users->readers, __ATOMIC_RELAXED) >> xcd & 1))
        hierarchy_add_user(h, xcd, line, writes);
}

/* The map and the tags are the hierarchy's and the XCD's, or copies. */
LANE_INLINE void l2_place(struct hierarchy *h, unsigned xcd, const struct address_map *map, const struct cache *tags,
                          struct l2_request *placed)
{
    const uint32_t line = placed->request->line, address = physical_line(map->page_shift, line);
    const enum request_kind kind = placed->request->kind;
    placed->set = cache_set_of_address(tags, map->page_shift ? address : line);
    placed->channel = (uint16_t)l2_channel_of_address(map, address);
    if (kind == REQUEST_READ) /* where there are other L2s, an atomic leaves no copy */
        l2_note_user(h, xcd, line, false);
    if (kind != REQUEST_READ && kind < REQUEST_ACQUIRE)
        l2_note_user(h, xcd, line, true);
}

/* Whole numbers for a struct counters. */
struct l2_counts {
    int64_t hits, dirtied_sectors, reads, read_halves, written_halves;
};

LANE_INLINE void l2_add_counts(const struct hierarchy *h, struct l2_counts counts, double weight,
                               struct counters *counters)
{
    counters->l2_hits += weight * (double)counts.hits;
    counters->dirtied_bytes += weight * (double)(SECTOR_BYTES * counts.dirtied_sectors);
    counters->l2_busy +=
        weight * (double)(2 * h->read_sector * counts.read_halves + h->write_half * counts.written_halves);
    counters->l2_bytes += weight * (double)(2 * SECTOR_BYTES * (counts.read_halves + counts.written_halves));
    counters->l2_requests += weight * (double)(counts.reads + counts.written_halves);
    counters->l2_writes += weight * (double)counts.written_halves;
}

LANE_INLINE void l2_expect(const struct cache *tags, const struct l2_request *placed)
{
    const uint8_t *set = cache_set_at(tags, placed->set);
    for (int i = 0; i < 4; i++)
        __builtin_prefetch(set + i * HOST_LINE_BYTES);
}

enum l2_outcome { L2_HIT, L2_MISS, L2_UNDECIDED };

/* The first step, for a request that does not pass the L2 by. A hit sets its `data`, and a miss fills in `miss`. */
LANE_INLINE enum l2_outcome l2_meet_tags(struct line_cache *l2, struct l2_request *placed, enum request_kind kind,
                                         struct l2_miss *miss, struct l2_counts *counts)
{
    const struct memory_request request = *placed->request;
    const struct line_use use = line_use_of(kind, request.line, request.sectors, request.non_temporal);
    const struct line_change change = line_access_in(l2, placed->set, use, request.time);
    if (!change.slot.set)
        return L2_UNDECIDED;
    counts->dirtied_sectors += count_sectors(change.dirtied);
    /* As hardware counts: a line that is there but must be fetched is a hit, and so is a store's second half. */
    counts->hits += change.slot.hit + (halves_of(use.written) == 0x5);
    ticks *ready = cache_ready(&l2->tags, change.slot);
    if (!change.fetches && !(change.write_back.state & DIRTY_SECTORS)) {
        placed->data = !use.reads && *cache_state(&l2->tags, change.slot) & FETCHED ? 0 : *ready;
        return L2_HIT;
    }
    *miss = (struct l2_miss){request.time,
                             *ready,
                             0,
                             ready,
                             use.line,
                             change.write_back.line,
                             placed->order,
                             change.write_back.state,
                             change.slot.hit,
                             change.fetches,
                             use.non_temporal};
    return L2_MISS;
}

/* Returns when it is taken. */
ticks l2_write_back(struct hierarchy *h, unsigned xcd, struct write_back write_back, ticks time, ticks earliest);

LANE_INLINE struct served l2_leave(struct hierarchy *h, const struct fabric_request *transfer)
{
    return h->proxy.serve ? h->proxy.serve(h->proxy.context, transfer)
                          : memory_side_serve(&h->side, transfer, &h->counters);
}

/* The second step. The slot comes free when its last line has arrived and, if dirty, left again. A fetch that finds the
 * queue to the fabric full holds up its channel, and so the hits behind it. */
LANE_INLINE void l2_cross(struct hierarchy *h, unsigned xcd, struct l2_miss *miss)
{
    if (miss->written_state & DIRTY_SECTORS) {
        const ticks taken = l2_write_back(h, xcd, (struct write_back){miss->written_line, miss->written_state},
                                          miss->time, miss->was_hit ? 0 : miss->ready);
        miss->ready = MAX(miss->ready, taken);
    }
    if (miss->fetches) {
        const struct served served = l2_leave(
            h, &(struct fabric_request){miss->time, miss->ready, {miss->line, true, 0, miss->non_temporal}, xcd});
        miss->held = served.taken - h->queue;
        miss->ready = served.answered;
    }
}

/* Call when a load that missed has crossed. */
void l2_prefetch(struct hierarchy *h, unsigned xcd, const struct memory_request *missed);

/* The third step begins. Returns when the request is through its channel and has its data. */
LANE_INLINE ticks l2_take_channel(const struct hierarchy *h, struct xcd_cache *own, const struct l2_request *placed,
                                  ticks data, ticks held, struct l2_counts *counts)
{
    const struct memory_request *request = placed->request;
    const bool reads = request->kind == REQUEST_READ;
    const unsigned halves = !!(request->sectors & 0x3) + !!(request->sectors & 0xc);
    const ticks service = (reads ? 2 * h->read_sector : h->write_half) * halves;
    counts->reads += reads;
    counts->read_halves += reads ? halves : 0;
    counts->written_halves += reads ? 0 : halves;
    ticks *free = &own->channel_free[placed->channel];
    const ticks start = MAX(*free, request->time);
    *free = MAX(start + service, held);
    return MAX(start, data);
}

/* It ends: when the answer to a request that is `done` is back at the CU's cache. */
LANE_INLINE ticks l2_answer(const struct hierarchy *h, struct xcd_cache *own, const struct memory_request *request,
                            ticks done)
{
    if (request->translates)
        done += h->tlb_latency +
                second_tlb_delay(&own->second_tlb, request->line, request->time, h->walk, h->config->tlb_walkers);
    return done + h->l2_latency;
}
