#include "sim/run/sequence.h"

#include "sim/analysis/profile/profiler.h"
#include "sim/power/governor.h"
#include "sim/run/driver.h"
#include "sim/run/transfer.h"
#include "sim/sampling/census_memo.h"
#include "sim/sampling/doubts.h"
#include "sim/sampling/repeats.h"
#include "sim/timing/memory/memory_side.h"

#define EARLY_SAMPLE_BYTES (16 * MIB)

struct sequence {
    struct device *device;
    struct chip *chip;
    const struct sim_options *options;
    struct clock *clocks;    /* for each launch's next repeat */
    struct counters *latest; /* of each launch's repeats in the latest iteration */
    struct census *census;   /* of the launch in hand, while its data stays the same; or NULL */
    struct sim_progress progress;
    double instructions_before; /* timed in earlier repeats and launches */
    uint32_t repeat;
    uint32_t iteration;  /* of the launch's loop */
    double iterations;   /* that this one stands for */
    double disagreement; /* of the two before it */
    bool has_estimated_caches;
};

/* `share` is that of the present repeat. Repeats that may be left out need two to settle. */
static struct sim_obstacle obstacle_of(const struct sequence *sequence, double share)
{
    const struct device *device = sequence->device;
    const struct launch *launch = &device->launches[sequence->progress.launch];
    const struct plan_launch *plan = launch->plan;
    const char *reason = device->samplings[sequence->progress.launch].obstacle;
    if (!reason)
        return (struct sim_obstacle){0};
    const double repeats = plan->warmup + plan->repeat, done = sequence->iteration * repeats + sequence->repeat,
                 all = repeats * MAX(plan->loop.iterations, 1),
                 timed = repeats_may_skip(launch, 1, 2) ? fmin(all, fmax(done + 1, 2)) : all,
                 resident = (double)(config_xcds(device->config) * device->config->chip_cus_per_xcd) *
                            launch->occupancy.groups;
    return (struct sim_obstacle){plan->kernel, reason, (done + share) / timed,
                                 (done + fmin(share + resident / (double)launch->groups, 1)) / timed};
}

static void observe(void *context, double share, double instructions)
{
    struct sequence *sequence = context;
    const struct plan_launch *plan = &sequence->device->plan->launches[sequence->progress.launch];
    sequence->progress.obstacle = obstacle_of(sequence, share);
    share = (sequence->repeat + share) / (plan->warmup + plan->repeat);
    sequence->progress.share = plan->loop.count ? (sequence->iteration + share) / plan->loop.iterations : share;
    sequence->progress.instructions = sequence->instructions_before + instructions;
    sequence->options->progress(sequence->options->context, &sequence->progress);
}

/* Whether launches from `first` on may be left out after so many passes through them. */
static bool may_skip(const struct sequence *sequence, size_t first, size_t count, uint32_t passes)
{
    return sequence->options->mode == MODE_FAST && repeats_may_skip(&sequence->device->launches[first], count, passes);
}

static void add_untimed(const struct sequence *sequence, size_t index, struct counters *sum,
                        const struct counters *like, double disagreement, double times)
{
    const struct counters copy = doubts_untimed_copy(*like, disagreement, &sequence->device->samplings[index]);
    counters_add_times(sum, &copy, times);
}

/* Repeats that are left out still get their data. */
static void skip_repeats(const struct device *device, size_t index, uint32_t first)
{
    const struct plan_launch *plan = &device->plan->launches[index];
    if (!first)
        transfers_run(&plan->before, device->memory, device->addresses, NULL);
    const uint32_t repeats = plan->warmup + plan->repeat - MAX(first, 1);
    for (uint32_t left = repeats_passes_needed(&device->launches[index], 1, false, repeats); left; left--)
        transfers_run(&plan->between, device->memory, device->addresses, NULL);
}

/* A part that finds so much in the MALL is sampled anyway, and so are the MALL's sets then. */
static void sample_sets_early(const struct sequence *sequence, const struct plan_transfers *before)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < before->count; i++)
        bytes += before->items[i].bytes;
    if (sequence->options->mode == MODE_FAST && sequence->device->hold.keeps_samples && bytes >= EARLY_SAMPLE_BYTES)
        memory_side_sample_sets(hierarchy_side(sequence->chip->hierarchy));
}

static bool run_repeat(struct sequence *sequence, size_t index, struct clock *clock)
{
    struct device *device = sequence->device;
    struct chip *chip = sequence->chip;
    const struct plan_launch *plan = &device->plan->launches[index];
    sample_sets_early(sequence, &plan->before);
    transfers_run(sequence->repeat ? &plan->between : &plan->before, device->memory, device->addresses, chip);
    if (!sequence->repeat || plan->between.count)
        g_clear_pointer(&sequence->census, census_release);
    if (plan->cold)
        chip_make_cold(chip);
    launch_write_arguments(&device->launches[index]);
    device->samplings[index].allowance =
        device->allowance > 0 ? fmax(device->allowance - sequence->instructions_before, 1) : 0;
    device->samplings[index].is_warm_up = sequence->repeat < plan->warmup;
    device->samplings[index].is_last = index + 1 == device->plan->launch_count &&
                                       sequence->repeat + 1 == plan->warmup + plan->repeat &&
                                       sequence->iteration + 1 >= plan->loop.iterations;
    const struct drive drive = {device->plan->live ? NULL : clock,
                                {sequence->options->progress ? observe : NULL, sequence},
                                device->profiler,
                                index,
                                sequence->options->mode == MODE_FAST ? &device->samplings[index] : NULL,
                                .census = &sequence->census};
    const bool ok = driver_run(chip, &device->launches[index], &drive);
    sequence->instructions_before += chip->total.timed_instructions;
    if (sequence->has_estimated_caches)
        doubts_add_caches(&chip->total);
    sequence->has_estimated_caches |=
        chip->total.instructions == 0 || chip->total.timed_instructions < chip->total.instructions;
    return ok;
}

/* Gives the counts of the launch's measured repeats, and the clock for its next. */
static bool run_repeats(struct sequence *sequence, size_t index, struct clock *clock, struct counters *sum)
{
    const struct config *config = sequence->device->config;
    const struct plan_launch *plan = &sequence->device->plan->launches[index];
    const struct counters *counted = &sequence->chip->total;
    struct counters before = {0};
    *sum = before;
    sequence->progress.launch = index;
    for (uint32_t repeat = 0, timed = 0, repeats = plan->warmup + plan->repeat; repeat < repeats; repeat++) {
        sequence->repeat = repeat;
        if (!run_repeat(sequence, index, clock))
            return false;
        if (counted->instructions == 0) { /* a warm-up that was not timed; two of those are as good as any number */
            repeat = repeat > 0 && !plan->between.count ? plan->warmup - 1 : repeat;
            continue;
        }
        timed++;
        if (repeat >= plan->warmup) {
            counters_add(sum, counted);
            profiler_count_repeat(sequence->device->profiler, sequence->chip, sequence->iterations);
        }
        if (clock->steer) /* a whole repeat says more than any stretch of the next */
            *clock =
                (struct clock){governor_solve(counted, config), repeat == 0 && plan->warmup ? governor_steer : NULL};
        const uint32_t left = repeats - repeat - 1;
        if (left * counted->instructions >= SAMPLED_INSTRUCTIONS_MIN &&
            repeats_settled(counted, &before, timed, sequence->device->samplings[index].size.doublings,
                            replacement_turns_of(config)) &&
            may_skip(sequence, index, 1, repeat)) {
            add_untimed(sequence, index, sum, counted, repeats_disagreement(counted, &before), MIN(left, plan->repeat));
            profiler_count_repeat(sequence->device->profiler, sequence->chip,
                                  MIN(left, plan->repeat) * sequence->iterations);
            if (repeat < plan->warmup)
                sum->timed_instructions = counted->timed_instructions * plan->repeat * (repeat + 1) / repeats;
            skip_repeats(sequence->device, index, repeat + 1);
            break;
        }
        before = *counted;
    }
    return true;
}

/* Leaves the counts of the launch's repeats in `latest`. */
static bool run_once(struct sequence *sequence, size_t index)
{
    const size_t twin =
        sequence->options->mode == MODE_FAST && sequence->instructions_before >= SAMPLED_INSTRUCTIONS_MIN
            ? repeats_twin(sequence->device->launches, sequence->device->plan->launch_count, index,
                           replacement_turns_of(sequence->device->config))
            : index;
    if (twin == index)
        return run_repeats(sequence, index, &sequence->clocks[index], &sequence->latest[index]);
    sequence->latest[index] = sequence->latest[twin];
    if (sequence->latest[twin].timed_instructions > 0)
        sequence->latest[index] = doubts_untimed_copy(sequence->latest[twin], 0, &sequence->device->samplings[index]);
    skip_repeats(sequence->device, index, 0);
    return true;
}

/* Adds an iteration to the counters of the loop's launches, and gives its sum. */
static bool run_iteration(struct sequence *sequence, struct plan_loop loop, struct counters *iteration)
{
    *iteration = (struct counters){0};
    for (size_t i = loop.first; i < loop.first + loop.count; i++) {
        if (!run_once(sequence, i))
            return false;
        counters_add(iteration, &sequence->latest[i]);
        counters_add(&sequence->device->counters[i], &sequence->latest[i]);
        if (sequence->iterations > 1)
            add_untimed(sequence, i, &sequence->device->counters[i], &sequence->latest[i], sequence->disagreement,
                        sequence->iterations - 1);
    }
    return true;
}

static void skip_iterations(const struct device *device, struct plan_loop loop, uint32_t iterations)
{
    for (iterations = repeats_passes_needed(&device->launches[loop.first], loop.count, true, iterations); iterations;
         iterations--)
        for (size_t i = loop.first; i < loop.first + loop.count; i++)
            skip_repeats(device, i, 0);
}

/* Once the iterations have settled, the last stands for all that are left. */
static bool run_loop(struct sequence *sequence, struct plan_loop loop)
{
    struct counters now = {0}, before = {0};
    for (uint32_t iteration = 0; iteration < loop.iterations; iteration++) {
        const uint32_t skipped = loop.iterations - iteration - 1;
        const bool skips =
            skipped * now.instructions >= SAMPLED_INSTRUCTIONS_MIN &&
            repeats_settled(&now, &before, iteration, sequence->device->samplings[loop.first].size.doublings,
                            replacement_turns_of(sequence->device->config)) &&
            may_skip(sequence, loop.first, loop.count, iteration);
        if (skips) {
            sequence->disagreement = repeats_disagreement(&now, &before);
            skip_iterations(sequence->device, loop, skipped);
            iteration += skipped;
        }
        sequence->iteration = iteration;
        sequence->iterations = skips ? skipped + 1 : 1;
        before = now;
        if (!run_iteration(sequence, loop, &now))
            return false;
    }
    return true;
}

/* Where a launch has run too far from its clock, and little came before it, starting over at once is cheaper than after
 * the rest. */
static bool pins_early(const struct sequence *sequence, size_t index)
{
    struct device *device = sequence->device;
    const struct counters *counters = &device->counters[index];
    if (sequence->options->mode != MODE_FAST || device->plan->live || device->config->power_cap_w == 0 ||
        device->clocks_mhz[index] > 0 || index + 1 == device->plan->launch_count ||
        counters->timed_instructions == counters->instructions ||
        sequence->instructions_before > 2 * counters->timed_instructions)
        return false;
    const double mhz = governor_solve(counters, device->config);
    device->clocks_mhz[index] = governor_too_far(counters, device->config, mhz) ? mhz : 0;
    return device->clocks_mhz[index] > 0;
}

static bool run_launches(struct sequence *sequence)
{
    const struct plan *plan = sequence->device->plan;
    for (uint32_t i = 0; i < plan->launch_count;) {
        const struct plan_loop own = plan->launches[i].loop, loop = own.count ? own : (struct plan_loop){i, 1, 1};
        if (!run_loop(sequence, loop))
            return false;
        sequence->device->starts_over = !own.count && pins_early(sequence, i);
        if (sequence->device->starts_over)
            return false;
        i += loop.count;
    }
    return true;
}

bool sequence_run(struct device *device, struct chip *chip, const struct sim_options *options)
{
    const struct config *config = device->config;
    const size_t count = device->plan->launch_count;
    struct sequence sequence = {device,
                                chip,
                                options,
                                g_new(struct clock, count),
                                g_new0(struct counters, count),
                                .progress.launch_count = count};
    profiler_reset(device->profiler);
    device->starts_over = false;
    for (size_t i = 0; i < count; i++) {
        sequence.clocks[i] =
            (struct clock){device->clocks_mhz[i] ?: config->chip_clock_mhz,
                           device->clocks_mhz[i] > 0 || config->power_cap_w == 0 ? NULL : governor_steer};
        device->counters[i] = (struct counters){0};
    }
    const bool ok = run_launches(&sequence);
    census_release(sequence.census);
    g_free(sequence.latest);
    g_free(sequence.clocks);
    return ok;
}
