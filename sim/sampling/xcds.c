#include "sim/sampling/xcds.h"

#define OUTLIER_WORK 4          /* times the mean */
#define IRREGULAR_SHARE_MAX 0.1 /* of the accesses, at the edges of a grid; none if they follow data */
#define SMALL_LAUNCH 1e7        /* instructions: a second attempt times all XCDs rather than half, or unlike ones */
#define XCDS_ALIKE 1.05
#define NEARLY_LAST 0.98 /* of the most work, and of the latest finish, on any XCD */
#define UNSEEN_MAX 0.01  /* all wavefronts' cycles in code that the timed XCD lacks, over its finish */

/* By how much an XCD may be slower: for each share of its cycles that it spends in other code, and for each share by
 * which it fetches more lines, always and as wavefronts wait. Its link to the fabric is full at that load. */
#define OTHER_CODE_DOUBT 1.0
#define MORE_LINES_DOUBT 0.015
#define WAITING_LINES_DOUBT 0.1
#define FULL_LINK 0.85

/* Its workgroups with other code, as at the edges of a matrix, may also share a CU or start last, and end so much
 * later. */
#define PLACED_UNLIKENESS 0.005
#define PLACED_UNEVENNESS 0.01
#define PLACING_CYCLES 4000

enum { NO_XCD = XCDS_MAX, CHANCE_CUS = 4 /* with more for each workgroup, two seldom share one */ };

struct planner {
    struct sample_port *port;
    const struct census *census;
    struct xcd_plan *plan;
};

static bool are_alike(double a, double b)
{
    return MAX(a, b) <= XCDS_ALIKE * MIN(a, b);
}

/* An XCD may have more work than the rest, but it must use memory and LDS as much for each instruction, and run their
 * code. */
static bool stands_for_all(const struct census *census, unsigned xcd, double finish)
{
    const struct work *own = &census->by_xcd[xcd], *all = &census->all;
    return are_alike(own->tally.of[TALLY_VMEM] / own->tally.all, all->tally.of[TALLY_VMEM] / all->tally.all) &&
           are_alike(own->lines / own->tally.all, all->lines / all->tally.all) &&
           are_alike(work_contention(own), work_contention(all)) &&
           census_cycles_unseen(census, xcd) <= UNSEEN_MAX * finish;
}

/* The XCDs that could be the last to finish, however long a workgroup takes beside the time until its turn. */
static uint32_t last_xcds(const struct planner *planner)
{
    static const double slownesses[] = {0.25, 1, 4};
    const struct census *census = planner->census;
    uint32_t xcds = UINT32_MAX;
    for (size_t i = 0; i < G_N_ELEMENTS(slownesses); i++) {
        double finishes[XCDS_MAX], latest = 0;
        for (unsigned xcd = 0; xcd < census->xcds; xcd++) {
            finishes[xcd] = census_finish(census, xcd, (double)round_groups(planner->port), slownesses[i]);
            latest = MAX(latest, finishes[xcd]);
        }
        for (unsigned xcd = 0; xcd < census->xcds; xcd++)
            xcds &= ~((uint32_t)(finishes[xcd] < NEARLY_LAST * latest) << xcd);
    }
    return xcds;
}

/* The one with the most work among those that decide when the launch ends, and stand for all; or NO_XCD. */
static unsigned choose_xcd(const struct planner *planner)
{
    const struct census *census = planner->census;
    const uint32_t last = last_xcds(planner);
    double most = 0;
    for (unsigned xcd = 0; xcd < census->xcds; xcd++)
        most = MAX(most, census->by_xcd[xcd].cycles);
    unsigned chosen = NO_XCD;
    for (unsigned xcd = 0; xcd < census->xcds; xcd++)
        if (last >> xcd & 1 && census->by_xcd[xcd].cycles >= NEARLY_LAST * most &&
            (chosen == NO_XCD || census->by_xcd[xcd].cycles > census->by_xcd[chosen].cycles) &&
            stands_for_all(census, xcd, census_finish(census, xcd, (double)round_groups(planner->port), 1)))
            chosen = xcd;
    return chosen;
}

bool xcds_have_equal_work(const struct census *census)
{
    bool equal = true;
    for (unsigned xcd = 0; xcd < census->xcds; xcd++)
        equal &= census->by_xcd[xcd].tally.all * census->xcds <= XCDS_ALIKE * census->all.tally.all;
    return equal;
}

/* A few long workgroups may run on for much of the launch, and must not be mirrored on the other XCDs. */
static bool has_outliers(const struct planner *planner)
{
    const struct work *all = &planner->census->all;
    const double rounds = all->groups / ((double)round_groups(planner->port) * planner->port->xcds);
    return work_unevenness(all) > OUTLIER_WORK && work_unevenness(all) * OUTLIER_WORK > rounds;
}

static double accesses_per_group(const struct work *work)
{
    return work->tally.of[TALLY_VMEM] / MAX(work->groups, 1);
}

/* A list of gathered rows has ragged edges, as a grid has. */
static bool offsets_tell_enough(const struct offset_finder *finder, bool follows_data)
{
    const bool gathers = offset_finder_gathered_share(finder) > 0;
    return offset_finder_irregular_share(finder) <= (follows_data ? 0 : IRREGULAR_SHARE_MAX) &&
           offset_finder_ragged_share(finder) <= (follows_data && !gathers ? 0 : IRREGULAR_SHARE_MAX) &&
           !offset_finder_is_erratic(finder);
}

/* Makes the finder for the plan's stand-ins, and keeps it only if their addresses tell the others'. It looks at so many
 * XCDs from the first. False where the launch must stop. */
static bool try_stand_ins(const struct planner *planner, unsigned first, unsigned count)
{
    const struct launch *launch = planner->port->launch;
    const struct stand_ins *stand_ins = &planner->plan->stand_ins;
    const struct work *xcds = planner->census->by_xcd;
    const uint64_t groups = (uint64_t)xcds[first + count - 1].groups;
    double shares[XCDS_MAX];
    for (unsigned xcd = 0; xcd < planner->port->xcds; xcd++)
        shares[xcd] = fmin(accesses_per_group(&xcds[xcd]) / accesses_per_group(&xcds[stand_ins->of[xcd]]), 1);
    struct offset_finder *finder = offset_finder_new(planner->port, stand_ins, shares);
    const struct offsets **table = g_new0(const struct offsets *, launch->kernel->program->op_count);
    bool ok = true;
    for (uint64_t i = 0; ok && i < MIN(groups, SEARCHES_JUDGED); i++)
        ok = offsets_find(finder, mix(i) % groups * planner->port->xcds + first + i % count,
                          (uint32_t)(i % launch->waves), table);
    g_free((void *)table);
    if (!offsets_tell_enough(finder, launch->kernel->slice->heavy_ops > 0))
        g_clear_pointer(&finder, offset_finder_free);
    planner->plan->finder = finder;
    return ok;
}

static void leave_out(const struct planner *planner)
{
    struct sample_port *port = planner->port;
    const struct stand_ins *stand_ins = &planner->plan->stand_ins;
    const struct work *xcds = planner->census->by_xcd;
    const double cus = (double)port->config->chip_cus_per_xcd;
    double instructions = 0, timed_cus = 0, all_cus = 0;
    for (unsigned xcd = 0; xcd < port->xcds; xcd++) {
        const unsigned timed = stand_ins->of[xcd];
        all_cus += MIN(xcds[xcd].groups, cus);
        if (timed == xcd) {
            instructions += xcds[xcd].tally.all;
            timed_cus += MIN(xcds[xcd].groups, cus);
        } else {
            port->xcd_scales[timed] += xcds[xcd].tally.all / xcds[timed].tally.all;
            sample_port_skip_groups(port, xcd, port->launch->groups);
        }
    }
    port->work_scale = planner->census->all.tally.all / instructions;
    port->cu_scale = all_cus / timed_cus;
}

/* A short launch's last workgroups may get a CU each, or by chance share one and take longer. One XCD could be the only
 * lucky one. */
static bool ends_by_chance(const struct planner *planner, unsigned xcd)
{
    const uint64_t groups = (uint64_t)planner->census->by_xcd[xcd].groups, round = round_groups(planner->port),
                   cus = (uint64_t)planner->port->config->chip_cus_per_xcd;
    return round > cus && groups / round == 1 && groups % round > cus / CHANCE_CUS && groups % round <= cus;
}

/* Tiles that are narrower than a line lie alike in their lines only on every second or fourth XCD. Then that many are
 * timed, the chosen one among them. False where the launch must stop. */
static bool find_stand_ins(const struct planner *planner, unsigned chosen, struct xcd_demand needed)
{
    const unsigned xcds = planner->port->xcds;
    const bool may_widen = xcds_have_equal_work(planner->census) && planner->port->launch->groups >= xcds;
    const bool is_small = planner->census->all.tally.all < SMALL_LAUNCH && (needed.period || needed.timed);
    struct xcd_plan *plan = planner->plan;
    const unsigned least =
        MAX(needed.period, may_widen && xcds > 2 && xcds % 2 == 0 && ends_by_chance(planner, chosen) ? 2 : 1);
    for (unsigned period = least; period < xcds && xcds % period == 0 && (period == 1 || may_widen); period *= 2) {
        const unsigned first = chosen - chosen % period;
        plan->period = period;
        plan->stand_ins.timed = needed.timed | ((1U << period) - 1) << first;
        for (unsigned xcd = 0; xcd < xcds; xcd++)
            plan->stand_ins.of[xcd] = (uint8_t)(needed.timed >> xcd & 1 ? xcd : first + xcd % period);
        if (2 * (unsigned)__builtin_popcount(plan->stand_ins.timed) + is_small > xcds || (is_small && needed.timed))
            break;
        if (!try_stand_ins(planner, first, period))
            return false;
        if (plan->finder)
            return true;
    }
    plan->obstacle = needed.period || needed.timed ? "one XCD tells too little of the others"
                                                   : "its addresses on one XCD do not tell those on another";
    return true;
}

bool xcds_plan(struct xcd_plan *plan, struct sample_port *port, const struct census *census, struct xcd_demand needed)
{
    const struct planner whole = {port, census, plan}, *planner = &whole;
    const unsigned chosen = choose_xcd(planner);
    if (has_outliers(planner))
        plan->obstacle = "a few of its workgroups do far more than the rest";
    else if (port->xcds == 1 || port->launch->groups == 1)
        plan->obstacle = NULL;
    else if (census->has_atomics)
        plan->obstacle = "its atomics make the XCDs wait for each other";
    else if (chosen == NO_XCD)
        plan->obstacle = "its XCDs get unlike work";
    else if (!find_stand_ins(planner, chosen, needed))
        return false;
    if (plan->finder)
        leave_out(planner);
    else
        plan->stand_ins.timed = (uint32_t)((UINT64_C(1) << port->xcds) - 1);
    return true;
}

double xcds_overrun(const struct xcd_plan *plan, const struct sample_port *port, const struct census *census,
                    unsigned xcd)
{
    const struct work *own = &census->by_xcd[xcd], *timed = &census->by_xcd[plan->stand_ins.of[xcd]];
    if (own == timed || !own->groups)
        return 0;
    const struct counters *total = port->total;
    const double more_lines = fmax(offset_finder_footprint(plan->finder, xcd) - 1, 0),
                 link_load = total->fabric_bytes / port->xcds / port->config->fabric_gb_per_s / 1e3 / total->elapsed_us,
                 crowding = fmax((1 + more_lines) * link_load / fmax(FULL_LINK, link_load) - 1, 0);

    const double unlikeness = work_unlikeness(own, timed),
                 placing = fmin(unlikeness / PLACED_UNLIKENESS, 1) *
                           fmin((work_unevenness(own) - 1) / PLACED_UNEVENNESS, 1) * PLACING_CYCLES * CYCLE /
                           total->elapsed;
    const double slower = 1 + OTHER_CODE_DOUBT * unlikeness + crowding +
                          more_lines * (MORE_LINES_DOUBT + WAITING_LINES_DOUBT * counters_memory_wait(total));
    return fmax(slower * fmin(own->cycles / timed->cycles, 1) - 1, 0) + placing;
}
