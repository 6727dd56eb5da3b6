#include "sim/sampling/mirror.h"

#include "sim/sampling/extrapolate.h"
#include "sim/timing/chip/load.h"
#include "sim/timing/cu/scheduler.h"

/* Finding offsets can cost more than timing a short workgroup. Once they have come out the same a few times, they are
 * looked for only in one workgroup of so many. */
enum { SHORT_SEARCH_STEPS = 4096, REPEATS_TRUSTED = 3, TRUSTED_SHORT = 16, TRUSTED_LONG = 4 };
enum { RESIDENTS = 1 << 13, LABELS_PER_LINE = 4 };

/* After so long, half of the rows that two XCDs share are no longer open for the second. */
#define DRIFT_US 25.0

/* The parts of the doubt, with one timed XCD. Wavefronts count as waiting from WAITING on. A share of the first two is
 * chance, half of which evens out in so long. */
#define DOUBT_MIN 0.009
#define WAIT_DOUBT 0.0115
#define WAITING 0.5
#define CHANCE 0.3
#define EVENING_US 100.0
#define REFETCH_DOUBT 0.06
#define LATENCY_DOUBT 0.05
#define EVENING_ROUNDS 3.0 /* from which on that evens out */
#define SHARING_DOUBT 0.035
#define BRIEF_DOUBT 0.022
#define POLICY_REFETCH_DOUBT 0.08
#define REPLACEMENT_DOUBT 0.035
#define PREFETCHED_DOUBT 0.1
#define GATHER_DOUBT 0.25
#define END_US 0.15

/* By how much the first of the XCDs that share a line is ahead of a typical one. */
#define LEAD (256 * CYCLE)
enum { DRIFT_LINES_SHIFT = 11, ROWS_APART = 100003, FETCH_SAMPLE_BITS = 3 };

typedef const struct offsets **offset_table; /* by op; NULL where not yet known */

struct group_table {
    uint64_t group;
    offset_table table;
};

struct mirror {
    struct sample_port *port;
    uint32_t xcds, timed_count;
    struct offset_finder *finder;
    bool failed;

    struct offsets alone[XCDS_MAX];
    struct memory_side *side;
    size_t table_bytes;
    GPtrArray *tables;
    struct {
        offset_table table;
        unsigned repeats; /* workgroups in a row that had it */
    } last[XCDS_MAX];
    ticks lead;
    uint32_t apart;    /* out of ALWAYS */
    uint32_t *fetched; /* a sample of the lines that were fetched last, plus one */
    uint64_t fetches, refetches, shared_fetches;
    unsigned label_bits;
    const struct offsets *
        *labels[2]; /* by direction, and by line and XCD. Lines may share one; that misplaces a mirrored line. */
    struct group_table residents[RESIDENTS];
};

static const struct offsets **label_of(const struct mirror *mirror, unsigned xcd, uint32_t line,
                                       enum direction direction)
{
    const uint32_t turn = (uint32_t)mix((line >> mirror->label_bits) * XCDS_MAX + xcd);
    return &mirror->labels[direction][(line + turn) & ((1U << mirror->label_bits) - 1)];
}

void mirror_label(struct mirror *mirror, uint32_t line, enum direction direction, const struct offsets *offsets)
{
    *label_of(mirror, offsets->xcd, line, direction) = offsets;
}

const struct offsets *mirror_label_of(const struct mirror *mirror, unsigned xcd, uint32_t line,
                                      enum direction direction)
{
    const struct offsets *label = *label_of(mirror, xcd, line, direction);
    return label && label->xcd == xcd ? label : &mirror->alone[xcd];
}

static offset_table table_for(struct mirror *mirror, uint64_t group)
{
    __auto_type last = &mirror->last[group % mirror->port->xcds];
    if (last->repeats >= REPEATS_TRUSTED &&
        mix(group) % (offset_finder_effort(mirror->finder) < SHORT_SEARCH_STEPS ? TRUSTED_SHORT : TRUSTED_LONG))
        return last->table;
    offset_table table = (offset_table)g_malloc0(mirror->table_bytes);
    mirror->failed |= !mirror->failed && !offsets_find(mirror->finder, group, 0, table);
    if (last->table && memcmp((void *)last->table, (void *)table, mirror->table_bytes) == 0) {
        last->repeats++;
        g_free((void *)table);
        return last->table;
    }
    last->repeats = 0;
    g_ptr_array_add(mirror->tables, (void *)table);
    return last->table = table;
}

const struct offsets *mirror_offsets(struct mirror *mirror, uint64_t group, uint32_t wave, uint32_t op)
{
    const unsigned xcd = (unsigned)(group % mirror->port->xcds),
                   place = (unsigned)__builtin_popcount(mirror->xcds & ((1U << xcd) - 1));
    struct group_table *resident =
        &mirror->residents[(group / mirror->port->xcds * mirror->timed_count + place) % RESIDENTS];
    if (!resident->table || resident->group != group)
        *resident = (struct group_table){group, table_for(mirror, group)};
    if (!resident->table[op])
        mirror->failed |= !mirror->failed && !offsets_find(mirror->finder, group, wave, resident->table);
    if (!resident->table[op])
        resident->table[op] = &mirror->alone[xcd];
    return resident->table[op];
}

static void watch(void *context, const struct context *wave, uint32_t op, const struct memory_request *requests,
                  unsigned count)
{
    if (requests->kind >= REQUEST_ACQUIRE)
        return;
    const struct offsets *offsets = mirror_offsets(context, wave->group, wave->wave_in_group, op);
    for (const struct memory_request *request = requests; request < requests + count; request++)
        mirror_label(context, request->line, request->kind == REQUEST_READ ? READS : WRITES, offsets);
}

ticks mirror_invalidate(const struct mirror *mirror, const struct offsets *offsets, uint32_t line, ticks time)
{
    ticks answered = 0;
    for (unsigned xcd = 0; xcd < mirror->port->xcds; xcd++)
        if (offsets_reach(offsets, xcd, line)) {
            const ticks snooped =
                hierarchy_invalidate(mirror->port->hierarchy, xcd, line + (uint32_t)offsets->lines[xcd], time);
            answered = MAX(answered, snooped);
        }
    return answered;
}

/* XCDs start in step, and drift apart unless their dispatchers set the pace. Then they no longer meet in the open rows
 * of HBM, as mirrored requests would. */
void mirror_step(struct mirror *mirror, ticks time, double pending_us)
{
    const struct counters *total = mirror->port->total;
    const double paced = total->elapsed > 0 ? total->dispatch_busy / mirror->port->xcds / total->elapsed : 0;
    const double cycles = total->elapsed / CYCLE + cycles_of(time - sample_port_counted_to(mirror->port)),
                 free_us = (fmax(cycles, 0) / mirror->port->config->chip_latency_mhz + pending_us) *
                           fmax(1 - paced / SATURATED, 0);
    mirror->lead = (ticks)(LEAD * free_us / (free_us + DRIFT_US / 2));
    mirror->apart = (uint32_t)(ALWAYS * free_us / (free_us + DRIFT_US));
}

/* Counts a line that the L2 fetches, and whether it had it not long ago. */
static void count_fetch(struct mirror *mirror, unsigned xcd, uint32_t line, bool is_shared)
{
    if (line * (uint32_t)(MIX_GOLDEN >> 32) >> (32 - FETCH_SAMPLE_BITS))
        return;
    uint32_t *last =
        &mirror->fetched[mix((uint64_t)line * XCDS_MAX + xcd) & ((1U << (mirror->label_bits - FETCH_SAMPLE_BITS)) - 1)];
    mirror->fetches++;
    mirror->shared_fetches += is_shared;

    mirror->refetches += *last == line + 1;
    *last = line + 1;
}

/* XCDs differ more under other policies than the presets': by what their L2s fetch again, by the order in which they
 * reach a MALL that keeps a part of their lines, and by whether what they prefetch crowds their own L2. */
static double mirrored_policies_doubt(const struct counters *total, const struct config *config, double load,
                                      double refetched)
{
    if (extrapolate_has_plain_caches(config) && config->cu_scheduler == SCHEDULE_OLDEST)
        return 0;
    const double kept = total->mall_hits / fmax(total->mall_requests, 1),
                 of_mall = REPLACEMENT_DOUBT * 4 * kept * (1 - kept) * counters_memory_wait(total);
    return hypot(POLICY_REFETCH_DOUBT * refetched,
                 fmax(replacement_turns_of(config) > 1 ? of_mall : 0,
                      config->l2_prefetch_lines ? PREFETCHED_DOUBT * (1 - load * load) : 0));
}

/* XCDs differ where their wavefronts wait for memory. They do so most where an L2 is just too small, since each one's
 * pages and order then decide what it keeps, unless the memory side sets the pace anyway. Which of them reaches a line
 * first is left to chance here. The launch also ends with the slowest of them, a few waits later. */
void mirror_add_doubt(const struct mirror *mirror, struct counters *total)
{
    const struct sample_port *port = mirror->port;
    const double us = total->elapsed_us, wait = counters_memory_wait(total),
                 load = fmin(extrapolate_memory_load(total, port->config), 1),
                 fetches = (double)MAX(mirror->fetches, 1),
                 rounds = (double)port->launch->groups / (double)(round_groups(port) * port->xcds);
    const double always = (DOUBT_MIN + WAIT_DOUBT * fmin(wait / WAITING, 1)) * (1 - CHANCE * us / (us + EVENING_US)),
                 of_l2 = fmax(REFETCH_DOUBT * (double)mirror->refetches / fetches * sqrt(wait) * (1 - load * load),
                              BRIEF_DOUBT * extrapolate_is_l2_brief(total, port)),
                 of_order = fmax(LATENCY_DOUBT * extrapolate_latency_share(total, port->config) *
                                     sqrt(fmin(EVENING_ROUNDS / rounds, 1)),
                                 SHARING_DOUBT * (double)mirror->shared_fetches / fetches * wait * wait);
    const double of_policies = mirrored_policies_doubt(total, port->config, load, (double)mirror->refetches / fetches);
    const double of_gathers = GATHER_DOUBT * offset_finder_gathered_share(mirror->finder) * load * load;
    const double doubt_us =
        hypot(us * hypot(hypot(hypot(always, of_gathers), of_policies), hypot(of_l2, of_order)), END_US);
    total->doubt_us = hypot(total->doubt_us, doubt_us / sqrt(sqrt(mirror->timed_count)));
}

/* The timed XCD's write waits for the other L2s' snoops as long as their writes wait for its own. A random XCD comes
 * first, so that the timed one has its share of the waiting. */
static struct served serve(void *context, const struct fabric_request *transfer)
{
    struct mirror *mirror = context;
    const uint32_t line = transfer->use.line;
    const struct offsets *offsets =
        mirror_label_of(mirror, transfer->xcd, line, transfer->use.written ? WRITES : READS);
    const unsigned xcds = mirror->port->xcds;
    const bool is_apart = mix(line >> DRIFT_LINES_SHIFT) % ALWAYS < mirror->apart;
    struct fabric_request mirrored = *transfer;
    const ticks snooped = transfer->use.written ? mirror_invalidate(mirror, offsets, line, transfer->time) : 0;
    mirrored.earliest = MAX(mirrored.earliest, snooped);
    if (transfer->use.reads)
        count_fetch(mirror, transfer->xcd, line, offsets->shared >> transfer->xcd & 1);
    struct mirrored_line lines[XCDS_MAX];
    unsigned count = 0;
    for (unsigned i = 0, xcd = (unsigned)((mix(line) >> 32) * xcds >> 32); i < xcds;
         i++, xcd = xcd + 1 < xcds ? xcd + 1 : 0) {
        const bool is_own = xcd == transfer->xcd, is_shared = offsets->shared >> xcd & 1;
        lines[count] = (struct mirrored_line){line + (uint32_t)offsets->lines[xcd], xcd,
                                              (is_apart & !is_shared) * xcd * ROWS_APART,
                                              (is_shared & !is_own) * (int32_t)mirror->lead};
        count += is_own | offsets_reach(offsets, xcd, line);
    }
    return memory_side_serve_mirrored(mirror->side, &mirrored, lines, count, &mirror->port->unscaled);
}

/* The other XCDs prefetch the lines after those that they missed. */
static void note_prefetch(void *context, unsigned xcd, uint32_t missed_line, uint32_t line)
{
    mirror_label(context, line, READS, mirror_label_of(context, xcd, missed_line, READS));
}

struct mirror *mirror_new(struct sample_port *port, uint32_t xcds, struct offset_finder *finder)
{
    struct mirror *mirror = g_new0(struct mirror, 1);
    mirror->port = port;
    mirror->xcds = xcds;
    mirror->timed_count = (uint32_t)__builtin_popcount(xcds);
    mirror->finder = finder;
    for (unsigned xcd = 0; xcd < port->xcds; xcd++) {
        mirror->alone[xcd].xcd = xcd;
        mirror->alone[xcd].share[xcd] = ALWAYS;
    }
    mirror->side = hierarchy_side(port->hierarchy);
    memory_side_sample_sets(mirror->side);
    mirror->table_bytes = port->launch->kernel->program->op_count * sizeof(struct offsets *);
    mirror->tables = g_ptr_array_new_with_free_func(g_free);
    mirror->label_bits =
        CLAMP(g_bit_storage(
                  (gulong)(port->config->l2_size / port->config->l2_line * LABELS_PER_LINE * mirror->timed_count - 1)),
              16, 24);
    for (int direction = READS; direction <= WRITES; direction++)
        mirror->labels[direction] = g_new0(const struct offsets *, (size_t)1 << mirror->label_bits);
    mirror->fetched = g_new0(uint32_t, (size_t)1 << (mirror->label_bits - FETCH_SAMPLE_BITS));
    sample_port_watch_requests(port, (struct request_watcher){watch, mirror});
    struct memory_side_proxy proxy = {serve, note_prefetch, mirror, .xcds = xcds};
    for (unsigned xcd = 0; xcd < port->xcds; xcd++)
        proxy.weights[xcd] = port->xcd_scales[xcd] / port->work_scale;
    hierarchy_set_proxy(port->hierarchy, proxy);
    return mirror;
}

struct filling {
    const struct mirror *mirror;
    unsigned xcd; /* a timed one */
};

/* Gives the other XCDs' L2s the lines that go with those in the timed one, for the launches that follow. */
static void mirror_line(void *context, const struct held_line *held)
{
    const struct filling *from = context;
    const struct mirror *mirror = from->mirror;
    const struct offsets *offsets = mirror_label_of(mirror, from->xcd, held->line, held->fetched ? READS : WRITES);
    for (unsigned xcd = 0; xcd < mirror->port->xcds; xcd++)
        if (xcd != from->xcd && offsets_reach(offsets, xcd, held->line))
            hierarchy_adopt(mirror->port->hierarchy, xcd, held->line + (uint32_t)offsets->lines[xcd], held);
}

/* The launch snooped only the timed L2s. */
static void snoop_line(void *context, const struct held_line *held)
{
    const struct filling *from = context;
    const struct offsets *offsets = mirror_label_of(from->mirror, from->xcd, held->line, WRITES);
    if (offsets != &from->mirror->alone[from->xcd])
        mirror_invalidate(from->mirror, offsets, held->line, NEVER);
}

void mirror_fill_l2s(struct mirror *mirror)
{
    hierarchy_set_proxy(mirror->port->hierarchy, (struct memory_side_proxy){0});
    for (uint32_t xcds = mirror->xcds; xcds; xcds &= xcds - 1) {
        struct filling from = {mirror, (unsigned)__builtin_ctz(xcds)};
        hierarchy_visit(mirror->port->hierarchy, from.xcd, snoop_line, &from);
        hierarchy_visit(mirror->port->hierarchy, from.xcd, mirror_line, &from);
    }
}

void mirror_free(struct mirror *mirror)
{
    sample_port_watch_requests(mirror->port, (struct request_watcher){0});
    hierarchy_set_proxy(mirror->port->hierarchy, (struct memory_side_proxy){0});
    for (unsigned xcd = 0; xcd < mirror->port->xcds; xcd++)
        mirror->side->routes[xcd].rows_away = 0;
    g_free(mirror->fetched);
    g_free((void *)mirror->labels[READS]);
    g_free((void *)mirror->labels[WRITES]);
    g_ptr_array_unref(mirror->tables);
    g_free(mirror);
}

bool mirror_failed(const struct mirror *mirror)
{
    return mirror->failed;
}
