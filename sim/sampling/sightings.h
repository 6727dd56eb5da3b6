/* What the ops of one wavefront accessed in device memory, in short. */
#pragma once

#include "sim/sampling/functional.h"

/* Accesses at a constant stride. The addresses are those of the first: its first lane's, and the mean of its lanes'. */
struct run {
    int64_t first, mean, stride;
    uint64_t lanes, count;
    uint64_t start, period; /* their numbers among the op's accesses are start + i * period */
};

/* What one op of one wavefront accessed. */
struct sighting {
    uint32_t op;
    bool writes;
    const struct region *region;
    GArray *runs; /* of struct run, by their start */
    uint64_t count;
    double lanes;         /* over all its accesses */
    unsigned first_lines; /* that the first of them touches */
    unsigned piece_bytes; /* that it reads in one piece from its first lane on; only where gathers are sought */
    bool is_gathered;     /* it reads rows that lie otherwise on another XCD */
};

struct sightings {
    GArray *list;    /* of struct sighting, in the order of their first accesses */
    uint32_t *place; /* per op: its index in the list, plus one */
};

static inline struct sighting *sighting_at(const struct sightings *sightings, guint index)
{
    return &g_array_index(sightings->list, struct sighting, index);
}

static inline struct run *run_at(const struct sighting *sighting, guint index)
{
    return &g_array_index(sighting->runs, struct run, index);
}

void sighting_add(struct sighting *sighting, const struct access_run *heard);

/* The op's access of that number, as the first of a run. */
struct run access_at(const struct sighting *sighting, uint64_t number);

/* The bytes without a gap that the lanes cover, from the first one's address on. */
unsigned access_piece_bytes(const struct device_access *access);

/* Whether the op reads long, contiguous rows, alone or with other ops, of a buffer that the wavefront does not write.
 */
bool sightings_read_rows(const struct sightings *sightings, const struct sighting *sighting);
