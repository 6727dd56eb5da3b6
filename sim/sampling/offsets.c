#include "sim/sampling/offsets.h"

#include "sim/sampling/sightings.h"
#include "sim/timing/cu/coalesce.h"

#include <stdlib.h>

#define ERRATIC 0.25
enum { LAST_READS_MAX = 1 << 16, FOOTPRINT_ACCESSES_MIN = 4 };

struct offset_finder {
    const struct sample_port *port;
    unsigned xcds;
    struct stand_ins stand_ins;
    uint16_t shares[XCDS_MAX];
    struct functional_wave *functional;
    struct sightings own, other, *hearing;
    GArray *found;     /* of struct offsets, beside own.list */
    GHashTable *known; /* of struct offsets */
    bool follows_data;
    double compared[XCDS_MAX], irregular[XCDS_MAX], gathered[XCDS_MAX], unmatched[XCDS_MAX];
    double lines[XCDS_MAX], more_lines[XCDS_MAX]; /* that like accesses touch here; what they touch there beyond that */
    uint64_t effort;
    unsigned searches;
    double steps,
        new_steps; /* accesses, times the XCDs; those where the step from the last XCD is one not seen before */
    GHashTable *distinct_steps; /* with their ops */
    GHashTable *last_read;      /* by an op's first line and its XCD: the last workgroup that began there, plus one */
    double footprints[XCDS_MAX];
};

static void hear(void *context, const struct access_run *run)
{
    const struct offset_finder *finder = context;
    const struct loaded_kernel *kernel = finder->port->launch->kernel;
    struct sightings *sightings = finder->hearing;
    if (!sightings->place[run->op]) {
        const uint64_t first = run->first->address[__builtin_ctzll(run->first->lanes)];
        struct blocks lines;
        coalesce(run->first, run->first->lane_bytes, finder->port->line_shift, finder->port->line_shift, &lines);
        const struct sighting fresh = {.op = run->op,
                                       .first_lines = lines.count,
                                       .piece_bytes = finder->follows_data ? access_piece_bytes(run->first) : 0,
                                       .writes = op_writes_device_memory(&kernel->program->ops[run->op]),
                                       .region = memory_region_at(kernel->memory, first),
                                       .runs = g_array_sized_new(false, false, sizeof(struct run), 4)};
        sightings->place[run->op] = g_array_append_val(sightings->list, fresh)->len;
    }
    sighting_add(sighting_at(sightings, sightings->place[run->op] - 1), run);
}

static guint hash(const void *offsets)
{
    g_autoptr(GBytes) bytes = g_bytes_new_static(offsets, offsetof(struct offsets, number));
    return g_bytes_hash(bytes);
}

static gboolean equal(const void *a, const void *b)
{
    return memcmp(a, b, offsetof(struct offsets, number)) == 0;
}

static void sighting_clear(void *sighting)
{
    g_array_unref(((struct sighting *)sighting)->runs);
}

static struct sightings sightings_new(const struct sample_port *port)
{
    GArray *list = g_array_new(false, false, sizeof(struct sighting));
    g_array_set_clear_func(list, sighting_clear);
    return (struct sightings){list, g_new0(uint32_t, port->launch->kernel->program->op_count)};
}

struct offset_finder *offset_finder_new(const struct sample_port *port, const struct stand_ins *stand_ins,
                                        const double *shares)
{
    struct offset_finder *finder = g_new(struct offset_finder, 1);
    *finder = (struct offset_finder){
        .port = port,
        .xcds = (unsigned)config_xcds(port->config),
        .stand_ins = *stand_ins,
        .follows_data = port->launch->kernel->slice->heavy_ops > 0,
        .last_read = g_hash_table_new(NULL, NULL),
        .functional = functional_new(port->launch, (unsigned)config_xcds(port->config)),
        .own = sightings_new(port),
        .other = sightings_new(port),
        .found = g_array_new(false, true, sizeof(struct offsets)),
        .known = g_hash_table_new_full(hash, equal, g_free, NULL),
        .distinct_steps = g_hash_table_new(NULL, NULL),
    };
    for (unsigned xcd = 0; xcd < finder->xcds; xcd++)
        finder->shares[xcd] = (uint16_t)lround(shares[xcd] * ALWAYS);
    finder->functional->listener = (struct functional_listener){hear, finder};
    return finder;
}

void offset_finder_free(struct offset_finder *finder)
{
    functional_free(finder->functional);
    g_array_unref(finder->own.list);
    g_array_unref(finder->other.list);
    g_free(finder->own.place);
    g_free(finder->other.place);
    g_array_unref(finder->found);
    g_hash_table_unref(finder->known);
    g_hash_table_unref(finder->distinct_steps);
    g_hash_table_unref(finder->last_read);
    g_free(finder);
}

static bool watch(struct offset_finder *finder, struct sightings *sightings, uint64_t group, uint32_t wave)
{
    for (guint i = 0; i < sightings->list->len; i++)
        sightings->place[sighting_at(sightings, i)->op] = 0;
    g_array_set_size(sightings->list, 0);
    finder->hearing = sightings;
    functional_start(finder->functional, placement_in_turn(finder->port, group, wave));
    const enum functional_state state =
        functional_run(finder->functional, (double)finder->port->config->limit_wave_instructions);
    return state != FUNCTIONAL_FAILED;
}

static const struct sighting *first_like(const struct sightings *sightings, const struct sighting *like)
{
    for (guint i = 0; i < sightings->list->len; i++)
        if (sighting_at(sightings, i)->region == like->region && sighting_at(sightings, i)->writes == like->writes)
            return sighting_at(sightings, i);
    return NULL;
}

static int64_t lines_apart(const struct offset_finder *finder, int64_t own, int64_t other)
{
    return (other >> finder->port->line_shift) - (own >> finder->port->line_shift);
}

/* By Boyer and Moore's majority vote. Accesses to the same address have none: they may be many and yet all hit, and an
 * offset of 0 would lose the other XCD's traffic for the rest. */
static int64_t usual_offset(const struct offset_finder *finder, const struct sighting *own,
                            const struct sighting *other)
{
    int64_t bytes = 0, lines = 0, lead = 0;
    for (guint i = 0; i < own->runs->len && run_at(own, i)->start < other->count; i++) {
        const struct run *run = run_at(own, i);
        const int64_t apart = access_at(other, run->start).first - run->first, votes = apart ? (int64_t)run->count : 0;
        lead += apart == bytes ? votes : -votes;
        if (lead < 0) {
            lead = -lead;
            bytes = apart;
            lines = lines_apart(finder, run->first, run->first + apart);
        }
    }
    return lines;
}

/* An offset in bytes may round to either of two in lines. */
static bool is_shifted(const struct offset_finder *finder, struct run own, struct run other, int64_t offset)
{
    return llabs(lines_apart(finder, own.first, other.first) - offset) <= 1 &&
           (own.lanes != other.lanes || llabs(lines_apart(finder, own.mean, other.mean) - offset) <= 1);
}

/* Of the accesses that both make, the share at another offset. A run is judged by its two ends. */
static double stray_share(const struct offset_finder *finder, const struct sighting *own, const struct sighting *other,
                          int64_t offset)
{
    uint64_t stray = 0;
    for (guint i = 0; i < own->runs->len && run_at(own, i)->start < other->count; i++) {
        const struct run *run = run_at(own, i);
        const uint64_t more = MIN(run->count - 1, (other->count - 1 - run->start) / run->period),
                       last = run->start + more * run->period;
        if (!is_shifted(finder, *run, access_at(other, run->start), offset) ||
            (more && !is_shifted(finder, access_at(own, last), access_at(other, last), offset)))
            stray += more + 1;
    }
    return (double)stray / (double)MIN(own->count, other->count);
}

/* Where the other wavefront took another path, its first access to the same buffer stands in. An op in the table has
 * its offset from another wavefront, and all that counts is whether that hides this one's traffic. */
static void compare(struct offset_finder *finder, unsigned xcd, const struct offsets *const *table)
{
    for (guint i = 0; i < finder->own.list->len; i++) {
        struct sighting *own = sighting_at(&finder->own, i);
        const uint32_t place = finder->other.place[own->op];
        const struct sighting *other = place ? sighting_at(&finder->other, place - 1) : first_like(&finder->other, own);
        const struct offsets *known = table ? table[own->op] : NULL;
        struct offsets *offsets = &g_array_index(finder->found, struct offsets, i);
        const bool is_coherent = finder->port->launch->kernel->program->ops[own->op].insn.memory.coherent;
        double stray = !other && finder->other.list->len;
        if (other) {
            offsets->lines[xcd] = (int32_t)(place ? usual_offset(finder, own, other)
                                                  : lines_apart(finder, run_at(first_like(&finder->own, own), 0)->first,
                                                                run_at(other, 0)->first));
            offsets->share[xcd] = finder->shares[xcd];
            stray = place ? stray_share(finder, own, other, offsets->lines[xcd]) : 0;
        }
        /* Gathered rows have no one offset. That of their middles keeps the mirrored ones among the true ones. */
        if (finder->follows_data && other && stray > 0 && !is_coherent &&
            (own->is_gathered || sightings_read_rows(&finder->own, own))) {
            offsets->lines[xcd] = (int32_t)lines_apart(finder, run_at(own, 0)->mean, run_at(other, 0)->mean);
            own->is_gathered = true;
            finder->gathered[xcd] += known ? 0 : own->lanes;
            finder->compared[xcd] += known ? 0 : own->lanes;
            continue;
        }
        /* Short rows that are shifted by part of a line may straddle lines on one XCD and not on another. */
        if (place && other && run_at(own, 0)->lanes == run_at(other, 0)->lanes) {
            finder->lines[xcd] += (double)own->count * own->first_lines;
            finder->more_lines[xcd] += (double)own->count * ((double)other->first_lines - own->first_lines);
        }
        /* Past the L2, even a few strays can crowd one channel. */
        if (is_coherent)
            stray = ceil(stray);
        finder->compared[xcd] += known ? 0 : own->lanes;
        double *sum = finder->follows_data && !other && !own->writes ? finder->unmatched : finder->irregular;
        sum[xcd] += own->lanes * (known ? !known->lines[xcd] && abs(offsets->lines[xcd]) > 1 : stray);
    }
}

static const struct offsets *intern(struct offset_finder *finder, struct offsets *offsets)
{
    struct offsets *known = g_hash_table_lookup(finder->known, offsets);
    offsets->number = g_hash_table_size(finder->known);
    if (known)
        return known;
    for (unsigned xcd = 0; xcd < finder->xcds; xcd++)
        for (unsigned other = 0; other < finder->xcds; other++)
            offsets->shared |=
                (uint32_t)(other != xcd && offsets->share[other] && offsets->lines[other] == offsets->lines[xcd])
                << xcd;
    g_hash_table_add(finder->known, known = g_memdup2(offsets, sizeof *offsets));
    return known;
}

static bool compare_neighbours(struct offset_finder *finder, uint64_t group, uint32_t wave,
                               const struct offsets *const *table)
{
    const uint64_t first = group - group % finder->xcds;
    if (!watch(finder, &finder->own, group, wave))
        return false;
    g_array_set_size(g_array_set_size(finder->found, 0), finder->own.list->len);
    for (uint64_t other = first; other < MIN(first + finder->xcds, finder->port->launch->groups); other++) {
        if (other == group || finder->stand_ins.of[other - first] != group - first)
            continue;
        if (!watch(finder, &finder->other, other, wave))
            return false;
        compare(finder, (unsigned)(other - first), table);
    }
    return true;
}

static void note_steps(struct offset_finder *finder, const struct sighting *own, const struct offsets *offsets)
{
    const int32_t *last = NULL;
    for (unsigned xcd = 0; xcd < finder->xcds; xcd++) {
        if (finder->stand_ins.of[xcd] != offsets->xcd)
            continue;
        if (last) {
            const uint64_t step = (uint64_t)own->op << 32 | (uint32_t)(offsets->lines[xcd] - *last);
            const bool is_new = g_hash_table_add(finder->distinct_steps, GSIZE_TO_POINTER(step));
            finder->steps += finder->searches >= SEARCHES_JUDGED / 2 ? own->lanes : 0;
            finder->new_steps += finder->searches >= SEARCHES_JUDGED / 2 && is_new ? own->lanes : 0;
        }
        last = &offsets->lines[xcd];
    }
}

/* Workgroups of one round whose loads begin at the same line are taken to share all of them. */
static void note_footprints(struct offset_finder *finder, uint64_t group, const struct sighting *own,
                            const struct offsets *offsets)
{
    const uint32_t line = (uint32_t)(run_at(own, 0)->first >> finder->port->line_shift);
    const int64_t round = (int64_t)(round_groups(finder->port) * finder->xcds);
    if (g_hash_table_size(finder->last_read) > LAST_READS_MAX)
        g_hash_table_remove_all(finder->last_read);
    for (unsigned xcd = 0; xcd < finder->xcds; xcd++) {
        if (!offsets->share[xcd])
            continue;
        void *key = GSIZE_TO_POINTER((uint64_t)xcd << 32 | (line + (uint32_t)offsets->lines[xcd]));
        const int64_t last = (int64_t)GPOINTER_TO_SIZE(g_hash_table_lookup(finder->last_read, key));
        finder->footprints[xcd] +=
            !last || llabs((int64_t)group - last) > round ? (double)own->count * own->first_lines : 0;
        g_hash_table_insert(finder->last_read, key, GSIZE_TO_POINTER(group + 1));
    }
}

bool offsets_find(struct offset_finder *finder, uint64_t group, uint32_t wave, const struct offsets **table)
{
    const bool is_first = !finder->searches;
    const uint64_t effort = finder->functional->effort;
    bool ok = compare_neighbours(finder, group, wave, NULL);
    finder->effort = finder->functional->effort - effort;
    const struct offsets *last = NULL;
    for (guint i = 0; ok && i < finder->own.list->len; i++) {
        struct offsets *offsets = &g_array_index(finder->found, struct offsets, i);
        offsets->xcd = (uint32_t)(group % finder->xcds);
        offsets->share[offsets->xcd] = ALWAYS;
        if (!last || !equal(last, offsets))
            last = intern(finder, offsets);
        if (finder->searches < SEARCHES_JUDGED && !sighting_at(&finder->own, i)->is_gathered)
            note_steps(finder, sighting_at(&finder->own, i), offsets);
        if (wave == 0 && !sighting_at(&finder->own, i)->writes &&
            sighting_at(&finder->own, i)->count >= FOOTPRINT_ACCESSES_MIN)
            note_footprints(finder, group, sighting_at(&finder->own, i), offsets);
        const struct offsets **entry = &table[sighting_at(&finder->own, i)->op];
        *entry = *entry ? *entry : last;
    }
    finder->searches++;
    /* A workgroup's wavefronts share a table, so those of the first are held to it. */
    for (uint32_t other = 0; ok && is_first && other < finder->port->launch->waves; other++)
        ok = other == wave || compare_neighbours(finder, group, other, table);
    return ok;
}

double offset_finder_irregular_share(const struct offset_finder *finder)
{
    double worst = 0;
    for (unsigned xcd = 0; xcd < finder->xcds; xcd++)
        worst = fmax(worst, finder->irregular[xcd] / fmax(finder->compared[xcd], 1));
    return worst;
}

double offset_finder_ragged_share(const struct offset_finder *finder)
{
    double worst = 0;
    for (unsigned xcd = 0; xcd < finder->xcds; xcd++)
        worst = fmax(worst, fmax(finder->unmatched[xcd] / fmax(finder->compared[xcd], 1),
                                 fabs(finder->more_lines[xcd]) / fmax(finder->lines[xcd], 1)));
    return worst;
}

double offset_finder_gathered_share(const struct offset_finder *finder)
{
    double gathered = 0, compared = 0;
    for (unsigned xcd = 0; xcd < finder->xcds; xcd++) {
        gathered += finder->gathered[xcd];
        compared += finder->compared[xcd];
    }
    return gathered / fmax(compared, 1);
}

/* In a grid, however it is cut into rows and swizzled, many workgroups lie the same step beyond the one before. */
bool offset_finder_is_erratic(const struct offset_finder *finder)
{
    return finder->new_steps > ERRATIC * finder->steps;
}

uint64_t offset_finder_effort(const struct offset_finder *finder)
{
    return finder->effort;
}

double offset_finder_footprint(const struct offset_finder *finder, unsigned xcd)
{
    return finder->footprints[xcd] / fmax(finder->footprints[finder->stand_ins.of[xcd]], 1);
}
