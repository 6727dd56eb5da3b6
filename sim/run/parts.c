#include "sim/run/parts.h"

#include "base/parallel.h"
#include "schema/candidates.h"
#include "schema/result/hazard.h"
#include "schema/result/parts.h"
#include "sim/design.h"
#include "sim/power/energy.h"
#include "sim/power/governor.h"
#include "sim/run/part_run.h"
#include "sim/run/report.h"

/* Each part in hand has a chip's tags to itself. */
enum { PARTS_AT_ONCE_MAX = 4 };

/* A part whose doubt is less of its phase's time is not worth a larger sample. */
#define BLAMED_SHARE (TIME_ERROR_MAX / 10)

/* Nor are launches with less of it, or with under a tenth of their part's, worth running again at its clock. */
#define CARRIED_SHARE 0.01

struct part_runs {
    const struct config *config;
    const struct plan *plan;
    const struct sim_options *options;
    struct sim_options own_options; /* of each run */
    GPtrArray *runs;
    GHashTable *runs_by_key;
    const struct part_run *run_of[PLAN_PARTS_MAX]; /* NULL for a wait */
    guint first_new, done;                         /* of the runs */
    GMutex lock;                                   /* of `done`, and of calls to options->progress */
};

bool parts_check(const struct config *config, const struct plan *plan, struct error *err)
{
    struct memo *memo = sim_memo_new();
    bool ok = true;
    for (const struct plan_part *part = plan->parts; ok && part < plan->parts + plan->part_count; part++)
        ok = !part->candidates || device_check_code(config, part->candidates->plan, memo, err) ||
             error_prefix(err, "part %s", part->name);
    sim_memo_free(memo);
    return ok;
}

static void want_run(struct part_runs *a, size_t index, struct run_hold hold)
{
    const struct plan_part *part = &a->plan->parts[index];
    g_autofree char *key = part_run_key(part, hold, a->config);
    struct part_run *run = g_hash_table_lookup(a->runs_by_key, key);
    if (!run) {
        run = g_new0(struct part_run, 1);
        run->part = part;
        run->hold = hold;
        run->plan = a->run_of[index] && a->run_of[index]->part == part ? a->run_of[index]->plan : NULL;
        g_ptr_array_add(a->runs, run);
        g_hash_table_insert(a->runs_by_key, g_steal_pointer(&key), run);
    }
    a->run_of[index] = run;
}

static void simulate_one(void *context, size_t index)
{
    struct part_runs *a = context;
    part_run_simulate(a->runs->pdata[a->first_new + index], a->config, &a->own_options);
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&a->lock);
    a->done++;
    if (a->options->progress)
        a->options->progress(a->options->context,
                             &(struct sim_progress){.parts_done = a->done, .part_count = a->runs->len});
}

static bool simulate_new(struct part_runs *a, struct error *err)
{
    parallel_for(a->runs->len - a->first_new, MIN(a->options->threads, PARTS_AT_ONCE_MAX), simulate_one, a);
    for (; a->first_new < a->runs->len; a->first_new++) {
        const struct part_run *run = a->runs->pdata[a->first_new];
        if (run->failed) {
            *err = run->err;
            return false;
        }
    }
    return true;
}

/* Over all the times that the part runs, and carried to that clock unless it is 0. Free `steps`. */
static struct run_timing timing_of(const struct part_runs *a, size_t index, double clock_mhz)
{
    const struct plan_part *part = &a->plan->parts[index];
    const struct part_run *run = a->run_of[index];
    const struct timed_step wait = step_of_wait(part->wait_us, BOTTLENECK_host, a->config);
    const struct run_timing timing = {run ? g_array_copy(run->timing.steps)
                                          : g_array_append_val(g_array_new(false, false, sizeof wait), wait),
                                      run ? run->timing.overlap_share : 1};
    for (guint i = 0; i < timing.steps->len; i++) {
        struct timed_step *step = &g_array_index(timing.steps, struct timed_step, i);
        if (clock_mhz > 0)
            step->counters = governor_project(&step->counters, a->config, clock_mhz);
        *step = step_repeated(*step, part->times);
    }
    return timing;
}

/* Appends the counts of the part's steps that take any time, and returns their links' energy. */
static double list_steps(const struct part_runs *a, size_t index, GArray *counters)
{
    g_autoptr(GArray) steps = timing_of(a, index, 0).steps;
    double link_joules = 0;
    for (guint i = 0; i < steps->len; i++) {
        const struct timed_step *step = &g_array_index(steps, struct timed_step, i);
        g_array_append_vals(counters, &step->counters, counters_time_us(&step->counters) > 0);
        link_joules += step->link_joules;
    }
    return link_joules;
}

/* Of the GPU's own work. A wait for the host may be long, and lends the rest none of its power. */
struct phase_outlook {
    double clock_mhz;
    struct counters sum;
};

static struct phase_outlook outlook_of_phase(const struct part_runs *a, size_t phase)
{
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(struct counters));
    struct phase_outlook outlook = {.clock_mhz = a->config->chip_clock_mhz};
    double link_joules = 0;
    for (size_t i = 0; i < a->plan->part_count; i++)
        link_joules += a->plan->parts[i].phase == phase && a->run_of[i] ? list_steps(a, i, all) : 0;
    for (guint i = 0; i < all->len; i++)
        counters_add(&outlook.sum, &g_array_index(all, struct counters, i));
    if (all->len)
        outlook.clock_mhz =
            governor_solve_together((const struct counters *)all->data, all->len, link_joules, a->config);
    return outlook;
}

/* A part runs again if its counts cannot be carried to its phase's clock, or if it leaves that phase's time in too much
 * doubt. */
static void review(struct part_runs *a, size_t index, const struct phase_outlook *phase)
{
    struct counters own = {0};
    double too_far_us = 0;
    const GArray *once = a->run_of[index]->timing.steps;
    for (guint i = 0; i < once->len; i++) {
        const struct counters *step = &g_array_index(once, struct timed_step, i).counters;
        if (step->instructions > 0 && governor_too_far(step, a->config, phase->clock_mhz))
            too_far_us += a->plan->parts[index].times * counters_time_us(step);
        counters_add_times(&own, step, a->plan->parts[index].times);
    }
    const bool is_blamed = counters_time_error(&phase->sum) > TIME_ERROR_MAX &&
                           counters_time_error(&own) > TIME_ERROR_MAX &&
                           own.doubt_us > BLAMED_SHARE * counters_time_us(&phase->sum);
    const bool is_too_far =
        too_far_us > fmax(counters_time_us(&own) / 10, CARRIED_SHARE * counters_time_us(&phase->sum));
    if (is_too_far || is_blamed)
        want_run(a, index, (struct run_hold){phase->clock_mhz, !is_blamed});
}

/* All run first at the highest clock, on their least samples. That pass alone checks their values. */
static bool simulate_all(struct part_runs *a, struct error *err)
{
    const struct plan *plan = a->plan;
    for (size_t i = 0; i < plan->part_count; i++)
        if (plan->parts[i].candidates)
            want_run(a, i, (struct run_hold){a->config->chip_clock_mhz, true});
    if (!simulate_new(a, err))
        return false;
    struct phase_outlook phases[PLAN_PHASES_MAX];
    for (size_t phase = 0; plan->phases[phase]; phase++)
        phases[phase] = outlook_of_phase(a, phase);
    for (size_t i = 0; i < plan->part_count; i++)
        if (a->run_of[i])
            review(a, i, &phases[plan->parts[i].phase]);
    a->own_options.verify = a->own_options.all_values = false;
    return simulate_new(a, err);
}

static struct subtotal report_part(const struct part_runs *a, size_t index, double clock_mhz, struct part_result *own)
{
    const struct run_timing timing = timing_of(a, index, clock_mhz);
    own->plan = a->run_of[index] ? a->run_of[index]->plan : NULL;
    own->launches = own->plan ? g_new(struct figures, own->plan->launch_count) : NULL;
    const struct subtotal subtotal = own->plan
                                         ? report_steps(own->plan, &timing, a->config, own->launches, NULL)
                                         : subtotal_of(&g_array_index(timing.steps, struct timed_step, 0), a->config);
    own->sum = (struct part_sum){counters_time_us(&subtotal.counters), .energy_j = energy_total_j(&subtotal.energy)};
    own->sum.spared_j =
        own->plan ? own->plan->spared_share * (own->sum.energy_j - subtotal.energy.joules[ENERGY_static]) : 0;
    memcpy(own->sum.bound_us, subtotal.bound_us, sizeof subtotal.bound_us);
    g_array_unref(timing.steps);
    return subtotal;
}

/* Leaves out those of the design, which the whole has too. */
static void repeat_warnings(const struct plan *plan, const struct plan_part *part, char *const *warnings,
                            struct result *result)
{
    for (; warnings && *warnings; warnings++) {
        g_autofree char *text = g_strdup_printf("part %s: %s", part->name, *warnings);
        if (!strstr(plan->warning ?: "", *warnings) &&
            !(result->warnings && g_strv_contains((const char *const *)result->warnings, text)))
            result_warn(result, "%s", text);
    }
}

/* Moves what the runs found out to the result. */
static void gather_findings(const struct part_runs *a, struct result *result)
{
    result->hazards = hazards_new();
    for (guint i = 0; i < a->runs->len; i++) {
        struct part_run *run = a->runs->pdata[i];
        hazards_take_new(result->hazards, run->result.hazards);
        result->verified = MAX(result->verified, run->result.verified);
        g_auto(GStrv) standing = g_strsplit(run->plan->warning ?: "", "\n", -1);
        repeat_warnings(a->plan, run->part, standing, result);
        repeat_warnings(a->plan, run->part, run->result.warnings, result);
    }
}

bool parts_run(const struct config *config, const struct plan *plan, const struct sim_options *options,
               struct result *result, struct error *err)
{
    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func((GDestroyNotify)part_run_free);
    g_autoptr(GHashTable) runs_by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct part_runs a = {config,
                          plan,
                          options,
                          {options->mode, options->all_values, options->verify, .memo = options->memo,
                           .threads = options->threads / PARTS_AT_ONCE_MAX},
                          runs,
                          .runs_by_key = runs_by_key};
    g_mutex_init(&a.lock);
    const bool ok = sim_check_capacity(config, plan, err) && simulate_all(&a, err);
    g_mutex_clear(&a.lock);
    if (!ok)
        return false;
    double clocks_mhz[PLAN_PHASES_MAX] = {0};
    for (size_t phase = 0; plan->phases[phase]; phase++)
        clocks_mhz[phase] = outlook_of_phase(&a, phase).clock_mhz;
    struct subtotal sum = EMPTY_SUBTOTAL;
    result->part_count = plan->part_count;
    result->parts = g_new0(struct part_result, plan->part_count);
    for (size_t i = 0; i < plan->part_count; i++) {
        const struct subtotal own = report_part(&a, i, clocks_mhz[plan->parts[i].phase], &result->parts[i]);
        subtotal_add(&sum, &own);
    }
    report_total(plan, &sum, config, result);
    result->total.metrics.hbm_used_bytes = plan->memory.count ? plan_memory_bytes(plan) : NAN;
    gather_findings(&a, result);
    return true;
}
