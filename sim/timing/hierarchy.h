/* The levels that CUs share: an L2 and a fabric link per die, the MALL, and HBM. Both caches write back.
 *
 * Requests must come in time order. Each channel and link that a request passes sees it at the time it left its CU,
 * and the request is delayed by the longest of their queues: in a pipeline of queues the slowest sets the pace.
 * A line has a ready time, so a hit on a line in flight waits. Left out: the TLB, DRAM banks and refresh. */
#pragma once

#include "schema/config.h"
#include "sim/timing/cache.h"
#include "sim/timing/counters.h"

enum { SHARED_LINE_BYTES = 128, SECTOR_BYTES = 32 };

enum request_kind { REQUEST_READ, REQUEST_WRITE, REQUEST_ATOMIC };

struct request {
    ticks time;      /* when it leaves the CU */
    uint32_t line;   /* of SHARED_LINE_BYTES, from MEMORY_BASE */
    uint8_t kind;    /* enum request_kind */
    uint8_t sectors; /* a bit for each quarter of the line that it touches */
    bool bypass_l2;  /* it must be coherent between dies */
};

struct hierarchy;

/* NULL where the host lacks the memory. */
struct hierarchy *hierarchy_new(const struct config *config);
void hierarchy_free(struct hierarchy *h);

/* The time at which the answer is back at the CU's cache. */
ticks hierarchy_serve(struct hierarchy *h, unsigned xcd, const struct request *request);

/* A hint to the host that the request is about to be served. */
void hierarchy_expect(const struct hierarchy *h, unsigned xcd, const struct request *request);

/* Does what the chip does with its L2s after a launch that ends at `time`. Returns when that is over. */
ticks hierarchy_end_launch(struct hierarchy *h, ticks time);

/* Empties every cache and queue, at no cost. */
void hierarchy_reset(struct hierarchy *h);

/* Adds what was counted since the last call. */
void hierarchy_collect(struct hierarchy *h, struct counters *sum);
