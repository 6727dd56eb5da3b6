#include "sim/sampling/sightings.h"

#include <stdlib.h>

enum { ROW_BYTES_MIN = 512 };

/* A fast-forward over iterations of several trips gives a run for each trip, and those take turns. */
void sighting_add(struct sighting *sighting, const struct access_run *heard)
{
    const struct device_access *access = heard->first;
    uint64_t sum = 0;
    for (unsigned lane = 0; lane < WAVE_LANES; lane++)
        sum += access->address[lane] & -(access->lanes >> lane & 1);
    const struct run *last = sighting->runs->len ? run_at(sighting, sighting->runs->len - 1) : NULL;
    const bool takes_turns = last && last->count > 1 && last->count == heard->count;
    const struct run run = {.first = (int64_t)access->address[__builtin_ctzll(access->lanes)],
                            .mean = (int64_t)sum / __builtin_popcountll(access->lanes),
                            .stride = heard->stride_bytes,
                            .lanes = access->lanes,
                            .count = heard->count,
                            .start = takes_turns ? last->start + 1 : sighting->count,
                            .period = takes_turns ? last->period + 1 : 1};
    g_array_append_val(sighting->runs, run);
    for (guint back = 1; back <= run.period; back++)
        run_at(sighting, sighting->runs->len - back)->period = run.period;
    sighting->count += run.count;
    sighting->lanes += (double)run.count * __builtin_popcountll(run.lanes);
}

struct run access_at(const struct sighting *sighting, uint64_t number)
{
    guint low = 0;
    for (guint high = sighting->runs->len; low + 1 < high;) {
        const guint middle = (low + high) / 2;
        *(run_at(sighting, middle)->start <= number ? &low : &high) = middle;
    }
    const struct run *latest = run_at(sighting, low);
    struct run run = *(latest - (latest->period - (number - latest->start) % latest->period) % latest->period);
    const int64_t bytes = run.stride * (int64_t)((number - run.start) / run.period);
    run.first += bytes;
    run.mean += bytes;
    return run;
}

unsigned access_piece_bytes(const struct device_access *access)
{
    const uint64_t start = access->address[__builtin_ctzll(access->lanes)];
    uint64_t end = start;
    for (unsigned lane = 0; lane < WAVE_LANES; lane++)
        end += access->lanes >> lane & 1 && access->address[lane] == end ? access->lane_bytes : 0;
    return (unsigned)(end - start);
}

/* The first lane's row is the sample. It is read by the ops that start near each other and move all lanes alike. */
bool sightings_read_rows(const struct sightings *sightings, const struct sighting *sighting)
{
    const int64_t place = run_at(sighting, 0)->first;
    int64_t start = place, end = place, bytes = 0;
    for (guint i = 0; i < sightings->list->len; i++) {
        const struct sighting *each = sighting_at(sightings, i);
        if (each->region != sighting->region)
            continue;
        if (each->writes)
            return false;
        const struct run first = *run_at(each, 0), last = access_at(each, each->count - 1);
        if (llabs(first.first - place) > ROW_BYTES_MIN)
            continue;
        if (first.lanes == last.lanes && last.first - first.first != last.mean - first.mean)
            return false;
        start = MIN(start, MIN(first.first, last.first));
        end = MAX(end, MAX(first.first, last.first) + each->piece_bytes);
        bytes += (int64_t)each->count * each->piece_bytes;
    }
    return end - start >= ROW_BYTES_MIN && bytes >= end - start;
}
