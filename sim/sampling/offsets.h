/* How the addresses of neighbouring workgroups, which go to the other XCDs, follow from one workgroup's: for each op,
 * an offset for each XCD. They are found by running the same wavefront of each, untimed. */
#pragma once

#include "sim/sampling/census.h"
#include "sim/timing/chip/sample_port.h"

enum { ALWAYS = 256, SEARCHES_JUDGED = 6 };

struct offsets {
    int32_t lines[XCDS_MAX];
    uint16_t share[XCDS_MAX]; /* out of ALWAYS: less where that XCD's workgroups do less */
    uint32_t xcd;             /* the timed one, from whose lines they count */
    uint32_t number;          /* tells it from the finder's others */
    uint32_t shared;          /* a bit for each XCD whose line another has too */
};

struct stand_ins {
    uint32_t timed;       /* a bit for each XCD that is */
    uint8_t of[XCDS_MAX]; /* the timed XCD that stands for each */
};

/* `shares` has, for each XCD, what its workgroups access over what those of its stand-in do. */
struct offset_finder *offset_finder_new(const struct sample_port *port, const struct stand_ins *stand_ins,
                                        const double *shares);
void offset_finder_free(struct offset_finder *finder);

/* Fills in the table, which has an entry per op, for the ops that the wavefront reaches and that have none. Equal
 * offsets are one object, which the finder owns. False where the launch must stop. */
bool offsets_find(struct offset_finder *finder, uint64_t group, uint32_t wave, const struct offsets **table);

/* Of all accesses compared so far, the share that no one offset describes, on the XCD where that is largest. */
double offset_finder_irregular_share(const struct offset_finder *finder);

/* Likewise for those that are at no wrong offset, but straddle more or fewer lines there; or, in a kernel that follows
 * data, load from a buffer that the other wavefront does not read at all. */
double offset_finder_ragged_share(const struct offset_finder *finder);

/* The share of them that gathers long rows which the data choose, over all XCDs. Those do not count as irregular. */
double offset_finder_gathered_share(const struct offset_finder *finder);

/* Whether, over the first SEARCHES_JUDGED searches, neighbours' addresses had little to do with each other, as in a
 * lookup. Then a miss on one XCD does not tell of one on another. */
bool offset_finder_is_erratic(const struct offset_finder *finder);
/* The lines that the XCD's workgroups read and have not just read, over those of its stand-in's. */
double offset_finder_footprint(const struct offset_finder *finder, unsigned xcd);
/* The steps that the last search took. */
uint64_t offset_finder_effort(const struct offset_finder *finder);
