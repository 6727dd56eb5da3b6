/* What lies beyond the L2s: the fabric, the MALL's slices, and behind each slice a channel of HBM. These keep their own
 * clocks. With a memory partition there are several domains of slices and channels, and each XCD uses its own.
 *
 * A transfer passes its XCD's link and its I/O die's port, and a write also the link that two neighbouring XCDs share.
 * The slices lie in the chip's four quarters, and each crossing to the next quarter takes time. */
#pragma once

#include "sim/timing/memory/dram.h"
#include "sim/timing/memory/line_cache.h"
#include "sim/timing/memory/set_sample.h"

enum { DOMAINS_MAX = 4, QUARTERS_OF_CHIP = 4 };

struct fabric_request {
    ticks time;          /* when its queues see it */
    ticks earliest;      /* when it can start in any case */
    struct line_use use; /* one that both reads and writes is an atomic */
    unsigned xcd;
};

/* The way from one XCD to the memory. */
struct fabric_route {
    ticks link_free, port_sector;
    ticks *port_free, *pair_free;
    unsigned domain;
    uint32_t rows_away;              /* 0, unless fast mode has it use the rows of HBM so many further on */
    ticks latency[QUARTERS_OF_CHIP]; /* of a hit in the MALL, by its quarter */
};

struct mall_slice {
    ticks free;
    uint32_t to_slow[2]; /* sectors of read hits, and of writes, that the other kind has yet to slow */
};

struct memory_side {
    const struct config *config;
    bool has_mall;
    uint8_t whole_line;
    struct address_map map;
    struct buckets quarter_channels;
    struct line_cache malls[DOMAINS_MAX];
    struct set_sample *samples[DOMAINS_MAX]; /* NULL, or what stands in for their tags */
    bool is_used;                            /* since it was last emptied */
    struct dram dram;
    struct mall_slice *slices;
    ticks link_sector, pair_sector, slice_sector, mixed_sector, atomic; /* service times */
    struct fabric_route routes[XCDS_MAX];
    ticks port_free[XCDS_MAX], pair_free[XCDS_MAX];
};

/* False where the host lacks the memory. It must not move afterwards. */
bool memory_side_init(struct memory_side *side, const struct config *config);
void memory_side_destroy(struct memory_side *side);

/* Works out its times in ticks of an engine clock. */
void memory_side_set_clock(struct memory_side *side, double clock_mhz);

/* Empties the MALL and the queues. */
void memory_side_reset(struct memory_side *side);

/* Both are of one design. */
void memory_side_copy_caches(struct memory_side *to, const struct memory_side *from);

/* From now on only a sample of the MALL's sets keeps tags, if it is large enough for that. */
void memory_side_sample_sets(struct memory_side *side);

struct served {
    ticks taken;    /* when its sender is rid of it */
    ticks answered; /* when a read's data, or word that a write has arrived, is back at the L2 */
};

struct served memory_side_serve(struct memory_side *side, const struct fabric_request *transfer,
                                struct counters *counters);

/* An XCD's part in a transfer that fast mode mirrors. */
struct mirrored_line {
    uint32_t line, xcd;
    uint32_t rows_away; /* it uses the rows of HBM so many further on */
    int32_t lead;       /* it comes so many ticks earlier */
};

/* Serves a like transfer for each of the lines, in order. One of them is the transfer's own, whose times it returns. */
struct served memory_side_serve_mirrored(struct memory_side *side, const struct fabric_request *transfer,
                                         const struct mirrored_line *lines, unsigned count, struct counters *counters);

/* Leaves the MALL, which must exist, as the XCD's transfer would, and counts what it would, but takes no time. Returns
 * how many of the next lines, this one included, need no call for its sake: those in sets that are not sampled. */
uint32_t memory_side_warm(struct memory_side *side, unsigned xcd, struct line_use use, struct counters *counters);

/* A hint to the host that the line is about to be used. */
static inline __attribute__((always_inline)) void memory_side_expect(const struct memory_side *side, unsigned xcd,
                                                                     uint32_t line)
{
    if (side->has_mall && !side->samples[0])
        cache_expect(&side->malls[side->routes[xcd].domain].tags, line);
}

/* How long the busiest part of the fabric and the MALL is busy with these counts, if they are spread evenly. */
double memory_side_busy_us(const struct counters *counters, const struct config *config);

/* Likewise for the channels of HBM that the XCDs use. */
double memory_side_hbm_busy_us(const struct counters *counters, const struct config *config);

/* The share of the MALL and of HBM that belongs to the memory domains of one compute partition's XCDs. */
double memory_side_share(const struct config *config);
